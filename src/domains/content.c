/* Reads, writes and merges contents. Where cells do not line up, values are sliced or put together
 * byte by byte, and what cannot be is unknown. */
#include "domains/content.h"

#include "domains/caches.h"

#include <string.h>

enum {
    MOST_PIECES = 320,
    PIECES_THINNED = 96,
    MOST_CELLS_APART = 32, /* A longer run of cells is merged or written as one. */
    MOST_CELLS_READ = 1024,
    MOST_BYTES_SCANNED = 2048,
    PIECES_PER_WORK = 8
};

typedef struct {
    uint16_t count, flags;
    uint32_t notes;
    Piece pieces[MOST_PIECES];
} Builder;

static uint32_t width_of(const Values *values, ValueId value)
{
    return value <= VALUE_ZERO_BYTE ? 1 : value_get(values, value)->bits / 8;
}

static ValueId unknown_like(const Values *values, ValueId a, ValueId b)
{
    bool unset = (value_get(values, a)->flags | value_get(values, b)->flags) & VALUE_UNSET;
    return unset ? VALUE_ANY_OR_UNSET : VALUE_ANY;
}

static bool is_constant(const Values *values, ValueId id)
{
    const Value *value = value_get(values, id);
    int64_t constant;
    return value->kind == KIND_IMAGE ||
           (value->kind == KIND_INT && number_constant(&value->number, &constant));
}

static uint16_t flags_of(const Value *value)
{
    return (value->flags & VALUE_UNSET) | (value->bounds ? CONTENT_BOUNDED : 0);
}

static void begin(Builder *builder)
{
    builder->notes = builder->count = builder->flags = 0;
}

static uint64_t worth_of(const Values *values, const Builder *builder, uint32_t index)
{
    Piece piece = builder->pieces[index];
    uint32_t size = piece.end - (index ? builder->pieces[index - 1].end : 0);
    return value_get(values, piece.value)->kind == KIND_POINTER ? CONTENT_END : size;
}

/* Makes room by turning a run of pieces into one: the densest run that has the fewest pointers,
 * which is most likely an array. */
static void thin(Values *values, Builder *builder)
{
    uint32_t first = 0;
    uint64_t least = UINT64_MAX;
    uint64_t worth = 0;
    for (uint32_t i = 0; i < builder->count; i++) {
        worth += worth_of(values, builder, i);
        worth -= i >= PIECES_THINNED ? worth_of(values, builder, i - PIECES_THINNED) : 0;
        if (i + 1 >= PIECES_THINNED && worth <= least) {
            least = worth;
            first = i + 1 - PIECES_THINNED;
        }
    }
    Piece *run = builder->pieces + first;
    for (Piece *next = run + 1; next < run + PIECES_THINNED; next++) {
        bool alike = width_of(values, run->value) == width_of(values, next->value);
        *run = (Piece){next->end, alike ? value_join(values, run->value, next->value)
                                        : unknown_like(values, run->value, next->value)};
    }
    builder->count -= PIECES_THINNED - 1;
    memmove(run + 1, run + PIECES_THINNED, (builder->count - first - 1) * sizeof *run);
}

/* Zeros have one form whatever their type, so that they line up with any cell. */
static void append(Values *values, Builder *builder, uint32_t end, ValueId value)
{
    int64_t constant;
    if (value > VALUE_ZERO_BYTE && value_constant(values, value, &constant) && !constant)
        value = VALUE_ZERO_BYTE;
    builder->flags |= flags_of(value_get(values, value));
    Piece *last = builder->count ? &builder->pieces[builder->count - 1] : NULL;
    if (last && last->value == value)
        last->end = end;
    else
        builder->pieces[builder->count++] = (Piece){end, value};
    if (builder->count == MOST_PIECES)
        thin(values, builder);
}

/* For a piece that is in its normal form already. */
static void append_piece(Values *values, Builder *builder, uint32_t end, ValueId value)
{
    if (!builder->count || builder->count == MOST_PIECES - 1 ||
        builder->pieces[builder->count - 1].value == value) {
        append(values, builder, end, value);
        return;
    }
    builder->flags |= flags_of(value_get(values, value));
    builder->pieces[builder->count++] = (Piece){end, value};
}

static ContentId finish(Values *values, const Builder *builder)
{
    values->work += 1 + builder->count / PIECES_PER_WORK;
    return blobs_add(&values->contents, builder, sizeof(Content) + builder->count * sizeof(Piece));
}

