/* Makes values in their one normal form, reads them as other kinds, and merges them. */
#include "domains/value.h"

#include "domains/caches.h"
#include "domains/content.h"

#include <string.h>

static size_t stored_size(const Value *value)
{
    static const size_t sizes[] = {
        [KIND_INT] = sizeof(Number),
        [KIND_FLOAT] = sizeof(Real),
        [KIND_BYTES] = sizeof(uint64_t),
        [KIND_IMAGE] = sizeof(uint64_t),
    };
    return offsetof(Value, number) + sizes[value->kind] + value->count * sizeof(Pointee);
}

/* Setting the fields one by one spares clearing all the pointees. */
static void begin(Value *value, ValueKind kind, uint32_t flags, uint32_t bits)
{
    value->kind = (uint8_t)kind;
    value->flags = (uint8_t)flags;
    value->count = 0;
    value->bits = bits;
    value->bounds = value->holes = 0;
}

static ValueId intern(Values *values, const Value *value)
{
    return blobs_add(&values->values, value, stored_size(value));
}

static ValueId plain(Values *values, ValueKind kind, uint32_t flags)
{
    Value value;
    begin(&value, kind, flags, 0);
    return intern(values, &value);
}

Values *values_new(uint32_t word, bool big_endian)
{
    Values *values = g_new(Values, 1);
    *values = (Values){.word = word, .big_endian = big_endian};
    values->merged_values = g_new0(MergeCache, MERGE_CACHE_SIZE);
    values->merged_contents = g_new0(MergeCache, MERGE_CACHE_SIZE);
    values->reads = g_new0(ReadCache, READ_CACHE_SIZE);
    plain(values, KIND_ANY, 0);
    plain(values, KIND_ANY, VALUE_UNSET);
    plain(values, KIND_NONE, VALUE_UNSET);
    ValueId last = value_of_constant(values, 8, 0);
    g_assert(last == VALUE_ZERO_BYTE);
    contents_start(values);
    return values;
}

void values_free(Values *values)
{
    blobs_free(&values->values);
    blobs_free(&values->contents);
    blobs_free(&values->bounds);
    blobs_free(&values->notes);
    g_free(values->merged_values);
    g_free(values->merged_contents);
    g_free(values->reads);
    g_free(values);
}

ValueId value_of_number(Values *values, const Number *number)
{
    if (number_is_empty(number))
        return 0;
    if (number_is_any(number))
        return VALUE_ANY;
    Value value;
    begin(&value, KIND_INT, 0, (uint32_t)number->bits);
    value.number = *number;
    return intern(values, &value);
}

ValueId value_of_constant(Values *values, uint32_t bits, int64_t constant)
{
    if (!bits || bits > 64)
        return VALUE_ANY;
    Number number = number_of(bits, constant);
    return value_of_number(values, &number);
}

ValueId value_of_real(Values *values, Real real)
{
    if (real_is_empty(real) || real_is_any(real))
        return real_is_any(real) ? VALUE_ANY : 0;
    Value value;
    begin(&value, KIND_FLOAT, 0, real.bits);
    value.real = real;
    return intern(values, &value);
}

static void add_pointee(Value *value, Pointee pointee, const Widening *widening)
{
    uint32_t at = value->count;
    while (at && value->pointees[at - 1].block > pointee.block)
        at--;
    if (at && value->pointees[at - 1].block == pointee.block) {
        value->pointees[at - 1] = pointee_merge(value->pointees[at - 1], pointee, widening);
    } else if (value->count == MOST_POINTEES) {
        value->flags |= VALUE_ELSEWHERE;
    } else {
        memmove(value->pointees + at + 1, value->pointees + at,
                (value->count++ - at) * sizeof pointee);
        value->pointees[at] = pointee;
    }
}

static ValueId finish_pointer(Values *values, Value *value)
{
    if ((value->flags & VALUE_ANY_POINTER) == VALUE_ANY_POINTER)
        return value->flags & VALUE_UNSET ? VALUE_ANY_OR_UNSET : VALUE_ANY;
    if (value->flags & VALUE_ELSEWHERE)
        value->count = 0;
    else if (!value->count)
        value->flags &= ~VALUE_FREED;
    if (!value->count && !(value->flags & VALUE_ANY_POINTER))
        return value->flags & VALUE_UNSET ? VALUE_NEVER_SET : 0;
    return intern(values, value);
}

ValueId value_of_pointer(Values *values, uint32_t flags, const Pointee *pointees, uint32_t count)
{
    Value value;
    begin(&value, KIND_POINTER, flags, values->word * 8);
    for (uint32_t i = 0; i < count; i++)
        if (!range_is_empty(pointees[i].offsets))
            add_pointee(&value, pointees[i], NULL);
    return finish_pointer(values, &value);
}

