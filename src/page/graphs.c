/* Chooses the graphs to lay out. The time of a layout grows much faster than its graph, so each
 * graph has a largest size, and all together have a budget. */
#include "clients/show.h"
#include "output/layout.h"
#include "page/builder.h"

enum {
    MOST_BLOCKS = 200,
    MOST_NEIGHBOURS = 20, /* Callers of one function, and as many callees. */
    MOST_PROGRAM_NODES = 100,
    MOST_PROGRAM_EDGES = 200,
    BUDGET = 60000, /* Nodes and edges. */
};

typedef struct {
    IrFunctionId function;
    const char *key;
    uint32_t omitted;
} Request;

typedef struct {
    Builder *builder;
    Diagram *calls;    /* Of the whole program. */
    GHashTable *nodes; /* Its nodes, by name. */
    IdVec *entering;   /* By node: the edges that lead to it. */
    GPtrArray *diagrams;
    VEC(Request) requests;
    uint32_t spent;
} Plan;

static void request(Plan *plan, Diagram *diagram, Request wanted)
{
    plan->spent += diagram->nodes.count + diagram->edges.count;
    g_ptr_array_add(plan->diagrams, diagram);
    vec_push(&plan->requests, wanted);
}

static DiagramNodeId copy_node(const Plan *plan, DiagramNodeId node, Diagram *part, Map *copies)
{
    if (!map_get(copies, node))
        map_put(copies, node,
                diagram_add_node(part, NULL, plan->calls->nodes.items[node - 1].name));
    return map_get(copies, node);
}

static void copy_edge(const Plan *plan, uint32_t index, Diagram *part, Map *copies)
{
    DiagramEdge edge = plan->calls->edges.items[index];
    DiagramNodeId from = copy_node(plan, edge.from, part, copies);
    diagram_add_edge(
        part, (DiagramEdge){from, copy_node(plan, edge.to, part, copies), .dashed = edge.dashed});
}

static DiagramNodeId node_of(const Plan *plan, IrFunctionId function)
{
    return GPOINTER_TO_UINT(
        g_hash_table_lookup(plan->nodes, names_function(plan->builder->report->names, function)));
}

static void request_neighbours(Plan *plan, IrFunctionId function)
{
    DiagramNodeId node = node_of(plan, function);
    if (!node)
        return;
    Diagram *part = diagram_new();
    part->sideways = true;
    Map copies = {0};
    copy_node(plan, node, part, &copies);
    const IdVec *sides[] = {&plan->entering[node], &plan->calls->nodes.items[node - 1].edges};
    uint32_t omitted = 0;
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
        for (uint32_t i = 0; i < MIN(sides[side]->count, MOST_NEIGHBOURS); i++)
            copy_edge(plan, sides[side]->items[i], part, &copies);
        omitted += sides[side]->count - MIN(sides[side]->count, MOST_NEIGHBOURS);
    }
    map_free(&copies);
    request(plan, part, (Request){function, "calls", omitted});
}

/* Breadth first from where execution starts, and without the functions of libraries. */
static void request_program(Plan *plan)
{
    Report *report = plan->builder->report;
    Diagram *part = diagram_new();
    part->sideways = true;
    Map copies = {0};
    Bitmap own = {0};
    IdVec queue = {0};
    uint32_t count = 0;
    for (IrFunctionId function = 1; function < report->program->functions.count; function++) {
        DiagramNodeId node = node_of(plan, function);
        if (!node)
            continue;
        count++;
        bitmap_add(&own, node);
        if (facts_is_entry(report->facts, function) && !plan->entering[node].count &&
            queue.count < MOST_NEIGHBOURS)
            vec_push(&queue, node);
    }
    VEC_EACH(node, &queue)
        copy_node(plan, *node, part, &copies);
    for (uint32_t at = 0; at < queue.count; at++) {
        VEC_EACH(edge, &plan->calls->nodes.items[queue.items[at] - 1].edges) {
            DiagramNodeId to = plan->calls->edges.items[*edge].to;
            bool is_new = !map_get(&copies, to);
            if (!bitmap_has(&own, to) || part->edges.count == MOST_PROGRAM_EDGES ||
                (is_new && queue.count == MOST_PROGRAM_NODES))
                continue;
            if (is_new)
                vec_push(&queue, to);
            copy_edge(plan, *edge, part, &copies);
        }
    }
    request(plan, part, (Request){0, "calls", count - queue.count});
    map_free(&copies);
    vec_free(&own);
    vec_free(&queue);
}

static void request_function(Plan *plan, IrFunctionId function)
{
    Report *report = plan->builder->report;
    bool fits = ir_function(report->program, function)->blocks.count <= MOST_BLOCKS;
    plan->builder->graphs_omitted += !fits || plan->spent >= BUDGET;
    if (plan->spent >= BUDGET)
        return;
    request_neighbours(plan, function);
    if (!fits)
        return;
    Diagram *flow = diagram_new();
    show_add_flow(report, function, flow);
    VEC_EACH(node, &flow->nodes)
        node->name = "";
    request(plan, flow, (Request){function, .key = "flow"});
}

static json_t *sort_results(const Plan *plan, const json_t *laid_out)
{
    json_t *all = json_array();
    for (IrFunctionId function = 0; function < plan->builder->report->program->functions.count;
         function++)
        json_array_append_new(all, json_object());
    for (uint32_t i = 0; i < plan->requests.count; i++) {
        Request wanted = plan->requests.items[i];
        json_t *graph = json_array_get(laid_out, i);
        json_object_set_new(graph, "omitted", json_integer(wanted.omitted));
        json_object_set(json_array_get(all, wanted.function), wanted.key, graph);
    }
    return all;
}

json_t *graphs_lay_out(Builder *builder, GError **error)
{
    Filter everything = {builder->report->program, .options = &(FilterOptions){0}};
    g_autoptr(Diagram) calls = show_call_graph(builder->report, &everything);
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) diagrams = g_ptr_array_new_with_free_func((GDestroyNotify)diagram_free);
    g_autofree IdVec *entering = g_new0(IdVec, calls->nodes.count + 1);
    Plan plan = {builder, calls, nodes, entering, .diagrams = diagrams};
    for (DiagramNodeId node = 1; node <= calls->nodes.count; node++)
        g_hash_table_insert(nodes, (char *)calls->nodes.items[node - 1].name,
                            GUINT_TO_POINTER(node));
    for (uint32_t i = 0; i < calls->edges.count; i++)
        if (calls->edges.items[i].from != calls->edges.items[i].to)
            vec_push(&entering[calls->edges.items[i].to], i);
    request_program(&plan);
    VEC_EACH(function, &builder->order)
        request_function(&plan, *function);
    g_autoptr(json_t) laid_out = layout_diagrams(diagrams, error);
    json_t *all = laid_out ? sort_results(&plan, laid_out) : NULL;
    for (DiagramNodeId node = 1; node <= calls->nodes.count; node++)
        vec_free(&entering[node]);
    vec_free(&plan.requests);
    return all;
}
