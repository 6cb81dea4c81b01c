/* Runs the constructors and main from the program's initial state, and reports on the analysis. */
#include "flow/symbols.h"

#include <string.h>

enum {
    MOST_ROUNDS = 12
};

/* Whether a branch on the result can tell something about the operands. */
static bool is_transparent(IrOp op)
{
    return op >= IR_SELECT && op <= IR_TO_POINTER;
}

/* Where states are kept apart, any block may run several times in one pass. Each state must then
 * carry all the values that a later branch can lead back to. */
static void keep_operands(Flow *flow)
{
    Bitmap used = {0};
    for (IrValue value = flow->program->insts.count; value-- > 1;) {
        const IrInst *inst = ir_inst(flow->program, value);
        /* What one use shows of a value serves the next. */
        for (uint32_t i = 0;
             inst->op != IR_ASSIGN && inst->op != IR_MARK && i < inst->operands.count; i++) {
            IrValue operand = flow_operand(flow, inst, i);
            bitmap_add(bitmap_has(&used, operand) ? &flow->lasting : &used, operand);
        }
        if (inst->op == IR_PARAM)
            bitmap_add(&flow->lasting, value);
        if (is_transparent(inst->op) && bitmap_has(&flow->lasting, value))
            IR_EACH(at, inst->operands)
                bitmap_add(&flow->lasting, flow->operands[at]);
    }
    vec_free(&used);
}

/* For a value that turns out to be used later, after keep_operands has run. */
void flow_make_lasting(Flow *flow, IrValue value)
{
    IdVec pending = {0};
    vec_push(&pending, value);
    while (pending.count) {
        value = pending.items[--pending.count];
        const IrInst *inst = ir_inst(flow->program, value);
        if (is_transparent(inst->op) && !bitmap_has(&flow->lasting, value))
            IR_EACH(at, inst->operands)
                vec_push(&pending, flow->operands[at]);
        bitmap_add(&flow->lasting, value);
    }
    vec_free(&pending);
}

/* For a value that a later instruction consults without having it as an operand. */
void flow_keep_for_later(Flow *flow, Plan *plan, IrValue value)
{
    flow_make_lasting(flow, value);
    plan->last_uses[value - plan->function->insts.first] = UINT32_MAX;
}

/* A variable can be asked about anywhere. */
static void find_uses(Flow *flow)
{
    const IrProgram *program = flow->program;
    VEC_EACH(inst, &program->insts) {
        IR_EACH(at, inst->operands) {
            IrValue used = flow->operands[at] = ir_strip(program, program->operands.items[at]);
            if (inst->op == IR_PHI || ir_inst(program, used)->block != inst->block ||
                (flow->options.keep_states &&
                 (inst->op == IR_ASSIGN || ir_inst(program, used)->op == IR_PHI)))
                bitmap_add(&flow->lasting, used);
        }
    }
}

static Flow *start(const IrProgram *program, Points *points, const FlowOptions *options)
{
    Flow *flow = g_new(Flow, 1);
    const char *triple = ir_text(program, program->triple);
    *flow = (Flow){
        .program = program,
        .points = points,
        .options = *options,
        .hosted = ir_is_hosted(program),
        .division_traps = g_regex_match_simple("^(x86_64|i.86)-", triple, 0, 0),
        .values = values_new(program->pointer_size, program->big_endian),
        .sets = idsets_new(),
        .maps = IDMAPS_EMPTY,
        .operands = g_new(IrValue, program->operands.count),
        .fixed = g_new0(ValueId, program->insts.count),
        .computations = g_new0(Computation, program->insts.count),
        .functions = g_new0(FlowFunction, program->functions.count),
        .activations = g_ptr_array_new(),
        .initial = g_new0(ContentId, points_object_count(points)),
        .table_reads = INTERNER_OF(TableRead),
        .target_sets = points_target_sets(points),
    };
    find_uses(flow);
    if (options->thorough) {
        keep_operands(flow);
        wanted_find(flow);
    }
    g_ptr_array_add(flow->activations, arena_new(&flow->arena, Activation, 1));
    vec_push(&flow->mergers, (Merger){0});
    vec_push(&flow->forks, (Fork){0});
    areas_start(flow);
    reals_start(flow);
    budget_start(flow);
    return flow;
}

