/* Nodes, edges and uses, and the loop that propagates differences through them.
 *
 * Nodes are swept in topological order, after Pereira and Berlin's wave propagation. Finding that
 * order costs a pass over the graph, so it is redone only once sweeping has cost as much. */
#include "solver/graph.h"

enum {
    FIRST_WIDEST = 256,
    LEAST_WIDEST = 16,
    WORK_PER_REORDER = 4 /* Times the size of the graph. */
};

Solver *solver_new(const SolverOptions *options)
{
    Solver *solver = g_new0(Solver, 1);
    solver->options = *options;
    solver->sets = idsets_new();
    solver->places = INTERNER_OF(Place);
    solver->paths = INTERNER_OF(PathStep);
    solver->shapes = INTERNER_OF(Shape);
    solver->cell_keys = INTERNER_OF(CellKey);
    solver->widest = UINT32_MAX;
    solver_add_nodes(solver, 1);
    vec_push(&solver->objects, (ObjectState){0});
    vec_push(&solver->cells, (Cell){0});
    clouds_create(solver);
    return solver;
}

void solver_free(Solver *solver)
{
    VEC_EACH(node, &solver->nodes) {
        vec_free(&node->edges);
        vec_free(&node->uses);
    }
    VEC_EACH(object, &solver->objects) {
        vec_free(&object->places);
        vec_free(&object->word_cells);
        vec_free(&object->wide_cells);
        vec_free(&object->mirrors);
    }
    for (Cloud *cloud = solver->clouds; cloud < solver->clouds + CLOUD_END; cloud++) {
        vec_free(&cloud->members);
        vec_free(&cloud->callable);
        vec_free(&cloud->calls);
        vec_free(&cloud->has_call);
        vec_free(&cloud->covered.ids);
    }
    idsets_free(solver->sets);
    interner_free(&solver->places);
    interner_free(&solver->paths);
    interner_free(&solver->shapes);
    interner_free(&solver->cell_keys);
    vec_free(&solver->nodes);
    vec_free(&solver->leaders);
    vec_free(&solver->objects);
    vec_free(&solver->cells);
    map_free(&solver->moved);
    map_free(&solver->hubs);
    map_free(&solver->joined);
    vec_free(&solver->order);
    vec_free(&solver->dirty);
    vec_free(&solver->joins);
    vec_free(&solver->calls);
    vec_free(&solver->traces);
    vec_free(&solver->trace_starts);
    vec_free(&solver->scratch);
    vec_free(&solver->unpooled.ids);
    g_free(solver);
}

Node solver_add_nodes(Solver *solver, uint32_t count)
{
    Node first = solver->nodes.count;
    for (Node node = first; node < first + count; node++) {
        vec_push(&solver->nodes, (NodeState){.rank = solver->order.count});
        vec_push(&solver->leaders, node);
        vec_push(&solver->order, node);
    }
    return first;
}

void graph_mark_dirty(Solver *solver, Node node)
{
    uint32_t rank = node_state(solver, node)->rank;
    if (!bitmap_has(&solver->dirty, rank)) {
        bitmap_add(&solver->dirty, rank);
        solver->dirty_count++;
    }
}

void graph_flow(Solver *solver, Node to, IdSet places)
{
    if (!places)
        return;
    /* The clouds' entries are the first nodes, in the clouds' order. */
    if (to < CLOUD_END) {
        vec_push(&solver->joins, (Pending){to, places});
        return;
    }
    to = graph_leader(solver, to);
    NodeState *state = node_state(solver, to);
    IdSet grown = idset_union(solver->sets, state->set, places);
    if (grown != state->set) {
        state->set = grown;
        graph_mark_dirty(solver, to);
    }
}

void graph_trace(Solver *solver, Trace trace)
{
    if (solver->options.explain)
        vec_push(&solver->traces, trace);
}

void graph_add_edge(Solver *solver, Node from, Node to, Origin origin)
{
    if (!from || !to)
        return;
    graph_trace(solver, (Trace){from, to, 0, origin});
    from = graph_leader(solver, from);
    to = graph_leader(solver, to);
    NodeState *state = node_state(solver, from);
    if (from == to || (state->edges.count && vec_last(&state->edges) == to))
        return;
    vec_push(&state->edges, to);
    solver->edge_count++;
    solver->work++;
    graph_flow(solver, to, state->done);
}

void graph_apply_use(Solver *solver, Use use, IdSet places)
{
    const Shape *shape = interner_get(&solver->shapes, use.shape);
    solver->work++;
    if (shape->kind == USE_MOVE) {
        graph_flow(solver, use.other, path_apply_all(solver, shape->path, places));
    } else if (shape->kind == USE_FILLED) {
        memory_cell_filled(solver, use.other);
    } else if (shape->kind == USE_CALL) {
        IDSET_EACH(place, solver->sets, places)
            clouds_call(solver, use.other, solver_place(solver, place.id).object);
    } else {
        memory_access(solver, use, places);
    }
}

