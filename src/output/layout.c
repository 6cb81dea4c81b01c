/* Graphviz gets only boxes of fixed sizes. So it never sees the user's text, and the result does
 * not depend on the fonts of the machine. */
#include "output/layout.h"

#include "base/error.h"
#include "base/interrupts.h"

#include <gio/gio.h>
#include <unistd.h>

/* In points, for a monospaced font of 12. */
enum {
    LETTER_WIDTH = 7,
    LINE_HEIGHT = 16,
    PADDING = 8,
    POINTS_PER_INCH = 72,
    LONGEST_LINE = 56,
    LONGEST_LABEL = 20,
    MOST_LINES = 8,
    DENSE = 3, /* Edges for each node. Beyond that, straight lines are easier to follow. */
};

static char *shortened(const char *raw, long most)
{
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
    if (g_utf8_strlen(valid, -1) <= most)
        return g_steal_pointer(&valid);
    g_autofree char *start = g_utf8_substring(valid, 0, most - 1);
    return g_strconcat(start, "…", NULL);
}

/* Long names differ at their ends, as the members of one block do. */
static char *abridged(const char *raw)
{
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
    long length = g_utf8_strlen(valid, -1);
    if (length <= LONGEST_LINE)
        return g_steal_pointer(&valid);
    g_autofree char *start = shortened(valid, LONGEST_LINE / 4);
    return g_strconcat(start, g_utf8_offset_to_pointer(valid, length - (LONGEST_LINE * 3 / 4)),
                       NULL);
}

static void add_line(json_t *lines, const char *raw, long *width)
{
    g_autofree char *line = shortened(raw, LONGEST_LINE);
    *width = MAX(*width, g_utf8_strlen(line, -1) * LETTER_WIDTH);
    json_array_append_new(lines, json_string(line));
}

static json_t *add_node(const DiagramNode *node, uint32_t index, GString *dot)
{
    json_t *lines = json_array();
    long width = 0;
    g_autofree char *name = abridged(node->name);
    if (*name)
        add_line(lines, name, &width);
    uint32_t count = node->lines.count;
    for (uint32_t i = 0; i < count; i++)
        if (count <= MOST_LINES || i < MOST_LINES - 1 || i == count - 1)
            add_line(lines, count > MOST_LINES && i == MOST_LINES - 2 ? "…" : node->lines.items[i],
                     &width);
    width += 2L * PADDING;
    long height = ((long)json_array_size(lines) * LINE_HEIGHT) + PADDING;
    g_string_append_printf(dot, "n%u [width=%.3f, height=%.3f];\n", index,
                           (double)width / POINTS_PER_INCH, (double)height / POINTS_PER_INCH);
    return json_pack("{so sI sI}", "lines", lines, "width", (json_int_t)width, "height",
                     (json_int_t)height);
}

static json_t *add_edge(const DiagramEdge *edge, uint32_t index, GString *dot)
{
    g_autofree char *label = shortened(edge->label, LONGEST_LABEL);
    g_string_append_printf(dot, "n%u -> n%u [id=%u", edge->from - 1, edge->to - 1, index);
    if (*label)
        g_string_append_printf(dot,
                               ", label=<<table fixedsize=\"true\" width=\"%ld\" height=\"%d\" "
                               "border=\"0\"><tr><td></td></tr></table>>",
                               (g_utf8_strlen(label, -1) * LETTER_WIDTH) + PADDING, LINE_HEIGHT);
    g_string_append(dot, "];\n");
    return json_pack("{si si sb ss*}", "from", edge->from - 1, "to", edge->to - 1, "dashed",
                     edge->dashed, "label", *label ? label : NULL);
}

static json_t *add_diagram(const Diagram *diagram, GString *dot)
{
    json_t *nodes = json_array();
    json_t *edges = json_array();
    bool dense = diagram->sideways && diagram->edges.count > DENSE * diagram->nodes.count;
    g_string_append_printf(
        dot,
        "digraph {\nrankdir=%s; nodesep=0.2; ranksep=%s; nslimit=4; mclimit=0.5;\n"
        "node [shape=box, fixedsize=true, label=\"\"];\nedge [arrowsize=0.7];\n",
        diagram->sideways ? "LR" : "TB",
        dense               ? "2"
        : diagram->sideways ? "0.7"
                            : "0.3");
    if (dense)
        g_string_append(dot, "splines=line; edge [tailport=e, headport=w];\n");
    for (uint32_t i = 0; i < diagram->nodes.count; i++)
        json_array_append_new(nodes, add_node(&diagram->nodes.items[i], i, dot));
    for (uint32_t i = 0; i < diagram->edges.count; i++)
        json_array_append_new(edges, add_edge(&diagram->edges.items[i], i, dot));
    g_string_append(dot, "}\n");
    return json_pack("{so so}", "nodes", nodes, "edges", edges);
}

static void copy_key(json_t *to, const char *key, const json_t *from, const char *their_key)
{
    json_t *value = json_object_get(from, their_key);
    if (to && value)
        json_object_set(to, key, value);
}

static void take_positions(json_t *graph, const json_t *placed)
{
    size_t i;
    json_t *item;
    copy_key(graph, "box", placed, "bb");
    json_array_foreach(json_object_get(placed, "objects"), i, item)
        copy_key(json_array_get(json_object_get(graph, "nodes"), i), "centre", item, "pos");
    json_array_foreach(json_object_get(placed, "edges"), i, item) {
        const char *id = json_string_value(json_object_get(item, "id"));
        json_t *edge =
            id ? json_array_get(json_object_get(graph, "edges"), g_ascii_strtoull(id, NULL, 10))
               : NULL;
        copy_key(edge, "spline", item, "pos");
        copy_key(edge, "label_at", item, "lp");
    }
}

/* One document follows another. */
static bool take_all(json_t *graphs, GBytes *answer, GError **error)
{
    size_t left = 0;
    const char *rest = g_bytes_get_data(answer, &left);
    for (size_t i = 0; i < json_array_size(graphs); i++) {
        json_error_t problem;
        g_autoptr(json_t) placed =
            json_loadb(rest ? rest : "", left, JSON_DISABLE_EOF_CHECK, &problem);
        if (!placed)
            return fail(error, "Graphviz's dot gave no layout: %s", problem.text);
        take_positions(json_array_get(graphs, i), placed);
        rest += problem.position;
        left -= (size_t)problem.position;
    }
    return true;
}

bool layout_is_possible(GError **error)
{
    g_autofree char *path = g_find_program_in_path("dot");
    return path || fail(error, "the graphs need Graphviz's dot, which is not on the PATH; install "
                               "the package graphviz");
}

json_t *layout_diagrams(const GPtrArray *diagrams, GError **error)
{
    g_autoptr(json_t) graphs = json_array();
    GString *dot = g_string_new(NULL);
    for (guint i = 0; i < diagrams->len; i++)
        json_array_append_new(graphs, add_diagram(diagrams->pdata[i], dot));
    g_autoptr(GBytes) question = g_string_free_to_bytes(dot);
    g_autoptr(GBytes) answer = NULL;
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                  G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    pid_t parent = getpid();
    g_subprocess_launcher_set_child_setup(launcher, die_with_parent, &parent, NULL);
    g_autoptr(GSubprocess) child =
        g_subprocess_launcher_spawn(launcher, error, "dot", "-Tjson0", NULL);
    bool ok = child && g_subprocess_communicate(child, question, NULL, &answer, NULL, error) &&
              take_all(graphs, answer, error);
    return ok ? g_steal_pointer(&graphs) : NULL;
}
