/* Chooses the numbers that get a symbol where they are defined: those from which the size of a
 * block or of a copy is computed. Any choice is sound. */
#include "flow/symbols.h"

enum {
    MOST_INDEX_STEPS = 5
};

typedef struct {
    Flow *flow;
    IdVec waiting;
    IdVec *calls; /* By function: the direct calls of it. */
    Map cells;    /* From a cell's key to its index in `values`, plus one. */
    VEC(IdVec) values;
} Search;

static void want(Search *search, IrValue value)
{
    const IrInst *inst = ir_inst(search->flow->program, value);
    if (inst->class != IR_INT || inst->op == IR_CONST || bitmap_has(&search->flow->wanted, value))
        return;
    bitmap_add(&search->flow->wanted, value);
    vec_push(&search->waiting, value);
}

/* Equal for accesses that look as if they were to one variable or member. */
static uint64_t cell_key(const Flow *flow, const IrInst *access, uint32_t bits)
{
    const IrInst *root = flow_operand_inst(flow, access, 0);
    uint64_t offset = 0;
    for (; root->op == IR_OFFSET; root = flow_operand_inst(flow, root, 0))
        offset += (uint64_t)root->number;
    uint64_t owner = root->op == IR_ADDRESS ? root->detail : 0;
    return root->op == IR_INDEX ? 0 : hash_mix(hash_mix(hash_mix(1, owner), offset), bits);
}

/* `value` is what the access reads or writes. */
static void note_access(Search *search, const IrInst *access, IrValue value)
{
    const IrInst *type = ir_inst(search->flow->program, value);
    uint64_t key = type->class == IR_INT ? cell_key(search->flow, access, type->bits) : 0;
    if (key && !map_get(&search->cells, key)) {
        vec_push(&search->values, (IdVec){0});
        map_put(&search->cells, key, search->values.count);
    }
    if (key)
        vec_push(&search->values.items[map_get(&search->cells, key) - 1], value);
}

static void want_index(Search *search, IrValue address)
{
    const IrInst *inst = ir_inst(search->flow->program, address);
    while (inst->op == IR_OFFSET)
        inst = flow_operand_inst(search->flow, inst, 0);
    if (inst->op == IR_INDEX)
        want(search, flow_operand(search->flow, inst, 1));
}

/* Recurses as deep as a model's expression is. */
static void want_arguments(Search *search, const IrInst *call, const ModelExpr *expr, bool is_size)
{
    if (!expr)
        return;
    if (expr->kind == MODEL_ARGUMENT && is_size && expr->number + 1 < call->operands.count) {
        want(search, flow_operand(search->flow, call, (uint32_t)expr->number + 1));
        want_index(search, flow_operand(search->flow, call, (uint32_t)expr->number + 1));
    }
    is_size |= expr->kind == MODEL_NEW || expr->kind == MODEL_ZEROED ||
               (expr->kind == MODEL_LENGTH && budget_is_small(search->flow));
    want_arguments(search, call, expr->left, is_size);
    want_arguments(search, call, expr->right, is_size);
}

static void note_call(Search *search, IrValue value)
{
    Flow *flow = search->flow;
    const IrInst *call = ir_inst(flow->program, value);
    IrSymbolId callee = ir_direct_callee(flow->program, call);
    vec_push(&search->calls[ir_symbol(flow->program, callee)->function], value);
    ObjectId object = points_symbol_object(flow->points, callee);
    const Model *model = object ? points_model(flow->points, object) : NULL;
    for (uint32_t i = 0; model && i < model->statement_count; i++) {
        const ModelStatement *statement = &model->statements[i];
        want_arguments(search, call, statement->address, statement->size);
        want_arguments(search, call, statement->size, true);
        want_arguments(search, call, statement->value, false);
    }
}

/* `a[n - 1 - i]` stays above zero only because of how i relates to n. Recurses `depth` deep. */
static void note_index(Search *search, const IrInst *index, unsigned depth)
{
    Flow *flow = search->flow;
    if (!depth || !((index->op >= IR_ADD && index->op <= IR_ASHR) || index->op == IR_SEXT ||
                    index->op == IR_ZEXT))
        return;
    bool relates = index->op == IR_SUB && flow_operand_inst(flow, index, 0)->op != IR_TO_INT &&
                   flow_operand_inst(flow, index, 0)->op != IR_CONST &&
                   flow_operand_inst(flow, index, 1)->op != IR_CONST;
    for (uint32_t i = 0; i < index->operands.count; i++) {
        if (relates)
            want(search, flow_operand(flow, index, i));
        else
            note_index(search, flow_operand_inst(flow, index, i), depth - 1);
    }
}

