/* Places: the bytes that the facts allow an address to reach. */
#include "threads/analysis.h"

#include "base/arith.h"
#include "points/targets.h"

#include <string.h>

PlaceId place_add(Threads *threads, Place place)
{
    bool somewhere = place.targets && (place.targets->count || place.targets->unknown);
    return somewhere && place.size ? interner_add(&threads->places, &place) : 0;
}

Place place_get(const Threads *threads, PlaceId id)
{
    Place place;
    memcpy(&place, interner_get(&threads->places, id), sizeof place);
    return place;
}

PlaceId place_of_operand(Threads *threads, Point point, uint32_t operand, int32_t size)
{
    return place_add(threads,
                     (Place){facts_accessed(threads->facts, point, operand, false), 0, size});
}

PlaceId place_of_value(Threads *threads, IrValue value)
{
    uint32_t known = map_get(&threads->pointees, value);
    if (!known) {
        known = 1 + place_add(threads, (Place){facts_targets(threads->facts, value), 0, 1});
        map_put(&threads->pointees, value, known);
    }
    return known - 1;
}

PlaceId place_whole(Threads *threads, const TargetSet *targets)
{
    return place_add(threads, (Place){targets, -SIZE_UNKNOWN / 2, SIZE_UNKNOWN});
}

static bool bytes_meet(Target a, const Place *in_a, Target b, const Place *in_b)
{
    if ((Wide)a.low + in_a->shift >= (Wide)b.high + in_b->shift + in_b->size ||
        (Wide)b.low + in_b->shift >= (Wide)a.high + in_a->shift + in_a->size)
        return false;
    int64_t period = (int64_t)gcd(a.stride, b.stride);
    if (!period)
        return true;
    int64_t gap = floor_mod((b.stride ? b.phase : b.low) + in_b->shift -
                                (a.stride ? a.phase : a.low) - in_a->shift,
                            period);
    return gap < in_a->size || period - gap < in_b->size;
}

static bool reaches_unknown(const Threads *threads, const TargetSet *set)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (facts_object(threads->facts, target_set_at(set, i).object)->escaped)
            return true;
    return set->unknown;
}

static bool compute_overlap(const Threads *threads, Place a, Place b)
{
    if ((a.targets->unknown && reaches_unknown(threads, b.targets)) ||
        (b.targets->unknown && reaches_unknown(threads, a.targets)))
        return true;
    const Place *few = a.targets->count < b.targets->count ? &a : &b;
    const Place *many = few == &a ? &b : &a;
    for (uint32_t i = 0; i < few->targets->count; i++) {
        Target target = target_set_at(few->targets, i);
        IR_EACH(at, target_set_find(many->targets, target.object))
            if (bytes_meet(target, few, target_set_at(many->targets, at), many))
                return true;
    }
    return false;
}

bool places_overlap(Threads *threads, PlaceId a, PlaceId b)
{
    if (!a || !b)
        return false;
    uint64_t key = map_key(MIN(a, b), MAX(a, b));
    uint32_t known = map_get(&threads->overlaps, key);
    if (!known) {
        known = 1 + compute_overlap(threads, place_get(threads, a), place_get(threads, b));
        map_put(&threads->overlaps, key, known);
    }
    return known - 1;
}

bool places_overlap_any(Threads *threads, PlaceId place, const IdVec *others)
{
    VEC_EACH(other, others)
        if (places_overlap(threads, place, *other))
            return true;
    return false;
}

ObjectId place_object(const Threads *threads, PlaceId id)
{
    const TargetSet *set = id ? place_get(threads, id).targets : NULL;
    return set && set->object_count == 1 && !set->unknown ? target_set_at(set, 0).object : 0;
}

bool place_is_exact(const Threads *threads, PlaceId id)
{
    if (!place_object(threads, id))
        return false;
    const TargetSet *set = place_get(threads, id).targets;
    return set->count == 1 && !target_set_at(set, 0).stride;
}

TermId place_cell(Threads *threads, PlaceId id)
{
    if (!place_is_exact(threads, id))
        return 0;
    Target target = place_bytes(threads, id).target;
    if (!shape_is_single(threads, target.object))
        return 0;
    return term_offset(threads, term_make(threads, (Term){TERM_OBJECT, .detail = target.object}),
                       target.low);
}

Target place_target(const Threads *threads, PlaceId id, uint32_t index)
{
    Place place = place_get(threads, id);
    Target target = target_set_at(place.targets, index);
    target.low += target.low == OFFSET_MIN ? 0 : place.shift;
    target.high += target.high == OFFSET_MAX ? 0 : place.shift;
    if (target.stride)
        target.phase = (uint32_t)floor_mod((int64_t)target.phase + place.shift, target.stride);
    return target;
}

Stretch place_bytes(const Threads *threads, PlaceId id)
{
    Place place = id ? place_get(threads, id) : (Place){0};
    if (!id || !place.targets->count)
        return (Stretch){0};
    return (Stretch){place_target(threads, id, 0),
                     place.size == SIZE_UNKNOWN ? 0 : (uint64_t)place.size};
}
