/* Loads and stores through abstract pointers.
 *
 * Only valid accesses count, since an invalid one ends the promise. A pointer that is
 * VALUE_ELSEWHERE reads as unknown; whoever writes through one forgets its base targets. */
#include "flow/engine.h"

enum {
    LAST_BYTES = 64 /* These, before CONTENT_END, stand for all that lie beyond. */
};

void memory_touch(Frame *frame, AreaId area)
{
    Flow *flow = frame->flow;
    Activation *activation = frame->activation;
    activation->touched = flow_with(flow, activation->touched, area);
    if (area_is_clone(flow, area) && !states_get(flow, frame->state.memory, area))
        activation->missed = flow_with(flow, activation->missed, area);
}

static const Allocation *allocation_of(Frame *frame, AreaId clone)
{
    memory_touch(frame, clone);
    return states_allocation(frame->flow, frame->state.memory, clone);
}

/* Whether the area is one piece of memory, the same for every pointer into it. */
bool memory_is_single(Frame *frame, AreaId area)
{
    if (area_is_clone(frame->flow, area)) {
        const Allocation *allocation = allocation_of(frame, area);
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
        area_is_clone(frame->flow, area) ? allocation_of(frame, area) : NULL;
    if (allocation)
        return allocation->size;
    const Object *object = areas_object(frame->flow, area);
    if (object->kind == OBJECT_GLOBAL && object->size)
        return range_of((int64_t)object->size);
    return (Range){0, POINTEE_FAR, 1};
}

void memory_forget(Frame *frame, const TargetSet *set)
{
    states_forget(frame->flow, &frame->state, areas_in(frame->flow, set));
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
static ContentId content_of(Frame *frame, AreaId area)
{
    Flow *flow = frame->flow;
    if (area_is_clone(flow, area)) {
        const Allocation *allocation = allocation_of(frame, area);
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
    return is_unstable(frame, area, flags) ? 0 : content_of(frame, area);
}

static ValueId unknown_in(const Flow *flow, AreaId area)
{
    ObjectKind kind = areas_object(flow, area)->kind;
    return kind == OBJECT_STACK || kind == OBJECT_HEAP ? VALUE_ANY_OR_UNSET : VALUE_ANY;
}

static bool reaches_end(Range starts, uint64_t size)
{
    return starts.high + (Wide)size > CONTENT_END - LAST_BYTES;
}

static ValueId load_from(Frame *frame, Pointee pointee, uint64_t size, ValueKind kind,
                         uint32_t flags)
{
    Flow *flow = frame->flow;
    AreaId area = (AreaId)pointee.block;
    ContentId content = memory_content(frame, area, flags);
    /* Merged calls bring pointers to clones that this caller does not have. Only a variable that
     * the program no longer reads, but a user asks about, can point to one that was dropped. */
    if (!content && !frame->asking && area_is_clone(flow, area) && !allocation_of(frame, area))
        return 0;
    if (!content || size > CONTENT_END / 2)
        return unknown_in(flow, area);
    Range starts = pointee_starts(pointee, size, memory_size(frame, area).high);
    if (range_is_empty(starts) || !reaches_end(starts, size))
        return range_is_empty(starts)
                   ? 0
                   : content_read(flow->values, content, starts, (uint32_t)size, kind);
    /* Far offsets are read where they would be written: at the end. */
    int64_t last = CONTENT_END - (int64_t)size;
    starts = range_extend(range_progression(starts), MIN(starts.low, last - LAST_BYTES), last);
    if (range_is_empty(starts) || starts.high < last - LAST_BYTES / 2)
        return VALUE_ANY_OR_UNSET;
    return content_read(flow->values, content, starts, (uint32_t)size, kind);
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
    for (uint32_t i = 0; i < value->count && all != VALUE_ANY_OR_UNSET; i++)
        all =
            value_join(flow->values, all, load_from(frame, value->pointees[i], size, kind, flags));
    /* Programs get away with reading just past a block, so the run goes on, with garbage. */
    return all ? all : frame->asking ? VALUE_ANY_OR_UNSET : VALUE_NEVER_SET;
}

static void put_content(Frame *frame, AreaId area, ContentId content)
{
    Flow *flow = frame->flow;
    uint32_t entry = content;
    if (area_is_clone(flow, area)) {
        Allocation allocation = *states_allocation(flow, frame->state.memory, area);
        allocation.content = content;
        entry = interner_add(&flow->allocations, &allocation);
    }
    frame->state.memory = states_put(flow, frame->state.memory, area, entry);
}

/* The content that a write changes. Where there is none, this has done all that the write does. */
static ContentId content_to_write(Frame *frame, AreaId area)
{
    Flow *flow = frame->flow;
    if (!area_is_clone(flow, area) && !globals_is_tracked(flow, area)) {
        if (unknown_in(flow, area) == VALUE_ANY_OR_UNSET)
            states_forget(flow, &frame->state, areas_objects(flow, area));
        return 0;
    }
    ContentId content = content_of(frame, area);
    if (content)
        frame->state.written = flow_with(flow, frame->state.written, area);
    return content;
}

/* Any of the bytes from `start` to `end` may become `byte`. */
static ContentId scribbled(Flow *flow, ContentId content, int64_t start, Wide end, ValueId byte)
{
    if (end > CONTENT_END - LAST_BYTES) {
        start = MIN(start, CONTENT_END - LAST_BYTES);
        end = CONTENT_END;
    }
    Range bytes = range_make((Progression){start, end - 1, 1}, 0, CONTENT_END);
    return range_is_empty(bytes) ? content : content_blend(flow->values, content, bytes, 1, byte);
}

static ValueId garbled(const Flow *flow, ValueId value)
{
    return flow_value(flow, value)->flags & VALUE_UNSET ? VALUE_ANY_OR_UNSET : VALUE_ANY;
}

static ContentId blended_far(Flow *flow, ContentId content, Range starts, uint64_t size,
                             ValueId value)
{
    bool adjoin = starts.stride == size && starts.low < CONTENT_END / 2 && size <= LAST_BYTES / 2 &&
                  CONTENT_END % size == 0 && starts.low % (int64_t)size == 0;
    if (!adjoin)
        return scribbled(flow, content, starts.low, CONTENT_END, garbled(flow, value));
    /* These cells tile the end as they do all beyond it. */
    starts.high = CONTENT_END - (int64_t)size;
    return content_blend(flow->values, content, starts, (uint32_t)size, value);
}

static void store_to(Frame *frame, Pointee pointee, uint64_t size, ValueId value, bool certain)
{
    Flow *flow = frame->flow;
    AreaId area = (AreaId)pointee.block;
    Range starts = pointee_starts(pointee, size, memory_size(frame, area).high);
    ContentId content = range_is_empty(starts) ? 0 : content_to_write(frame, area);
    if (!content)
        return;
    if (reaches_end(starts, size))
        content = blended_far(flow, content, starts, size, value);
    else if (certain && range_is_constant(starts) && memory_is_single(frame, area))
        content = content_fill(flow->values, content, (uint32_t)starts.low,
                               (uint32_t)(starts.low + (int64_t)size), value);
    else
        content = content_blend(flow->values, content, starts, (uint32_t)size, value);
    put_content(frame, area, content);
}

static bool has_one_target(const Flow *flow, const Value *pointer)
{
    return pointer->count == 1 && (flow->hosted || !(pointer->flags & VALUE_ANY_POINTER));
}

/* `value` is `size` bytes wide, or is one byte that fills them. Unless it is `certain`, the write
 * may also not happen. */
void memory_store(Frame *frame, ValueId pointer, uint64_t size, ValueId value, bool certain)
{
    const Value *address = flow_value(frame->flow, pointer);
    for (uint32_t i = 0; size && i < address->count; i++)
        store_to(frame, address->pointees[i], size, value,
                 certain && has_one_target(frame->flow, address));
}

/* Any of `size` bytes may become `byte`. A size of zero runs to the end of the array or block. */
void memory_scribble(Frame *frame, ValueId pointer, uint64_t size, ValueId byte)
{
    const Value *address = flow_value(frame->flow, pointer);
    for (const Pointee *at = address->pointees; at < address->pointees + address->count; at++) {
        AreaId area = (AreaId)at->block;
        int64_t limit = memory_size(frame, area).high;
        Range starts = pointee_starts(*at, 1, limit);
        ContentId content = range_is_empty(starts) ? 0 : content_to_write(frame, area);
        if (!content)
            continue;
        /* An array that opens its block may stand for the whole, as in a file's header. */
        bool in_array = at->ceiling != INT32_MAX && starts.high > 0 && starts.high < at->ceiling;
        Wide end = size ? starts.high + (Wide)size : in_array ? at->ceiling : limit;
        put_content(frame, area,
                    scribbled(frame->flow, content, starts.low, MIN(end, limit), byte));
    }
}

/* A branch has shown more about what an access read or wrote, and memory has not changed since. */
void memory_learn(Frame *frame, const IrInst *access, uint32_t bits, ValueId value)
{
    Flow *flow = frame->flow;
    const Value *address = flow_value(flow, frame_operand(frame, access, 0));
    if (!has_one_target(flow, address) || bits % 8 || (access->flags & IR_PARTIAL))
        return;
    AreaId area = (AreaId)address->pointees[0].block;
    Range starts = pointee_starts(address->pointees[0], bits / 8, memory_size(frame, area).high);
    if (!range_is_constant(starts) || reaches_end(starts, bits / 8) ||
        !(area_is_clone(flow, area) || globals_is_tracked(flow, area)) ||
        !memory_is_single(frame, area) || is_unstable(frame, area, access->flags))
        return;
    uint32_t start = (uint32_t)starts.low;
    put_content(
        frame, area,
        content_fill(flow->values, content_of(frame, area), start, start + bits / 8, value));
}

/* `base` holds the targets of a pointer that does not list them. */
void memory_free(Frame *frame, ValueId pointer, const TargetSet *base)
{
    Flow *flow = frame->flow;
    if (value_pointer_flags(flow->values, pointer) & VALUE_ELSEWHERE)
        states_forget(flow, &frame->state, areas_as_freed(flow, areas_in(flow, base)));
    const Value *address = flow_value(flow, pointer);
    for (uint32_t i = 0; i < address->count; i++) {
        AreaId area = (AreaId)address->pointees[i].block;
        if (areas_object(flow, area)->kind != OBJECT_HEAP)
            continue;
        if (!area_is_clone(flow, area))
            states_forget(flow, &frame->state, areas_as_freed(flow, areas_objects(flow, area)));
        if (!area_is_clone(flow, area) || !content_to_write(frame, area))
            continue;
        Allocation allocation = *states_allocation(flow, frame->state.memory, area);
        allocation.flags |= ALLOCATION_MAY_BE_FREED;
        frame->state.memory = states_put(flow, frame->state.memory, area,
                                         interner_add(&flow->allocations, &allocation));
    }
}
