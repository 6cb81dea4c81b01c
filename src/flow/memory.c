/* Loads through abstract pointers.
 *
 * Only valid accesses count, since an invalid one ends the promise. A pointer that is
 * VALUE_ELSEWHERE reads as unknown. */
#include "flow/symbols.h"

void memory_touch(Frame *frame, AreaId area)
{
    Flow *flow = frame->flow;
    Activation *activation = frame->activation;
    activation->touched = flow_with(flow, activation->touched, area);
    if (area_is_clone(flow, area) && !states_get(flow, frame->state.memory, area))
        activation->missed = flow_with(flow, activation->missed, area);
}

const Allocation *memory_allocation(Frame *frame, AreaId clone)
{
    memory_touch(frame, clone);
    return states_allocation(frame->flow, frame->state.memory, clone);
}

/* Whether the area is one piece of memory, the same for every pointer into it. */
bool memory_is_single(Frame *frame, AreaId area)
{
    if (area_is_clone(frame->flow, area)) {
        const Allocation *allocation = memory_allocation(frame, area);
        return allocation && !(allocation->flags & ALLOCATION_MANY);
    }
    const Object *object = points_object(frame->flow->points, area);
    uint32_t flags = ir_symbol(frame->flow->program, object->symbol)->flags;
    return object->kind == OBJECT_FUNCTION ||
           (object->kind == OBJECT_GLOBAL && !((flags & IR_SYMBOL_THREAD_LOCAL) && object->shared));
}

Range memory_size(Frame *frame, AreaId area)
{
    const Allocation *allocation =
        area_is_clone(frame->flow, area) ? memory_allocation(frame, area) : NULL;
    if (allocation)
        return allocation->size;
    const Object *object = areas_object(frame->flow, area);
    if (object->kind == OBJECT_GLOBAL && object->size)
        return range_of((int64_t)object->size);
    return (Range){0, POINTEE_FAR, 1};
}

/* The size that every instance has at least. */
Quantity memory_extent(Frame *frame, AreaId area)
{
    const Allocation *allocation =
        area_is_clone(frame->flow, area) ? memory_allocation(frame, area) : NULL;
    uint64_t known = areas_object(frame->flow, area)->size;
    if (!allocation)
        return quantity_between(known, known ? known : POINTEE_FAR);
    Quantity size = quantity_of(frame->flow, allocation->extent, 64, false);
    size.low = allocation->size.low;
    size.high = allocation->size.high;
    return size;
}

Quantity memory_offsets(const Flow *flow, ValueId pointer, Pointee at)
{
    Quantity start = quantity_of(flow, pointer, flow->values->word * 8, true);
    start.low = at.offsets.low;
    start.high = at.offsets.high;
    return start;
}

/* Whether so many bytes surely end within the block. */
bool memory_holds(Frame *frame, ValueId pointer, Pointee at, const Quantity *size)
{
    Quantity start = memory_offsets(frame->flow, pointer, at);
    Quantity end = quantity_sum(frame, &start, size, 1);
    Quantity extent = memory_extent(frame, (AreaId)at.block);
    return quantity_below(frame, &end, 0, &extent);
}

/* Whether what the state says of the bytes is likely to be less than the program shows. */
bool memory_is_blurred(Frame *frame, AreaId area)
{
    if (!area_is_clone(frame->flow, area))
        return !globals_is_constant(frame->flow, area) &&
               memory_content(frame, area, 0) <= CONTENT_ANY;
    const Allocation *allocation = memory_allocation(frame, area);
    return !allocation || (allocation->flags & (ALLOCATION_BLURRED | ALLOCATION_MANY));
}

static bool is_unstable_object(const Frame *frame, ObjectId id, uint32_t flags)
{
    const Object *object = points_object(frame->flow->points, id);
    bool foreign = object->escaped || (object->kind == OBJECT_GLOBAL && (flags & IR_VOLATILE));
    return object->racy || (frame->concurrent && object->shared && object->written) ||
           (foreign && (flags & (IR_VOLATILE | IR_ATOMIC)));
}

/* Whether something other than this flow of control may write the area at any moment. */
static bool is_unstable(const Frame *frame, AreaId area, uint32_t flags)
{
    if (!area_is_clone(frame->flow, area))
        return is_unstable_object(frame, area, flags);
    IDSET_EACH(object, frame->flow->sets, areas_objects(frame->flow, area))
        if (is_unstable_object(frame, object.id, flags))
            return true;
    return false;
}

/* Zero if the area's bytes are not tracked. */
ContentId memory_tracked(Frame *frame, AreaId area)
{
    Flow *flow = frame->flow;
    if (area_is_clone(flow, area)) {
        const Allocation *allocation = memory_allocation(frame, area);
        return allocation ? allocation->content : 0;
    }
    if (globals_is_constant(flow, area))
        return globals_initial(flow, area);
    if (!globals_is_tracked(flow, area))
        return 0;
    memory_touch(frame, area);
    ContentId content = states_get(flow, frame->state.memory, area);
    return content ? content : CONTENT_ANY;
}

/* What a load with these flags sees; zero if that is not tracked. */
ContentId memory_content(Frame *frame, AreaId area, uint32_t flags)
{
    return is_unstable(frame, area, flags) ? 0 : memory_tracked(frame, area);
}

