/* The content of objects: cells, and the loads, stores and copies that connect to them.
 *
 * A cell is made when an access first needs it, and is connected to every cell of its object that
 * it overlaps. So a load sees each store that may have touched one of its words. */
#include "base/arith.h"
#include "solver/graph.h"

enum {
    MOST_WORD_CELLS = 512,
    MOST_WIDE_CELLS = 48, /* Each pair of these may need edges. */
    MOST_WORDS_COPIED_SINGLY = 8,
    FEWEST_PLACES_FOR_HUB = 3
};

static const Span EVERY_WORD = {0, PLACE_FAR, 1};

static bool is_one_cell(const ObjectState *object)
{
    return (object->flags & (SOLVER_FLAT | SOLVER_DEVICE)) || object->content;
}

static CellKey cell_key(const Solver *solver, uint32_t cell)
{
    return *(const CellKey *)interner_get(&solver->cell_keys, cell);
}

static void connect_overlapping(Solver *solver, Cell cell, Span span, const IdVec *others)
{
    solver->work += others->count / 4;
    VEC_EACH(id, others) {
        if (!span_overlaps(span, cell_key(solver, *id).span))
            continue;
        Cell other = solver->cells.items[*id];
        graph_add_edge(solver, cell.written, other.read, 0);
        graph_add_edge(solver, other.written, cell.read, 0);
    }
}

static Cell create_cell(Solver *solver, CellKey key)
{
    uint32_t id = interner_add(&solver->cell_keys, &key);
    ObjectState *object = object_state(solver, key.object);
    bool wide = key.span.stride != 0;
    Node first = solver_add_nodes(solver, 1 + wide);
    Cell cell = {first, first + wide, false};
    vec_push(&solver->cells, cell);
    graph_add_use(solver, cell.written, (Shape){USE_FILLED, 0, 0}, id, 0);
    graph_add_edge(solver, cell.written, cell.read, 0);
    connect_overlapping(solver, cell, key.span, &object->wide_cells);
    if (wide)
        connect_overlapping(solver, cell, key.span, &object->word_cells);
    vec_push(wide ? &object->wide_cells : &object->word_cells, id);
    return cell;
}

/* All the words that a mirror can write. */
static Span mirror_span(Mirror mirror)
{
    return (Span){mirror.low, mirror.high, mirror.low < mirror.high};
}

static Cell cell_at(Solver *solver, uint32_t object, Span span)
{
    ObjectState *state = object_state(solver, object);
    if (state->content)
        return (Cell){state->content, state->content, true};
    CellKey key = {state->flags & SOLVER_DEVICE ? ANY_DEVICE : object, span};
    if (is_one_cell(state))
        key.span = EVERY_WORD;
    uint32_t id = interner_find(&solver->cell_keys, &key);
    if (!id && (span.stride ? state->wide_cells.count >= MOST_WIDE_CELLS
                            : state->word_cells.count >= MOST_WORD_CELLS)) {
        state->flags |= SOLVER_MERGED;
        key.span = EVERY_WORD;
        id = interner_find(&solver->cell_keys, &key);
    }
    return id ? solver->cells.items[id] : create_cell(solver, key);
}

Cell memory_whole(Solver *solver, uint32_t object)
{
    if (is_cloud(object))
        return clouds_access(solver, object);
    uint32_t flags = object_state(solver, object)->flags;
    bool literal = (flags & SOLVER_FLAT) && (flags & SOLVER_READ_ONLY);
    if ((flags & SOLVER_CODE) || literal || object < ANY_DEVICE)
        return (Cell){0};
    Cell cell = cell_at(solver, object, EVERY_WORD);
    if (flags & SOLVER_READ_ONLY)
        cell.written = 0;
    return cell;
}

