/* All that `metrics` found, and its two forms. */
#ifndef WHITHER_CLIENTS_METRICS_ROWS_H
#define WHITHER_CLIENTS_METRICS_ROWS_H

#include "bounds/bounds.h"
#include "clients/report.h"

typedef struct {
    IrPosition position;
    Trips trips;
} LoopRow;

typedef struct {
    IrFunctionId function;
    IrPosition position;
    uint32_t complexity;
    bool reachable; /* What follows is only set if so. */
    Costs costs;
    IdVec cycle;          /* Functions. */
    IdVec without_source; /* The symbols that it calls. */
    VEC(LoopRow) loops;
} FunctionRow;

typedef struct {
    Report *report;
    Bounds *bounds;
    VEC(FunctionRow) functions;
    uint32_t reachable, recursive, most_complex;
    uint32_t loops, ending, bounded;
} Metrics;

/* Where the cause of an UNBOUNDED limit is. */
IrPosition metrics_cause_position(const Metrics *metrics, Limit limit);

void metrics_write_json(const Metrics *metrics);
void metrics_write_text(const Metrics *metrics);

#endif
