/* Connects a call with each function that it turns out to reach. */
#include "points/analysis.h"

enum {
    MOST_NESTING = 3, /* Models that call back models. */
    MOST_CALLEES_PER_COPY = 12
};

CallId calls_add(Points *points, Call call, const Operand *arguments, uint32_t count)
{
    call.arguments = (IrRange){points->arguments.count, count};
    for (uint32_t i = 0; i < count; i++)
        vec_push(&points->arguments, arguments[i]);
    vec_push(&points->calls, call);
    CallId id = points->calls.count - 1;
    solver_call(points->solver, call.callee, id);
    return id;
}

static Operand operand_in(const Points *points, InstanceId instance, IrValue value)
{
    Node node = node_in(points, instance, points->values[value].node);
    return (Operand){node, lanes_of(points, value), value};
}

void calls_add_instruction(Points *points, InstanceId instance, IrValue value)
{
    const IrInst *inst = ir_inst(points->program, value);
    IrSymbolId named = ir_direct_callee(points->program, inst);
    if (named && !(ir_symbol(points->program, named)->flags & IR_SYMBOL_FUNCTION))
        named = 0;
    Call call = {value, instance, .result = operand_in(points, instance, value)};
    if (!named)
        call.callee = operand_in(points, instance, ir_operand(points->program, inst, 0)).node;
    CallId id = calls_add(points, call, NULL, 0);
    for (uint32_t i = 1; i < inst->operands.count; i++)
        vec_push(&points->arguments,
                 operand_in(points, instance, ir_operand(points->program, inst, i)));
    points->calls.items[id].arguments.count = inst->operands.count - 1;
    if (named)
        vec_push(&points->unlinked, (CallEdge){id, objects_symbol(points, named)});
}

Operand calls_argument(const Points *points, CallId id, uint32_t index)
{
    IrRange arguments = points->calls.items[id].arguments;
    if (id == points->outside)
        return (Operand){points->token_nodes[CLOUD_UNKNOWN], 1, 0};
    return index < arguments.count ? points->arguments.items[arguments.first + index]
                                   : (Operand){0};
}

static void pass(Points *points, Operand to, Operand from, Origin origin)
{
    for (uint32_t i = 0; to.node && from.node && i < to.lanes; i++)
        for (uint32_t j = 0; j < from.lanes; j++)
            if (i == j || to.lanes != from.lanes)
                solver_copy(points->solver, to.node + i, (Pointer){from.node + j, 0}, origin);
}

/* Unknown code gives narrow integers that may spell an address, but cannot hold a whole one. */
static Operand unknown_value(const Points *points, IrValue value)
{
    const IrInst *inst = ir_inst(points->program, value);
    bool narrow = value && ir_size(inst) < points->word;
    return (Operand){points->token_nodes[narrow ? TOKEN_NUMBER : CLOUD_UNKNOWN], 1, 0};
}

static void bind_varargs(Points *points, CallId id, InstanceId instance, IrFunctionId callee)
{
    Call call = points->calls.items[id];
    Pointer area = {node_in(points, instance, points->functions[callee].varargs), 0};
    uint32_t first = ir_function(points->program, callee)->parameter_count;
    uint32_t end = id == points->outside ? first + 1 : call.arguments.count;
    for (uint32_t i = first; i < end; i++) {
        Operand argument = calls_argument(points, id, i);
        for (uint32_t lane = 0; argument.node && lane < argument.lanes; lane++)
            solver_store(points->solver, area, 0, argument.node + lane, call.inst);
    }
}

static void bind(Points *points, CallId id, IrFunctionId callee)
{
    InstanceId instance = instances_enter(points, callee, id);
    const IrFunction *function = ir_function(points->program, callee);
    Call call = points->calls.items[id];
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        IrValue parameter = ir_parameter(function, i);
        Operand argument = id == points->outside ? unknown_value(points, parameter)
                                                 : calls_argument(points, id, i);
        pass(points, operand_in(points, instance, parameter), argument,
             call.inst ? call.inst : parameter);
    }
    if (function->variadic)
        bind_varargs(points, id, instance, callee);
    Operand result = {node_in(points, instance, points->functions[callee].result),
                      lanes_for(points, function->result_class, function->result_bits), 0};
    pass(points, call.result, result, call.inst);
    points->functions[callee].entry |= !call.inst;
}

/* Whether a value that is needed as `wanted` would be garbage when it arrives as `given`. */
static bool is_garbage(const Points *points, IrClass wanted, IrClass given, uint32_t given_bits)
{
    if (given == IR_VOID || (wanted == IR_FLOAT) != (given == IR_FLOAT))
        return wanted != IR_BYTES && given != IR_BYTES;
    return wanted == IR_POINTER && given == IR_INT && given_bits < points->word * 8;
}

static bool passes_what_is_needed(const Points *points, CallId id, const IrFunction *function)
{
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        IrValue parameter = ir_parameter(function, i);
        if (!bitmap_has(&points->used, parameter))
            continue;
        if (i >= points->calls.items[id].arguments.count)
            return false;
        IrValue value = calls_argument(points, id, i).value;
        const IrInst *argument = ir_inst(points->program, value);
        /* A literal zero fills its whole register. */
        if (value && !(argument->op == IR_CONST && !argument->number) &&
            is_garbage(points, ir_inst(points->program, parameter)->class, argument->class,
                       argument->bits))
            return false;
    }
    return true;
}

/* C types prove nothing, since programs cast functions. A target is dropped only if it would work
 * on an argument that was not passed, or the caller on a result that was not returned. */
