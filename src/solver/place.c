/* Arithmetic on places and on spans of words. Every result covers all concrete outcomes. */
#include "solver/place.h"

#include "base/arith.h"

#include <glib.h>

enum {
    EXACT_STEPS = 2,
    /* How far before its object a pointer stays exact, as container_of a list's head does. */
    FURTHEST_BEFORE = -65536
};

Place place_anywhere(uint32_t object)
{
    return (Place){object, .stride = 1, .low = -PLACE_FAR, .high = PLACE_FAR};
}

Place place_at(uint32_t object, int64_t offset)
{
    if (offset < FURTHEST_BEFORE || offset >= PLACE_FAR)
        return place_anywhere(object);
    return (Place){object, (int32_t)offset, .low = -PLACE_FAR, .high = PLACE_FAR};
}

static void forget_bounds(Place *place)
{
    place->low = -PLACE_FAR;
    place->high = PLACE_FAR;
}

static void index_by(Place *place, uint64_t scale)
{
    if (!scale)
        return;
    place->stride = (uint32_t)gcd(place->stride, scale);
    place->offset = (int32_t)floor_mod(place->offset, place->stride);
    place->steps = 0;
}

static void shift(Place *place, int32_t amount)
{
    int64_t offset = (int64_t)place->offset + amount;
    if (place->stride) {
        place->offset = (int32_t)floor_mod(offset, place->stride);
    } else if (offset < FURTHEST_BEFORE || offset >= PLACE_FAR) {
        *place = place_anywhere(place->object);
    } else {
        place->offset = (int32_t)offset;
        if (offset < place->low || offset > place->high)
            forget_bounds(place);
    }
}

/* A member that lies past the end of an element shows that the pointer was cast to something
 * larger than the array's elements, perhaps to the struct around it. */
static bool leaves_element(const Place *place, int32_t amount)
{
    int64_t within = floor_mod((int64_t)place->offset - place->low, place->stride) + amount;
    return within < 0 || within >= place->stride;
}

static bool move_to_member(Place *place, Move move, uint32_t size)
{
    /* Bytes are the exception: records are laid over byte buffers all the time. */
    if (place->stride > 1 && leaves_element(place, move.amount))
        forget_bounds(place);
    shift(place, move.amount);
    if (place->stride)
        return true;
    if (move.extent) {
        place->low = place->offset;
        place->high = (int32_t)MIN((int64_t)place->offset + move.extent, PLACE_FAR);
        if (move.extent >= PLACE_FAR)
            place->high = PLACE_FAR;
    }
    return !size || place->offset <= (int64_t)size;
}

static void step(Place *place, int32_t amount)
{
    if (place->stride && amount % (int64_t)place->stride == 0)
        return;
    if (place->steps >= EXACT_STEPS) {
        shift(place, amount);
        index_by(place, magnitude(amount));
        return;
    }
    place->steps++;
    shift(place, amount);
}

bool place_move(Place *place, Move move, uint32_t size)
{
    switch ((MoveKind)move.kind) {
    case MOVE_MEMBER:
        return move_to_member(place, move, size);
    case MOVE_STEP:
        step(place, move.amount);
        break;
    case MOVE_OUTWARD:
        if (place->stride && leaves_element(place, move.amount))
            forget_bounds(place);
        shift(place, move.amount);
        /* At the array's start this may be the struct that opens with the array. */
        if (!place->stride && place->offset == place->low)
            forget_bounds(place);
        break;
    case MOVE_INDEX:
        /* An element that is larger than the array is that of a struct around it. */
        if (magnitude(move.amount) > (uint64_t)((int64_t)place->high - place->low))
            forget_bounds(place);
        index_by(place, magnitude(move.amount));
        break;
    case MOVE_BACK:
        if (!place->stride && place->offset != place->high)
            forget_bounds(place);
        index_by(place, magnitude(move.amount));
        break;
    case MOVE_ANYWHERE:
        *place = place_anywhere(place->object);
        break;
    case MOVE_AS_WORD:
    case MOVE_AS_POINTER:
        break;
    }
    return true;
}

bool place_starts(Place place, uint32_t object_size, int64_t *first, int64_t *last)
{
    int64_t end = object_size ? object_size : PLACE_FAR;
    if (!place.stride) {
        *first = *last = place.offset;
        return place.offset >= 0 && place.offset < end;
    }
    *first = round_up_to(MAX(place.low, 0), place.offset, place.stride);
    *last = round_down_to(MIN(place.high, end) - 1, place.offset, place.stride);
    return *first <= *last;
}

int64_t place_end(Place place, uint32_t object_size, int64_t last_start, uint32_t size)
{
    int64_t end = object_size ? object_size : PLACE_FAR;
    if (size)
        return MIN(last_start + size, end);
    /* An array that opens its object may stand for the whole, as in a file's header. */
    return last_start > 0 && last_start < place.high ? MIN(place.high, end) : end;
}

bool span_make(Span *span, int64_t first, int64_t last, uint64_t stride, int64_t low, int64_t high)
{
    int64_t step = stride ? (int64_t)stride : 1;
    int64_t from = round_up_to(MAX(first, low), first, step);
    int64_t to = round_down_to(MIN(last, high), first, step);
    *span = (Span){(int32_t)from, (int32_t)to, from == to ? 0 : (uint32_t)step};
    return from <= to;
}

unsigned place_spans(Place place, uint32_t object_size, uint32_t size, uint32_t word,
                     Span spans[PLACE_MOST_SPANS])
{
    int64_t first;
    int64_t last;
    if (!place_starts(place, object_size, &first, &last))
        return 0;
    int64_t last_word = (place_end(place, object_size, last, size) - 1) / word;
    int64_t words = (first % word + size + word - 1) / word;
    if (!size || words > PLACE_MOST_SPANS || (first < last && place.stride % word))
        return span_make(spans, first / word, last_word, 1, 0, last_word);
    unsigned count = 0;
    for (int64_t i = 0; i < words; i++)
        count += span_make(&spans[count], first / word + i, last / word + i, place.stride / word, 0,
                           last_word);
    return count;
}

bool span_overlaps(Span a, Span b)
{
    int64_t low = MAX(a.first, b.first);
    int64_t high = MIN(a.last, b.last);
    if (low > high)
        return false;
    Span wide = a.stride > b.stride ? a : b;
    Span narrow = a.stride > b.stride ? b : a;
    if (!wide.stride)
        return true;
    if ((wide.first - narrow.first) % (int64_t)gcd(wide.stride, narrow.stride))
        return false;
    if (!narrow.stride)
        return true;
    /* The phases agree, so they meet within `narrow.stride` tries unless the range ends first. */
    for (int64_t at = round_up_to(low, wide.first, wide.stride); at <= high; at += wide.stride)
        if ((at - narrow.first) % narrow.stride == 0)
            return true;
    return false;
}
