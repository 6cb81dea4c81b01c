/* Finds how an object got into a set, by searching backwards through the recorded edges.
 *
 * The record names nodes as they were before any cycle collapsed, so each step keeps its origin. */
#include "solver/graph.h"

#include <stdlib.h>

typedef struct {
    Node node;
    uint32_t towards; /* The visit that this one leads to, plus one. */
    Origin origin;
} Visit;

typedef struct {
    Solver *solver;
    uint32_t object;
    VEC(Visit) visits;
    Bitmap seen;
} Search;

static int by_destination(gconstpointer left, gconstpointer right, gpointer unused)
{
    (void)unused;
    Node a = ((const Trace *)left)->to;
    Node b = ((const Trace *)right)->to;
    return (a > b) - (a < b);
}

static void index_traces(Solver *solver)
{
    g_qsort_with_data(solver->traces.items, (gint)solver->traces.count, sizeof(Trace),
                      by_destination, NULL);
    uint32_t at = 0;
    for (Node node = 0; node <= solver->nodes.count; node++) {
        while (at < solver->traces.count && solver->traces.items[at].to < node)
            at++;
        vec_push(&solver->trace_starts, at);
    }
}

static void visit(Search *search, Node node, uint32_t towards, Origin origin)
{
    if (bitmap_has(&search->seen, node))
        return;
    bitmap_add(&search->seen, node);
    Solver *solver = search->solver;
    IdSet set = solver_places(solver, (Pointer){node, 0});
    bool number = search->object < FIRST_OBJECT && search->object != CLOUD_UNKNOWN &&
                  (idset_has(solver->sets, set, TOKEN_NUMBER) ||
                   idset_has(solver->sets, set, TOKEN_CONSTANT));
    if (node < CLOUD_END || number || solver_may_reach(solver, set, search->object))
        vec_push(&search->visits, (Visit){node, towards, origin});
}

/* An object that arrives inside a cloud came to the cloud by a way of its own. */
static void visit_clouds(Search *search, uint32_t index)
{
    Solver *solver = search->solver;
    Node node = search->visits.items[index].node;
    uint32_t clouds = idset_low_bits(solver->sets, solver_places(solver, (Pointer){node, 0}));
    for (uint32_t cloud = CLOUD_EXPOSED; cloud < CLOUD_END; cloud++)
        if ((clouds >> cloud & 1) && solver_covers(solver, 1U << cloud, search->object))
            visit(search, solver->clouds[cloud].entry, index + 1, 0);
}

static bool is_source(const Search *search, IdSet seed)
{
    const Solver *solver = search->solver;
    IDSET_EACH(place, solver->sets, seed) {
        uint32_t object = solver_place(solver, place.id).object;
        if (object == search->object || (search->object == ANY_DEVICE && object == TOKEN_CONSTANT))
            return true;
    }
    return false;
}

static void append_chain(const Search *search, uint32_t index, Origin first, IdVec *origins)
{
    if (first)
        vec_push(origins, first);
    for (uint32_t at = index + 1; at; at = search->visits.items[at - 1].towards)
        if (search->visits.items[at - 1].origin)
            vec_push(origins, search->visits.items[at - 1].origin);
}

/* True once the chain is complete. */
static bool expand(Search *search, uint32_t index, IdVec *origins)
{
    const Solver *solver = search->solver;
    Node node = search->visits.items[index].node;
    const uint32_t *starts = solver->trace_starts.items;
    for (uint32_t i = starts[node]; i < starts[node + 1]; i++) {
        Trace trace = solver->traces.items[i];
        if (trace.from) {
            visit(search, trace.from, index + 1, trace.origin);
        } else if (is_source(search, trace.seed)) {
            append_chain(search, index, trace.origin, origins);
            return true;
        }
    }
    visit_clouds(search, index);
    return false;
}

void solver_explain(Solver *solver, const IdVec *nodes, uint32_t object, IdVec *origins)
{
    if (!solver->trace_starts.count)
        index_traces(solver);
    Search search = {.solver = solver, .object = object};
    VEC_EACH(node, nodes)
        visit(&search, *node, 0, 0);
    for (uint32_t index = 0; index < search.visits.count; index++)
        if (expand(&search, index, origins))
            break;
    vec_free(&search.visits);
    vec_free(&search.seen);
}