static bool can_work(const Points *points, CallId id, const IrFunction *function)
{
    IrValue result = points->calls.items[id].result.value;
    if (bitmap_has(&points->used, result) &&
        is_garbage(points, ir_inst(points->program, result)->class, function->result_class,
                   function->result_bits))
        return false;
    return passes_what_is_needed(points, id, function);
}

bool calls_fits_exactly(const Points *points, CallId id, Region callee)
{
    const IrProgram *program = points->program;
    const Call *call = &points->calls.items[id];
    IrFunctionId body =
        ir_symbol(program, points_object(points, object_of(points, callee))->symbol)->function;
    if (!body || !call->callee || call->nesting)
        return true;
    const IrFunction *function = ir_function(program, body);
    bool fits = function->result_class == ir_inst(program, call->inst)->class &&
                (function->variadic || function->parameter_count == call->arguments.count);
    for (uint32_t i = 0; fits && i < function->parameter_count; i++)
        fits = ir_inst(program, ir_parameter(function, i))->class ==
               ir_inst(program, calls_argument(points, id, i).value)->class;
    return fits;
}

const Model *calls_model(const Points *points, const Object *function)
{
    const IrSymbol *symbol = ir_symbol(points->program, function->symbol);
    if (symbol->function)
        return NULL;
    return models_function(points->models, function->symbol
                                               ? ir_text(points->program, symbol->link_name)
                                               : function->name);
}

void calls_link_unknown(Points *points, CallId id)
{
    if (id == points->outside || map_get(&points->linked, map_key(id, CLOUD_UNKNOWN)))
        return;
    map_put(&points->linked, map_key(id, CLOUD_UNKNOWN), 1);
    vec_push(&points->call_edges, (CallEdge){id, CLOUD_UNKNOWN});
    Call call = points->calls.items[id];
    for (uint32_t i = 0; i < call.arguments.count; i++)
        pass(points, (Operand){escape_node(points), 1, 0}, calls_argument(points, id, i),
             call.inst);
    pass(points, call.result, unknown_value(points, call.result.value), call.inst);
}

static void link_undefined(Points *points, CallId id, IrSymbolId symbol)
{
    calls_link_unknown(points, id);
    if (!symbol || map_get(&points->linked, map_key(0, symbol)))
        return;
    map_put(&points->linked, map_key(0, symbol), 1);
    vec_push(&points->assumptions, (Assumption){ASSUME_UNKNOWN_FUNCTION, .symbol = symbol});
    /* A missing part of the program knows the program's names; a system library does not. */
    if (!(ir_symbol(points->program, symbol)->flags & IR_SYMBOL_SYSTEM))
        roots_share_variables(points);
}

static void link_function(Points *points, CallId id, Region region)
{
    Object callee = points->objects.items[object_of(points, region)].object;
    IrFunctionId body = ir_symbol(points->program, callee.symbol)->function;
    const Model *model = calls_model(points, &callee);
    Call call = points->calls.items[id];
    if (call.callee && body && !can_work(points, id, ir_function(points->program, body)))
        return;
    if (call.callee && model && call.arguments.count < model->parameter_count)
        return;
    vec_push(&points->call_edges, (CallEdge){id, region});
    if (body)
        bind(points, id, body);
    else if (!model)
        link_undefined(points, id, callee.symbol);
    else if (call.nesting < MOST_NESTING)
        library_apply(points, id, model);
    else
        calls_link_unknown(points, id);
}

static Operand fresh_operand(const Points *points, Operand like)
{
    return (Operand){solver_add_nodes(points->solver, like.lanes), like.lanes, like.value};
}

/* One call that stands for an instruction in all instances of its wrapper. */
static CallId common_call(Points *points, CallId like)
{
    Call copy = points->calls.items[like];
    CallId id = map_get(&points->common_calls, copy.inst);
    if (id)
        return id;
    g_autofree Operand *arguments = g_new(Operand, copy.arguments.count + 1);
    for (uint32_t i = 0; i < copy.arguments.count; i++)
        arguments[i] = fresh_operand(points, calls_argument(points, like, i));
    Call call = {copy.inst, .result = fresh_operand(points, copy.result),
                 .callee = solver_add_nodes(points->solver, 1)};
    id = calls_add(points, call, arguments, copy.arguments.count);
    map_put(&points->common_calls, copy.inst, id);
    return id;
}

/* A hook that reaches many functions is not worth linking anew in each instance. */
static void delegate(Points *points, CallId id)
{
    CallId common = common_call(points, id);
    Call from = points->calls.items[id];
    Call to = points->calls.items[common];
    solver_copy(points->solver, to.callee, (Pointer){from.callee, 0}, from.inst);
    for (uint32_t i = 0; i < from.arguments.count; i++)
        pass(points, calls_argument(points, common, i), calls_argument(points, id, i), from.inst);
    pass(points, from.result, to.result, from.inst);
}

void calls_link(Points *points, CallId id, Region callee)
{
    /* A computed device address is most often a number that was never meant as one; late.c
     * takes it up if the call finds nothing better. */
    Call *call = &points->calls.items[id];
    if (callee == ANY_DEVICE || call->callees > MOST_CALLEES_PER_COPY)
        return;
    call->reaches_code = true;
    if (call->instance && !call->nesting && !map_get(&points->linked, map_key(id, callee)) &&
        ++call->callees > MOST_CALLEES_PER_COPY) {
        delegate(points, id);
        return;
    }
    if (callee == CLOUD_UNKNOWN || (solver_object_flags(points->solver, callee) & SOLVER_DEVICE)) {
        calls_link_unknown(points, id);
    } else if (!map_get(&points->linked, map_key(id, callee))) {
        map_put(&points->linked, map_key(id, callee), 1);
        link_function(points, id, callee);
    }
}