ValueId value_of_image(Values *values, const uint8_t *bytes, uint32_t size)
{
    if (size <= sizeof(uint64_t)) {
        uint64_t word = 0;
        for (uint32_t i = 0; i < size; i++)
            word = word << 8 | bytes[values->big_endian ? i : size - 1 - i];
        return value_of_constant(values, size * 8, (int64_t)word);
    }
    Value value;
    begin(&value, KIND_IMAGE, 0, size * 8);
    value.content = 0;
    value.image = bytes;
    return size < UINT32_MAX / 8 ? intern(values, &value) : VALUE_ANY;
}

ValueId value_of_content(Values *values, ContentId content, uint32_t size)
{
    if (content == CONTENT_ANY)
        return VALUE_ANY;
    Value value;
    begin(&value, KIND_BYTES, content_may_be_unset(values, content) ? VALUE_UNSET : 0, size * 8);
    value.content = content;
    return size < UINT32_MAX / 8 ? intern(values, &value) : VALUE_ANY_OR_UNSET;
}

ValueId value_or_unset(Values *values, ValueId id)
{
    if (!id)
        return VALUE_NEVER_SET;
    const Value *old = value_get(values, id);
    if (old->kind == KIND_BYTES) {
        ContentId unset = content_fill(values, CONTENT_ANY, 0, old->bits / 8, VALUE_NEVER_SET);
        return value_of_content(values, content_merge(values, (ContentId)old->content, unset, NULL),
                                old->bits / 8);
    }
    if (old->flags & VALUE_UNSET)
        return id;
    Value value;
    memcpy(&value, old, stored_size(old));
    value.flags |= VALUE_UNSET;
    return intern(values, &value);
}

ValueId value_with_flags(Values *values, ValueId id, uint32_t flags)
{
    const Value *old = value_get(values, id);
    ValueId pointer = value_of_pointer(values, flags, old->pointees, old->count);
    return old->bounds ? value_with_bounds(values, pointer, old->bits, value_bounds(values, id))
                       : pointer;
}

ValueId value_when_set(Values *values, ValueId id)
{
    const Value *old = value_get(values, id);
    if (!(old->flags & VALUE_UNSET) || old->kind == KIND_NONE)
        return old->kind == KIND_NONE ? 0 : id;
    if (old->kind == KIND_ANY || old->kind == KIND_BYTES)
        return VALUE_ANY;
    Value value;
    memcpy(&value, old, stored_size(old));
    value.flags &= ~VALUE_UNSET;
    return intern(values, &value);
}

const Bounds *value_bounds(const Values *values, ValueId id)
{
    static const Bounds none = {0};
    uint32_t bounds = value_get(values, id)->bounds;
    return bounds ? blobs_get(&values->bounds, bounds) : &none;
}

ValueId value_with_bounds(Values *values, ValueId id, uint32_t bits, const Bounds *bounds)
{
    const Value *old = id ? value_get(values, id) : NULL;
    if (!old || (!old->bounds && !bounds->count) ||
        !(old->count || old->kind == KIND_INT || (old->kind == KIND_ANY && bits && bits <= 64)))
        return id;
    Value value;
    if (old->kind == KIND_ANY) {
        begin(&value, KIND_INT, old->flags, bits);
        value.number = number_any(bits);
    } else {
        memcpy(&value, old, stored_size(old));
    }
    if (!bounds->count && !value.holes && value.kind == KIND_INT && number_is_any(&value.number))
        return value.flags ? VALUE_ANY_OR_UNSET : VALUE_ANY;
    value.bounds = bounds->count ? blobs_add(&values->bounds, bounds, sizeof *bounds) : 0;
    return intern(values, &value);
}

static bool holes_have(Holes holes, int64_t member)
{
    for (; holes; holes >>= 8)
        if ((holes & UINT8_MAX) == member)
            return true;
    return false;
}

/* There must be room. Recurses once for each hole. */
static Holes holes_with(Holes holes, uint32_t member)
{
    return member > (holes & UINT8_MAX) ? holes << 8 | member
                                        : holes_with(holes >> 8, member) << 8 | (holes & UINT8_MAX);
}