/* From now on the object's words are all one node, which other objects may share. */
void memory_dissolve(Solver *solver, uint32_t object, Node content)
{
    ObjectState *state = object_state(solver, object);
    if (state->content) {
        graph_add_edge(solver, state->content, content, 0);
        graph_add_edge(solver, content, state->content, 0);
        return;
    }
    state->content = content;
    const IdVec *lists[] = {&state->word_cells, &state->wide_cells};
    for (unsigned i = 0; i < G_N_ELEMENTS(lists); i++) {
        VEC_EACH(id, lists[i]) {
            graph_add_edge(solver, solver->cells.items[*id].written, content, 0);
            graph_add_edge(solver, content, solver->cells.items[*id].read, 0);
        }
    }
    VEC_EACH(mirror, &state->mirrors)
        graph_add_edge(solver, content, cell_at(solver, mirror->to, mirror_span(*mirror)).written,
                       mirror->origin);
    vec_free(&state->mirrors);
}

/* ---- Loads and stores ---- */

static void connect(Solver *solver, UseKind kind, Cell cell, Node node, Origin origin)
{
    if (kind == USE_LOAD)
        graph_add_edge(solver, cell.read, node, origin);
    else
        graph_add_edge(solver, node, cell.written, origin);
}

/* Under an operating system, a program gets at hardware by mapping it, not by making up numbers. */
static bool is_hardware(const Solver *solver, uint32_t object)
{
    if (object == CLOUD_EXPOSED || object == ANY_DEVICE)
        return !solver->options.hosted;
    return object_state(solver, object)->flags & SOLVER_DEVICE;
}

static void access_place(Solver *solver, Shape shape, Place place, Node node, Origin origin)
{
    ObjectState object = *object_state(solver, place.object);
    if (shape.kind == USE_STORE_VOLATILE && is_hardware(solver, place.object))
        graph_add_edge(solver, node, solver_cloud_entry(solver, CLOUD_UNKNOWN), origin);
    if (is_one_cell(&object)) {
        connect(solver, shape.kind, memory_whole(solver, place.object), node, origin);
        return;
    }
    if (shape.kind != USE_LOAD && (object.flags & SOLVER_READ_ONLY))
        return;
    Span spans[PLACE_MOST_SPANS];
    unsigned count = place_spans(place, object.size, shape.size, solver->options.word, spans);
    for (unsigned i = 0; i < count; i++)
        connect(solver, shape.kind, cell_at(solver, place.object, spans[i]), node, origin);
}

/* ---- Copies of many words ----
 *
 * Each such copy has a buffer object. Sources are mirrored into it and it is mirrored into the
 * destinations, so the cost is their sum rather than their product. */

static void apply_mirror(Solver *solver, Mirror mirror, uint32_t cell)
{
    Span from = cell_key(solver, cell).span;
    Span to;
    solver->work++;
    if (!span_make(&from, from.first, from.last, from.stride, mirror.window.first,
                   mirror.window.last) ||
        !span_make(&to, (int64_t)from.first + mirror.shift.first,
                   (int64_t)from.last + mirror.shift.last, gcd(from.stride, mirror.shift.stride),
                   mirror.low, mirror.high))
        return;
    /* Spans that differ only in how far out they end are the same cell. */
    if (to.last > PLACE_FAR / 64 && to.stride)
        span_make(&to, to.first, PLACE_FAR, to.stride, 0, PLACE_FAR);
    Node source = solver->cells.items[cell].written;
    graph_add_edge(solver, source, cell_at(solver, mirror.to, to).written, mirror.origin);
}

static void mirror_cells(Solver *solver, uint32_t object, Mirror mirror, bool wide)
{
    const ObjectState *state = object_state(solver, object);
    const IdVec *cells = wide ? &state->wide_cells : &state->word_cells;
    VEC_EACH(cell, cells)
        if (solver->cells.items[*cell].filled)
            apply_mirror(solver, mirror, *cell);
}

static void add_mirror(Solver *solver, uint32_t object, Mirror mirror)
{
    vec_push(&object_state(solver, object)->mirrors, mirror);
    mirror_cells(solver, object, mirror, false);
    mirror_cells(solver, object, mirror, true);
}

void memory_cell_filled(Solver *solver, uint32_t cell)
{
    if (solver->cells.items[cell].filled)
        return;
    solver->cells.items[cell].filled = true;
    VEC_EACH(mirror, &object_state(solver, cell_key(solver, cell).object)->mirrors)
        apply_mirror(solver, *mirror, cell);
}

