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

static bool is_float(const Points *points, IrValue value)
{
    return ir_inst(points->program, value)->class == IR_FLOAT;
}

/* The argument that a parameter gets on machines that pass floats in registers of their own.
 * It is the one at the same position unless the function was cast. */
static uint32_t by_register(const Points *points, CallId id, const IrFunction *function,
                            uint32_t index)
{
    bool wanted = is_float(points, ir_parameter(function, index));
    uint32_t skipped = 0;
    for (uint32_t i = 0; i < index; i++)
        skipped += is_float(points, ir_parameter(function, i)) == wanted;
    uint32_t at = 0;
    for (; at < points->calls.items[id].arguments.count; at++)
        if (is_float(points, calls_argument(points, id, at).value) == wanted && !skipped--)
            break;
    return at;
}

static void pass_argument(Points *points, CallId id, uint32_t index, Operand parameter)
{
    Operand argument = calls_argument(points, id, index);
    IrValue inst = points->calls.items[id].inst;
    if (ir_inst(points->program, argument.value)->class == IR_INT &&
        ir_inst(points->program, parameter.value)->class == IR_POINTER)
        solver_copy(points->solver, parameter.node,
                    pointer_moved(points, (Pointer){argument.node, 0}, MOVE_AS_WORD, 0), inst);
    else
        pass(points, parameter, argument, inst ? inst : parameter.value);
}

static void bind(Points *points, CallId id, IrFunctionId callee)
{
    InstanceId instance = instances_enter(points, callee, id);
    const IrFunction *function = ir_function(points->program, callee);
    Call call = points->calls.items[id];
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        Operand parameter = operand_in(points, instance, ir_parameter(function, i));
        if (id == points->outside) {
            pass(points, parameter, unknown_value(points, parameter.value), parameter.value);
            continue;
        }
        pass_argument(points, id, i, parameter);
        if (!call.nesting && by_register(points, id, function, i) != i)
            pass_argument(points, id, by_register(points, id, function, i), parameter);
    }
    if (function->variadic)
        bind_varargs(points, id, instance, callee);
    Operand result = {node_in(points, instance, points->functions[callee].result),
                      lanes_for(points, function->result_class, function->result_bits), 0};
    pass(points, call.result, result, call.inst);
    points->functions[callee].entry |= !call.inst;
    points->functions[callee].called_back |= call.inst && call.nesting;
    points->functions[callee].called_from_outside |=
        !call.inst && (call.nesting || id == points->outside);
}

/* Whether `value` is acted on although it is garbage, since it arrives as `given`. */
static bool acts_on_garbage(const Points *points, IrValue value, IrClass given, uint32_t given_bits)
{
    IrClass wanted = ir_inst(points->program, value)->class;
    if (given == IR_VOID || (wanted == IR_FLOAT) != (given == IR_FLOAT))
        return wanted != IR_BYTES && given != IR_BYTES && bitmap_has(&points->uses.acted_on, value);
    return wanted == IR_POINTER && given == IR_INT && given_bits < points->word * 8 &&
           bitmap_has(&points->uses.as_address, value);
}

static bool passes_what_is_needed(const Points *points, CallId id, IrValue parameter,
                                  uint32_t index)
{
    if (index >= points->calls.items[id].arguments.count)
        return !bitmap_has(&points->uses.acted_on, parameter);
    IrValue value = calls_argument(points, id, index).value;
    const IrInst *argument = ir_inst(points->program, value);
    /* A literal zero fills its whole register. */
    return !value || ir_is_null(points->program, value) ||
           !acts_on_garbage(points, parameter, argument->class, argument->bits);
}

/* C types prove nothing, since programs cast functions. A target is dropped only if it would act
 * on an argument that was not passed, or the caller on a result that was not returned. */
static bool can_work(const Points *points, CallId id, const IrFunction *function)
{
    IrValue result = points->calls.items[id].result.value;
    bool works = !acts_on_garbage(points, result, function->result_class, function->result_bits);
    for (uint32_t i = 0; works && i < function->parameter_count; i++)
        works = passes_what_is_needed(points, id, ir_parameter(function, i), i) ||
                passes_what_is_needed(points, id, ir_parameter(function, i),
                                      by_register(points, id, function, i));
    return works;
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
    points->calls_unknown = true;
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

static bool is_plausible(const Points *points, CallId id, Region region)
{
    const Object *callee = points_object(points, object_of(points, region));
    IrFunctionId body = ir_symbol(points->program, callee->symbol)->function;
    const Model *model = calls_model(points, callee);
    const Call *call = &points->calls.items[id];
    if (body)
        return !call->callee || can_work(points, id, ir_function(points->program, body));
    return !call->callee || !model || call->arguments.count >= model->parameter_count;
}

void calls_link_function(Points *points, CallId id, Region region)
{
    Object callee = points->objects.items[object_of(points, region)].object;
    IrFunctionId body = ir_symbol(points->program, callee.symbol)->function;
    const Model *model = calls_model(points, &callee);
    Call call = points->calls.items[id];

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
    if (callee == ANY_DEVICE || call->callee_count > MOST_CALLEES_PER_COPY)
        return;
    call->reaches_code = true;
    if (call->instance && !call->nesting && !map_get(&points->linked, map_key(id, callee)) &&
        ++call->callee_count > MOST_CALLEES_PER_COPY) {
        delegate(points, id);
        return;
    }
    if (callee == CLOUD_UNKNOWN || (solver_object_flags(points->solver, callee) & SOLVER_DEVICE)) {
        calls_link_unknown(points, id);
    } else if (!map_get(&points->linked, map_key(id, callee))) {
        map_put(&points->linked, map_key(id, callee), 1);
        if (!is_plausible(points, id, callee)) {
            vec_push(&points->rejected, (CallEdge){id, callee});
            return;
        }
        call->linked = true;
        calls_link_function(points, id, callee);
    }
}
