/* How long the strings in memory are, by their bytes and by the notes on them. */
#include "flow/symbols.h"

/* A note on a string that an offset is surely within; null for none. With `first`, one on its first
 * zero is preferred, and otherwise the farther one. */
static const Note *note_around(Frame *frame, ContentId content, const Quantity *start, bool first)
{
    const Note *found = NULL;
    VEC_EACH(note, content_notes(frame->flow->values, content)) {
        Quantity end = quantity_of(frame->flow, note->end, 64, true);
        if (!note->stride && (!found || (note->size == first && found->size != first)) &&
            start->low >= note->start && quantity_below(frame, start, 0, &end))
            found = note;
    }
    return found;
}

static ValueId as_length(Flow *flow, Quantity length)
{
    length.low = MAX(length.low, 0);
    length.high = CLAMP(length.high, length.low, POINTEE_FAR);
    return quantity_value(flow, &length, 64);
}

static ValueId any_length(Flow *flow)
{
    return as_length(flow, quantity_between(0, POINTEE_FAR));
}

/* The library ends its own strings. */
static Text measure_unknown(Frame *frame, Pointee at)
{
    const Object *object = areas_object(frame->flow, (AreaId)at.block);
    Answer doubt = object->kind >= OBJECT_LIBRARY ? ANSWER_NEVER : ANSWER_MAYBE;
    return (Text){any_length(frame->flow), doubt,
                  object->kind == OBJECT_GLOBAL ? ANSWER_NEVER : doubt, doubt != ANSWER_NEVER};
}

static Wide least_size(Frame *frame, AreaId area)
{
    Quantity extent = memory_extent(frame, area);
    return MAX(memory_size(frame, area).low, quantity_plus(frame, &extent, 0).low);
}

static Text measure_bytes(Frame *frame, ValueId pointer, Pointee at, ContentId content,
                          const Quantity *most)
{
    Flow *flow = frame->flow;
    AreaId area = (AreaId)at.block;
    Range size = memory_size(frame, area);
    Range starts = pointee_starts(at, 1, MIN(size.high, CONTENT_END / 2));
    if (range_is_empty(starts))
        return (Text){.length = any_length(flow)};
    Wide stop = starts.high + most->high;
    TextScan scan = content_scan(flow->values, content, starts,
                                 (uint32_t)MIN(MIN(size.high, CONTENT_END), stop));
    Quantity length =
        quantity_between(0, scan.surely_ends ? scan.ends.high - starts.low : POINTEE_FAR);
    if (range_is_constant(starts))
        length.low =
            (range_is_empty(scan.ends) ? MIN(size.high, stop) : scan.ends.low) - starts.low;
    /* A string that was written from its end starts, on each path, where the set bytes do. */
    bool merged = !range_is_constant(starts) && scan.surely_ends && !scan.starts_unset;
    Text text = {as_length(flow, length), .vague = merged || memory_is_blurred(frame, area)};
    if (scan.surely_ends ? scan.ends.high >= least_size(frame, area)
                         : !memory_holds(frame, pointer, at, most))
        text.unended = range_is_empty(scan.ends) && starts.low + most->low > size.high
                           ? ANSWER_ALWAYS
                           : ANSWER_MAYBE;
    if (scan.may_be_unset && !notes_say_set(frame, content, pointer, at, most))
        text.unset = scan.starts_unset ? ANSWER_ALWAYS : ANSWER_MAYBE;
    return text;
}

Text strings_measure_at(Frame *frame, ValueId pointer, Pointee at, const Quantity *most)
{
    Flow *flow = frame->flow;
    ContentId content = memory_content(frame, (AreaId)at.block, 0);
    if (!content)
        return measure_unknown(frame, at);
    Quantity start = memory_offsets(flow, pointer, at);
    const Note *note = note_around(frame, content, &start, true);
    if (!note)
        return measure_bytes(frame, pointer, at, content, most);
    Quantity end = quantity_of(flow, symbols_refresh(frame, note->end), 64, true);
    Quantity distance = quantity_sum(frame, &end, &start, -1);
    Quantity length = note->size ? distance : quantity_between(0, POINTEE_FAR);
    quantity_limit(&length, &distance);
    return (Text){.length = as_length(flow, length)};
}

