/* Keeps the notes of contents true: where strings end, and how far arrays have been filled. */
#include "flow/symbols.h"

static Quantity end_of(const Flow *flow, const Note *note)
{
    return quantity_of(flow, note->end, 64, true);
}

static void add_note(Flow *flow, Notes *notes, Note note, const Quantity *end)
{
    note.end = quantity_value(flow, end, 64);
    if (notes->count < MOST_NOTES)
        notes->items[notes->count++] = note;
}

static uint64_t rank_of(const Note *note)
{
    return map_key(note->start, note->stride << 1 | (note->size & 1));
}

/* In one order, so that equal notes are equal bytes. */
ContentId notes_attach(Flow *flow, ContentId content, Notes *notes)
{
    for (Note *next = notes->items + 1; next < notes->items + notes->count; next++) {
        for (Note *at = next; at > notes->items && rank_of(at) < rank_of(at - 1); at--) {
            Note earlier = at[-1];
            at[-1] = *at;
            *at = earlier;
        }
    }
    return content_with_notes(flow->values, content, notes);
}

/* ---- Reading ---- */

static bool covers(Frame *frame, const Note *note, const Quantity *start, Range offsets,
                   const Quantity *size)
{
    Quantity end = end_of(frame->flow, note);
    if (start->low < note->start)
        return false;
    if (note->stride > note->size)
        return offsets.stride % note->stride == 0 &&
               (start->low - note->start) % note->stride + size->high <= note->size &&
               quantity_below(frame, start, 1, &end);
    Quantity last = quantity_sum(frame, start, size, 1);
    return quantity_below(frame, &last, note->stride ? 0 : -1, &end);
}

static bool is_covered(Frame *frame, ContentId content, const Quantity *start, Range offsets,
                       const Quantity *size)
{
    VEC_EACH(note, content_notes(frame->flow->values, content))
        if (covers(frame, note, start, offsets, size))
            return true;
    return false;
}

bool notes_say_set(Frame *frame, ContentId content, ValueId pointer, Pointee at,
                   const Quantity *size)
{
    Quantity start = memory_offsets(frame->flow, pointer, at);
    return is_covered(frame, content, &start, range_clip(at.offsets, 0, POINTEE_FAR), size);
}

/* ---- Writing ---- */

typedef struct {
    Frame *frame;
    Flow *flow;
    const Write *write;
    Quantity start, end;
    bool zero, nonzero; /* Of each byte. */
    bool placed;        /* A note has taken it in. */
    Notes notes;
} Writing;

static const Note *find_note(const Notes *notes, const Note *like)
{
    VEC_EACH(note, notes)
        if (note->start == like->start && note->stride == like->stride && note->size == like->size)
            return note;
    return NULL;
}

static void keep_note(Notes *notes, Note note)
{
    if (notes->count < MOST_NOTES && !find_note(notes, &note))
        notes->items[notes->count++] = note;
}

/* Notes come in order, so a farther zero that was noted before stays. */
static void keep_text(Writing *w, const Note *note)
{
    Quantity end = end_of(w->flow, note);
    const Write *write = w->write;
    bool before_end = quantity_below(w->frame, &w->end, 0, &end);
    if (w->end.high <= note->start || quantity_below(w->frame, &end, 1, &w->start) ||
        (w->nonzero && before_end)) {
        keep_note(&w->notes, *note);
        return;
    }
    if (w->zero || before_end)
        keep_note(&w->notes, (Note){note->start, .end = note->end});
    if (write->certain && write->size.low && (write->text || w->zero) &&
        w->start.low >= note->start && quantity_below(w->frame, &w->start, 0, &end)) {
        end = write->text ? quantity_plus(w->frame, &w->end, -1) : w->start;
        keep_note(&w->notes,
                  (Note){note->start, 0, note->size, quantity_value(w->flow, &end, 64), 0});
    }
}

/* The written value as a cell of an array that is filled without gaps; zero if it is none. */
static ValueId as_cell(const Writing *w, uint32_t start)
{
    Range offsets = w->write->at.offsets;
    int64_t size = (int64_t)w->write->size.low;
    const Value *value = flow_value(w->flow, w->write->value);
    bool fits = size && size == w->write->size.high && value->bits == size * 8 &&
                value->kind < KIND_BYTES && offsets.stride % (uint64_t)size == 0 &&
                (offsets.low - start) % size == 0;
    return fits && !w->write->text && budget_is_exact(w->flow)
               ? symbols_without(w->flow, w->write->value)
               : 0;
}

