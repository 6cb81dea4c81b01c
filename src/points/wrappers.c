/* Finds the functions that are worth analysing anew at each call: those that hand their caller a
 * block which they may have just allocated, as their result or through a pointer parameter. */
#include "points/analysis.h"

#include "base/components.h"

enum {
    MOST_WRAPPER_INSTS = 600,
    LEAST_CLONE_BUDGET = 100000 /* Instructions; a larger program gets its own size. */
};

/* How a function hands out a block: as its result, or for bit i through its i-th parameter. */
typedef uint32_t Gives;

enum {
    GIVES_RESULT = 1
};

enum {
    IS_FRESH = 1,
    HOLDS_FRESH = 2
};

typedef struct {
    Points *points;
    const IrProgram *program;
    Gives *gives;    /* By symbol. */
    uint8_t *fresh;  /* By value: it is, or if a slot holds, a new block. */
    IdVec *callees;  /* By function: the wrappers that it names, once for each call. */
    uint64_t *costs; /* By function: instructions, with those of its callees. */
} Finder;

static Gives through_parameter(int64_t index)
{
    return index < 31 ? 2U << index : 0;
}

static bool allocates(const Model *model, const ModelExpr *expr)
{
    if (!expr)
        return false;
    expr = model_definition(model, expr);
    return expr->kind == MODEL_NEW || expr->kind == MODEL_ZEROED || allocates(model, expr->left) ||
           allocates(model, expr->right);
}

static Gives model_gives(const Model *model)
{
    Gives gives = 0;
    for (uint32_t i = 0; model && i < model->statement_count; i++) {
        const ModelStatement *statement = &model->statements[i];
        if (statement->kind == MODEL_RETURN && allocates(model, statement->value))
            gives |= GIVES_RESULT;
        if (statement->kind == MODEL_STORE && statement->address->kind == MODEL_ARGUMENT &&
            allocates(model, statement->value))
            gives |= through_parameter(statement->address->number);
    }
    return gives;
}

/* A call through a pointer that takes a number and gives a pointer may be an allocator hook. */
static Gives call_gives(const Finder *finder, const IrInst *call)
{
    IrSymbolId callee = ir_direct_callee(finder->program, call);
    if (callee)
        return finder->gives[callee];
    for (uint32_t i = 1; call->class == IR_POINTER && i < call->operands.count; i++)
        if (ir_inst(finder->program, ir_operand(finder->program, call, i))->class == IR_INT)
            return GIVES_RESULT;
    return 0;
}

/* A new block is stored at `address`. */
static Gives receive(Finder *finder, IrValue address)
{
    address = ir_strip(finder->program, address);
    const IrInst *inst = ir_inst(finder->program, address);
    finder->fresh[address] |= inst->op == IR_SLOT ? HOLDS_FRESH : 0;
    return inst->op == IR_PARAM && inst->class == IR_POINTER ? through_parameter(inst->number) : 0;
}

static bool any_fresh(const Finder *finder, const IrInst *inst, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (finder->fresh[ir_operand(finder->program, inst, i)] & IS_FRESH)
            return true;
    return false;
}

/* As strcpy and memset do with the block that they fill. */
static bool returns_fresh_argument(const Finder *finder, const IrInst *call)
{
    const IrSymbol *callee = ir_symbol(finder->program, ir_direct_callee(finder->program, call));
    if (callee->function || call->operands.count < 2 ||
        !(finder->fresh[ir_operand(finder->program, call, 1)] & IS_FRESH))
        return false;
    const Model *model =
        models_function(finder->points->models, ir_text(finder->program, callee->link_name));
    for (uint32_t i = 0; model && i < model->statement_count; i++) {
        const ModelExpr *value = model->statements[i].value;
        if (model->statements[i].kind == MODEL_RETURN && value->kind == MODEL_ARGUMENT &&
            !value->number)
            return true;
    }
    return false;
}

static Gives visit_call(Finder *finder, IrValue value, const IrInst *call)
{
    Gives callee = call_gives(finder, call);
    Gives gives = 0;
    finder->fresh[value] |=
        (callee & GIVES_RESULT) || returns_fresh_argument(finder, call) ? IS_FRESH : 0;
    for (uint32_t i = 1; i < call->operands.count; i++)
        if (callee & through_parameter(i - 1))
            gives |= receive(finder, ir_operand(finder->program, call, i));
    return gives;
}

