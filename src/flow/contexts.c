/* Decides how a call of a function with a body is analysed: exactly for its input, merged with
 * other calls, folded into a recursion, or not at all. Each of these is sound for any call. */
#include "flow/engine.h"

#include <string.h>

enum {
    MOST_HEIGHT = 100,
    MOST_UNROLLED_CALLS = 16,
    MOST_FOLDED_FRAMES = 8, /* A longer cycle is cut, since cycles within it would multiply. */
    MOST_MERGERS = 32,
    MOST_MEMBERS = 24,
    JOINS_BEFORE_WIDENING = 3
};

typedef struct {
    Frame *frame;
    Flow *flow;
    ObjectId callee;
    FlowFunction *function;
    uint32_t count; /* Of parameters. */
    Entry entry;
} Call;

/* False if the arguments cannot be what the outcome knows them to be. */
static bool learn_arguments(const Call *call, IdMap known)
{
    Flow *flow = call->flow;
    const IrInst *site = ir_inst(flow->program, call->entry.site);
    const IrFunction *function = ir_function(flow->program, call->entry.function);
    for (uint32_t i = 0; known && i < call->count && i + 1 < site->operands.count; i++) {
        IrValue given = flow_operand(flow, site, i + 1);
        const IrInst *wanted = ir_inst(flow->program, ir_parameter(function, i));
        if (ir_inst(flow->program, given)->class != wanted->class ||
            ir_inst(flow->program, given)->bits != wanted->bits)
            break;
        ValueId value = idmap_get(&flow->maps, known, ir_parameter(function, i));
        if (value && !refine_argument(call->frame, given, value))
            return false;
    }
    return true;
}

static ValueId finish(const Call *call, ContextId context)
{
    Frame *frame = call->frame;
    const Activation *callee = flow_activation(call->flow, context);
    calls_record(frame, call->entry.site, call->callee, context);
    if (callee->depth != DEPTH_BASE) {
        Activation *own = frame->activation;
        own->touched = idset_union(call->flow->sets, own->touched, callee->touched);
        own->missed = idset_union(call->flow->sets, own->missed, callee->missed);
    }
    const FlowFunction *caller = &call->flow->functions[frame->activation->function];
    bool costly = budget_is_costly(call->flow, MAX(call->function->dearest, caller->dearest));
    Naming naming = costly ? NAMING_FEW : NAMING_FULL;
    State before = frame->state;
    Outcomes all;
    all.count = 0;
    for (uint32_t i = 0; i < callee->outcomes.count; i++) {
        Outcome outcome = callee->outcomes.items[i];
        frame->state = before;
        ValueId result = clones_return(frame, call->entry.site, callee->input, outcome, naming);
        if (result && learn_arguments(call, outcome.state.known))
            all.items[all.count++] = (Outcome){frame->state, result, .origins = 1U << i};
    }
    return outcomes_resume(frame, &all);
}

/* Whether an activation holds for this call; with `exactly`, as well as a new one would. */
static bool serves(const Call *call, ContextId context, bool exactly)
{
    const Activation *known = flow_activation(call->flow, context);
    if (!context || known->provisional)
        return false;
    for (uint32_t i = 0; i < call->count; i++) {
        ValueId given = call->entry.arguments[i];
        if (known->arguments[i] !=
            (exactly ? given : value_join(call->flow->values, known->arguments[i], given)))
            return false;
    }
    return states_agree(call->flow, known->input, call->entry.input, known->touched, exactly);
}

static ContextId find_recent(const Call *call)
{
    for (uint32_t i = 0; i < RECENT_ACTIVATIONS; i++)
        if (serves(call, call->function->recent[i], true))
            return call->function->recent[i];
    return 0;
}

static ContextId run_exactly(const Call *call)
{
    ContextId context = activations_run(call->frame, &call->entry);
    call->function->recent[call->function->recent_count++ % RECENT_ACTIVATIONS] = context;
    return context;
}

