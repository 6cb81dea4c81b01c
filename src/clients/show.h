/* The `show` command: the analyzer's views of a program. */
#ifndef WHITHER_CLIENTS_SHOW_H
#define WHITHER_CLIENTS_SHOW_H

#include "clients/filter.h"
#include "clients/report.h"
#include "output/diagram.h"

typedef struct {
    const char *name;
    bool needs_facts;
    void (*show)(Report *report, const Filter *filter);
} View;

/* Null if there is none of that name. */
const View *show_find_view(const char *name);

void show_ir(Report *report, const Filter *filter);
void show_cfg(Report *report, const Filter *filter);
void show_calls(Report *report, const Filter *filter);
void show_memssa(Report *report, const Filter *filter);
void show_pointers(Report *report, const Filter *filter);

/* The graphs of `cfg` and `calls`. */
void show_add_flow(Report *report, IrFunctionId function, Diagram *diagram);
Diagram *show_call_graph(Report *report, const Filter *filter);

/* Writes a graph in the report's format. */
void show_diagram(Report *report, const Diagram *diagram);

#endif