static Answer either(Answer a, Answer b)
{
    return a == b ? a : ANSWER_MAYBE;
}

static Text either_text(Flow *flow, const Text *a, const Text *b)
{
    return (Text){value_join(flow->values, a->length, b->length), either(a->unended, b->unended),
                  either(a->unset, b->unset), a->vague || b->vague};
}

/* Only the first `most` bytes are read. The length is right wherever it is below that. */
Text strings_measure(Frame *frame, ValueId pointer, const Quantity *most)
{
    Flow *flow = frame->flow;
    const Value *value = flow_value(flow, pointer);
    Answer doubt =
        value_pointer_flags(flow->values, pointer) & VALUE_ELSEWHERE ? ANSWER_MAYBE : ANSWER_NEVER;
    Text all = {any_length(flow), doubt, doubt, .vague = true};
    for (uint32_t i = 0; i < value->count; i++) {
        Text text = strings_measure_at(frame, pointer, value->pointees[i], most);
        all = i ? either_text(flow, &all, &text) : text;
    }
    /* Without an operating system, any address may hold a string. */
    if (!flow->hosted && (value->flags & VALUE_ANY_POINTER))
        all.length = any_length(flow);
    return all;
}

/* Adds a note, or replaces the one of its kind. */
static void annotate(Frame *frame, AreaId area, Note note)
{
    ContentId content = memory_content(frame, area, 0);
    if (!content || !memory_is_single(frame, area) || !memory_may_annotate(frame, area))
        return;
    Notes notes = *content_notes(frame->flow->values, content);
    uint64_t at = 0;
    while (at < notes.count && (notes.items[at].stride || notes.items[at].start != note.start ||
                                notes.items[at].size != note.size))
        at++;
    if (at == MOST_NOTES)
        return;
    notes.items[at] = note;
    notes.count = MAX(notes.count, at + 1);
    memory_put_content(frame, area, notes_attach(frame->flow, content, &notes));
}

/* Gives a string's length a symbol, and notes it for the next who asks. The string must end. */
ValueId strings_name_length(Frame *frame, IrValue site, uint32_t index, ValueId pointer,
                            ValueId length)
{
    Flow *flow = frame->flow;
    const Value *value = flow_value(flow, pointer);
    ValueId named = symbols_name(frame, site, index, length, 64);
    Range starts = value->count == 1 ? value->pointees[0].offsets : RANGE_EMPTY;
    if (named == length || !range_is_constant(starts) || starts.low < 0 ||
        starts.low > CONTENT_END / 2)
        return named;
    Quantity characters = quantity_of(flow, named, 64, true);
    Quantity end = quantity_plus(frame, &characters, starts.low);
    annotate(frame, (AreaId)value->pointees[0].block,
             (Note){(uint32_t)starts.low, 0, 1, quantity_value(flow, &end, 64), 0});
    return named;
}

/* Without the offsets of a zero that the bytes themselves show, where none lies beyond it. */
static ValueId before_zeros(Frame *frame, ValueId pointer, uint32_t flags)
{
    Flow *flow = frame->flow;
    const Value *address = flow_value(flow, pointer);
    Pointee kept[MOST_POINTEES];
    for (uint32_t i = 0; i < address->count; i++) {
        Pointee at = kept[i] = address->pointees[i];
        ContentId content = memory_content(frame, (AreaId)at.block, flags);
        int64_t size = MIN(memory_size(frame, (AreaId)at.block).low, CONTENT_END / 2);
        if (!content || at.offsets.low < 0 || at.offsets.high >= size)
            continue;
        TextScan scan =
            content_scan(flow->values, content, range_of(at.offsets.high), (uint32_t)size);
        if (!scan.surely_ends)
            continue;
        loops_note_threshold(frame, scan.ends.high);
        kept[i].offsets = range_without(at.offsets, scan.ends.high);
    }
    return value_with_bounds(flow->values,
                             value_of_pointer(flow->values, address->flags, kept, address->count),
                             address->bits, value_bounds(flow->values, pointer));
}

