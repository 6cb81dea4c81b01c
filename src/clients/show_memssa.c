/* The view `memssa`: each function's versions of memory, and the writes that each read can see. */
#include "clients/show.h"

#include "base/map.h"
#include "clients/assumptions.h"
#include "facts/memssa.h"

enum {
    STEPS_PER_ITEM = 100, /* A search may take this many for each definition that --limit allows. */
    MOST_TARGETS = 4
};

typedef struct {
    Report *report;
    Memssa *ssa;
    Map numbers;  /* Of nodes, within their function, from one. */
    Map drawn;    /* From MemoryId to the index of its node in the result, from one. */
    IdVec listed; /* The chosen functions' nodes, then those elsewhere that they lead to. */
    uint32_t chosen;
    uint32_t definitions, uses, phis;
} Listing;

static IrFunctionId function_of(Listing *listing, MemoryId id)
{
    return ir_block(listing->report->program, memssa_node(listing->ssa, id)->block)->function;
}

static bool is_definition(const MemoryNode *node)
{
    return node->writes.targets || node->resumes;
}

static const char *kind_of(const MemoryNode *node)
{
    if (node->kind != MEMORY_INSTRUCTION)
        return node->kind == MEMORY_PHI ? "phi" : "entry";
    return is_definition(node) ? "def" : "use";
}

static bool is_shown(const MemoryNode *node)
{
    return node->kind != MEMORY_INSTRUCTION || is_definition(node) || node->reads.targets;
}

static IrPosition position_of(Listing *listing, MemoryId id)
{
    const IrProgram *program = listing->report->program;
    const MemoryNode *node = memssa_node(listing->ssa, id);
    if (node->kind == MEMORY_ENTRY)
        return ir_symbol(program, ir_function(program, function_of(listing, id))->symbol)->position;
    IrValue site = node->kind == MEMORY_PHI ? report_block_site(program, node->block) : id;
    return ir_inst(program, site)->position;
}

static uint32_t index_of(Listing *listing, MemoryId id)
{
    if (!map_get(&listing->drawn, id)) {
        vec_push(&listing->listed, id);
        map_put(&listing->drawn, id, listing->listed.count);
    }
    return map_get(&listing->drawn, id);
}

static void choose(Listing *listing, const Filter *filter)
{
    for (IrFunctionId function = 1; function < listing->report->program->functions.count;
         function++) {
        if (!filter_has_function(filter, function))
            continue;
        const IdVec *nodes = memssa_function(listing->ssa, function);
        uint32_t number = 0;
        VEC_EACH(id, nodes) {
            const MemoryNode *node = memssa_node(listing->ssa, *id);
            if (!is_shown(node))
                continue;
            index_of(listing, *id);
            if (node->kind == MEMORY_PHI || is_definition(node))
                map_put(&listing->numbers, *id, ++number);
            listing->definitions += is_definition(node);
            listing->uses += node->reads.targets != NULL;
            listing->phis += node->kind == MEMORY_PHI;
        }
    }
    listing->chosen = listing->listed.count;
}

static Clobbers clobbers_of(Listing *listing, MemoryId use, bool across_calls)
{
    uint32_t limit = MIN(listing->report->limit, UINT32_MAX / STEPS_PER_ITEM);
    return memssa_clobbers(listing->ssa, (MemoryQuestion){use, across_calls, .most_found = limit,
                                                          .most_steps = limit * STEPS_PER_ITEM});
}

/* What a call of the program's own functions reads is shown at the reads inside them. */
static bool reads_itself(const MemoryNode *node)
{
    return node->reads.targets && (node->opaque || !node->callees.count);
}

/* ---- JSON ---- */

static json_t *indices_json(Listing *listing, const IdVec *ids)
{
    json_t *indices = json_array();
    VEC_EACH(id, ids)
        json_array_append_new(indices, json_integer(index_of(listing, *id) - 1));
    return indices;
}

static void add_clobbers_json(Listing *listing, MemoryId use, bool across_calls, json_t *item)
{
    Clobbers clobbers = clobbers_of(listing, use, across_calls);
    json_object_set_new(item, across_calls ? "writers" : "clobbers",
                        indices_json(listing, &clobbers.found));
    if (clobbers.cut)
        json_object_set_new(item, "incomplete", json_true());
    if (clobbers.concurrent)
        json_object_set_new(item, "concurrent", json_true());
    vec_free(&clobbers.found);
}