/* What the cells of a filled array may be after the write; zero if that is no longer known. */
static ValueId cells_after(const Writing *w, const Note *note)
{
    Flow *flow = w->flow;
    if (!note->cells || w->end.high <= note->start || w->start.low > end_of(flow, note).high)
        return note->cells;
    ValueId cell = as_cell(w, note->start);
    if (!cell || flow_value(flow, cell)->bits != flow_value(flow, note->cells)->bits)
        return 0;
    ValueId both = value_join(flow->values, note->cells, cell);
    return flow_value(flow, both)->bits ? both : 0;
}

/* A write that leaves no gap may carry the end further. There must be room for the note. */
static void keep_fill(Writing *w, Note note)
{
    note.cells = cells_after(w, &note);
    Quantity end = end_of(w->flow, &note);
    bool dense = note.stride == note.size;
    Quantity next = dense ? w->end : quantity_plus(w->frame, &w->start, note.stride);
    Range offsets = w->write->at.offsets;
    bool fits = dense || (w->write->size.low == note.size && offsets.stride % note.stride == 0 &&
                          (offsets.low - note.start) % note.stride == 0);
    bool adjoins = w->write->certain && fits && w->start.low >= note.start &&
                   quantity_below(w->frame, &w->start, 0, &end);
    w->placed |= adjoins;
    if (adjoins && quantity_below(w->frame, &end, dense && quantity_exact(&next) ? 0 : 1, &next))
        note.end = quantity_value(w->flow, &next, 64);
    w->notes.items[w->notes.count++] = note;
}

/* By how much the address moves from one trip to the next; zero if it does not seem to. */
static int64_t stride_of(const Writing *w)
{
    int64_t least = 0;
    VEC_EACH(bound, &w->start.bounds) {
        for (const Term *term = bound->terms;
             bound->kind == BOUND_EXACT && term < bound->terms + MOST_TERMS && term->symbol;
             term++) {
            int64_t step = counters_step(w->flow, areas_name(w->flow, term->symbol).site);
            int64_t stride = term->scale * (step ? step : 1);
            if (stride >= w->write->size.high && (!least || stride < least))
                least = stride;
        }
    }
    return least;
}

static void start_fill(Writing *w)
{
    const Quantity *size = &w->write->size;
    int64_t stride = size->low == size->high ? stride_of(w) : 0;
    Note note = {(uint32_t)w->start.low, 1, 1, .cells = as_cell(w, (uint32_t)w->start.low)};
    if (stride > size->high && stride < CONTENT_END) {
        Quantity next = quantity_plus(w->frame, &w->start, stride);
        add_note(w->flow, &w->notes,
                 (Note){note.start, (uint32_t)stride, (uint32_t)size->low, 0, 0}, &next);
    } else if (stride || (quantity_exact(size) && size->low < size->high)) {
        add_note(w->flow, &w->notes, note, &w->end);
    }
}

/* A zero byte ends what comes before it in its array, if all of that is set. */
static void start_text(Writing *w, ContentId before)
{
    Quantity end = w->write->text ? quantity_plus(w->frame, &w->end, -1) : w->start;
    int64_t first = MAX(w->write->at.floor, 0);
    if (end.low == end.high || w->start.low < first)
        return;
    Note note = {(uint32_t)first, .end = quantity_value(w->flow, &end, 64)};
    bool whole = w->write->text && w->start.low == w->start.high;
    if (whole)
        keep_note(&w->notes, (Note){(uint32_t)w->start.low, 0, 1, note.end, 0});
    Quantity size = quantity_plus(w->frame, &w->start, -first);
    Quantity from = quantity_between(first, first);
    Range bytes = range_make((Progression){first, w->start.high - 1, 1}, 0, CONTENT_END - 1);
    if (!range_is_empty(bytes) &&
        (!(flow_value(w->flow, content_read(w->flow->values, before, bytes, 1, KIND_INT))->flags &
           VALUE_UNSET) ||
         is_covered(w->frame, before, &from, range_of(first), &size)))
        keep_note(&w->notes, note);
}

/* `after` has the pieces that the write gives; the result has its notes too. */
ContentId notes_write(Frame *frame, ContentId before, ContentId after, const Write *write)
{
    Flow *flow = frame->flow;
    const Notes *old = content_notes(flow->values, before);
    Writing w = {frame, flow, write, .start = memory_offsets(flow, write->pointer, write->at)};
    const Value *value = flow_value(flow, write->value);
    if ((value->flags & VALUE_UNSET) || w.start.low >= CONTENT_END / 2)
        return content_with_notes(flow->values, after, &w.notes);
    w.end = quantity_sum(frame, &w.start, &write->size, 1);
    Number byte = value_number(flow->values, write->value, 8);
    int64_t constant;
    w.zero = !write->text && value_constant(flow->values, write->value, &constant) && !constant;
    w.nonzero = !write->text && !number_has(&byte, 0);
    VEC_EACH(note, old)
        if (!note->stride)
            keep_text(&w, note);
    bool ends_text = write->text || (w.zero && write->size.high == 1);
    if (write->certain && write->size.low && ends_text)
        start_text(&w, before);
    bool unset = content_may_be_unset(flow->values, after);
    VEC_EACH(note, old)
        if (note->stride && (unset || note->cells) && w.notes.count < MOST_NOTES)
            keep_fill(&w, *note);
    if (write->certain && (unset || as_cell(&w, (uint32_t)w.start.low)) && !w.placed &&
        w.start.low == w.start.high)
        start_fill(&w);
    return notes_attach(flow, after, &w.notes);
}