ValueId value_without(Values *values, ValueId id, uint32_t bits, int64_t member)
{
    const Value *old = id ? value_get(values, id) : NULL;
    if (!old || old->flags || member < 1 || member > UINT8_MAX || bits <= 8 || bits > 64 ||
        (id != VALUE_ANY && (old->kind != KIND_INT || old->bits != bits)))
        return id;
    Value value;
    begin(&value, KIND_INT, 0, bits);
    value.bounds = old->bounds;
    Number all = value_number(values, id, bits);
    Number hole = number_of(bits, member);
    value.number = number_has(&all, member) ? number_assume(&all, NUMBER_NE, &hole) : all;
    for (Holes rest = old->holes; rest; rest >>= 8)
        if (number_has(&value.number, rest & UINT8_MAX))
            value.holes = holes_with(value.holes, rest & UINT8_MAX);
    if (number_has(&value.number, member) && !holes_have(value.holes, member) &&
        !(value.holes >> 24))
        value.holes = holes_with(value.holes, (uint32_t)member);
    return number_is_empty(&value.number) ? 0 : intern(values, &value);
}

ValueId value_with_holes(Values *values, ValueId id, uint32_t bits, Holes holes)
{
    for (; holes; holes >>= 8)
        id = value_without(values, id, bits, holes & UINT8_MAX);
    return id;
}

static ValueId unset_like(Values *values, ValueId id, uint32_t flags)
{
    return flags & VALUE_UNSET ? value_or_unset(values, id) : id;
}

/* What the value is where it is set. */
static Number number_when_set(const Value *value, uint32_t bits)
{
    int64_t pattern;
    if (value->bits != bits)
        return number_any(bits);
    if (value->kind == KIND_INT)
        return value->number;
    if (value->kind == KIND_FLOAT && real_to_bits(value->real, &pattern))
        return number_of(bits, pattern);
    Number any = number_any(bits);
    Number zero = number_of(bits, 0);
    if (value->kind == KIND_POINTER && !value->count &&
        (value->flags & VALUE_ANY_POINTER) == VALUE_MINUS_ONE)
        return number_of(bits, -1);
    if (value->kind == KIND_POINTER && !(value->flags & VALUE_NULL))
        return number_assume(&any, NUMBER_NE, &zero);
    bool null = value->kind == KIND_POINTER && !value->count &&
                (value->flags & VALUE_ANY_POINTER) == VALUE_NULL;
    return null ? zero : any;
}

/* The sum of the cells, each shifted to its place. */
static Number number_of_cells(const Values *values, const Content *content, uint32_t bits)
{
    Number sum = number_of(bits, 0);
    const Piece *piece = content->pieces;
    for (uint32_t at = 0, width; at < bits; at += width) {
        piece += piece->end <= at / 8;
        const Value *cell = value_get(values, piece->value);
        width = MAX(cell->bits, 8);
        Number own = number_when_set(cell, width);
        Number wide = number_resize(&own, bits, false);
        Number count = number_of(bits, values->big_endian ? bits - at - width : at);
        Number placed = number_apply(NUMBER_SHL, &wide, &count);
        sum = number_apply(NUMBER_ADD, &sum, &placed);
    }
    return sum;
}

Number value_number(const Values *values, ValueId id, uint32_t bits)
{
    const Value *value = value_get(values, id);
    if (value->kind == KIND_BYTES && value->bits == bits && !value->flags)
        return number_of_cells(values, content_get(values, (ContentId)value->content), bits);
    return value->flags & VALUE_UNSET ? number_any(bits) : number_when_set(value, bits);
}

bool value_constant(const Values *values, ValueId id, int64_t *constant)
{
    const Value *value = value_get(values, id);
    if (!value->bits || value->bits > 64)
        return false;
    Number number = value_number(values, id, value->bits);
    return number_constant(&number, constant);
}

static Real real_when_set(const Value *value, uint32_t bits)
{
    if (value->kind == KIND_FLOAT && value->bits == bits)
        return value->real;
    Number number = number_when_set(value, bits);
    int64_t pattern;
    return number_constant(&number, &pattern) ? real_from_bits(bits, pattern) : real_any(bits);
}

Real value_real(const Values *values, ValueId id, uint32_t bits)
{
    const Value *value = value_get(values, id);
    return value->flags & VALUE_UNSET ? real_any(bits) : real_when_set(value, bits);
}

uint32_t value_pointer_flags(const Values *values, ValueId id)
{
    const Value *value = value_get(values, id);
    if (value->kind == KIND_POINTER || value->kind == KIND_NONE)
        return value->flags;
    Number number = number_when_set(value, values->word * 8);
    int64_t constant;
    if (number_constant(&number, &constant) && (!constant || constant == -1))
        return value->flags | (constant ? VALUE_MINUS_ONE : VALUE_NULL);
    return value->flags | (number_has(&number, 0) ? VALUE_NULL : 0) | VALUE_STRAY | VALUE_ELSEWHERE;
}