static void copy_flat(Solver *solver, Use use, bool from, uint32_t object)
{
    Cell cell = memory_whole(solver, object);
    Cell buffer = memory_whole(solver, use.other);
    if (from)
        graph_add_edge(solver, cell.read, buffer.written, use.origin);
    else
        graph_add_edge(solver, buffer.read, cell.written, use.origin);
}

static void copy_place(Solver *solver, Use use, Shape shape, Place place)
{
    ObjectState object = *object_state(solver, place.object);
    bool from = shape.kind == USE_COPY_FROM;
    /* Over budget, only a copy of known bytes keeps its words apart. */
    bool blurred = solver->widest != UINT32_MAX && (place.stride || !shape.size);
    if (is_one_cell(&object) || blurred) {
        copy_flat(solver, use, from, place.object);
        return;
    }
    int64_t first;
    int64_t last;
    if (!place_starts(place, object.size, &first, &last) ||
        (!from && (object.flags & SOLVER_READ_ONLY)))
        return;
    /* A start within a word spreads each word over two on the other side. */
    int64_t word = solver->options.word;
    bool aligned = first % word == 0 && (first == last || place.stride % word == 0);
    Span starts = {(int32_t)(first / word), (int32_t)ceil_div(last, word),
                   aligned ? (uint32_t)(place.stride / word) : 1};
    int64_t end = place_end(place, object.size, last, shape.size);
    Span touched = {starts.first, (int32_t)((end - 1) / word), 1};
    if (from) {
        Span back = {-starts.last, -starts.first, starts.stride};
        int32_t high = (int32_t)(shape.size ? (shape.size - 1) / word : PLACE_FAR);
        add_mirror(solver, place.object, (Mirror){use.other, touched, back, 0, high, use.origin});
    } else {
        add_mirror(
            solver, use.other,
            (Mirror){place.object, EVERY_WORD, starts, touched.first, touched.last, use.origin});
    }
}

static void access_each(Solver *solver, Use use, Shape shape, IdSet places)
{
    solver->work += (uint64_t)idset_size(solver->sets, places) * 2;
    IDSET_EACH(member, solver->sets, places) {
        Place place = solver_place(solver, member.id);
        if (!path_apply(solver, shape.path, &place))
            continue;
        if (shape.kind == USE_COPY_FROM || shape.kind == USE_COPY_TO)
            copy_place(solver, use, shape, place);
        else
            access_place(solver, shape, place, use.other, use.origin);
    }
}

/* Equal accesses through equal sets share a hub, which makes the edges accesses plus targets. */
void memory_access(Solver *solver, Use use, IdSet places)
{
    Shape shape = *(const Shape *)interner_get(&solver->shapes, use.shape);
    if (shape.kind == USE_COPY_FROM || shape.kind == USE_COPY_TO ||
        idset_size(solver->sets, places) < FEWEST_PLACES_FOR_HUB) {
        access_each(solver, use, shape, places);
        return;
    }
    Node hub = map_get(&solver->hubs, map_key(use.shape, places));
    if (!hub) {
        hub = solver_add_nodes(solver, 1);
        map_put(&solver->hubs, map_key(use.shape, places), hub);
        access_each(solver, (Use){use.shape, hub, 0}, shape, places);
    }
    connect(solver, shape.kind, (Cell){hub, hub, false}, use.other, use.origin);
}

static void add_access(Solver *solver, UseKind kind, Pointer address, uint32_t size, uint32_t other,
                       Origin origin)
{
    if (other)
        graph_add_use(solver, address.node, (Shape){kind, address.path, size}, other, origin);
}

void solver_load(Solver *solver, Node to, Pointer address, uint32_t size, Origin origin)
{
    add_access(solver, USE_LOAD, address, size, to, origin);
}

void solver_store(Solver *solver, Pointer address, uint32_t size, Node value, Origin origin)
{
    add_access(solver, USE_STORE, address, size, value, origin);
}