/* `to` with those notes of `from` that hold in a block of this size, which may cut a string off. */
ContentId notes_move(Frame *frame, ContentId from, ContentId to, const Quantity *size)
{
    Notes kept = {0};
    VEC_EACH(note, content_notes(frame->flow->values, from)) {
        Quantity end = end_of(frame->flow, note);
        if (note->stride || quantity_below(frame, &end, 1, size))
            keep_note(&kept, *note);
    }
    return content_with_notes(frame->flow->values, to, &kept);
}

/* ---- Merging ---- */

/* The first zero is also some zero. */
static const Note *twin_of(const Notes *notes, const Note *note)
{
    const Note *twin = find_note(notes, note);
    return twin || note->size ? twin : find_note(notes, &(Note){note->start, .size = 1});
}

/* A side without the note may have any cells where it would have to cover some. */
static ValueId merged_cells(Flow *flow, const Note *note, const Note *twin, unsigned side,
                            const Widening *widening)
{
    if (!twin || side || !note->cells || !twin->cells)
        return 0;
    ValueId both = value_merge(flow->values, note->cells, twin->cells, widening);
    return flow_value(flow, both)->bits ? both : 0;
}

/* The end of such a note in a content that has none; zero if it would not hold. */
static ValueId implied_end(Flow *flow, const Note *note, const Side *side)
{
    Values *values = flow->values;
    if (!note->stride) {
        TextScan scan = content_scan(values, side->content, range_of(note->start),
                                     (uint32_t)MIN(side->size, CONTENT_END));
        if (!note->size)
            scan.ends.low = scan.ends.high;
        Number ends = number_wrapped(64, range_progression(scan.ends));
        return scan.surely_ends && !scan.may_be_unset ? value_of_number(values, &ends) : 0;
    }
    Quantity end = end_of(flow, note);
    Quantity empty = quantity_between(note->start, note->start);
    VEC_EACH(bound, &end.bounds)
        if (bound->kind == BOUND_EXACT &&
            (!content_may_be_unset(values, side->content) ||
             quantity_most(flow, NULL, side->memory, bound) <= note->start))
            bounds_add(&empty.bounds, bound);
    return empty.bounds.count ? quantity_value(flow, &empty, 64) : 0;
}

/* Two strings that end at different places have no zero in common, so only a note can keep it. */
static void note_unlike_ends(Flow *flow, Notes *both, ContentId merged, const Side sides[2])
{
    Note note = {.size = 1};
    Side all = {merged, .size = MIN(sides[0].size, sides[1].size)};
    if (find_note(both, &note) || find_note(both, &(Note){0}) ||
        flow_value(flow, content_get(flow->values, merged)->pieces[0].value)->bits > 8 ||
        implied_end(flow, &note, &all))
        return;
    ValueId first = implied_end(flow, &note, &sides[0]);
    ValueId second = first ? implied_end(flow, &note, &sides[1]) : 0;
    note.end = value_join(flow->values, first, second);
    if (second)
        keep_note(both, note);
}

/* `merged` has the pieces of both sides; the result has what their notes agree on too. */
ContentId notes_merge(Flow *flow, ContentId merged, const Side sides[2], const Widening *widening)
{
    Notes both = {0};
    for (unsigned side = 0; side < 2 && !(widening && widening->coarse); side++) {
        VEC_EACH(note, content_notes(flow->values, sides[side].content)) {
            if (find_note(&both, note))
                continue;
            const Note *twin = twin_of(content_notes(flow->values, sides[!side].content), note);
            ValueId ends[2];
            ends[side] = note->end;
            ends[!side] = twin ? twin->end : implied_end(flow, note, &sides[!side]);
            if (ends[!side])
                keep_note(&both, (Note){note->start, note->stride, note->size,
                                        value_merge(flow->values, ends[0], ends[1], widening),
                                        merged_cells(flow, note, twin, side, widening)});
        }
    }
    if (flow->spare_work && !(widening && widening->coarse))
        note_unlike_ends(flow, &both, merged, sides);
    return notes_attach(flow, merged, &both);
}