ValueId value_as(Values *values, ValueId id, ValueKind kind, uint32_t bits)
{
    if (id < VALUE_ZERO_BYTE)
        return id;
    const Value *value = value_get(values, id);
    if (value->bits != bits)
        return unset_like(values, VALUE_ANY, value->flags);
    if (value->kind == kind || kind == KIND_BYTES ||
        (kind == KIND_INT && (value->count || value->kind >= KIND_BYTES)))
        return id;
    if (kind == KIND_POINTER)
        return value_of_pointer(values, value_pointer_flags(values, id), NULL, 0);
    ValueId result = VALUE_ANY;
    if (kind == KIND_FLOAT && (bits == 32 || bits == 64)) {
        result = value_of_real(values, real_when_set(value, bits));
    } else if (kind == KIND_INT) {
        Number number = number_when_set(value, bits);
        result = value_of_number(values, &number);
    }
    return unset_like(values, result, value->flags);
}

ValueId value_slice(Values *values, ValueId id, uint32_t offset, uint32_t size)
{
    const Value *value = value_get(values, id);
    if (!value->bits || size * 8 == value->bits)
        return id;
    if (value->kind == KIND_IMAGE)
        return unset_like(values, value_of_image(values, value->image + offset, size),
                          value->flags);
    uint32_t below = values->big_endian ? value->bits - (offset + size) * 8 : offset * 8;
    Number whole = number_when_set(value, value->bits);
    Number count = number_of(value->bits, below);
    Number shifted = number_apply(NUMBER_LSHR, &whole, &count);
    Number part = number_resize(&shifted, size * 8, false);
    return unset_like(values, value_of_number(values, &part), value->flags);
}

/* ---- Merging ---- */

static ValueId merge_pointers(Values *values, ValueId a, ValueId b, const Widening *widening)
{
    Value both;
    begin(&both, KIND_POINTER, value_pointer_flags(values, a) | value_pointer_flags(values, b),
          values->word * 8);
    const Value *sides[] = {value_get(values, a), value_get(values, b)};
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++)
        for (uint32_t i = 0; i < sides[side]->count; i++)
            add_pointee(&both, sides[side]->pointees[i], widening);
    return finish_pointer(values, &both);
}

static ValueId merge_bytes(Values *values, ValueId a, ValueId b, const Widening *widening)
{
    uint32_t size = value_get(values, a)->bits / 8;
    ContentId first = content_fill(values, CONTENT_ANY, 0, size, a);
    ContentId second = content_fill(values, CONTENT_ANY, 0, size, b);
    return value_of_content(values, content_merge(values, first, second, widening), size);
}

static ValueId merge_scalars(Values *values, const Value *a, const Value *b,
                             const Widening *widening)
{
    if (a->kind == KIND_FLOAT || b->kind == KIND_FLOAT) {
        Real x = real_when_set(a, a->bits);
        Real y = real_when_set(b, a->bits);
        return value_of_real(values,
                             widening ? real_widen(x, y, widening->patient) : real_join(x, y));
    }
    int64_t constant;
    bool widens = widening && !(widening->patient && number_constant(&a->number, &constant));
    Number both = widens ? number_widen(&a->number, &b->number, widening)
                         : number_join(&a->number, &b->number);
    return value_of_number(values, &both);
}

static ValueId merge_plainly(Values *values, ValueId a, ValueId b, const Widening *widening)
{
    const Value *x = value_get(values, a);
    const Value *y = value_get(values, b);
    ValueId result = VALUE_ANY;
    if (x->bits && x->bits == y->bits) {
        if (x->kind == KIND_BYTES || y->kind == KIND_BYTES)
            return merge_bytes(values, a, b, widening);
        if (x->kind == KIND_POINTER || y->kind == KIND_POINTER)
            return merge_pointers(values, a, b, widening);
        if (x->kind != KIND_IMAGE)
            result = merge_scalars(values, x, y, widening);
    }
    return unset_like(values, result, x->flags | y->flags);
}

/* The bounds of `a` that hold for `b`, which has none. */
static Bounds bounds_over(const Values *values, ValueId a, ValueId b)
{
    const Value *own = value_get(values, a);
    const Value *other = value_get(values, b);
    int64_t constant = 0;
    bool known =
        !own->count && other->kind == KIND_INT && number_constant(&other->number, &constant);
    if (own->count && !other->count)
        return *value_bounds(values, a);
    for (uint32_t i = 0; own->count && i < other->count; i++) {
        known = true;
        constant = MAX(constant, other->pointees[i].offsets.high);
    }
    return known ? bounds_admit(value_bounds(values, a), constant) : (Bounds){0};
}