void solver_store_volatile(Solver *solver, Pointer address, uint32_t size, Node value,
                           Origin origin)
{
    add_access(solver, USE_STORE_VOLATILE, address, size, value, origin);
}

static Pointer further(Solver *solver, Pointer pointer, uint32_t bytes)
{
    if (bytes)
        pointer.path = solver_path(solver, pointer.path, (Move){MOVE_MEMBER, (int32_t)bytes, 0});
    return pointer;
}

void solver_copy_memory(Solver *solver, Pointer to, Pointer from, uint32_t size, Origin origin)
{
    if (!to.node || !from.node)
        return;
    uint32_t word = solver->options.word;
    if (!size || size > word * MOST_WORDS_COPIED_SINGLY) {
        uint32_t buffer = solver_add_object(solver, 0, 0);
        add_access(solver, USE_COPY_FROM, from, size, buffer, origin);
        add_access(solver, USE_COPY_TO, to, size, buffer, origin);
        return;
    }
    for (uint32_t at = 0; at < size; at += word) {
        Node value = solver_add_nodes(solver, 1);
        solver_load(solver, value, further(solver, from, at), MIN(word, size - at), origin);
        solver_store(solver, further(solver, to, at), MIN(word, size - at), value, origin);
    }
}

void solver_initialize(Solver *solver, Place where, uint32_t size, IdSet places, Origin origin)
{
    Span spans[PLACE_MOST_SPANS];
    uint32_t object_size = object_state(solver, where.object)->size;
    unsigned count = place_spans(where, object_size, size, solver->options.word, spans);
    for (unsigned i = 0; i < count; i++)
        solver_seed(solver, cell_at(solver, where.object, spans[i]).written, places, origin);
}

void solver_each_cell(Solver *solver, uint32_t object, CellVisitor *visit, void *context)
{
    const ObjectState *state = object_state(solver, object);
    if (state->flags & SOLVER_DEVICE)
        state = object_state(solver, ANY_DEVICE);
    if (state->content) {
        visit(context, EVERY_WORD, solver_places(solver, (Pointer){state->content, 0}));
        return;
    }
    const IdVec *lists[] = {&state->word_cells, &state->wide_cells};
    for (unsigned i = 0; i < G_N_ELEMENTS(lists); i++) {
        VEC_EACH(cell, lists[i]) {
            IdSet held = solver_places(solver, (Pointer){solver->cells.items[*cell].written, 0});
            if (held)
                visit(context, cell_key(solver, *cell).span, held);
        }
    }
}

typedef struct {
    Solver *solver;
    Span spans[PLACE_MOST_SPANS];
    unsigned count;
    IdSet found;
} Reading;

static void read_cell(void *context, Span words, IdSet places)
{
    Reading *reading = context;
    for (unsigned i = 0; i < reading->count; i++)
        if (span_overlaps(reading->spans[i], words))
            reading->found = idset_union(reading->solver->sets, reading->found, places);
}

IdSet solver_read(Solver *solver, IdSet places, uint32_t size)
{
    Reading whole = {solver, {EVERY_WORD}, 1, 0};
    uint32_t clouds = idset_low_bits(solver->sets, places);
    for (uint32_t object = FIRST_OBJECT; object < solver->objects.count; object++)
        if (solver_covers(solver, clouds, object))
            solver_each_cell(solver, object, read_cell, &whole);
    IDSET_EACH(id, solver->sets, places) {
        Place place = solver_place(solver, id.id);
        Reading part = whole;
        if (!is_one_cell(object_state(solver, place.object)))
            part.count = place_spans(place, object_state(solver, place.object)->size, size,
                                     solver->options.word, part.spans);
        solver_each_cell(solver, place.object, read_cell, &part);
        whole.found = part.found;
    }
    bool unknown = solver_clouds_within(solver, clouds) >> CLOUD_UNKNOWN & 1;
    return idset_union(solver->sets, whole.found,
                       unknown ? idset_of(solver->sets, CLOUD_UNKNOWN) : 0);
}