/* The list has as many strings as the count says, the program's name first, and then null. */
static void describe_arguments(Frame *root, const IrFunction *main, ValueId *arguments)
{
    Flow *flow = root->flow;
    IrValue parameter = ir_parameter(main, 1);
    const TargetSet *list = points_targets(flow->points, parameter, POINTS_ANY);
    if (list->count != 1 || list->unknown || ir_inst(flow->program, parameter - 1)->bits != 32)
        return;
    flow->arguments = target_set_at(list, 0).object;
    g_autoptr(GArray) held = points_contents(flow->points, flow->arguments);
    if (held->len == 1 && g_array_index(held, HeldPointers, 0).targets->count == 1)
        flow->arguments_text = areas_in(flow, g_array_index(held, HeldPointers, 0).targets);
    map_put(&flow->chain_objects, map_key(parameter, 0), idset_of(flow->sets, flow->arguments));
    Quantity count = quantity_between(1, INT32_MAX);
    arguments[0] = symbols_name(root, parameter - 1, 0, quantity_value(flow, &count, 32), 32);
    count = quantity_of(flow, arguments[0], 32, true);
    Quantity word = quantity_between(flow->values->word, flow->values->word);
    Quantity size = quantity_sum(root, &word, &count, flow->values->word);
    ValueId string = value_of_pointer(flow->values, VALUE_NULL | VALUE_ELSEWHERE, NULL, 0);
    arguments[1] = clones_allocate(root, parameter, quantity_value(flow, &size, 64),
                                   content_fill(flow->values, CONTENT_ANY, 0, CONTENT_END, string));
    AreaId clone = (AreaId)flow_value(flow, arguments[1])->pointees[0].block;
    Allocation allocation = *memory_allocation(root, clone);
    allocation.flags &= ~ALLOCATION_NULL_INSIDE;
    clones_put(root, clone, allocation);
}

/* The loader passes a count that is not negative, and two lists. */
static void call_from_loader(Frame *root, IrFunctionId id)
{
    Flow *flow = root->flow;
    const IrFunction *function = ir_function(flow->program, id);
    g_autofree ValueId *arguments = g_new(ValueId, function->parameter_count + 1);
    Number counts = number_wrapped(32, (Progression){0, INT32_MAX, 1});
    for (uint32_t i = 0; i < function->parameter_count; i++)
        arguments[i] = !flow->hosted || i > 2 ? VALUE_ANY
                       : i ? value_of_pointer(flow->values, VALUE_ELSEWHERE, NULL, 0)
                           : value_of_number(flow->values, &counts);
    if (flow->options.thorough && flow->hosted && id == points_main(flow->points) &&
        function->parameter_count > 1)
        describe_arguments(root, function, arguments);
    if (root->state.live)
        contexts_call(root, 0, points_symbol_object(flow->points, function->symbol), arguments);
}

/* The order of constructors is the linker's choice, so only a lone one is followed. */
static void run_constructors(Frame *root)
{
    Flow *flow = root->flow;
    IdVec early = {0};
    VEC_EACH(symbol, &flow->program->symbols) {
        ObjectId object =
            points_symbol_object(flow->points, (IrSymbolId)(symbol - flow->program->symbols.items));
        if (symbol->function && (symbol->flags & (IR_SYMBOL_CONSTRUCTOR | IR_SYMBOL_RESOLVER)))
            vec_push(&early, object);
        if (symbol->function && (symbol->flags & IR_SYMBOL_DESTRUCTOR))
            calls_record(root, 0, object, 0);
    }
    VEC_EACH(object, &early) {
        const IrSymbol *symbol =
            ir_symbol(flow->program, points_object(flow->points, *object)->symbol);
        if (early.count == 1 && flow->hosted && !(symbol->flags & IR_SYMBOL_RESOLVER))
            call_from_loader(root, symbol->function);
        else
            calls_cut(root, 0, *object);
    }
    vec_free(&early);
}

static void run_program(Frame *root)
{
    Flow *flow = root->flow;
    root->activation->calls.count = 0;
    root->state = (State){.live = true, .memory = globals_at_start(flow)};
    run_constructors(root);

    if (points_main(flow->points))
        call_from_loader(root, points_main(flow->points));
}

/* Where the user asked for merged calls, each caller gets what all calls give. An earlier call was
 * analysed without the later ones, so the program runs again with the inputs that they left. */
static void run_rounds(Frame *root)
{
    Flow *flow = root->flow;
    for (unsigned round = 1;; round++) {
        flow->input_grew = false;
        run_program(root);
        if (!flow->input_grew || flow->options.depth >= DEPTH_BASE || round == MOST_ROUNDS ||
            flow_work(flow) > flow->free_work)
            return;
        VEC_EACH(merger, &flow->mergers)
            merger->latest = 0;
    }
}