static void add_bytes_json(Listing *listing, const char *key, Bytes bytes, json_t *item)
{
    if (bytes.targets)
        json_object_set_new(
            item, key, json_integer(sets_use(listing->report->sets, bytes.targets, bytes.size)));
}

static json_t *node_json(Listing *listing, uint32_t index)
{
    Report *report = listing->report;
    MemoryId id = listing->listed.items[index];
    const MemoryNode *node = memssa_node(listing->ssa, id);
    json_t *item = report_position(report, position_of(listing, id));
    json_object_set_new(item, "function",
                        json_text(names_function(report->names, function_of(listing, id))));
    json_object_set_new(item, "kind", json_string(kind_of(node)));
    if (index >= listing->chosen)
        return item;
    json_object_set_new(item, "inputs", indices_json(listing, &node->inputs));
    add_bytes_json(listing, "reads", node->reads, item);
    add_bytes_json(listing, "writes", node->writes, item);
    if (node->reads.targets)
        add_clobbers_json(listing, id, false, item);
    if (reads_itself(node))
        add_clobbers_json(listing, id, true, item);
    return item;
}

static void write_json(Listing *listing)
{
    json_t *body = NULL;
    if (!listing->report->summary_only) {
        json_t *nodes = json_array();
        for (uint32_t i = 0; i < listing->listed.count; i++)
            json_array_append_new(nodes, node_json(listing, i));
        body = json_pack("{so}", "nodes", nodes);
        sets_add_json(listing->report->sets, body);
    }
    report_json(listing->report,
                json_pack("{si si si}", "definitions", listing->definitions, "uses", listing->uses,
                          "phis", listing->phis),
                body);
}

/* ---- Text and graphs ---- */

static void append_version(Listing *listing, MemoryId id, GString *to)
{
    if (memssa_node(listing->ssa, id)->kind == MEMORY_ENTRY)
        g_string_append(to, "entry");
    else
        g_string_append_printf(to, "m%u", map_get(&listing->numbers, id));
}

static void append_site(Listing *listing, MemoryId id, GString *to)
{
    Names *names = listing->report->names;
    if (memssa_node(listing->ssa, id)->kind == MEMORY_ENTRY)
        g_string_append_printf(to, "start of %s", names_function(names, function_of(listing, id)));
    else
        g_string_append(to, names_position(names, position_of(listing, id)));
}

typedef void Append(Listing *listing, MemoryId id, GString *to);

static void append_list(Listing *listing, const IdVec *ids, Append *append, GString *to)
{
    g_autoptr(GString) previous = g_string_new(NULL);
    g_autoptr(GString) item = g_string_new(NULL);
    VEC_EACH(id, ids) {
        append(listing, *id, g_string_truncate(item, 0));
        if (!g_string_equal(item, previous))
            g_string_append(g_string_append(to, previous->len ? ", " : ""), item->str);
        g_string_assign(previous, item->str);
    }
}

static void append_bytes(Listing *listing, const char *verb, Bytes bytes, GString *to)
{
    const TargetSet *set = bytes.targets;
    uint32_t most = listing->report->limit ? MIN(listing->report->limit, MOST_TARGETS) : set->count;
    g_string_assign(to, verb);
    g_string_append(to, set->unknown ? " (unknown)" : "");
    for (uint32_t i = 0; i < MIN(set->count, most); i++) {
        Target target = target_set_at(set, i);
        bool whole = !bytes.size && target.low == OFFSET_MIN;
        g_autofree char *name = whole
                                    ? g_strdup(names_object(listing->report->names, target.object))
                                    : names_target(listing->report->names, target, bytes.size);
        g_string_append_printf(to, "%s %s", i || set->unknown ? "," : "", name);
    }
    if (set->count > most)
        g_string_append_printf(to, " and %u more", set->count - most);
}

static char *heading_of(Listing *listing, MemoryId id)
{
    const MemoryNode *node = memssa_node(listing->ssa, id);
    GString *heading = g_string_new(NULL);
    if (node->kind == MEMORY_ENTRY || map_get(&listing->numbers, id))
        append_version(listing, id, heading);
    if (node->kind == MEMORY_ENTRY)
        return g_string_free(heading, false);
    g_string_append_printf(heading, "%s%s(", heading->len ? " = " : "", kind_of(node));
    append_list(listing, &node->inputs, append_version, heading);
    g_string_append_c(heading, ')');
    IrPosition position = position_of(listing, id);
    if (position.line && node->kind != MEMORY_PHI)
        g_string_append_printf(heading, "  %u  %s", position.line,
                               report_line(listing->report, position));
    return g_strchomp(g_string_free(heading, false));
}