void graph_add_use(Solver *solver, Node node, Shape shape, uint32_t other, Origin origin)
{
    if (!node)
        return;
    Use use = {interner_add(&solver->shapes, &shape), other, origin};
    NodeState *state = node_state(solver, graph_leader(solver, node));
    vec_push(&state->uses, use);
    state->accessed |= shape.kind != USE_FILLED && shape.kind != USE_CALL;
    if (state->done)
        graph_apply_use(solver, use, state->done);
}

void solver_seed(Solver *solver, Node to, IdSet places, Origin origin)
{
    if (!to)
        return;
    graph_trace(solver, (Trace){0, to, places, origin});
    graph_flow(solver, to, places);
}

void solver_copy(Solver *solver, Node to, Pointer from, Origin origin)
{
    if (!from.node || !to)
        return;
    if (!from.path) {
        graph_add_edge(solver, from.node, to, origin);
        return;
    }
    graph_trace(solver, (Trace){from.node, to, 0, origin});
    graph_add_use(solver, from.node, (Shape){USE_MOVE, from.path, 0}, to, origin);
}

void solver_call(Solver *solver, Node callee, uint32_t call)
{
    graph_add_use(solver, callee, (Shape){USE_CALL, 0, 0}, call, 0);
}

static void propagate(Solver *solver, Node node)
{
    NodeState *state = node_state(solver, node);
    __builtin_prefetch(state->edges.items);
    __builtin_prefetch(state->uses.items);
    IdSet set = clouds_simplify(solver, node, state->set);
    IdSet fresh = idset_minus(solver->sets, set, state->done);
    state->set = state->done = set;
    if (!fresh)
        return;
    solver->work += state->edges.count;
    VEC_EACH(to, &state->edges)
        __builtin_prefetch(node_state(solver, solver->leaders.items[*to]));
    VEC_EACH(to, &state->edges)
        graph_flow(solver, *to, set);
    /* A use may add nodes and uses; those that it adds have seen `done` already. */
    for (uint32_t i = 0, count = state->uses.count; i < count; i++)
        graph_apply_use(solver, node_state(solver, node)->uses.items[i], fresh);
}

static void drain_pending(Solver *solver)
{
    while (solver->joins.count || solver->calls.count) {
        for (uint32_t i = 0; i < solver->joins.count; i++)
            clouds_join(solver, solver->joins.items[i].first, solver->joins.items[i].second);
        solver->joins.count = 0;
        for (uint32_t i = 0; i < solver->calls.count; i++) {
            Pending call = solver->calls.items[i];
            solver->options.on_call(solver->options.context, call.first, call.second);
        }
        solver->calls.count = 0;
    }
}

static uint64_t total_work(const Solver *solver)
{
    return solver->work + idsets_work(solver->sets) / 4;
}

/* Each doubling of the work quarters the width at which sets are pooled. */
static void spend_budget(Solver *solver)
{
    while (total_work(solver) > solver->options.budget && solver->widest > LEAST_WIDEST) {
        solver->widest = MIN(solver->widest / 4, FIRST_WIDEST);
        solver->options.budget *= 2;
    }
}

static bool needs_reordering(const Solver *solver)
{
    return solver->work > solver->reorder_at;
}

static void reorder(Solver *solver)
{
    cycles_collapse(solver);
    drain_pending(solver);
    uint64_t size = solver->nodes.count + solver->edge_count;
    solver->reorder_at = solver->work + size * WORK_PER_REORDER;
}

/* Neighbours in the order lie far apart in memory, and waiting for each in turn is slow. */
static void prefetch_dirty(const Solver *solver, uint32_t block)
{
    for (uint32_t bits = solver->dirty.items[block]; bits; bits &= bits - 1)
        __builtin_prefetch(
            node_state(solver, solver->order.items[block * 32 + (unsigned)__builtin_ctz(bits)]));
}

static void sweep(Solver *solver)
{
    for (uint32_t block = 0; block < solver->dirty.count && !needs_reordering(solver); block++) {
        /* Nodes that get dirty behind the sweep wait for the next one. */
        uint32_t ahead = UINT32_MAX;
        prefetch_dirty(solver, block);
        while (solver->dirty.items[block] & ahead) {
            unsigned bit = (unsigned)__builtin_ctz(solver->dirty.items[block] & ahead);
            solver->dirty.items[block] &= ~(1U << bit);
            solver->dirty_count--;
            ahead = UINT32_MAX << bit << 1;
            propagate(solver, solver->order.items[block * 32 + bit]);
            drain_pending(solver);
            spend_budget(solver);
        }
    }
}

void solver_run(Solver *solver)
{
    drain_pending(solver);
    while (solver->dirty_count) {
        if (needs_reordering(solver))
            reorder(solver);
        sweep(solver);
    }
}

IdSets *solver_sets(const Solver *solver)
{
    return solver->sets;
}

IdSet solver_places(Solver *solver, Pointer pointer)
{
    IdSet set = node_state(solver, graph_leader(solver, pointer.node))->set;
    return path_apply_all(solver, pointer.path, set);
}

SolverStats solver_stats(const Solver *solver)
{
    return (SolverStats){
        .nodes = solver->nodes.count,
        .edges = solver->edge_count,
        .places = solver->places.count,
        .cells = solver->cells.count,
        .sets = idsets_count(solver->sets),
        .collapses = solver->collapses,
        .work = total_work(solver),
    };
}