/* Returns how this instruction hands a new block to the caller. */
static Gives visit(Finder *finder, IrValue value)
{
    const IrInst *inst = ir_inst(finder->program, value);
    IrValue first = inst->operands.count ? ir_operand(finder->program, inst, 0) : 0;
    switch (inst->op) {
    case IR_CALL:
        return visit_call(finder, value, inst);
    case IR_RETURN:
        return finder->fresh[first] & IS_FRESH ? GIVES_RESULT : 0;
    case IR_STORE:
        return finder->fresh[ir_operand(finder->program, inst, 1)] & IS_FRESH
                   ? receive(finder, first)
                   : 0;
    case IR_LOAD:
        if (finder->fresh[ir_strip(finder->program, first)] & HOLDS_FRESH)
            finder->fresh[value] |= inst->class == IR_INT ? 0 : IS_FRESH;
        return 0;
    case IR_INDEX:
        finder->fresh[value] |= any_fresh(finder, inst, 1);
        return 0;
    default:
        if (inst->bits >= finder->points->word * 8)
            finder->fresh[value] |= any_fresh(finder, inst, inst->operands.count);
        return 0;
    }
}

static void find_candidates(Finder *finder)
{
    const IrProgram *program = finder->program;
    for (IrSymbolId id = 1; id < program->symbols.count; id++) {
        const IrSymbol *symbol = ir_symbol(program, id);
        if ((symbol->flags & IR_SYMBOL_FUNCTION) && !symbol->function)
            finder->gives[id] = model_gives(
                models_function(finder->points->models, ir_text(program, symbol->link_name)));
    }
    /* Each round finds at least one more layer; deeper ones would not be copied anyway. */
    bool changed = true;
    for (unsigned round = 0; changed && round < MOST_CLONE_DEPTH; round++) {
        changed = false;
        VEC_EACH(function, &program->functions) {
            if (function->insts.count > MOST_WRAPPER_INSTS)
                continue;
            Gives before = finder->gives[function->symbol];
            IR_EACH(value, function->insts)
                finder->gives[function->symbol] |= visit(finder, value);
            changed |= finder->gives[function->symbol] != before;
        }
    }
}

static const IdVec *wrapper_callees(void *finder, uint32_t function)
{
    return &((Finder *)finder)->callees[function];
}

static void find_costs(Finder *finder)
{
    const IrProgram *program = finder->program;
    for (IrValue value = 1; value < program->insts.count; value++) {
        const IrInst *inst = ir_inst(program, value);
        IrSymbolId callee = inst->op == IR_CALL ? ir_direct_callee(program, inst) : 0;
        if (finder->gives[callee] && ir_symbol(program, callee)->function)
            vec_push(&finder->callees[ir_function_of(program, value)],
                     ir_symbol(program, callee)->function);
    }
    Components order = components_find(finder, program->functions.count, wrapper_callees);
    VEC_EACH(function, &order.members) {
        uint64_t cost = ir_function(program, *function)->insts.count;
        VEC_EACH(callee, &finder->callees[*function])
            cost += finder->costs[*callee];
        finder->costs[*function] = MIN(cost, UINT32_MAX);
    }
    components_free(&order);
}

/* The instructions that are copied if every wrapper up to a cost of `limit` is. */
static uint64_t total_cost(const Finder *finder, uint64_t limit)
{
    const IrProgram *program = finder->program;
    uint64_t total = 0;
    for (IrFunctionId caller = 1; caller < program->functions.count; caller++) {
        if (finder->gives[ir_function(program, caller)->symbol] && finder->costs[caller] <= limit)
            continue;
        VEC_EACH(callee, &finder->callees[caller])
            total += finder->costs[*callee] <= limit ? finder->costs[*callee] : 0;
    }
    return total;
}

void wrappers_find(Points *points)
{
    const IrProgram *program = points->program;
    uint32_t count = program->functions.count;
    Finder finder = {points,
                     program,
                     g_new0(Gives, program->symbols.count),
                     g_new0(uint8_t, program->insts.count),
                     g_new0(IdVec, count),
                     g_new0(uint64_t, count)};
    find_candidates(&finder);
    find_costs(&finder);
    uint64_t budget = MAX(LEAST_CLONE_BUDGET, program->insts.count);
    uint64_t limit = budget;
    while (total_cost(&finder, limit) > budget)
        limit = limit * 3 / 4;
    /* The estimate leaves out calls through pointers, so they get as much again. */
    points->clone_budget = (int64_t)budget * 2;
    for (IrFunctionId id = 1; id < count; id++) {
        bool gives = finder.gives[ir_function(program, id)->symbol];
        points->functions[id].wrapper = gives && finder.costs[id] <= limit;
        points->functions[id].merged = gives && finder.costs[id] > limit;
        vec_free(&finder.callees[id]);
    }
    g_free(finder.gives);
    g_free(finder.fresh);
    g_free(finder.callees);
    g_free(finder.costs);
}