void contents_start(Values *values)
{
    for (ValueId value = VALUE_ANY; value <= VALUE_ZERO_BYTE; value++) {
        Builder builder;
        begin(&builder);
        append(values, &builder, CONTENT_END, value);
        finish(values, &builder);
    }
}

const Notes *content_notes(const Values *values, ContentId id)
{
    static const Notes none = {0};
    uint32_t notes = content_get(values, id)->notes;
    return notes ? blobs_get(&values->notes, notes) : &none;
}

ContentId content_with_notes(Values *values, ContentId id, const Notes *notes)
{
    const Content *content = content_get(values, id);
    uint32_t wanted = notes->count ? blobs_add(&values->notes, notes, sizeof *notes) : 0;
    if (wanted == content->notes)
        return id;
    Builder builder;
    memcpy(&builder, content, sizeof(Content) + content->count * sizeof(Piece));
    builder.notes = wanted;
    return finish(values, &builder);
}

/* ---- Cells ---- */

/* What lies at one offset: cells of `width` up to `end`. Inside a cell it is the rest of that. */
typedef struct {
    ValueId value;
    uint32_t width, end;
} Run;

static uint32_t piece_at(const Content *content, uint32_t offset)
{
    uint32_t low = 0;
    for (uint32_t high = content->count - 1; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (content->pieces[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Run run_in(Values *values, Piece piece, uint32_t offset)
{
    uint32_t width = width_of(values, piece.value);
    uint32_t rest = (piece.end - offset) % width;
    if (!rest)
        return (Run){piece.value, width, piece.end};
    ValueId part = value_slice(values, piece.value, width - rest, rest);
    return (Run){part, width_of(values, part), offset + rest};
}

static Run run_at(Values *values, const Content *content, uint32_t offset)
{
    return run_in(values, content->pieces[piece_at(content, offset)], offset);
}

/* Appends the bytes from `start` to `end` of a content, moved by `shift`. */
static void append_range(Values *values, Builder *builder, const Content *from, uint32_t start,
                         uint32_t end, int64_t shift)
{
    for (uint32_t at = start, index = piece_at(from, start); at < end;) {
        index += from->pieces[index].end <= at;
        Piece piece = from->pieces[index];
        if (piece.end <= end && at == (index ? from->pieces[index - 1].end : 0)) {
            append_piece(values, builder, (uint32_t)(piece.end + shift), piece.value);
            at = piece.end;
            continue;
        }
        Run run = run_in(values, piece, at);
        uint32_t size = MIN(run.end, end) - at;
        bool partial = size < run.width;
        at += partial ? size : size - size % run.width;
        append(values, builder, (uint32_t)(at + shift),
               partial ? value_slice(values, run.value, 0, size) : run.value);
    }
}

/* Bytes that lie in several cells, as a constant if all are. */
static ValueId assemble(Values *values, const Content *content, uint32_t start, uint32_t size)
{
    uint8_t bytes[sizeof(uint64_t)];
    bool constant = size <= sizeof bytes;
    bool set = false;
    uint32_t flags = 0;
    for (uint32_t at = start; at < start + size;) {
        Run run = run_at(values, content, at);
        const Value *byte = value_get(values, value_slice(values, run.value, 0, 1));
        int64_t number;
        flags |= byte->flags;
        set |= byte->kind != KIND_NONE;
        constant = constant && byte->kind == KIND_INT && number_constant(&byte->number, &number);
        uint32_t next = constant && run.width > 1 ? at + 1 : MIN(run.end, start + size);
        for (; constant && at < next; at++)
            bytes[at - start] = (uint8_t)number;
        at = next;
    }
    ValueId value = !set ? 0 : constant ? value_of_image(values, bytes, size) : VALUE_ANY;
    return flags & VALUE_UNSET ? value_or_unset(values, value) : value;
}

/* One value that is not KIND_BYTES. */
static ValueId read_scalar(Values *values, const Content *content, uint32_t start, uint32_t size)
{
    Piece piece = content->pieces[piece_at(content, start)];
    if (start + size <= piece.end && piece.value < VALUE_ZERO_BYTE)
        return piece.value;
    if (start + size <= piece.end && piece.value == VALUE_ZERO_BYTE)
        return value_of_constant(values, size * 8, 0);
    uint32_t width = width_of(values, piece.value);
    uint32_t within = (width - (piece.end - start) % width) % width;
    if (within + size <= width)
        return value_slice(values, piece.value, within, size);
    return assemble(values, content, start, size);
}

static ValueId read_at(Values *values, const Content *content, uint32_t start, uint32_t size,
                       ValueKind kind)
{
    ValueId value = read_scalar(values, content, start, size);
    Piece first = content->pieces[piece_at(content, start)];
    bool lost = value <= VALUE_ANY_OR_UNSET &&
                (first.end < start + size ||
                 (first.value > VALUE_NEVER_SET && width_of(values, first.value) < size));
    if (!lost || kind == KIND_FLOAT || kind == KIND_POINTER)
        return value_as(values, value, kind, size * 8);
    Builder builder;
    begin(&builder);
    append_range(values, &builder, content, start, start + size, -(int64_t)start);
    if (size < CONTENT_END)
        append(values, &builder, CONTENT_END, VALUE_ANY);
    return value_of_content(values, finish(values, &builder), size);
}

static ValueId read_each(Values *values, const Content *content, Range starts, uint32_t size,
                         ValueKind kind)
{
    ValueId unknown = content->flags & VALUE_UNSET ? VALUE_ANY_OR_UNSET : VALUE_ANY;
    ValueId all = 0;
    uint32_t reads = 0;
    for (int64_t at = starts.low; at <= starts.high && all != unknown;
         at += (int64_t)starts.stride) {
        if (++reads > MOST_CELLS_READ)
            return unknown;
        all = value_join(values, all, read_at(values, content, (uint32_t)at, size, kind));
        /* The other starts within this piece give the same. */
        Piece piece = content->pieces[piece_at(content, (uint32_t)at)];
        if (starts.stride % width_of(values, piece.value) == 0 && at + size <= piece.end)
            at += (int64_t)((uint64_t)(piece.end - size - at) / starts.stride * starts.stride);
    }
    values->work += reads;
    return all;
}

ValueId content_read(Values *values, ContentId id, Range starts, uint32_t size, ValueKind kind)
{
    const Content *content = content_get(values, id);
    if (range_is_constant(starts))
        return read_at(values, content, (uint32_t)starts.low, size, kind);
    uint64_t hash = hash_mix(hash_mix(id, (uint64_t)starts.low), (uint64_t)starts.high);
    ReadCache *entry = &values->reads[hash % READ_CACHE_SIZE];
    if (entry->content != id || entry->size != size || entry->kind != kind ||
        !range_equal(entry->starts, starts)) {
        ValueId result = read_each(values, content, starts, size, kind);
        *entry = (ReadCache){id, size, kind, result, starts};
    }
    return entry->result;
}

TextScan content_scan(Values *values, ContentId id, Range starts, uint32_t limit)
{
    const Content *content = content_get(values, id);
    TextScan scan = {.ends = RANGE_EMPTY};
    uint32_t steps = 0;
    for (uint32_t at = (uint32_t)starts.low, next; at < limit && !scan.surely_ends; at = next) {
        Run run = run_at(values, content, at);
        bool tired = ++steps > MOST_BYTES_SCANNED;
        ValueId byte = tired ? VALUE_ANY_OR_UNSET : value_slice(values, run.value, 0, 1);
        Number number = value_number(values, byte, 8);
        next = MIN(tired ? limit : run.width == 1 ? run.end : at + 1, limit);
        scan.surely_ends = byte == VALUE_ZERO_BYTE && next > starts.high;
        int64_t last = scan.surely_ends ? MAX(at, starts.high) : next - 1;
        if (number_has(&number, 0))
            scan.ends = range_join(scan.ends, (Range){at, last, at < last});
        scan.may_be_unset |= value_get(values, byte)->flags & VALUE_UNSET;
        scan.starts_unset |=
            byte == VALUE_NEVER_SET && range_is_constant(starts) && scan.ends.low == at;
    }
    values->work += steps / PIECES_PER_WORK;
    return scan;
}

/* ---- Writing ---- */

ContentId content_fill(Values *values, ContentId id, uint32_t start, uint32_t end, ValueId value)
{
    if (start == end)
        return id;
    const Content *old = content_get(values, id);
    const Value *stored = value_get(values, value);
    Builder builder;
    begin(&builder);
    append_range(values, &builder, old, 0, start, 0);
    if (stored->kind == KIND_BYTES)
        append_range(values, &builder, content_get(values, (ContentId)stored->content), 0,
                     end - start, start);
    else
        append(values, &builder, end, value);
    append_range(values, &builder, old, end, CONTENT_END, 0);
    return finish(values, &builder);
}

/* Whether each cell is written whole or not at all. A join of the old and the new content would
 * miss a cell that is part old and part new. */
static bool fills_whole_cells(const Values *values, ContentId id, Range starts)
{
    const Content *content = content_get(values, id);
    for (uint32_t i = piece_at(content, (uint32_t)starts.low); i < content->count; i++) {
        Piece piece = content->pieces[i];
        uint32_t width = width_of(values, piece.value);
        if (starts.stride % width || (piece.end - starts.low) % width)
            return false;
        if (piece.end >= starts.high + (int64_t)starts.stride)
            break;
    }
    return true;
}

/* One value for cells that may each stay as they are or become `value`. */
static ValueId summary(Values *values, ContentId id, Range starts, uint32_t size, ValueId value)
{
    ValueKind kind = value_get(values, value)->kind == KIND_FLOAT ? KIND_FLOAT : KIND_INT;
    ValueId all = value_join(values, content_read(values, id, starts, size, kind), value);
    return value_get(values, all)->kind == KIND_BYTES ? unknown_like(values, all, all) : all;
}

ContentId content_blend(Values *values, ContentId id, Range starts, uint32_t size, ValueId value)
{
    if (!size)
        return id;
    uint32_t first = (uint32_t)starts.low;
    uint32_t end = (uint32_t)starts.high + size;
    bool adjoin = starts.stride == size && value_get(values, value)->kind != KIND_BYTES;
    bool few = starts.stride >= size && (end - first) / starts.stride <= MOST_CELLS_APART;
    ContentId written = id;
    if (range_is_constant(starts) || (adjoin && fills_whole_cells(values, id, starts)))
        written = content_fill(values, id, first, end, value);
    else if (adjoin && !few)
        return content_fill(values, id, first, end, summary(values, id, starts, size, value));
    else if (!few)
        written = content_fill(values, id, first, end, unknown_like(values, value, value));
    else {
        for (uint32_t at = first; at < end; at += (uint32_t)starts.stride)
            id = content_blend(values, id, range_of(at), size, value);
        return id;
    }
    return content_merge(values, id, written, NULL);
}

ContentId content_when_set(Values *values, ContentId id, uint32_t start, uint32_t end)
{
    const Content *content = content_get(values, id);
    for (uint32_t at = start; at < end;) {
        Run run = run_at(values, content, at);
        uint32_t next = MIN(run.end, end);
        ValueId set = value_when_set(values, run.value);
        if (set != run.value && (next - at) % run.width == 0)
            id = content_fill(values, id, at, next, set ? set : VALUE_ANY);
        at = next;
    }
    return id;
}

ContentId content_forgotten(Values *values, ContentId id)
{
    const Content *content = content_get(values, id);
    Builder builder;
    begin(&builder);
    for (const Piece *piece = content->pieces; piece < content->pieces + content->count; piece++)
        append_piece(values, &builder, piece->end,
                     unknown_like(values, piece->value, piece->value));
    return finish(values, &builder);
}

ContentId content_set_like(Values *values, ContentId id, ContentId earlier)
{
    const Content *model = content_get(values, earlier);
    uint32_t start = 0;
    for (const Piece *piece = model->pieces; piece < model->pieces + model->count; piece++) {
        bool unset = value_get(values, piece->value)->flags & VALUE_UNSET;
        uint32_t end = !unset ? piece->end : piece == model->pieces ? 0 : piece[-1].end;
        if ((unset || end == CONTENT_END) && content_may_be_unset(values, id))
            id = content_when_set(values, id, start, end);
        start = unset ? piece->end : start;
    }
    return id;
}

ContentId content_renamed(Values *values, ContentId id, const Renaming *renaming)
{
    const Content *content = content_get(values, id);
    Builder builder;
    begin(&builder);
    bool changed = false;
    for (const Piece *piece = content->pieces; piece < content->pieces + content->count; piece++) {
        ValueId value = value_renamed(values, piece->value, renaming);
        changed |= value != piece->value;
        append_piece(values, &builder, piece->end, value);
    }
    ContentId result = changed ? finish(values, &builder) : id;
    if (!content->notes)
        return result;
    Notes notes = *content_notes(values, id);
    VEC_EACH(note, &notes) {
        note->end = value_renamed(values, note->end, renaming);
        note->cells = value_renamed(values, note->cells, renaming);
    }
    return content_with_notes(values, result, &notes);
}

/* ---- Merging ---- */

/* The width at which two runs are merged. Constants can be cut anywhere, so the other one leads. */
static uint32_t common_width(const Values *values, Run a, Run b, uint32_t at)
{
    Run wide = a.width >= b.width ? a : b;
    Run narrow = a.width >= b.width ? b : a;
    uint32_t room = narrow.end - at;
    if (narrow.value <= VALUE_ZERO_BYTE && room < wide.width && room <= sizeof(uint64_t) &&
        is_constant(values, wide.value))
        return room;
    if (narrow.value <= VALUE_ZERO_BYTE && value_get(values, wide.value)->kind != KIND_IMAGE)
        return wide.width;
    if (is_constant(values, wide.value) || narrow.value <= VALUE_ANY_OR_UNSET)
        return narrow.width > sizeof(uint64_t) ? 1 : narrow.width;
    return wide.width;
}

/* As read_scalar, but narrower cells that are not all constant still give bounds. */
static ValueId read_cell(Values *values, const Content *content, uint32_t start, uint32_t size)
{
    ValueId value = read_scalar(values, content, start, size);
    if (value != VALUE_ANY || size > sizeof(uint64_t))
        return value;
    Number number = value_number(values, read_at(values, content, start, size, KIND_INT), size * 8);
    return value_of_number(values, &number);
}

/* Merges from `at` as far as both sides stay alike, and returns where that is. */
static uint32_t merge_step(Values *values, Builder *builder, const Content *sides[2], uint32_t at,
                           const Widening *widening)
{
    Run runs[] = {run_at(values, sides[0], at), run_at(values, sides[1], at)};
    uint32_t end = MIN(runs[0].end, runs[1].end);
    if (runs[0].value == runs[1].value) {
        append(values, builder, end, runs[0].value);
        return end;
    }
    if (MIN(runs[0].value, runs[1].value) <= VALUE_ANY_OR_UNSET) {
        append(values, builder, end, unknown_like(values, runs[0].value, runs[1].value));
        return end;
    }
    uint32_t width = common_width(values, runs[0], runs[1], at);
    uint32_t cells = MAX((end - at) / width, 1);
    bool repeats = width % runs[0].width == 0 && width % runs[1].width == 0;
    if (!repeats && cells <= MOST_CELLS_APART)
        cells = 1;
    Range starts = {at, at + (int64_t)(cells - 1) * width, cells > 1 ? width : 0};
    ValueId parts[2];
    for (unsigned i = 0; i < 2; i++)
        parts[i] = repeats || cells == 1 ? read_cell(values, sides[i], at, width)
                                         : read_each(values, sides[i], starts, width, KIND_INT);
    ValueId merged = value_merge(values, parts[0], parts[1], widening);
    if (value_get(values, merged)->kind == KIND_BYTES)
        merged = unknown_like(values, merged, merged);
    append(values, builder, at + cells * width, merged);
    return at + cells * width;
}

static ContentId merge(Values *values, ContentId a, ContentId b, const Widening *widening)
{
    const Content *sides[] = {content_get(values, a), content_get(values, b)};
    Builder builder;
    begin(&builder);
    uint32_t i = 0;
    uint32_t j = 0;
    for (uint32_t at = 0; at < CONTENT_END;) {
        while (sides[0]->pieces[i].end <= at)
            i++;
        while (sides[1]->pieces[j].end <= at)
            j++;
        Piece x = sides[0]->pieces[i];
        Piece y = sides[1]->pieces[j];
        if (x.end == y.end && x.value == y.value && (x.end - at) % width_of(values, x.value) == 0) {
            append_piece(values, &builder, x.end, x.value);
            at = x.end;
        } else {
            at = merge_step(values, &builder, sides, at, widening);
            values->work++;
        }
    }
    return finish(values, &builder);
}

ContentId content_merge(Values *values, ContentId a, ContentId b, const Widening *widening)
{
    if (a == b)
        return a;
    MergeCache *entry = merge_cache_entry(values->merged_contents, a, b);
    if (entry->a != a || entry->b != b) {
        ContentId joined = merge(values, a, b, NULL);
        *entry = (MergeCache){a, b, joined};
    }
    ContentId joined = entry->result;
    if (!widening || joined == a)
        return joined;
    if (widening->give_up)
        return content_forgotten(values, joined);
    return merge(values, a, b, widening);
}
