/* The view `calls`: who calls whom, in code that can be reached. With --function, the calls into
 * and out of that function. */
#include "clients/show.h"

#include "base/map.h"

typedef enum {
    BY_NAME,
    BY_POINTER,
    BY_LIBRARY,
    WAY_COUNT
} Way;

typedef struct {
    Report *report;
    const Filter *filter;
    Diagram *diagram;
    GHashTable *nodes; /* By name. */
    Map edges[WAY_COUNT];
} CallGraph;

static DiagramNodeId node_named(CallGraph *calls, const char *name)
{
    DiagramNodeId node = GPOINTER_TO_UINT(g_hash_table_lookup(calls->nodes, name));
    if (!node) {
        node = diagram_add_node(calls->diagram, NULL, name);
        g_hash_table_insert(calls->nodes, (gpointer)name, GUINT_TO_POINTER(node));
    }
    return node;
}

static void add_edge(CallGraph *calls, IrFunctionId caller, IrSymbolId callee, const char *name,
                     Way way)
{
    static const char *const labels[] = {"", "through a pointer", "called back"};
    IrFunctionId body = ir_symbol(calls->report->program, callee)->function;
    if (!filter_has_function(calls->filter, caller) && !filter_has_function(calls->filter, body))
        return;
    DiagramNodeId from = node_named(calls, names_function(calls->report->names, caller));
    DiagramNodeId to = node_named(calls, name);
    if (!map_get(&calls->edges[way], map_key(from, to)))
        diagram_add_edge(calls->diagram, (DiagramEdge){from, to, labels[way], way != BY_NAME});
    map_put(&calls->edges[way], map_key(from, to), 1);
}

static void add_edges(CallGraph *calls, IrFunctionId caller, const TargetSet *callees, Way way)
{
    Report *report = calls->report;
    for (uint32_t i = 0; i < callees->count; i++) {
        ObjectId object = target_set_at(callees, i).object;
        add_edge(calls, caller, facts_object(report->facts, object)->symbol,
                 names_object(report->names, object), way);
    }
    if (callees->unknown)
        add_edge(calls, caller, 0, "(unknown)", way);
}

static void add_calls_of(CallGraph *calls, IrFunctionId caller)
{
    Report *report = calls->report;
    IR_EACH(value, ir_function(report->program, caller)->insts) {
        const IrInst *inst = ir_inst(report->program, value);
        if (inst->op != IR_CALL || !facts_reachable(report->facts, value))
            continue;
        IrSymbolId direct = ir_direct_callee(report->program, inst);
        if (direct)
            add_edge(calls, caller, direct, names_symbols(report->names)[direct], BY_NAME);
        else
            add_edges(calls, caller, facts_callees(report->facts, (Point){.inst = value}),
                      BY_POINTER);
        add_edges(calls, caller, facts_callbacks(report->facts, value), BY_LIBRARY);
    }
}

static void add_function(CallGraph *calls, IrFunctionId function)
{
    Report *report = calls->report;
    bool reachable = facts_function_reachable(report->facts, function);
    if (!filter_has_function(calls->filter, function) ||
        (!reachable && !calls->filter->options->function))
        return;
    DiagramNodeId node = node_named(calls, names_function(report->names, function));
    if (!reachable)
        diagram_add_line(calls->diagram, node, "(never reached)");
    else if (facts_is_entry(report->facts, function))
        diagram_add_line(calls->diagram, node, "(entry)");
}

Diagram *show_call_graph(Report *report, const Filter *filter)
{
    Diagram *diagram = diagram_new();
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
    CallGraph calls = {report, filter, diagram, .nodes = nodes};
    diagram->sideways = true;
    for (IrFunctionId function = 1; function < report->program->functions.count; function++)
        add_function(&calls, function);
    for (IrFunctionId function = 1; function < report->program->functions.count; function++)
        add_calls_of(&calls, function);
    for (Way way = 0; way < WAY_COUNT; way++)
        map_free(&calls.edges[way]);
    return diagram;
}

void show_calls(Report *report, const Filter *filter)
{
    g_autoptr(Diagram) diagram = show_call_graph(report, filter);
    show_diagram(report, diagram);
}