Flow *flow_new(const IrProgram *program, Points *points, const FlowOptions *options)
{
    points_summarize(points);
    Flow *flow = start(program, points, options);
    Frame root = {flow, .activation = flow_activation(flow, 0)};
    run_rounds(&root);
    results_collect(&root);
    return flow;
}

void flow_free(Flow *flow)
{
    for (ContextId context = 0; context < flow->activations->len; context++) {
        Activation *activation = flow_activation(flow, context);
        vec_free(&activation->log);
        vec_free(&activation->calls);
        vec_free(&activation->losses);
        vec_free(&activation->callers);
    }
    VEC_EACH(merger, &flow->mergers)
        activations_free_heads(merger->heads, flow->functions[merger->function].plan);
    for (IrFunctionId id = 0; id < flow->program->functions.count; id++) {
        plan_free(flow->functions[id].plan);
        vec_free(&flow->functions[id].contexts);
    }
    for (IrBlockId block = 0; block < flow->program->blocks.count; block++)
        vec_free(&flow->block_visits[block]);
    VEC_EACH(visit, &flow->visits) {
        vec_free(&visit->predecessors);
        vec_free(&visit->successors);
    }
    Map *maps[] = {&flow->split_objects, &flow->merger_ids,  &flow->chain_objects,
                   &flow->object_sets,   &flow->forgettings, &flow->changed_after,
                   &flow->counter_steps, &flow->addends,     &flow->earlier,
                   &flow->set_traits,    &flow->alike};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    Interner *interners[] = {&flow->maps, &flow->clone_names, &flow->chains, &flow->allocations,
                             &flow->table_reads};
    for (size_t i = 0; i < G_N_ELEMENTS(interners); i++)
        interner_free(interners[i]);
    void *arrays[] = {flow->operands,
                      flow->fixed,
                      flow->functions,
                      flow->refined.items,
                      flow->initial,
                      flow->stack_clones.items,
                      flow->table_values.items,
                      flow->visits.items,
                      flow->block_visits,
                      flow->forks.items,
                      flow->roots.items,
                      flow->visit_outcomes.items,
                      flow->visit_calls.items,
                      flow->mergers.items,
                      flow->clone_objects.items,
                      flow->ever_many.items,
                      flow->lasting.items,
                      flow->computations,
                      flow->wanted.items,
                      (void *)flow->acquisitions.items,
                      flow->handle_objects.items,
                      flow->passes_counter.items,
                      flow->shown_inside.items,
                      flow->shown_live.items,
                      flow->may_be_unset.items,
                      flow->unchanged.items,
                      flow->reversed.items,
                      flow->shown_set.items};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    VEC_EACH(loss, &flow->losses)
        vec_free(&loss->via);
    vec_free(&flow->losses);
    blobs_free(&flow->hazard_lists);
    g_ptr_array_unref(flow->activations);
    values_free(flow->values);
    idsets_free(flow->sets);
    arena_free(&flow->arena);
    g_free(flow);
}

void flow_describe(const Flow *flow, Assumptions *assumptions, Counters *counters)
{
    uint32_t wanted = flow->options.depth == DEPTH_AUTO ? DEPTH_FULL : flow->options.depth;
    Counter counts[] = {
        {"functions at full depth", 0},
        {"functions by call sites", 0},
        {"functions with calls merged", 0},
        {"functions on base facts", 0},
        {"activations", flow->activations->len - 1},
        {"values", flow->values->values.records.count},
        {"flow work", flow_work(flow)},
    };
    for (IrFunctionId id = 1; id < flow->program->functions.count; id++) {
        uint32_t depth = flow->functions[id].depth;
        if (!flow->functions[id].contexts.count)
            continue;
        counts[depth == DEPTH_FULL ? 0 : depth == DEPTH_BASE ? 3 : depth ? 1 : 2].value++;
        Assumption downgrade = {depth == DEPTH_BASE ? ASSUME_BASE_FACTS : ASSUME_CONTEXTS_MERGED,
                                ir_function(flow->program, id)->symbol,
                                .count = depth == DEPTH_BASE ? 0 : depth};
        if (depth == DEPTH_BASE || depth < wanted)
            vec_push(assumptions, downgrade);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        vec_push(counters, counts[i]);
}

const IdVec *flow_contexts(const Flow *flow, IrFunctionId function)
{
    return &flow->functions[function].contexts;
}

const Callers *flow_callers(const Flow *flow, ContextId context)
{
    return &flow_activation(flow, context)->callers;
}