/* As in `at + length <= size`, `n + 1 > n`, or `total <= (INT_MAX - digit) / 10`. */
static void note_comparison(Search *search, const IrInst *test)
{
    Flow *flow = search->flow;
    for (uint32_t side = 0; test->detail > IR_NE && side < 2; side++) {
        const IrInst *inst = flow_operand_inst(flow, test, side);
        while ((inst->op == IR_ADD && flow_operand_inst(flow, inst, 1)->op == IR_CONST) ||
               inst->op == IR_ZEXT || inst->op == IR_SEXT)
            inst = flow_operand_inst(flow, inst, 0);
        if (inst->op == IR_ADD || inst->op == IR_SDIV || inst->op == IR_UDIV ||
            inst == flow_operand_inst(flow, test, !side)) {
            want(search, flow_operand(flow, test, side));
            want(search, flow_operand(flow, test, !side));
        }
    }
}

static void note(Search *search, IrValue value)
{
    Flow *flow = search->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    if (inst->op == IR_CALL)
        note_call(search, value);
    /* In a large program, too many members look alike. */
    if ((inst->op == IR_LOAD || inst->op == IR_STORE) && budget_is_small(flow))
        note_access(search, inst, inst->op == IR_LOAD ? value : flow_operand(flow, inst, 1));
    if (inst->op == IR_INDEX)
        note_index(search, flow_operand_inst(flow, inst, 1), MOST_INDEX_STEPS);
    /* As in `if (b <= INT_MAX - a) a + b`, or `if (a > b) a - b`. */
    if (inst->op == IR_SUB && budget_is_small(flow) &&
        flow_operand_inst(flow, inst, 1)->op != IR_CONST &&
        flow_operand_inst(flow, inst, 0)->op != IR_TO_INT)
        IR_EACH(at, inst->operands)
            want(search, flow->operands[at]);
    if (inst->op == IR_COMPARE && budget_is_small(flow))
        note_comparison(search, inst);
    if (inst->op == IR_SLOT && inst->operands.count)
        want(search, flow_operand(flow, inst, 0));
    if ((inst->op == IR_COPY || inst->op == IR_FILL) &&
        flow_operand_inst(flow, inst, 2)->op != IR_CONST) {
        want(search, flow_operand(flow, inst, 2));
        want_index(search, flow_operand(flow, inst, 0));
        want_index(search, flow_operand(flow, inst, 1));
    }
}

static void want_results(Search *search, IrFunctionId function)
{
    const IrProgram *program = search->flow->program;
    IR_EACH(block, ir_function(program, function)->blocks) {
        IrRange insts = ir_block(program, block)->insts;
        const IrInst *last = ir_inst(program, insts.first + insts.count - 1);
        if (last->op == IR_RETURN && last->operands.count)
            want(search, flow_operand(search->flow, last, 0));
    }
}

static void want_sources(Search *search, IrValue value)
{
    Flow *flow = search->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    if ((inst->op >= IR_ADD && inst->op <= IR_ASHR) ||
        (inst->op >= IR_TRUNC && inst->op <= IR_SEXT))
        IR_EACH(at, inst->operands)
            want(search, flow->operands[at]);
    if (inst->op == IR_CALL)
        want_results(search,
                     ir_symbol(flow->program, ir_direct_callee(flow->program, inst))->function);
    if (inst->op == IR_PARAM)
        VEC_EACH(call, &search->calls[ir_function_of(flow->program, value)])
            if (inst->number + 1 < ir_inst(flow->program, *call)->operands.count)
                want(search,
                     flow_operand(flow, ir_inst(flow->program, *call), (uint32_t)inst->number + 1));
    uint32_t cell =
        inst->op == IR_LOAD ? map_get(&search->cells, cell_key(flow, inst, inst->bits)) : 0;
    while (cell && search->values.items[cell - 1].count)
        want(search, vec_pop(&search->values.items[cell - 1]));
}

void wanted_find(Flow *flow)
{
    Search search = {flow, .calls = g_new0(IdVec, flow->program->functions.count)};
    for (IrValue value = 1; value < flow->program->insts.count; value++)
        note(&search, value);
    while (search.waiting.count)
        want_sources(&search, vec_pop(&search.waiting));
    for (IrFunctionId id = 0; id < flow->program->functions.count; id++)
        vec_free(&search.calls[id]);
    VEC_EACH(values, &search.values)
        vec_free(values);
    g_free(search.calls);
    vec_free(&search.values);
    vec_free(&search.waiting);
    map_free(&search.cells);
}