static bool is_exact(const Flow *flow, ValueId id)
{
    const Value *value = flow_value(flow, id);
    int64_t constant;
    bool exact = value->count || value_constant(flow->values, id, &constant);
    for (uint32_t i = 0; i < value->count; i++)
        exact = exact && range_is_constant(value->pointees[i].offsets);
    return exact;
}

/* ---- Merged calls ---- */

/* Calls on different data are kept apart: merged, each would write all of it weakly. */
static ChainId with_data(const Call *call, ChainId sites)
{
    Flow *flow = call->flow;
    for (uint32_t i = 0; i < call->count; i++) {
        const Value *argument = flow_value(flow, call->entry.arguments[i]);
        for (uint32_t j = 0; j < argument->count; j++)
            if (!areas_object(flow, (AreaId)argument->pointees[j].block)->read_only)
                sites = areas_chain(flow, sites, ~(AreaId)argument->pointees[j].block);
    }
    return sites;
}

static uint32_t find_merger(const Call *call)
{
    Flow *flow = call->flow;
    ChainId sites = 0;
    IrValue site = call->entry.site;
    const Frame *frame = call->frame;
    for (uint32_t i = 0; i < call->entry.depth && site; i++) {
        sites = areas_chain(flow, sites, site);
        site = frame->site;
        frame = frame->caller;
    }
    uint64_t key = map_key(call->entry.function,
                           flow->options.depth >= DEPTH_BASE ? with_data(call, sites) : sites);
    if (!map_get(&flow->merger_ids, key) &&
        (call->function->merger_count >= MOST_MERGERS || flow_work(flow) >= flow->most_work))
        key = map_key(call->entry.function, sites);
    if (!map_get(&flow->merger_ids, key)) {
        call->function->merger_count++;
        map_put(&flow->merger_ids, key, flow->mergers.count);
        vec_push(&flow->mergers,
                 (Merger){call->entry.function,
                          .arguments = arena_new(&flow->arena, ValueId, call->count)});
    }
    return map_get(&flow->merger_ids, key);
}

/* Only the areas that the function has been seen to touch are merged. */
static ContextId run_merged(Call *call)
{
    Flow *flow = call->flow;
    Merger *merger = &flow->mergers.items[call->entry.merger];
    Widening widening = budget_widening(merger->growths, merger->costly);
    widening.give_up = false; /* The budget ends these rounds. */
    const Widening *how =
        merger->growths <= JOINS_BEFORE_WIDENING && !merger->costly ? NULL : &widening;
    for (uint32_t i = 0; i < call->count; i++) {
        /* Pointers to a few members of one struct must not grow to cover all the others. */
        ValueId given = call->entry.arguments[i];
        bool member = flow_value(flow, given)->count && is_exact(flow, given) &&
                      merger->growths < MOST_MEMBERS;
        merger->arguments[i] =
            value_merge(flow->values, merger->arguments[i], given, member ? NULL : how);
    }
    call->entry.arguments = merger->arguments;
    call->entry.input =
        states_merge_areas(flow, merger->input, call->entry.input, merger->touched, how);
    merger->growths += merger->latest || !merger->growths;
    flow->input_grew |= merger->latest != 0;

    uint64_t start = flow_work(flow);
    ContextId context = activations_run(call->frame, &call->entry);
    const Activation *activation = flow_activation(flow, context);
    merger = &flow->mergers.items[call->entry.merger];
    merger->latest = context;
    merger->costly |= budget_is_costly(flow, flow_work(flow) - start);
    merger->input = activation->input;
    merger->touched = idset_union(flow->sets, merger->touched, activation->touched);
    for (uint32_t i = 0; i < call->count; i++)
        merger->arguments[i] =
            value_join(flow->values, merger->arguments[i], activation->arguments[i]);
    return context;
}

/* ---- Recursion ---- */