static void append_clobbers(Listing *listing, const Clobbers *clobbers, Append *append, GString *to)
{
    append_list(listing, &clobbers->found, append, to);
    if (clobbers->cut)
        g_string_append(to, clobbers->found.count ? " and perhaps more" : "(search cut short)");
    else if (!clobbers->found.count)
        g_string_append(to, "(nothing)");
}

static void add_reads(Listing *listing, Diagram *diagram, MemoryId id, GString *line)
{
    const MemoryNode *node = memssa_node(listing->ssa, id);
    DiagramNodeId drawn = index_of(listing, id);
    Clobbers near = clobbers_of(listing, id, false);
    append_bytes(listing, "reads", node->reads, line);
    g_string_append(line, " from ");
    append_clobbers(listing, &near, append_version, line);
    g_string_append(line, near.concurrent ? "; may change at any moment" : "");
    diagram_add_line(diagram, drawn, line->str);
    bool leaves = false;
    VEC_EACH(source, &near.found) {
        const MemoryNode *writer = memssa_node(listing->ssa, *source);
        leaves |= writer->kind == MEMORY_ENTRY || writer->callees.count || writer->calls_back;
        if (listing->report->format != FORMAT_TEXT)
            diagram_add_edge(diagram, (DiagramEdge){index_of(listing, *source), drawn, "", false});
    }
    vec_free(&near.found);
    if (!leaves || !reads_itself(node))
        return;
    Clobbers far = clobbers_of(listing, id, true);
    append_clobbers(listing, &far, append_site, g_string_assign(line, "written at "));
    diagram_add_line(diagram, drawn, line->str);
    vec_free(&far.found);
}

static void draw(Listing *listing, Diagram *diagram)
{
    g_autoptr(GString) line = g_string_new(NULL);
    VEC_EACH(id, &listing->listed) {
        g_autofree char *heading = heading_of(listing, *id);
        diagram_add_node(diagram, names_function(listing->report->names, function_of(listing, *id)),
                         heading);
    }
    for (DiagramNodeId drawn = 1; drawn <= listing->chosen; drawn++) {
        MemoryId id = listing->listed.items[drawn - 1];
        const MemoryNode *node = memssa_node(listing->ssa, id);
        if (node->reads.targets)
            add_reads(listing, diagram, id, line);
        if (node->writes.targets) {
            append_bytes(listing, "writes", node->writes, line);
            diagram_add_line(diagram, drawn, line->str);
        }
        VEC_EACH(input, &node->inputs)
            if (listing->report->format != FORMAT_TEXT && map_get(&listing->numbers, id))
                diagram_add_edge(diagram,
                                 (DiagramEdge){index_of(listing, *input), drawn, "", true});
    }
}

static void write_totals(Listing *listing)
{
    Text *text = &listing->report->text;
    text_count(text, listing->definitions, "definition", "definitions");
    text_add(text, STYLE_PLAIN, ", ");
    text_count(text, listing->uses, "use", "uses");
    text_add(text, STYLE_PLAIN, ", ");
    text_count(text, listing->phis, "phi", "phis");
    text_add(text, STYLE_PLAIN, listing->chosen ? ".\n" : ". No run reaches this code.\n");
    assumptions_print(listing->report);
}

void show_memssa(Report *report, const Filter *filter)
{
    g_autoptr(Memssa) ssa = memssa_new(report->facts);
    g_autoptr(Diagram) diagram = diagram_new();
    Listing listing = {report, .ssa = ssa};
    choose(&listing, filter);
    if (report->format == FORMAT_JSON) {
        write_json(&listing);
    } else if (report->summary_only || (!listing.chosen && report->format == FORMAT_TEXT)) {
        write_totals(&listing);
    } else {
        draw(&listing, diagram);
        show_diagram(report, diagram);
    }
    map_free(&listing.numbers);
    map_free(&listing.drawn);
    vec_free(&listing.listed);
}
