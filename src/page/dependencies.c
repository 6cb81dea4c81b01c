/* Which outputs of each entry depend on which inputs: a list with the steps between, and a graph.
 */
#include "deps/deps.h"
#include "output/layout.h"
#include "page/builder.h"

enum {
    MOST_LISTED = 5000, /* Dependencies of one entry. */
    MOST_DRAWN = 200,   /* Those that are also drawn and explained. */
};

typedef struct {
    const IrProgram *program;
    Deps *deps;
    Diagram *diagram;
    Map inputs; /* From a variable to its node as an input. */
    uint32_t count, omitted;
} Listing;

static json_t *steps_json(const Listing *listing, uint32_t output, Dependency dependency)
{
    json_t *all = json_array();
    DepsSteps steps = deps_why(listing->deps, output, dependency);
    IrPosition last = {0};
    VEC_EACH(step, &steps) {
        IrPosition position = ir_inst(listing->program, step->inst)->position;
        if (position.line && (position.line != last.line || position.file != last.file))
            json_array_append_new(all, builder_place(last = position));
    }
    vec_free(&steps);
    return all;
}

static void draw(Listing *listing, Dependency dependency, const char *name, DiagramNodeId output)
{
    if (!map_get(&listing->inputs, dependency.input))
        map_put(&listing->inputs, dependency.input, diagram_add_node(listing->diagram, NULL, name));
    diagram_add_edge(listing->diagram, (DiagramEdge){map_get(&listing->inputs, dependency.input),
                                                     output, .dashed = dependency.control});
}

/* An output is drawn with all its inputs, or not at all. */
static json_t *output_json(Listing *listing, uint32_t id)
{
    const DepsVariable *variables = deps_variables(listing->deps)->items;
    const Diagram *diagram = listing->diagram;
    bool fits = diagram->edges.count + variables[id].inputs.count <= MOST_DRAWN &&
                diagram->nodes.count < MOST_DRAWN;
    DiagramNodeId node = fits ? diagram_add_node(listing->diagram, NULL, variables[id].name) : 0;
    json_t *inputs = json_array();
    VEC_EACH(dependency, &variables[id].inputs) {
        const char *name = variables[dependency->input].name;
        json_array_append_new(inputs,
                              json_pack("{so sb so*}", "name", json_text(name), "control",
                                        dependency->control, "steps",
                                        fits ? steps_json(listing, id, *dependency) : NULL));
        if (fits)
            draw(listing, *dependency, name, node);
    }
    return json_pack("{so so si}", "name", json_text(variables[id].name), "inputs", inputs, "node",
                     (int)node - 1);
}

static json_t *entry_json(Report *report, IrFunctionId entry, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    g_autoptr(Deps) deps =
        deps_new(report->facts, report->names, &(DepsOptions){.entry = entry}, &refusal);
    if (!deps)
        return json_pack("{sI so}", "entry", (json_int_t)entry, "reason",
                         json_text(refusal->message));
    g_autoptr(GPtrArray) diagrams = g_ptr_array_new_with_free_func((GDestroyNotify)diagram_free);
    Listing listing = {report->program, deps, .diagram = diagram_new()};
    listing.diagram->sideways = true;
    g_ptr_array_add(diagrams, listing.diagram);
    g_autoptr(json_t) outputs = json_array();
    for (uint32_t id = 0; id < deps_variables(deps)->count; id++) {
        const DepsVariable *variable = &deps_variables(deps)->items[id];
        listing.count += variable->output ? variable->inputs.count : 0;
        if (variable->output && listing.count <= MOST_LISTED)
            json_array_append_new(outputs, output_json(&listing, id));
        else
            listing.omitted += variable->output;
    }
    map_free(&listing.inputs);
    g_autoptr(json_t) graphs = layout_diagrams(diagrams, error);
    return graphs
               ? json_pack("{sI sO sO sI}", "entry", (json_int_t)entry, "outputs", outputs, "graph",
                           json_array_get(graphs, 0), "omitted", (json_int_t)listing.omitted)
               : NULL;
}

static bool is_named(Report *report, IrFunctionId function, char **entries)
{
    IrSymbolId symbol = ir_function(report->program, function)->symbol;
    for (; entries && *entries; entries++)
        if (filter_means_symbol(report->program, report->names, symbol, *entries))
            return true;
    return false;
}

json_t *dependencies_json(Report *report, char **entries, GError **error)
{
    g_autoptr(json_t) all = json_array();
    for (IrFunctionId function = 1; function < report->program->functions.count; function++)
        if ((is_named(report, function, entries) || facts_calling(report->facts, function).first) &&
            json_array_append_new(all, entry_json(report, function, error)) != 0)
            return NULL;
    return g_steal_pointer(&all);
}
