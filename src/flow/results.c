/* Keeps the activations that the roots lead to, and analyses for any input each function that was
 * entered without being followed. All other activations were guesses on the way to a fixpoint. */
#include "flow/engine.h"

typedef struct {
    Frame *root;
    Flow *flow;
    IdVec waiting;
    Bitmap cut; /* Functions that a budget left to the base analysis. */
} Collector;

static void keep(Collector *collector, ContextId context, Caller caller)
{
    Activation *activation = flow_activation(collector->flow, context);
    Callers *callers = &activation->callers;
    if (!callers->count || vec_last(callers).site != caller.site ||
        vec_last(callers).context != caller.context)
        vec_push(callers, caller);
    if (!activation->kept)
        vec_push(&collector->waiting, context);
    activation->kept = true;
}

static void keep_open(Collector *collector, IrFunctionId function, Caller caller)
{
    if (function)
        keep(collector, activations_open(collector->root, function, 0), caller);
}

static void follow(Collector *collector, ContextId context, CallRecord call)
{
    Flow *flow = collector->flow;
    Caller caller = {call.site, call.site ? context : 0};
    IrFunctionId body = flow_body(flow, call.callee);
    if (call.context)
        keep(collector, call.context, caller);
    else
        keep_open(collector, body, caller);
    if (call.site && (!call.context || flow_activation(flow, call.context)->depth == DEPTH_BASE))
        bitmap_add(&collector->cut, body);
    const TargetSet *callbacks = body ? NULL : points_callees(flow->points, call.site, true);
    for (uint32_t i = 0; callbacks && i < callbacks->count; i++)
        keep_open(collector, flow_body(flow, target_set_at(callbacks, i).object), (Caller){0});
}

static void index_activation(Collector *collector, ContextId context)
{
    Flow *flow = collector->flow;
    Activation *activation = flow_activation(flow, context);
    FlowFunction *function = &flow->functions[activation->function];
    uint32_t depth = activation->depth == DEPTH_BASE ? DEPTH_FULL : activation->depth;
    function->depth = function->contexts.count ? MIN(function->depth, depth) : depth;
    if (bitmap_has(&collector->cut, activation->function))
        function->depth = DEPTH_BASE;
    vec_push(&function->contexts, context);
    activation->visits.first = flow->visits.count;
    for (uint32_t at = 0; at < activation->log.count; activation->visits.count++) {
        const uint32_t *header = activation->log.items + at;
        IrBlockId block = header[LOG_BLOCK];
        IrValue last = ir_block(flow->program, block)->insts.first + header[LOG_REACHED] - 1;
        vec_push(&flow->block_visits[block], flow->visits.count);
        vec_push(&flow->visits, (Visit){context, block, at, .last = last});
        at += plan_block(function->plan, block)->log_size;
    }
    VEC_EACH(caller, &activation->callers)
        if (!caller->site && (!flow->roots.count || vec_last(&flow->roots) != context))
            vec_push(&flow->roots, context);
}

void results_collect(Frame *root)
{
    Flow *flow = root->flow;
    Collector collector = {root, .flow = flow};
    VEC_EACH(call, &root->activation->calls)
        follow(&collector, 0, *call);
    for (IrFunctionId function = 1; function < flow->program->functions.count; function++)
        if (points_is_called_from_outside(flow->points, function))
            keep_open(&collector, function, (Caller){0});
    for (uint32_t i = 0; i < collector.waiting.count; i++) {
        ContextId context = collector.waiting.items[i];
        VEC_EACH(call, &flow_activation(flow, context)->calls)
            follow(&collector, context, *call);
    }
    flow->block_visits = g_new0(IdVec, flow->program->blocks.count);
    vec_push(&flow->visits, (Visit){0});
    for (ContextId context = 1; context < flow->activations->len; context++) {
        Activation *activation = flow_activation(flow, context);
        if (activation->kept)
            index_activation(&collector, context);
        else
            vec_free(&activation->log);
    }
    vec_free(&collector.waiting);
    vec_free(&collector.cut);
}