/* The address of a load, knowing the byte that it gave: one that is not zero is not yet the end.
 * A walk is tied to the end even before any test, so that all its paths share one name for that. */
ValueId strings_learn(Frame *frame, IrValue load, ValueId byte, bool untested)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, load);
    ValueId pointer = frame_operand(frame, inst, 0);
    const Value *address = flow_value(flow, pointer);
    Number number = value_number(flow->values, byte, 8);
    bool zero = number_has(&number, 0);
    const IrInst *place = flow_operand_inst(flow, inst, 0);
    bool walks = place->op == IR_PHI || place->op == IR_INDEX || (place->flags & IR_STEP);
    if (!zero && walks && address->count && budget_is_exact(flow)) {
        pointer = before_zeros(frame, pointer, inst->flags);
        if (!pointer)
            return 0;
        address = flow_value(flow, pointer);
    }
    bool ends = byte == VALUE_ZERO_BYTE;
    if (address->count != 1 || (zero && !ends && !(walks && frame->loop && untested)))
        return pointer;
    Pointee at = address->pointees[0];
    ContentId content = memory_content(frame, (AreaId)at.block, inst->flags);
    Quantity start = memory_offsets(flow, pointer, at);
    const Note *found = content ? note_around(frame, content, &start, ends) : NULL;
    if (!found || (ends && !found->size))
        return pointer;
    Note note = *found;
    note.end = symbols_name(frame, load, 1, note.end, 64);
    if (note.end != found->end)
        annotate(frame, (AreaId)at.block, note);
    Quantity end = quantity_of(flow, note.end, 64, true);
    if (!zero && quantity_below(frame, &end, 0, &start))
        return 0;
    end = quantity_plus(frame, &end, zero ? 0 : -1);
    if (ends)
        VEC_EACH(bound, &end.bounds)
            bounds_add(&start.bounds, bound);
    quantity_limit(&start, &end);
    return quantity_onto(flow, &start, pointer, address->bits);
}

/* `moved` is at least `margin` bytes before the end of the string that `pointer` is in. Zero if it
 * cannot be. */
ValueId strings_keep_within(Frame *frame, ValueId pointer, ValueId moved, int64_t margin)
{
    Flow *flow = frame->flow;
    const Value *address = flow_value(flow, pointer);
    if (address->count != 1 || flow_value(flow, moved)->count != 1)
        return moved;
    Pointee at = address->pointees[0];
    ContentId content = memory_content(frame, (AreaId)at.block, 0);
    Quantity start = memory_offsets(flow, pointer, at);
    const Note *note = content ? note_around(frame, content, &start, false) : NULL;
    if (!note)
        return moved;
    Quantity end = quantity_of(flow, note->end, 64, true);
    end = quantity_plus(frame, &end, -margin);
    Quantity own = memory_offsets(flow, moved, flow_value(flow, moved)->pointees[0]);
    quantity_limit(&own, &end);
    return quantity_onto(flow, &own, moved, address->bits);
}

/* The length of a pointer operand's string, if an earlier call has measured it; otherwise zero. */
ValueId strings_earlier_length(Frame *frame, IrValue site, uint32_t operand)
{
    Flow *flow = frame->flow;
    IrValue earlier = map_get(&flow->earlier, map_key(operand, site));
    ValueId known = earlier ? frame_value(frame, earlier) : 0;
    if (!known)
        return 0;
    known = symbols_in(flow, known) ? symbols_refresh(frame, known) : known;
    return symbols_resize(frame, known, flow->values->word * 8, 64, false);
}