/* Whether a number has so few values left that some more calls like this will use them up. */
static bool runs_out(const Flow *flow, ValueId now, ValueId before)
{
    const Value *sides[] = {flow_value(flow, now), flow_value(flow, before)};
    Wide widths[2];
    for (unsigned i = 0; i < 2; i++) {
        if (sides[i]->kind != KIND_INT)
            return false;
        Range all = number_signed(&sides[i]->number);
        widths[i] = (Wide)all.high - all.low;
    }
    return widths[0] < widths[1] && widths[0] / (widths[1] - widths[0]) < MOST_UNROLLED_CALLS;
}

/* Whether some argument is known exactly and has changed, as a counter or a list's node does. */
static bool makes_progress(const Call *call, const Frame *previous)
{
    bool progress = false;
    for (uint32_t i = 0; i < call->count; i++) {
        ValueId now = call->entry.arguments[i];
        ValueId before = previous->activation->arguments[i];
        progress |=
            now != before && flow_value(call->flow, now)->count <= 1 && is_exact(call->flow, now);
        progress |= budget_spare(call->flow) && runs_out(call->flow, now, before);
    }
    return progress;
}

/* The innermost frame of the same function, or with `merger` of the same merged calls. An
 * activation that must hold for every call cannot rest on a frame above it. */
static Frame *find_frame(const Call *call, uint32_t merger)
{
    for (Frame *frame = call->frame; frame->caller; frame = frame->caller) {
        if (frame->activation->function == call->entry.function &&
            (!merger || frame->merger == merger))
            return frame;
        if (frame->activation->depth == DEPTH_BASE)
            break;
    }
    return NULL;
}

static ValueId fold(const Call *call, Frame *target)
{
    calls_record(call->frame, call->entry.site, call->callee, target->context);
    return activations_fold(call->frame, target, call->entry.site, call->entry.arguments);
}

/* Null if the call gets a frame of its own. */
static Frame *fold_target(Call *call, Frame *previous)
{
    bool deep = call->function->running >= MOST_UNROLLED_CALLS;
    if (call->entry.merger)
        return deep && previous->folds ? previous : find_frame(call, call->entry.merger);
    call->entry.folds = deep || !makes_progress(call, previous);
    return previous->folds ? previous : NULL;
}

ValueId contexts_call(Frame *frame, IrValue site, ObjectId callee, const ValueId *arguments)
{
    Flow *flow = frame->flow;
    IrFunctionId id = flow_body(flow, callee);
    Call call = {
        frame,
        flow,
        callee,
        &flow->functions[id],
        ir_function(flow->program, id)->parameter_count,
        (Entry){id, site, budget_depth(flow, id), arguments, .input = frame->state.memory}};
    ContextId known = flow->options.depth >= DEPTH_BASE ? find_recent(&call) : 0;
    if (!known && call.entry.depth < DEPTH_BASE) {
        call.entry.merger = find_merger(&call);
        call.entry.folds = true;
        ContextId latest = flow->mergers.items[call.entry.merger].latest;
        known = serves(&call, latest, false) ? latest : 0;
    }
    if (known || (call.entry.depth == DEPTH_BASE && call.function->open))
        return finish(&call, known ? known : call.function->open);

    Frame *previous = call.function->running ? find_frame(&call, 0) : NULL;
    bool long_cycle = call.function->running &&
                      (!previous || frame->height - previous->height >= MOST_FOLDED_FRAMES ||
                       call.entry.depth == DEPTH_BASE);
    if (long_cycle || frame->height >= MOST_HEIGHT)
        return calls_cut(frame, site, callee);
    Frame *target = previous ? fold_target(&call, previous) : NULL;
    if (target)
        return fold(&call, target);
    if (call.entry.depth == DEPTH_BASE)
        return finish(&call, activations_open(frame, id, site));
    return finish(&call, call.entry.merger ? run_merged(&call) : run_exactly(&call));
}
