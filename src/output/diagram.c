/* Nodes are known to DOT and Mermaid by number, so the user's text appears only inside labels. */
#include "output/diagram.h"

Diagram *diagram_new(void)
{
    Diagram *diagram = g_new0(Diagram, 1);
    diagram->strings = g_string_chunk_new(1 << 16);
    return diagram;
}

void diagram_free(Diagram *diagram)
{
    VEC_EACH(node, &diagram->nodes) {
        vec_free(&node->lines);
        vec_free(&node->edges);
    }
    vec_free(&diagram->nodes);
    vec_free(&diagram->edges);
    g_string_chunk_free(diagram->strings);
    g_free(diagram);
}

DiagramNodeId diagram_add_node(Diagram *diagram, const char *group, const char *name)
{
    DiagramNode node = {.name = g_string_chunk_insert(diagram->strings, name)};
    node.group = group ? g_string_chunk_insert_const(diagram->strings, group) : NULL;
    vec_push(&diagram->nodes, node);
    return diagram->nodes.count;
}

static DiagramNode *node_at(const Diagram *diagram, DiagramNodeId id)
{
    return &diagram->nodes.items[id - 1];
}

void diagram_add_line(Diagram *diagram, DiagramNodeId node, const char *line)
{
    vec_push(&node_at(diagram, node)->lines, g_string_chunk_insert(diagram->strings, line));
}

void diagram_add_edge(Diagram *diagram, DiagramEdge edge)
{
    edge.label = edge.label ? g_string_chunk_insert_const(diagram->strings, edge.label) : "";
    vec_push(&node_at(diagram, edge.from)->edges, diagram->edges.count);
    vec_push(&diagram->edges, edge);
}

static bool opens_group(const Diagram *diagram, DiagramNodeId id)
{
    const char *group = node_at(diagram, id)->group;
    return group && (id == 1 || node_at(diagram, id - 1)->group != group);
}

static bool closes_group(const Diagram *diagram, DiagramNodeId id)
{
    const char *group = node_at(diagram, id)->group;
    return group && (id == diagram->nodes.count || node_at(diagram, id + 1)->group != group);
}

/* ---- Text and JSON ---- */

static void print_line(Text *text, const char *indent, Style style, const char *raw)
{
    text_add(text, STYLE_PLAIN, "%s", indent);
    text_put(text, style, raw);
    text_add(text, STYLE_PLAIN, "\n");
}

static void print_edge(const Diagram *diagram, const DiagramEdge *edge, Text *text)
{
    text_add(text, STYLE_PLAIN, "    -> ");
    text_put(text, STYLE_TARGET, node_at(diagram, edge->to)->name);
    print_line(text, *edge->label ? "  " : "", STYLE_FAINT, edge->label);
}

/* A node that has only its name is seen at the edges that lead to it. */
void diagram_write_text(const Diagram *diagram, Text *text)
{
    for (DiagramNodeId id = 1; id <= diagram->nodes.count; id++) {
        const DiagramNode *node = node_at(diagram, id);
        if (opens_group(diagram, id))
            print_line(text, "", STYLE_HEADING, node->group);
        if (node->group)
            print_line(text, "  ", STYLE_PLAIN, node->name);
        else if (node->lines.count || node->edges.count)
            print_line(text, "", STYLE_HEADING, node->name);
        VEC_EACH(line, &node->lines)
            print_line(text, "    ", STYLE_PLAIN, *line);
        VEC_EACH(edge, &node->edges)
            print_edge(diagram, &diagram->edges.items[*edge], text);
        if (closes_group(diagram, id))
            text_add(text, STYLE_PLAIN, "\n");
    }
}

json_t *diagram_json(const Diagram *diagram)
{
    json_t *nodes = json_array();
    json_t *edges = json_array();
    VEC_EACH(node, &diagram->nodes) {
        json_t *lines = json_array();
        VEC_EACH(line, &node->lines)
            json_array_append_new(lines, json_text(*line));
        json_array_append_new(nodes, json_pack("{so* so so}", "group",
                                               node->group ? json_text(node->group) : NULL, "name",
                                               json_text(node->name), "lines", lines));
    }
    VEC_EACH(edge, &diagram->edges)
        json_array_append_new(edges, json_pack("{si si so}", "from", edge->from - 1, "to",
                                               edge->to - 1, "label", json_text(edge->label)));
    return json_pack("{so so}", "nodes", nodes, "edges", edges);
}

/* ---- DOT ---- */

