/* Collapses cycles of plain copies, whose nodes must end with equal sets, and puts the remaining
 * nodes in topological order. */
#include "base/components.h"
#include "solver/graph.h"

static const IdVec *successors(void *graph, uint32_t node)
{
    static const IdVec none = {0};
    const Solver *solver = graph;
    return solver->leaders.items[node] == node ? &node_state(solver, node)->edges : &none;
}

/* Points each edge at a leader, and drops loops and repeats. */
static void tidy_edges(Solver *solver)
{
    Node *seen_from = g_new0(Node, solver->nodes.count);
    solver->edge_count = 0;
    for (Node node = 0; node < solver->nodes.count; node++) {
        IdVec *edges = &node_state(solver, node)->edges;
        uint32_t kept = 0;
        seen_from[node] = node;
        VEC_EACH(edge, edges) {
            Node to = graph_leader(solver, *edge);
            if (seen_from[to] != node)
                edges->items[kept++] = to;
            seen_from[to] = node;
        }
        edges->count = kept;
        solver->edge_count += kept;
    }
    g_free(seen_from);
}

/* Shows a node's edges and uses what only the others of its cycle have handled. Starting the
 * merged node afresh would redo the work of a large cycle each time that it gains a node. */
static void catch_up(Solver *solver, Node node, IdSet done)
{
    NodeState *state = node_state(solver, node);
    IdSet missed = idset_minus(solver->sets, done, state->done);
    state->done = done;
    if (!missed)
        return;
    VEC_EACH(to, &state->edges)
        graph_flow(solver, *to, done);
    for (uint32_t i = 0, count = state->uses.count; i < count; i++)
        graph_apply_use(solver, node_state(solver, node)->uses.items[i], missed);
}

static void absorb(Solver *solver, Node leader, Node node)
{
    NodeState *into = node_state(solver, leader);
    NodeState *from = node_state(solver, node);
    into->set = idset_union(solver->sets, into->set, from->set);
    VEC_EACH(edge, &from->edges)
        vec_push(&into->edges, *edge);
    VEC_EACH(use, &from->uses)
        vec_push(&into->uses, *use);
    vec_free(&from->edges);
    vec_free(&from->uses);
    into->accessed |= from->accessed;
    solver->leaders.items[node] = leader;
}

static void merge(Solver *solver, const Node *members, uint32_t count)
{
    IdSet done = 0;
    for (uint32_t i = 0; i < count; i++)
        done = idset_union(solver->sets, done, node_state(solver, members[i])->done);
    for (uint32_t i = 0; i < count; i++)
        catch_up(solver, members[i], done);
    for (uint32_t i = 1; i < count; i++)
        absorb(solver, members[0], members[i]);
    NodeState *leader = node_state(solver, members[0]);
    leader->set = idset_union(solver->sets, leader->set, done);
}

static void append_to_order(Solver *solver, Node node)
{
    if (solver->leaders.items[node] != node)
        return;
    NodeState *state = node_state(solver, node);
    state->rank = solver->order.count;
    vec_push(&solver->order, node);
    if (state->set != state->done)
        graph_mark_dirty(solver, node);
}

void cycles_collapse(Solver *solver)
{
    tidy_edges(solver);
    uint32_t count = solver->nodes.count;
    Components components = components_find(solver, count, successors);
    const uint32_t *starts = components.starts.items;
    for (uint32_t i = 0; i < components.count; i++)
        if (starts[i + 1] - starts[i] > 1)
            merge(solver, components.members.items + starts[i], starts[i + 1] - starts[i]);

    solver->order.count = solver->dirty.count = solver->dirty_count = 0;
    for (uint32_t i = components.count; i-- > 0;)
        append_to_order(solver, components.members.items[starts[i]]);
    for (Node added = count; added < solver->nodes.count; added++)
        append_to_order(solver, added);
    components_free(&components);
    solver->collapses++;
}