ValueId memory_unknown(const Flow *flow, AreaId area)
{
    ObjectKind kind = areas_object(flow, area)->kind;
    return kind == OBJECT_STACK || kind == OBJECT_HEAP ? VALUE_ANY_OR_UNSET : VALUE_ANY;
}

static ValueId load_from(Frame *frame, Pointee pointee, uint64_t size, ValueKind kind,
                         uint32_t flags)
{
    Flow *flow = frame->flow;
    AreaId area = (AreaId)pointee.block;
    ContentId content = memory_content(frame, area, flags);
    /* Merged calls bring pointers to clones that this caller does not have. Only a variable that
     * the program no longer reads, but a user asks about, can point to one that was dropped. */
    if (!content && !frame->asking && area_is_clone(flow, area) && !memory_allocation(frame, area))
        return 0;
    if (!content || size > CONTENT_END / 2)
        return memory_unknown(flow, area);
    Range starts = pointee_starts(pointee, size, memory_size(frame, area).high);
    if (range_is_empty(starts))
        return 0;
    if (!memory_reaches_end(starts, size)) {
        ValueId value = content_read(flow->values, content, starts, (uint32_t)size, kind);
        bool from_table = value == VALUE_ANY && kind == KIND_INT && size <= sizeof(int64_t) &&
                          !area_is_clone(flow, area) && globals_is_constant(flow, area);
        return from_table ? globals_read_table(flow, area, starts, (uint32_t)size) : value;
    }
    /* Far offsets are read where they would be written: at the end. */
    int64_t last = CONTENT_END - (int64_t)size;
    starts = range_extend(range_progression(starts), MIN(starts.low, last - LAST_BYTES), last);
    if (range_is_empty(starts) || starts.high < last - LAST_BYTES / 2)
        return VALUE_ANY_OR_UNSET;
    return content_read(flow->values, content, starts, (uint32_t)size, kind);
}

/* What is known beyond the pieces: that the bytes are set, or that the word is not null. */
static ValueId with_knowledge(Frame *frame, ValueId pointer, Pointee at, uint64_t size,
                              uint32_t flags, ValueId loaded)
{
    Flow *flow = frame->flow;
    AreaId area = (AreaId)at.block;
    Quantity bytes = quantity_between(size, size);
    if (flow_value(flow, loaded)->flags & VALUE_UNSET) {
        ContentId content = memory_content(frame, area, flags);
        if (!content || !notes_say_set(frame, content, pointer, at, &bytes))
            return loaded;
        return loaded == VALUE_NEVER_SET ? VALUE_ANY : value_when_set(flow->values, loaded);
    }
    const Object *object = areas_object(flow, area);
    if (size != flow->values->word || (object->kind != OBJECT_LIBRARY && !object->never_null))
        return loaded;
    bytes = quantity_between((Wide)size * 2, (Wide)size * 2);
    bool address = area_is_clone(flow, area)
                       ? !(memory_allocation(frame, area)->flags & ALLOCATION_NULL_INSIDE) &&
                             memory_holds(frame, pointer, at, &bytes)
                       : object->never_null && !object->written;
    return address ? value_of_pointer(flow->values, VALUE_ELSEWHERE, NULL, 0) : loaded;
}

/* `flags` are the instruction's. */
ValueId memory_load(Frame *frame, ValueId pointer, uint64_t size, ValueKind kind, uint32_t flags)
{
    Flow *flow = frame->flow;
    uint32_t elsewhere = flow->hosted ? VALUE_ELSEWHERE : VALUE_ANY_POINTER;
    if (value_pointer_flags(flow->values, pointer) & VALUE_ELSEWHERE)
        return VALUE_ANY_OR_UNSET;
    const Value *value = flow_value(flow, pointer);
    ValueId all = value_pointer_flags(flow->values, pointer) & elsewhere ? VALUE_ANY : 0;
    for (uint32_t i = 0; i < value->count && all != VALUE_ANY_OR_UNSET; i++) {
        ValueId one = load_from(frame, value->pointees[i], size, kind, flags);
        if (one && flow->options.thorough &&
            (kind == KIND_POINTER || (flow_value(flow, one)->flags & VALUE_UNSET)))
            one = with_knowledge(frame, pointer, value->pointees[i], size, flags, one);
        all = value_join(flow->values, all, one);
    }
    /* Programs get away with reading just past a block, so the run goes on, with garbage. */
    return all ? all : frame->asking ? VALUE_ANY_OR_UNSET : VALUE_NEVER_SET;
}

/* Whether each of the bytes has surely been set. */
bool memory_is_set(Frame *frame, ValueId pointer, Pointee at, const Quantity *size)
{
    Flow *flow = frame->flow;
    AreaId area = (AreaId)at.block;
    ContentId content = memory_content(frame, area, 0);
    if (!content)
        return memory_unknown(flow, area) == VALUE_ANY ||
               (area_is_clone(flow, area) && !memory_allocation(frame, area));
    int64_t limit = MIN(memory_size(frame, area).high, CONTENT_END);
    Range starts = pointee_starts(at, 1, limit);
    if (range_is_empty(starts) || !size->high || !content_may_be_unset(flow->values, content) ||
        notes_say_set(frame, content, pointer, at, size))
        return true;
    Range bytes =
        range_make((Progression){starts.low, starts.high + size->high - 1, 1}, 0, limit - 1);
    return !(flow_value(flow, content_read(flow->values, content, bytes, 1, KIND_INT))->flags &
             VALUE_UNSET);
}
