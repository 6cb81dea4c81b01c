/* The graph of visits. Each state carries a trail to the visits that it comes from, and the edges
 * are read off those when someone first asks. */
#include "flow/engine.h"

#include <stdlib.h>

Trail graph_fork(Flow *flow, Trail first, Trail second)
{
    vec_push(&flow->forks, (Fork){first, second});
    return (flow->forks.count - 1) << 1;
}

/* Adds to a fork that visits may start from already, as those at a loop's head do. */
void graph_gather(Flow *flow, Trail fork, Trail more)
{
    Trail both = graph_fork(flow, flow->forks.items[fork >> 1].first, more);
    flow->forks.items[fork >> 1].first = both;
}

static int compare_start(const void *start, const void *visit)
{
    return (*(const uint32_t *)start > ((const Visit *)visit)->start) -
           (*(const uint32_t *)start < ((const Visit *)visit)->start);
}

static VisitId visit_at(const Flow *flow, ContextId context, uint32_t start)
{
    IrRange own = flow_activation(flow, context)->visits;
    const Visit *found =
        bsearch(&start, flow->visits.items + own.first, own.count, sizeof(Visit), compare_start);
    g_assert(found);
    return (VisitId)(found - flow->visits.items);
}

/* Appends the visits at the ends of a trail, and sorts them. */
void graph_follow(Flow *flow, ContextId context, Trail trail, IdVec *visits)
{
    Map seen = {0};
    IdVec waiting = {0};
    for (;; trail = vec_pop(&waiting)) {
        if (trail & 1) {
            vec_push(visits, visit_at(flow, context, trail >> 1));
        } else if (trail && !map_get(&seen, trail)) {
            map_put(&seen, trail, 1);
            vec_push(&waiting, flow->forks.items[trail >> 1].first);
            vec_push(&waiting, flow->forks.items[trail >> 1].second);
        }
        if (!waiting.count)
            break;
    }
    ids_sort_unique(visits);
    vec_free(&waiting);
    map_free(&seen);
}

static void link_context(Flow *flow, ContextId context)
{
    const Activation *activation = flow_activation(flow, context);
    uint32_t call = 0;
    IR_EACH(id, activation->visits) {
        Visit *visit = &flow->visits.items[id];
        graph_follow(flow, context, activation->log.items[visit->start + LOG_TRAIL],
                     &visit->predecessors);
        VEC_EACH(predecessor, &visit->predecessors)
            vec_push(&flow->visits.items[*predecessor].successors, id);
        while (call < activation->calls.count && activation->calls.items[call].visit < visit->start)
            call++;
        vec_push(&flow->visit_calls, call);
        vec_push(&flow->visit_outcomes, 0);
    }
    IdVec exits = {0};
    for (uint32_t i = 0; i < activation->outcomes.count; i++) {
        exits.count = 0;
        graph_follow(flow, context, activation->outcomes.items[i].state.trail, &exits);
        VEC_EACH(exit, &exits)
            flow->visit_outcomes.items[*exit] |= 1U << i;
    }
    vec_free(&exits);
}

static void link_visits(Flow *flow)
{
    if (flow->visit_calls.count)
        return;
    vec_push(&flow->visit_calls, 0);
    vec_push(&flow->visit_outcomes, 0);
    for (ContextId context = 1; context < flow->activations->len; context++)
        if (flow_activation(flow, context)->kept)
            link_context(flow, context);
}

const Visit *flow_visit(Flow *flow, VisitId visit)
{
    link_visits(flow);
    return &flow->visits.items[visit];
}

/* A call that was not followed enters the context that holds for any call. */
void flow_enterings(Flow *flow, Point call, Enterings *entered)
{
    const Visit *visit = flow_visit(flow, call.visit);
    const Activation *activation = flow_activation(flow, visit->context);
    entered->count = 0;
    for (uint32_t at = flow->visit_calls.items[call.visit];
         at < activation->calls.count && activation->calls.items[at].visit == visit->start; at++) {
        CallRecord record = activation->calls.items[at];
        ContextId context =
            record.context ? record.context : flow->functions[flow_body(flow, record.callee)].open;
        if (record.site == call.inst)
            vec_push(entered, (Entering){record.callee, context, record.origins, record.origins});
    }
}

bool flow_returns_by(Flow *flow, const Entering *entering, VisitId exit)
{
    link_visits(flow);
    return flow->visit_outcomes.items[exit] & entering->outcomes;
}

uint32_t flow_context_count(const Flow *flow)
{
    return flow->activations->len;
}

IrFunctionId flow_context_function(const Flow *flow, ContextId context)
{
    return flow_activation(flow, context)->function;
}

const IdVec *flow_roots(const Flow *flow)
{
    return &flow->roots;
}

ContextId flow_open_context(const Flow *flow, IrFunctionId function)
{
    ContextId open = flow->functions[function].open;
    return flow_activation(flow, open)->kept ? open : 0;
}

uint32_t flow_visit_count(const Flow *flow)
{
    return flow->visits.count;
}

IrRange flow_visits(const Flow *flow, ContextId context)
{
    return flow_activation(flow, context)->visits;
}

const IdVec *flow_block_visits(const Flow *flow, IrBlockId block)
{
    return &flow->block_visits[block];
}
