/* A directed graph with labels, and its forms as text, JSON, DOT and Mermaid.
 *
 * Labels hold the user's bytes; each form escapes them so that they stay text. */
#ifndef WHITHER_OUTPUT_DIAGRAM_H
#define WHITHER_OUTPUT_DIAGRAM_H

#include "base/vec.h"
#include "output/json.h"
#include "output/text.h"

typedef uint32_t DiagramNodeId; /* From one. */

typedef struct {
    const char *group; /* Null for none. The nodes of a group are added one after another. */
    const char *name;
    VEC(const char *) lines;
    IdVec edges;
} DiagramNode;

typedef struct {
    DiagramNodeId from, to;
    const char *label; /* Empty for none. */
    bool dashed;
} DiagramEdge;

typedef struct {
    GStringChunk *strings;
    VEC(DiagramNode) nodes;
    VEC(DiagramEdge) edges;
    bool sideways; /* Drawn from left to right, which suits long names. */
} Diagram;

Diagram *diagram_new(void);
void diagram_free(Diagram *diagram);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagram, diagram_free)

/* These copy their strings. */
DiagramNodeId diagram_add_node(Diagram *diagram, const char *group, const char *name);
void diagram_add_line(Diagram *diagram, DiagramNodeId node, const char *line);
void diagram_add_edge(Diagram *diagram, DiagramEdge edge);

void diagram_write_text(const Diagram *diagram, Text *text);
void diagram_write_dot(const Diagram *diagram, GString *to);
void diagram_write_mermaid(const Diagram *diagram, GString *to);

/* An object with `nodes` and `edges`, which refer to nodes by index. */
json_t *diagram_json(const Diagram *diagram);

#endif
