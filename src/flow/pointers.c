/* Arithmetic and comparisons on abstract pointers. */
#include "flow/engine.h"

Range pointers_offsets(Target target)
{
    if (!target.stride)
        return range_of(target.low);
    return range_extend((Progression){target.phase, target.phase, target.stride},
                        MAX(target.low, -POINTEE_FAR), MIN(target.high, POINTEE_FAR));
}

static Pointee pointee_of(Target target)
{
    return pointee_at(target.object, pointers_offsets(target));
}

/* A set that is too large to list is VALUE_ELSEWHERE. So is an empty one: where the base analysis
 * lost a pointer, using it must not count as a crash. */
ValueId pointers_from_targets(Flow *flow, const TargetSet *set)
{
    Pointee pointees[2 * MOST_POINTEES];
    bool listed = !set->unknown && set->count && set->count <= G_N_ELEMENTS(pointees);
    for (uint32_t i = 0; listed && i < set->count; i++)
        pointees[i] = pointee_of(target_set_at(set, i));
    return value_of_pointer(flow->values, listed ? 0 : VALUE_ELSEWHERE, pointees,
                            listed ? set->count : 0);
}

/* Replaces "elsewhere" by what the base analysis knows of the instruction's result. */
ValueId pointers_narrow(Flow *flow, IrValue inst, ValueId pointer)
{
    uint32_t flags = value_pointer_flags(flow->values, pointer);
    if (!(flags & VALUE_ELSEWHERE))
        return pointer;
    if (!flow->fixed[inst])
        flow->fixed[inst] =
            pointers_from_targets(flow, points_targets(flow->points, inst, POINTS_ANY));
    const Value *base = flow_value(flow, flow->fixed[inst]);
    if (!base->count)
        return pointer;
    return value_of_pointer(flow->values, flags & ~VALUE_ELSEWHERE, base->pointees, base->count);
}

/* Null strays when it is moved, and may come back, as after container_of. */
static uint32_t moved_flags(uint32_t flags, Progression bytes)
{
    if ((!bytes.low && !bytes.high) || !(flags & (VALUE_NULL | VALUE_STRAY)))
        return flags;
    bool may_be_null = (flags & VALUE_STRAY) || (bytes.low <= 0 && bytes.high >= 0);
    bool near = !(flags & (VALUE_WILD | VALUE_MINUS_ONE)) && bytes.low >= 0;
    return (flags & ~VALUE_NULL) | (near ? VALUE_MOVED_NULL : VALUE_STRAY) |
           (may_be_null ? VALUE_NULL : 0);
}

ValueId pointers_member(Flow *flow, ValueId pointer, int64_t offset, uint32_t extent)
{
    if (pointer <= VALUE_NEVER_SET)
        return pointer;
    const Value *value = flow_value(flow, pointer);
    Pointee moved[MOST_POINTEES];
    for (uint32_t i = 0; i < value->count; i++)
        moved[i] = pointee_member(value->pointees[i], offset, extent);
    uint32_t flags = value_pointer_flags(flow->values, pointer);
    return value_of_pointer(flow->values, moved_flags(flags, (Progression){offset, offset, 0}),
                            moved, value->count);
}

ValueId pointers_move(Flow *flow, ValueId pointer, Progression bytes, bool outward)
{
    if (pointer <= VALUE_NEVER_SET)
        return pointer;
    const Value *value = flow_value(flow, pointer);
    Pointee moved[MOST_POINTEES];
    for (uint32_t i = 0; i < value->count; i++)
        moved[i] = pointee_moved(value->pointees[i], bytes, outward);
    uint32_t flags = moved_flags(value_pointer_flags(flow->values, pointer), bytes);
    return value_of_pointer(flow->values, flags, moved, value->count);
}

ValueId pointers_index(Flow *flow, ValueId pointer, const Number *index, int64_t scale, bool back)
{
    return pointers_move(flow, pointer, range_product(number_signed(index), range_of(scale)), back);
}

/* Whether both are certainly in one and the same piece of memory. */
static bool share_block(Frame *frame, const Value *a, const Value *b)
{
    return a->count == 1 && b->count == 1 && !((a->flags | b->flags) & ~VALUE_FREED) &&
           a->pointees[0].block == b->pointees[0].block &&
           memory_is_single(frame, (AreaId)a->pointees[0].block);
}

bool pointers_share_block(Frame *frame, ValueId a, ValueId b)
{
    return share_block(frame, flow_value(frame->flow, a), flow_value(frame->flow, b));
}

static bool is_near(Range offsets)
{
    return offsets.low > -POINTEE_FAR / 4 && offsets.high < POINTEE_FAR / 4;
}

ValueId pointers_difference(Frame *frame, ValueId a, ValueId b)
{
    Flow *flow = frame->flow;
    const Value *left = flow_value(flow, a);
    const Value *right = flow_value(flow, b);
    if (!share_block(frame, left, right))
        return VALUE_ANY;
    Range x = left->pointees[0].offsets;
    Range y = right->pointees[0].offsets;
    if (!is_near(x) || !is_near(y))
        return VALUE_ANY;
    Progression all = range_sum(range_progression(x), (Progression){-y.high, -y.low, y.stride});
    Number number = number_wrapped(left->bits, all);
    return value_of_number(flow->values, &number);
}