static bool lacks(const Value *value, int64_t member)
{
    return value->kind == KIND_INT &&
           (holes_have(value->holes, member) || !number_has(&value->number, member));
}

/* A widening makes no new holes, so that it comes to an end. */
static ValueId with_common_holes(Values *values, ValueId merged, const Value *a, const Value *b,
                                 const Widening *widening)
{
    uint64_t holes = a->holes | (widening ? 0 : (uint64_t)b->holes << 32);
    for (; holes && a->bits == b->bits; holes >>= 8)
        if (lacks(a, holes & UINT8_MAX) && lacks(b, holes & UINT8_MAX))
            merged = value_without(values, merged, a->bits, holes & UINT8_MAX);
    return merged;
}

static ValueId merge(Values *values, ValueId a, ValueId b, const Widening *widening)
{
    const Value *x = value_get(values, a);
    const Value *y = value_get(values, b);
    values->work++;
    if (x->kind == KIND_NONE || y->kind == KIND_NONE)
        return value_or_unset(values, x->kind == KIND_NONE ? b : a);
    ValueId result = merge_plainly(values, a, b, widening);
    if (x->holes || y->holes)
        result = with_common_holes(values, result, x, y, widening);
    if ((!x->bounds && !y->bounds) || x->bits != y->bits ||
        !value_get(values, result)->count != !(x->count + y->count))
        return result;
    Bounds bounds = {0};
    if (x->bounds && y->bounds && !x->count == !y->count)
        bounds = bounds_join(value_bounds(values, a), value_bounds(values, b), widening);
    else if (!x->bounds || !y->bounds)
        bounds = bounds_over(values, x->bounds ? a : b, x->bounds ? b : a);
    return value_with_bounds(values, result, x->bits, &bounds);
}

ValueId value_merge(Values *values, ValueId a, ValueId b, const Widening *widening)
{
    if (a == b || !a || !b)
        return a ? a : b;
    MergeCache *entry = merge_cache_entry(values->merged_values, a, b);
    if (entry->a != a || entry->b != b) {
        ValueId joined = merge(values, a, b, NULL);
        *entry = (MergeCache){a, b, joined};
    }
    ValueId joined = entry->result;
    if (!widening || joined == a)
        return joined;
    /* Merely becoming unset is no growth: a null pointer is kept as the number zero. */
    bool grew = value_get(values, joined)->kind <= KIND_FLOAT &&
                joined != value_or_unset(values, a) && a != VALUE_NEVER_SET;
    if (widening->give_up || (widening->coarse && grew))
        return unset_like(values, VALUE_ANY, value_get(values, joined)->flags);
    return merge(values, a, b, widening);
}

static Bounds renamed_bounds(const Bounds *bounds, const Renaming *renaming)
{
    Bounds all = {0};
    for (const Bound *old = bounds->items; old < bounds->items + bounds->count; old++) {
        Bound bound = {.offset = old->offset, .kind = old->kind};
        bool kept = true;
        for (const Term *term = old->terms; term < old->terms + MOST_TERMS && term->symbol;
             term++) {
            Bound part = bound_of_symbol(renaming->rename(renaming->context, term->symbol));
            kept = kept && !bound_is_constant(&part) && bound_add(&bound, &part, term->scale);
        }
        int32_t scale = renaming->shifted ? bound_scale(old, renaming->shifted) : 0;
        if (scale)
            kept = kept && bound_add(&bound, &renaming->shift, scale) &&
                   !bound_shares_symbol(&bound, &renaming->shift);
        if (kept)
            bounds_add(&all, &bound);
    }
    return all;
}

ValueId value_renamed(Values *values, ValueId id, const Renaming *renaming)
{
    const Value *value = id ? value_get(values, id) : NULL;
    if (value && value->kind == KIND_BYTES)
        return value_of_content(
            values, content_renamed(values, (ContentId)value->content, renaming), value->bits / 8);
    Pointee pointees[MOST_POINTEES];
    bool changed = false;
    for (uint32_t i = 0; value && i < value->count; i++) {
        pointees[i] = value->pointees[i];
        pointees[i].block = renaming->rename(renaming->context, (uint32_t)pointees[i].block);
        changed |= pointees[i].block != value->pointees[i].block;
    }
    ValueId result = changed ? value_of_pointer(values, value->flags, pointees, value->count) : id;
    if (!value || !value->bounds)
        return result;
    Bounds bounds = renamed_bounds(value_bounds(values, id), renaming);
    return value_with_bounds(values, result, value->bits, &bounds);
}
