/* Analyses a function for one input, again and again if it calls itself.
 *
 * A recursive call that is *folded* takes the outcome that the frame above is assumed to have, and
 * adds to that frame's input. The frame runs until both cover what it finds. */
#include "flow/symbols.h"

enum {
    JOINS_BEFORE_WIDENING = 2,
    INHERITED_WIDENINGS = 3,
    MOST_TIGHT_RETURNS = 32,
    WORK_PER_ACTIVATION = 30
};

static void add_outcome(Frame *frame, Outcome found)
{
    Flow *flow = frame->flow;
    clones_leave(frame, &found);
    found.key |= outcomes_key(flow, found.result);
    frame->activation->touched =
        idset_union(flow->sets, frame->activation->touched, found.state.written);
    outcomes_add(flow, &frame->outcomes, found, budget_lanes(frame) > 1 ? budget_lanes(frame) : 0);
}

/* What the function has found out about its arguments holds for the caller too. */
static IdMap known_of_parameters(Frame *frame)
{
    Flow *flow = frame->flow;
    IdMap known = 0;
    for (uint32_t i = 0; flow->options.thorough && i < frame->plan->function->parameter_count;
         i++) {
        IrValue parameter = ir_parameter(frame->plan->function, i);
        ValueId value = idmap_get(&flow->maps, frame->state.known, parameter);
        known = idmap_put(&flow->maps, known, parameter,
                          symbols_within(flow, value, frame->activation->input));
    }
    return known;
}

/* Leaving costs a pass over all that was written, so on a tight budget returns share one. */
void activations_return(Frame *frame, ValueId result)
{
    Outcome found = {frame->state, result, .key = lanes_key(frame, frame->block, 0)};
    found.state.known = known_of_parameters(frame);
    if (budget_is_tight(frame) && frame->returns++ >= MOST_TIGHT_RETURNS)
        frame->late = outcomes_merge(frame->flow, frame->late, found, NULL);
    else
        add_outcome(frame, found);
}

static const Plan *plan_of(Flow *flow, IrFunctionId function)
{
    Plan **plan = &flow->functions[function].plan;
    if (*plan)
        return *plan;
    *plan = plan_new(flow->program, function, flow->options.keep_states, flow->options.thorough);
    if (flow->options.thorough) {
        questions_plan(flow->program, *plan, flow->spare_work);
        counters_plan(flow, *plan);
        available_find(flow, *plan);
    }
    return *plan;
}

static uint32_t parameter_count(const Frame *frame)
{
    return frame->plan->function->parameter_count;
}

static void run_body(Frame *frame)
{
    Activation *activation = frame->activation;
    activation->log.count = activation->calls.count = activation->losses.count = 0;
    frame->outcomes.count = 0;
    lanes_get(frame, 0)->states[0] = (State){.live = true, .memory = activation->input};
    frame->late = (Outcome){0};
    blocks_run_range(frame, 0);
    if (frame->late.state.live)
        add_outcome(frame, frame->late);
}

static bool grow_input(Frame *frame, const Widening *widening)
{
    Flow *flow = frame->flow;
    Activation *activation = frame->activation;
    const Recursion *recursion = &frame->recursion;
    Memory before = activation->input;
    if (!states_agree(flow, before, recursion->input, activation->touched, false))
        activation->input = states_merge_memory(flow, before, recursion->input, widening);
    /* A join may spell out a note that the input implies, which a coarse widening drops again. */
    bool grew = !states_agree(flow, before, activation->input, activation->touched, true);
    for (uint32_t i = 0; i < parameter_count(frame); i++) {
        ValueId old = activation->arguments[i];
        activation->arguments[i] =
            value_merge(flow->values, old, recursion->arguments[i], widening);
        grew |= activation->arguments[i] != old;
    }
    return grew;
}

static bool grow_outcome(Frame *frame, const Widening *widening)
{
    Flow *flow = frame->flow;
    Outcome old = frame->recursion.assumed;
    Outcome found = {0};
    VEC_EACH(outcome, &frame->outcomes)
        found = outcomes_merge(flow, found, *outcome, NULL);
    Outcome *both = &frame->recursion.assumed;
    *both = outcomes_merge(flow, old, found, widening);
    return both->result != old.result || both->state.written != old.state.written ||
           both->state.forgotten != old.state.forgotten ||
           both->state.disturbed != old.state.disturbed ||
           !states_agree(flow, old.state.memory, both->state.memory, both->state.written, true);
}

static void run_to_fixpoint(Frame *frame)
{
    for (uint32_t round = 0;; round++) {
        run_body(frame);
        if (!frame->recursion.used)
            return;
        Widening widening = budget_widening(round, false);
        const Widening *how = round < JOINS_BEFORE_WIDENING ? NULL : &widening;
        Memory before = frame->activation->input;
        bool grew = grow_outcome(frame, how);
        if (!grow_input(frame, how) && !grew)
            return;
        /* A clone that was fresh may now be part of the input, which changes what it means. */
        if (before.clones != frame->activation->input.clones && !widening.coarse)
            frame->recursion.assumed = (Outcome){0};
    }
}