/* Graphviz reads entities and backslashes in labels, and limits the length of one quoted piece. */
static void append_dot(GString *to, const char *raw, const char *ending)
{
    enum {
        LONGEST_PIECE = 2000
    };
    g_autoptr(GString) clean = g_string_new(NULL);
    text_escape(clean, raw);
    g_string_append_c(to, '"');
    size_t count = 0;
    for (const char *at = clean->str; *at; at = g_utf8_next_char(at)) {
        if (++count % LONGEST_PIECE == 0)
            g_string_append(to, "\" + \"");
        if (*at == '"' || *at == '\\')
            g_string_append_c(to, '\\');
        g_string_append_unichar(to, g_utf8_get_char(at));
        if (*at == '&')
            g_string_append(to, "amp;");
    }
    g_string_append_printf(to, "%s\"", ending);
}

static void write_dot_node(const DiagramNode *node, DiagramNodeId id, GString *to)
{
    g_string_append_printf(to, "  n%u [label=", id);
    append_dot(to, node->name, node->lines.count ? "\\l" : "");
    VEC_EACH(line, &node->lines) {
        g_string_append(to, "\n    + ");
        append_dot(to, *line, "\\l");
    }
    g_string_append(to, "];\n");
}

void diagram_write_dot(const Diagram *diagram, GString *to)
{
    g_string_append_printf(to,
                           "digraph {\n  rankdir=%s;\n  node [shape=box, fontname=monospace];\n  "
                           "edge [fontname=monospace];\n",
                           diagram->sideways ? "LR" : "TB");
    for (DiagramNodeId id = 1; id <= diagram->nodes.count; id++) {
        if (opens_group(diagram, id)) {
            g_string_append_printf(to, "  subgraph cluster_%u {\n  label=", id);
            append_dot(to, node_at(diagram, id)->group, "");
            g_string_append(to, ";\n");
        }
        write_dot_node(node_at(diagram, id), id, to);
        if (closes_group(diagram, id))
            g_string_append(to, "  }\n");
    }
    VEC_EACH(edge, &diagram->edges) {
        g_string_append_printf(to, "  n%u -> n%u", edge->from, edge->to);
        if (*edge->label) {
            g_string_append(to, " [label=");
            append_dot(to, edge->label, "");
            g_string_append_c(to, ']');
        }
        g_string_append(to, edge->dashed ? " [style=dashed];\n" : ";\n");
    }
    g_string_append(to, "}\n");
}

/* ---- Mermaid ---- */

/* Labels are read as Markdown and HTML, so punctuation becomes entities, except inside a word. */
static void append_mermaid(GString *to, const char *raw)
{
    g_autoptr(GString) clean = g_string_new(NULL);
    text_escape(clean, raw);
    for (const char *at = clean->str; *at; at++) {
        bool in_word = at > clean->str && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if (!g_ascii_ispunct(*at) || *at == ',' || (in_word && (*at == '_' || *at == '.')))
            g_string_append_c(to, *at);
        else
            g_string_append_printf(to, "#%d;", *at);
    }
}

static void write_mermaid_node(const DiagramNode *node, DiagramNodeId id, GString *to)
{
    g_string_append_printf(to, "  n%u[\"", id);
    append_mermaid(to, node->name);
    VEC_EACH(line, &node->lines) {
        g_string_append(to, "<br>");
        append_mermaid(to, *line);
    }
    g_string_append(to, "\"]\n");
}

void diagram_write_mermaid(const Diagram *diagram, GString *to)
{
    g_string_append_printf(to, "flowchart %s\n", diagram->sideways ? "LR" : "TB");
    for (DiagramNodeId id = 1; id <= diagram->nodes.count; id++) {
        if (opens_group(diagram, id)) {
            g_string_append_printf(to, "  subgraph g%u [\"", id);
            append_mermaid(to, node_at(diagram, id)->group);
            g_string_append(to, "\"]\n");
        }
        write_mermaid_node(node_at(diagram, id), id, to);
        if (closes_group(diagram, id))
            g_string_append(to, "  end\n");
    }
    VEC_EACH(edge, &diagram->edges) {
        g_string_append_printf(to, "  n%u %s", edge->from, edge->dashed ? "-.->" : "-->");
        if (*edge->label) {
            g_string_append(to, "|\"");
            append_mermaid(to, edge->label);
            g_string_append(to, "\"|");
        }
        g_string_append_printf(to, " n%u\n", edge->to);
    }
}
