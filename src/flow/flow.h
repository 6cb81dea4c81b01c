/* The flow analysis: one abstract interpreter for pointers and numbers, by calling context.
 *
 * It refines the base analysis. Whatever it does not track, it leaves to that one's facts, so
 * forgetting is always sound and every budget can be met by forgetting more. */
#ifndef WHITHER_FLOW_FLOW_H
#define WHITHER_FLOW_FLOW_H

#include "flow/hazard.h"
#include "points/points.h"

typedef struct Flow Flow;

typedef struct {
    uint32_t depth;   /* Call sites that tell contexts apart, or DEPTH_FULL, or DEPTH_AUTO. */
    bool keep_states; /* For flow_evaluate. */
    bool thorough;    /* Also symbolic bounds, strings, states kept apart, and hazards. */
} FlowOptions;

Flow *flow_new(const IrProgram *program, Points *points, const FlowOptions *options);
void flow_free(Flow *flow);

/* Appends the downgrades, and the sizes of the analysis. */
void flow_describe(const Flow *flow, Assumptions *assumptions, Counters *counters);

const IdVec *flow_contexts(const Flow *flow, IrFunctionId function);
const Callers *flow_callers(const Flow *flow, ContextId context);

uint32_t flow_context_count(const Flow *flow);
IrFunctionId flow_context_function(const Flow *flow, ContextId context);
const IdVec *flow_roots(const Flow *flow);
ContextId flow_open_context(const Flow *flow, IrFunctionId function);

/* See facts.h. */
uint32_t flow_visit_count(const Flow *flow);
IrRange flow_visits(const Flow *flow, ContextId context);
const IdVec *flow_block_visits(const Flow *flow, IrBlockId block);
const Visit *flow_visit(Flow *flow, VisitId visit);
void flow_enterings(Flow *flow, Point call, Enterings *entered);
bool flow_returns_by(Flow *flow, const Entering *entering, VisitId exit);

void flow_hazards(const Flow *flow, Point point, Hazards *hazards);
const Losses *flow_losses(Flow *flow);

bool flow_reachable(const Flow *flow, Point point);

/* `operand` may be FACT_RESULT. */
Fact flow_fact(Flow *flow, Point point, uint32_t operand, PointsFilter filter);

/* The functions that the call at `point` enters. */
const TargetSet *flow_callees(Flow *flow, Point point);

Fact flow_evaluate(Flow *flow, Point point, const Expression *expression);

/* Compares two pointers within each context. */
Alias flow_alias(Flow *flow, Point point, const Expression *first, const Expression *second);

/* Whether no block can be reached from both pointers, along any chain of pointers. */
bool flow_disjoint(Flow *flow, Point point, const Expression *first, const Expression *second);

#endif