/* ---- Loops ---- */

/* Of the arrays that the function has filled. */
void notes_rename(Frame *frame, const Renaming *renaming)
{
    Flow *flow = frame->flow;
    IDSET_EACH(area, flow->sets, frame->state.written) {
        ContentId content = states_content(flow, frame->state.memory, area.id);
        if (!content || !content_get(flow->values, content)->notes)
            continue;
        Notes notes = *content_notes(flow->values, content);
        VEC_EACH(note, &notes)
            if (note->stride)
                note->end = value_renamed(flow->values, note->end, renaming);
        memory_put_content(frame, area.id, content_with_notes(flow->values, content, &notes));
    }
}

/* A counter that has run up to its limit is that limit. */
static void add_equals(Frame *frame, Bounds *bounds, const Bound *exact)
{
    Flow *flow = frame->flow;
    AreaId symbol = 0;
    for (const Term *term = exact->terms; term < exact->terms + MOST_TERMS && term->symbol; term++)
        symbol = counters_step(flow, areas_name(flow, term->symbol).site) ? term->symbol : symbol;
    const Allocation *allocation = symbol ? memory_allocation(frame, symbol) : NULL;
    VEC_EACH(limit, value_bounds(flow->values, allocation ? allocation->extent : VALUE_ANY)) {
        Bound own = bound_of_symbol(symbol);
        Bound gap = *limit;
        Bound equal = *exact;
        if (limit->kind >= BOUND_UNSIGNED && bound_add(&gap, &own, -1) &&
            quantity_most(flow, frame, frame->state.memory, &gap) <= 0 &&
            bound_replace(&equal, symbol, limit))
            bounds_add(bounds, &equal);
    }
}

/* With the loop's symbols also replaced where they are constants, an outer loop can go on from it.
 */
static ValueId settled_end(Frame *frame, ValueId end, const IdVec *symbols)
{
    Flow *flow = frame->flow;
    end = symbols_refresh(frame, end);
    Bounds bounds = *value_bounds(flow->values, end);
    VEC_EACH(old, value_bounds(flow->values, end)) {
        Bound bound = *old;
        bool fits = true;
        VEC_EACH(symbol, symbols) {
            const Allocation *allocation =
                *symbol ? states_allocation(flow, frame->state.memory, *symbol) : NULL;
            Bound constant = {0};
            if (allocation && value_constant(flow->values, allocation->extent, &constant.offset) &&
                constant.offset >= 0)
                fits &= bound_replace(&bound, *symbol, &constant);
        }
        if (fits)
            bounds_add(&bounds, &bound);
        if (old->kind == BOUND_EXACT)
            add_equals(frame, &bounds, old);
    }
    return value_with_bounds(flow->values, end, 64, &bounds);
}

/* Where trips were unrolled, each cell has its own value, which is better than the note's. */
static bool is_blended(const Flow *flow, ContentId id, uint32_t start, uint32_t end, uint32_t width)
{
    const Content *content = content_get(flow->values, id);
    for (uint32_t i = 0, from = 0; i < content->count; from = content->pieces[i++].end) {
        int64_t constant;
        if (MIN(content->pieces[i].end, end) > MAX(from, start) + width &&
            !value_constant(flow->values, content->pieces[i].value, &constant))
            return true;
    }
    return false;
}

/* What a loop has surely filled goes into the pieces, where it outlasts any join. */
void notes_leave_loop(Frame *frame, const IdVec *symbols)
{
    Flow *flow = frame->flow;
    IDSET_EACH(area, flow->sets, frame->state.written) {
        ContentId content = states_content(flow, frame->state.memory, area.id);
        if (!content || !content_get(flow->values, content)->notes)
            continue;
        Notes notes = *content_notes(flow->values, content);
        VEC_EACH(note, &notes) {
            if (!note->stride)
                continue;
            note->end = settled_end(frame, note->end, symbols);
            Wide end = MIN(end_of(flow, note).low, CONTENT_END / 2);
            uint32_t width = note->cells ? flow_value(flow, note->cells)->bits / 8 : 0;
            if (width && end >= note->start + width &&
                is_blended(flow, content, note->start, (uint32_t)end, width))
                content = content_fill(flow->values, content, note->start,
                                       (uint32_t)(end - (end - note->start) % width), note->cells);
            else if (note->stride == note->size && end > note->start)
                content = content_when_set(flow->values, content, note->start, (uint32_t)end);
            note->cells = 0;
        }
        memory_put_content(frame, area.id, content_with_notes(flow->values, content, &notes));
    }
}