/* The end of one block may be the start of the next. */
static bool is_inside(Frame *frame, Pointee pointee)
{
    Range offsets = pointee.offsets;
    return offsets.low >= 0 &&
           (!offsets.high || offsets.high < memory_size(frame, (AreaId)pointee.block).low);
}

static bool may_be_reused(Frame *frame, AreaId area)
{
    const Flow *flow = frame->flow;
    if (!area_is_clone(flow, area))
        return areas_object(flow, area)->kind == OBJECT_HEAP ||
               areas_object(flow, area)->kind == OBJECT_STACK;
    memory_touch(frame, area);
    const Allocation *allocation = states_allocation(flow, frame->state.memory, area);
    return !allocation ||
           (allocation->flags & (ALLOCATION_MAY_BE_FREED | ALLOCATION_MAY_BE_REUSED));
}

static bool may_be_equal(Frame *frame, Pointee a, Pointee b)
{
    Flow *flow = frame->flow;
    AreaId x = (AreaId)a.block;
    AreaId y = (AreaId)b.block;
    bool meet = !range_is_empty(range_meet(a.offsets, b.offsets));
    if (x == y && memory_is_single(frame, x))
        return meet;
    if ((meet && areas_may_overlap(flow, x, y)) || !is_inside(frame, a) || !is_inside(frame, b) ||
        (!area_is_clone(flow, MAX(x, y)) && points_may_share_storage(flow->points, x, y)))
        return true;
    return areas_object(flow, x)->kind == areas_object(flow, y)->kind &&
           (may_be_reused(frame, x) || may_be_reused(frame, y));
}

static ValueId assume_equal(Frame *frame, ValueId a, ValueId b)
{
    Flow *flow = frame->flow;
    const Value *own = flow_value(flow, a);
    const Value *other = flow_value(flow, b);
    uint32_t theirs = value_pointer_flags(flow->values, b);
    uint32_t flags = value_pointer_flags(flow->values, a);
    Pointee kept[MOST_POINTEES];
    uint32_t count = 0;
    for (const Pointee *x = own->pointees; x < own->pointees + own->count; x++) {
        bool equal = theirs & VALUE_ELSEWHERE;
        for (uint32_t i = 0; !equal && i < other->count; i++)
            equal = may_be_equal(frame, *x, other->pointees[i]);
        if (equal)
            kept[count++] = *x;
    }
    if (count && share_block(frame, own, other))
        kept[0].offsets = range_meet(kept[0].offsets, other->pointees[0].offsets);
    return value_of_pointer(flow->values, flags & (theirs | (other->count ? VALUE_ELSEWHERE : 0)),
                            kept, count);
}

static ValueId assume_different(Frame *frame, ValueId a, ValueId b)
{
    Flow *flow = frame->flow;
    const Value *own = flow_value(flow, a);
    const Value *other = flow_value(flow, b);
    uint32_t theirs = value_pointer_flags(flow->values, b);
    uint32_t flags = value_pointer_flags(flow->values, a);
    if ((theirs == VALUE_NULL || theirs == VALUE_MINUS_ONE) && !other->count)
        return value_of_pointer(flow->values, flags & ~theirs, own->pointees, own->count);
    const Pointee *only = other->pointees;
    if (theirs || other->count != 1 || !range_is_constant(only->offsets) ||
        !memory_is_single(frame, (AreaId)only->block))
        return a;
    Pointee kept[MOST_POINTEES];
    for (uint32_t i = 0; i < own->count; i++) {
        kept[i] = own->pointees[i];
        if (kept[i].block == only->block)
            kept[i].offsets = range_without(kept[i].offsets, only->offsets.low);
    }
    return value_of_pointer(flow->values, flags, kept, own->count);
}

/* Within one block, addresses are ordered as their offsets are. */
static ValueId assume_ordered(Frame *frame, ValueId a, Relation relation, ValueId b)
{
    const Value *own = flow_value(frame->flow, a);
    const Value *other = flow_value(frame->flow, b);
    if (relation < NUMBER_ULT || !share_block(frame, own, other))
        return a;
    Pointee kept = own->pointees[0];
    Range bound = other->pointees[0].offsets;
    if (relation <= NUMBER_ULE)
        kept.offsets =
            range_clip(kept.offsets, -POINTEE_FAR, bound.high - (relation == NUMBER_ULT));
    else
        kept.offsets = range_clip(kept.offsets, bound.low + (relation == NUMBER_UGT), POINTEE_FAR);
    return value_of_pointer(frame->flow->values, 0, &kept, 1);
}

/* Keeps at least those values of `a` that stand in the relation to some value of `b`. */
ValueId pointers_assume(Frame *frame, ValueId a, Relation relation, ValueId b)
{
    Values *values = frame->flow->values;
    uint32_t flags = value_pointer_flags(values, a);
    if (value_pointer_flags(values, b) & VALUE_UNSET)
        return a;
    /* Garbage compares in any way, and only its being unset is sure to last. */
    ValueId garbage = flags & VALUE_UNSET ? VALUE_NEVER_SET : 0;
    ValueId kept = relation == NUMBER_EQ   ? assume_equal(frame, a, b)
                   : relation == NUMBER_NE ? assume_different(frame, a, b)
                                           : assume_ordered(frame, a, relation, b);
    return value_join(values, kept, garbage);
}
