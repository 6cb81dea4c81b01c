/* Stores, copies and frees through abstract pointers.
 *
 * Only valid accesses count, since an invalid one ends the promise. Whoever writes through a
 * pointer that is VALUE_ELSEWHERE forgets its base targets. */
#include "flow/symbols.h"

/* ---- Entries ---- */

/* Whether what is learnt of an area may go back to the callers as if it were written. It must, if
 * it has bounds, since only what was written gets renamed. But merged calls would pass it on to
 * callers that know better. */
bool memory_may_annotate(const Frame *frame, AreaId area)
{
    return (!frame->merger && frame->activation->depth != DEPTH_BASE) ||
           idset_has(frame->flow->sets, frame->state.written, area);
}

static void put_entry(Frame *frame, AreaId area, uint32_t entry, bool written)
{
    frame->state.memory = states_put(frame->flow, frame->state.memory, area, entry);
    if (written)
        frame->state.written = flow_with(frame->flow, frame->state.written, area);
}

void memory_put_allocation(Frame *frame, AreaId clone, Allocation allocation)
{
    put_entry(frame, clone, interner_add(&frame->flow->allocations, &allocation),
              memory_may_annotate(frame, clone));
}

/* `flags` are added to those of a clone. */
static void put_content(Frame *frame, AreaId area, ContentId content, uint32_t flags, bool written)
{
    Flow *flow = frame->flow;
    uint32_t entry = content;
    if (area_is_clone(flow, area)) {
        Allocation allocation = *states_allocation(flow, frame->state.memory, area);
        allocation.content = content;
        allocation.flags |= flow->options.thorough ? flags : 0;
        entry = interner_add(&flow->allocations, &allocation);
    }
    put_entry(frame, area, entry, written);
}

void memory_put_content(Frame *frame, AreaId area, ContentId content)
{
    if (area_is_clone(frame->flow, area) || globals_is_tracked(frame->flow, area))
        put_content(frame, area, content, 0, true);
}

static AreaId lose_track(void *context, AreaId area)
{
    Frame *frame = context;
    const Allocation *old =
        area_is_clone(frame->flow, area) &&
                (!area_is_symbol(frame->flow, area) || handles_protocol(frame->flow, area))
            ? memory_allocation(frame, area)
            : NULL;
    if (old && (old->flags & ALLOCATION_OWED))
        put_content(frame, area, old->content, ALLOCATION_UNTRACED, true);
    return area;
}

/* The value goes where the state will not show it. */
void memory_lose_track(Frame *frame, ValueId value)
{
    if (frame->flow->options.thorough)
        value_renamed(frame->flow->values, value, &(Renaming){lose_track, .context = frame});
}

/* ---- Forgetting ---- */

void memory_overwrite(Frame *frame, const TargetSet *set)
{
    states_forget(frame->flow, &frame->state, areas_in(frame->flow, set));
}

static void may_be_freed(Frame *frame, IdSet objects)
{
    states_forget(frame->flow, &frame->state, areas_as_freed(frame->flow, objects));
}

/* They may be written or freed. */
void memory_forget(Frame *frame, const TargetSet *set)
{
    memory_overwrite(frame, set);
    may_be_freed(frame, areas_in(frame->flow, set));
}

/* All that a call of the function may do. */
void memory_forget_call(Frame *frame, IrFunctionId function)
{
    handles_forget(frame);
    states_forget(frame->flow, &frame->state, areas_changed_by(frame->flow, function, false));
    may_be_freed(frame, areas_changed_by(frame->flow, function, true));
}

/* ---- Writing ---- */

/* The content that a write changes. Where there is none, this has done all that the write does. */
static ContentId content_to_write(Frame *frame, AreaId area)
{
    Flow *flow = frame->flow;
    if (area_is_clone(flow, area) || globals_is_tracked(flow, area))
        return memory_tracked(frame, area);
    if (map_get(&flow->chain_objects, map_key(areas_object(flow, area)->site, 0)) ||
        area == flow->arguments)
        states_forget(flow, &frame->state, areas_objects(flow, area));
    return 0;
}