/* Frames cannot outlive their calls, so no caller can hold the name of one that this one made. */
static void untouch_frames(Flow *flow, Activation *activation)
{
    IdVec own = {0};
    IDSET_EACH(area, flow->sets, activation->touched)
        if (bitmap_has(&flow->stack_clones, area.id) &&
            !states_get(flow, activation->input, area.id))
            vec_push(&own, area.id);
    IdSet kept = idset_minus(flow->sets, activation->touched, idset_from(flow->sets, &own));
    activation->touched = idset_union(flow->sets, kept, activation->missed);
    vec_free(&own);
}

void activations_free_heads(Head *heads, const Plan *plan)
{
    for (LoopId loop = 0; heads && loop < plan->head_count; loop++)
        lanes_clear(&heads[loop].arrivals);
    g_free(heads);
}

static Head *take_heads(Flow *flow, const Entry *entry, const Plan *plan)
{
    Head *heads = g_steal_pointer(&flow->mergers.items[entry->merger].heads);
    for (LoopId loop = 0; heads && loop < plan->head_count; loop++)
        heads[loop].widenings = MIN(heads[loop].widenings, INHERITED_WIDENINGS);
    return heads ? heads : g_new0(Head, plan->head_count);
}

static void release(Frame *frame)
{
    Merger *merger = &frame->flow->mergers.items[frame->merger];
    if (merger->costly && !merger->heads)
        merger->heads = frame->heads;
    else
        activations_free_heads(frame->heads, frame->plan);
    g_free(frame->values);
    lanes_free(frame);
    vec_free(&frame->hazards);
    g_free(frame->recursion.arguments);
}

ContextId activations_run(Frame *caller, const Entry *entry)
{
    Flow *flow = caller->flow;
    const Plan *plan = plan_of(flow, entry->function);
    const IrFunction *function = plan->function;
    Activation *activation = arena_new(&flow->arena, Activation, 1);
    *activation = (Activation){entry->function, entry->depth, .input = entry->input};
    activation->arguments =
        arena_copy(&flow->arena, entry->arguments, function->parameter_count * sizeof(ValueId));
    g_ptr_array_add(flow->activations, activation);
    Frame frame = {
        .flow = flow,
        .caller = caller,
        .site = entry->site,
        .height = caller->height + 1,
        .context = flow->activations->len - 1,
        .activation = activation,
        .plan = plan,
        .concurrent = points_is_concurrent(flow->points, entry->function),
        .merger = entry->merger,
        .folds = entry->folds,
        .values = g_new0(ValueId, function->insts.count),
        .heads = take_heads(flow, entry, plan),
    };
    budget_charge(caller);
    uint64_t start = flow_work(flow);
    flow->steps += WORK_PER_ACTIVATION + function->blocks.count;
    flow->functions[entry->function].running++;
    run_to_fixpoint(&frame);
    activation->outcomes.count = frame.outcomes.count;
    activation->outcomes.items =
        arena_copy(&flow->arena, frame.outcomes.items, frame.outcomes.count * sizeof(Outcome));
    flow->functions[entry->function].running--;
    FlowFunction *known = &flow->functions[entry->function];
    known->dearest = MAX(known->dearest, flow_work(flow) - start);
    untouch_frames(flow, activation);
    budget_charge(&frame);
    release(&frame);
    return frame.context;
}

/* The activation that holds for every call. */
ContextId activations_open(Frame *caller, IrFunctionId id, IrValue site)
{
    Flow *flow = caller->flow;
    if (flow->functions[id].open)
        return flow->functions[id].open;
    uint32_t count = ir_function(flow->program, id)->parameter_count;
    g_autofree ValueId *arguments = g_new(ValueId, count + 1);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = VALUE_ANY;
    ContextId context =
        activations_run(caller, &(Entry){id, site, DEPTH_BASE, .arguments = arguments});
    return flow->functions[id].open = context;
}

ValueId activations_fold(Frame *frame, Frame *target, IrValue site, const ValueId *arguments)
{
    Flow *flow = frame->flow;
    Recursion *recursion = &target->recursion;
    if (!recursion->used) {
        recursion->arguments = g_new0(ValueId, parameter_count(target) + 1);
        recursion->input = frame->state.memory;
        recursion->used = true;
    }
    recursion->input = states_merge_memory(flow, recursion->input, frame->state.memory, NULL);
    for (uint32_t i = 0; i < parameter_count(target); i++)
        recursion->arguments[i] = value_join(flow->values, recursion->arguments[i], arguments[i]);
    for (Frame *between = frame; between != target; between = between->caller)
        between->activation->provisional = true;
    return clones_return(frame, site, target->activation->input, recursion->assumed, NAMING_ONE);
}