static void disturb(Frame *frame, AreaId area)
{
    if (frame->flow->options.thorough)
        frame->state.disturbed = flow_with(frame->flow, frame->state.disturbed, area);
}

static void finish_write(Frame *frame, ContentId before, ContentId after, const Write *write)
{
    if (frame->flow->options.thorough)
        after = notes_write(frame, before, after, write);
    if (flow_value(frame->flow, write->value)->flags & VALUE_UNSET)
        disturb(frame, (AreaId)write->at.block);
    bool sharp = write->certain &&
                 (write->size.low < write->size.high || range_is_constant(write->at.offsets));
    put_content(frame, (AreaId)write->at.block, after,
                ALLOCATION_NULL_INSIDE | (sharp ? 0 : ALLOCATION_BLURRED), true);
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

static bool has_one_target(Frame *frame, ValueId id)
{
    const Value *pointer = flow_value(frame->flow, id);
    return pointer->count == 1 && (frame->flow->hosted || !(pointer->flags & VALUE_ANY_POINTER)) &&
           memory_is_single(frame, (AreaId)pointer->pointees[0].block);
}

static ContentId stored(Frame *frame, ContentId content, Range starts, uint64_t size, ValueId value,
                        bool certain)
{
    Flow *flow = frame->flow;
    bool strong = certain && range_is_constant(starts);
    int64_t constant;
    if (symbols_in(flow, value) && (!strong || value_constant(flow->values, value, &constant))) {
        if (handles_of(flow, value))
            lose_track(frame, handles_of(flow, value));
        value = symbols_without(flow, value);
    }
    if (memory_reaches_end(starts, size))
        return blended_far(flow, content, starts, size, value);
    if (strong)
        return content_fill(flow->values, content, (uint32_t)starts.low,
                            (uint32_t)(starts.low + (int64_t)size), value);
    return content_blend(flow->values, content, starts, (uint32_t)size, value);
}

/* False if the block does not show the value afterwards. */
static bool store_to(Frame *frame, Write write)
{
    Flow *flow = frame->flow;
    AreaId area = (AreaId)write.at.block;
    uint64_t size = (uint64_t)write.size.low;
    Range starts = pointee_starts(write.at, size, memory_size(frame, area).high);
    ContentId before = range_is_empty(starts) ? 0 : content_to_write(frame, area);
    if (!before)
        return false;
    ContentId after = stored(frame, before, starts, size, write.value, write.certain);
    write.at.offsets = starts;
    finish_write(frame, before, after, &write);
    if (flow_value(flow, write.value)->kind == KIND_BYTES)
        return write.certain && range_is_constant(starts) && !memory_reaches_end(starts, size);
    return !flow->options.thorough || !flow_value(flow, write.value)->count ||
           (!memory_reaches_end(range_of(starts.low), size) &&
            flow_value(flow, content_read(flow->values, after, range_of(starts.low), (uint32_t)size,
                                          KIND_POINTER))
                ->count);
}

/* `value` is `size` bytes wide, or is one byte that fills them. Unless it is `certain`, the write
 * may also not happen. */
void memory_store(Frame *frame, ValueId pointer, uint64_t size, ValueId value, bool certain)
{
    const Value *address = flow_value(frame->flow, pointer);
    Write write = {pointer, .size = quantity_between(size, size), value,
                   certain && has_one_target(frame, pointer)};
    bool shown = address->count;
    for (uint32_t i = 0; size && i < address->count; i++) {
        write.at = address->pointees[i];
        shown &= store_to(frame, write);
    }
    /* In a large program, merges soon blur what anything but a local variable points to. */
    for (uint32_t i = 0; shown && !budget_is_exact(frame->flow) && i < address->count; i++)
        shown = areas_object(frame->flow, (AreaId)address->pointees[i].block)->kind == OBJECT_STACK;
    if (!shown)
        memory_lose_track(frame, value);
}

/* A size without bound runs to the end of the array or block. */
static Wide end_of_write(Pointee at, Range starts, Wide size, int64_t limit)
{
    /* An array that opens its block may stand for the whole, as in a file's header. */
    bool in_array = at.ceiling != INT32_MAX && starts.high > 0 && starts.high < at.ceiling;
    Wide end = size < POINTEE_FAR / 2 ? starts.high + size : in_array ? at.ceiling : limit;
    return MIN(end, limit);
}

/* The first bytes become `first`, and any of the others `write.value`. */
static void write_to(Frame *frame, Write write, ValueId first)
{
    Flow *flow = frame->flow;
    AreaId area = (AreaId)write.at.block;
    int64_t limit = memory_size(frame, area).high;
    uint64_t least = first ? (uint64_t)MIN(write.size.low, CONTENT_END / 2) : 0;
    Range starts = pointee_starts(write.at, MAX(least, 1), limit);
    ContentId before = range_is_empty(starts) ? 0 : content_to_write(frame, area);
    if (!before)
        return;
    Quantity start = memory_offsets(flow, write.pointer, write.at);
    Wide end = end_of_write(write.at, starts, write.size.high, limit);
    if (start.bounds.count && write.size.bounds.count)
        end = MIN(end, quantity_sum(frame, &start, &write.size, 1).high);
    ContentId after = before;
    bool exact = write.certain && range_is_constant(starts);
    bool spread = flow_value(flow, first ? first : VALUE_ANY)->bits <= 8 && !exact;
    if (write.size.high > least || spread)
        after = scribbled(flow, after, starts.low, end, write.value);
    if (least && !spread)
        after = stored(frame, after, starts, least, first, write.certain);
    if (write.text && exact && least == write.size.high && !memory_reaches_end(starts, least))
        after = content_fill(flow->values, after, (uint32_t)(starts.low + (int64_t)least - 1),
                             (uint32_t)(starts.low + (int64_t)least), VALUE_ZERO_BYTE);
    write.at.offsets = starts;
    finish_write(frame, before, after, &write);
}

static void write_each(Frame *frame, Write write, ValueId first)
{
    const Value *address = flow_value(frame->flow, write.pointer);
    write.certain =
        write.certain && !(address->flags & VALUE_NULL) && has_one_target(frame, write.pointer);
    for (uint32_t i = 0; write.size.high && i < address->count; i++) {
        write.at = address->pointees[i];
        write_to(frame, write, first);
    }
}

static bool is_one_place(Frame *frame, ValueId id)
{
    const Value *pointer = flow_value(frame->flow, id);
    return pointer->count == 1 && !pointer->flags &&
           range_is_constant(pointer->pointees[0].offsets) && has_one_target(frame, id);
}

static ValueId any_letter(Flow *flow)
{
    Number any = number_any(8);
    Number zero = number_of(8, 0);
    Number letter = number_assume(&any, NUMBER_NE, &zero);
    return value_of_number(flow->values, &letter);
}

/* Each of the bytes becomes `byte`, or with `text` they become a string. Unless it is `sure`, that
 * may happen to any of them. Nothing happens through null. */
void memory_write(Frame *frame, ValueId pointer, const Quantity *size, ValueId byte, bool sure,
                  bool text)
{
    Write write = {pointer, .size = *size, byte, sure, text && sure};
    ValueId first = sure ? byte : 0;
    if (write.text && size->low == size->high && is_one_place(frame, pointer))
        first = any_letter(frame->flow);
    write_each(frame, write, first);
}

/* Any of `size` bytes may become `byte`. A size of zero runs to the end of the array or block. */
void memory_scribble(Frame *frame, ValueId pointer, uint64_t size, ValueId byte)
{
    Quantity bytes = quantity_between(0, size ? size : POINTEE_FAR);
    memory_write(frame, pointer, &bytes, byte, false, false);
}

/* Whether bytes are surely set, and whether they are a string with its final zero. */
static void describe_source(Frame *frame, ValueId from, ValueId measured, Write *write)
{
    Flow *flow = frame->flow;
    const Value *source = flow_value(flow, from);
    bool set = source->count;
    for (const Pointee *at = source->pointees; set && at < source->pointees + source->count; at++)
        set = memory_is_set(frame, from, *at, &write->size);
    write->value = set ? VALUE_ANY : VALUE_ANY_OR_UNSET;
    if (!set || (!quantity_exact(&write->size) && write->size.low < write->size.high))
        return;
    Quantity all = quantity_between(1, POINTEE_FAR);
    Quantity length = quantity_of(
        flow, measured ? measured : strings_measure(frame, from, &all).length, 64, true);
    write->text = quantity_below(frame, &length, 1, &write->size) &&
                  quantity_below(frame, &write->size, -1, &length);
}

/* `site` is the instruction, and `from` its operand 1 if it is a copy. */
void memory_copy(Frame *frame, IrValue site, ValueId to, ValueId from, const Quantity *size)
{
    const IrInst *inst = ir_inst(frame->flow->program, site);
    uint64_t least = (uint64_t)MIN(size->low, CONTENT_END / 2);
    Write write = {to, .size = *size, VALUE_ANY_OR_UNSET, .certain = true};
    ValueId first = least ? memory_load(frame, from, least, KIND_BYTES, inst->flags) : 0;
    bool placed = !symbols_in(frame->flow, to) ||
                  range_is_constant(flow_value(frame->flow, to)->pointees[0].offsets) ||
                  flow_value(frame->flow, to)->pointees[0].offsets.stride > 1;
    if (size->low == size->high && least && placed) {
        memory_store(frame, to, least, first, !(flow_value(frame->flow, to)->flags & VALUE_NULL));
        return;
    }
    if (frame->flow->options.thorough) {
        describe_source(frame, from,
                        inst->op == IR_COPY ? strings_earlier_length(frame, site, 1) : 0, &write);
        const Value *source = flow_value(frame->flow, from);
        for (uint32_t i = 0; i < source->count; i++) {
            ContentId content = memory_tracked(frame, (AreaId)source->pointees[i].block);
            if (content)
                content_renamed(frame->flow->values, content,
                                &(Renaming){lose_track, .context = frame});
        }
    }
    write_each(frame, write, first);
}

/* A block that was just made gets the bytes of another, as far as both go. */
void memory_move_block(Frame *frame, ValueId to, ValueId from)
{
    Flow *flow = frame->flow;
    const Value *source = flow_value(flow, from);
    uint32_t flags = value_pointer_flags(flow->values, from);
    if (!has_one_target(frame, to) || source->count > 1 || (flags & VALUE_ELSEWHERE)) {
        Quantity any = quantity_between(0, POINTEE_FAR);
        memory_copy(frame, 0, to, from, &any);
        return;
    }
    AreaId area = (AreaId)flow_value(flow, to)->pointees[0].block;
    ContentId own = source->count ? content_to_write(frame, area) : 0;
    if (!own)
        return;
    AreaId old = (AreaId)source->pointees[0].block;
    ContentId given =
        range_equal(source->pointees[0].offsets, range_of(0)) ? memory_content(frame, old, 0) : 0;
    Range sizes = range_clip(memory_size(frame, old), 0, CONTENT_END);
    if (!given || range_is_empty(sizes)) {
        put_content(frame, area, CONTENT_ANY_OR_UNSET, ALLOCATION_BLURRED, true);
        return;
    }
    ContentId moved =
        content_fill(flow->values, given, (uint32_t)sizes.high, CONTENT_END, VALUE_NEVER_SET);
    moved = scribbled(flow, moved, sizes.low, sizes.high, VALUE_NEVER_SET);
    Quantity room = memory_extent(frame, area);
    moved = flags & VALUE_NULL ? content_merge(flow->values, moved, own, NULL)
                               : notes_move(frame, given, moved, &room);
    put_content(frame, area, moved,
                memory_is_blurred(frame, old) || sizes.low < sizes.high ? ALLOCATION_BLURRED : 0,
                true);
}

/* A branch has shown more about what an access read or wrote, and memory has not changed since. */
void memory_learn(Frame *frame, const IrInst *access, uint32_t bits, ValueId value)
{
    Flow *flow = frame->flow;
    ValueId pointer = frame_operand(frame, access, 0);
    if (bits % 8 || (access->flags & IR_PARTIAL) || !has_one_target(frame, pointer))
        return;
    Pointee at = flow_value(flow, pointer)->pointees[0];
    AreaId area = (AreaId)at.block;
    Range starts = pointee_starts(at, bits / 8, memory_size(frame, area).high);
    if (!range_is_constant(starts) || memory_reaches_end(starts, bits / 8) ||
        !(area_is_clone(flow, area) || globals_is_tracked(flow, area)))
        return;
    ContentId old = memory_content(frame, area, access->flags);
    if (!old)
        return;
    bool annotates = symbols_in(flow, value) && memory_may_annotate(frame, area);
    if (symbols_in(flow, value) && !annotates)
        value = symbols_within(flow, value, frame->activation->input);
    uint32_t start = (uint32_t)starts.low;
    ContentId learnt = content_fill(flow->values, old, start, start + bits / 8, value);
    put_content(frame, area,
                content_with_notes(flow->values, learnt, content_notes(flow->values, old)), 0,
                annotates);
}

/* An access was valid, so its block is live. Where a `free` is in plain sight, later uses should
 * still be reported. */
void memory_learn_live(Frame *frame, ValueId pointer)
{
    const Value *address = flow_value(frame->flow, pointer);
    AreaId area = address->count == 1 ? (AreaId)address->pointees[0].block : 0;
    const Allocation *old =
        area_is_clone(frame->flow, area) ? memory_allocation(frame, area) : NULL;
    uint32_t doubt = ALLOCATION_MAY_BE_FREED | ALLOCATION_MAY_BE_LIVE;
    if (!old || (old->flags & (doubt | ALLOCATION_MANY)) != doubt ||
        (budget_is_exact(frame->flow) && !(old->flags & ALLOCATION_FREED_VAGUELY)))
        return;
    Allocation allocation = *old;
    allocation.flags &= ~(ALLOCATION_MAY_BE_FREED | ALLOCATION_FREED_VAGUELY);
    allocation.flags |= ALLOCATION_UNTRACED;
    put_entry(frame, area, interner_add(&frame->flow->allocations, &allocation), false);
}

/* ---- Freeing ---- */

/* `base` holds the targets of a pointer that does not list them. `sure` is the call, if the block
 * is surely freed and the checks want to know. */
void memory_free(Frame *frame, ValueId pointer, const TargetSet *base, IrValue sure)
{
    Flow *flow = frame->flow;
    if (value_pointer_flags(flow->values, pointer) & VALUE_ELSEWHERE)
        may_be_freed(frame, areas_in(flow, base));
    const Value *address = flow_value(flow, pointer);
    bool strong = sure && !(address->flags & VALUE_NULL) && has_one_target(frame, pointer);
    /* In a loop, "this block or null" may be the block on just one of the trips. */
    bool plain = sure && address->count == 1 && !(frame->loop && (address->flags & VALUE_NULL));
    for (uint32_t i = 0; i < address->count; i++) {
        AreaId area = (AreaId)address->pointees[i].block;
        if (!area_is_clone(flow, area))
            may_be_freed(frame, areas_objects(flow, area));
        if (!area_is_clone(flow, area) || areas_object(flow, area)->kind != OBJECT_HEAP ||
            !memory_allocation(frame, area))
            continue;
        Allocation allocation = *memory_allocation(frame, area);
        allocation.flags |= ALLOCATION_MAY_BE_FREED;
        allocation.ended = sure;
        if (strong)
            allocation.flags &=
                ~(ALLOCATION_MAY_BE_LIVE | ALLOCATION_OWED | ALLOCATION_FREED_VAGUELY);
        else if (flow->options.thorough)
            allocation.flags |= ALLOCATION_UNTRACED | (plain ? 0 : ALLOCATION_FREED_VAGUELY);
        disturb(frame, area);
        put_entry(frame, area, interner_add(&flow->allocations, &allocation), true);
        losses_see_free(frame, allocation.content);
    }
}
