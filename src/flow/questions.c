/* Finds, for each block, the tests that later code makes of values that are known there. They only
 * choose which states stay apart, so none of this has to be exact. */
#include "flow/plan.h"

#include "ir/values.h"

enum {
    MOST_BLOCKS_BACK = 150,
    MOST_PHIS_BACK = 40,
    MOST_CASES = 4,
    MOST_CALLS_DOWN = 2
};

typedef struct {
    const IrProgram *program;
    Plan *plan;
    bool into_callees;
    IdVec phis; /* Those that the question at hand has passed. */
} Asker;

static const IrInst *operand_of(const Asker *asker, const IrInst *inst, uint32_t index)
{
    return ir_inst(asker->program,
                   ir_strip(asker->program, ir_operand(asker->program, inst, index)));
}

static IrValue id_of(const Asker *asker, const IrInst *inst)
{
    return (IrValue)(inst - asker->program->insts.items);
}

static void add_to(BlockPlan *block, Question question)
{
    VEC_EACH(known, &block->questions)
        if (known->value == question.value && known->constant == question.constant &&
            known->relation == question.relation && known->offset == question.offset &&
            known->size == question.size)
            return;
    if (block->questions.count < MOST_QUESTIONS)
        vec_push(&block->questions, question);
}

/* From the definition to the block that asks, and round the loops that lie between. */
static void spread(const Asker *asker, Question question, IrBlockId asking)
{
    const Plan *plan = asker->plan;
    /* A global's address may come from a callee. */
    const IrInst *inst = ir_inst(asker->program, question.value);
    IrBlockId defining = inst->op == IR_ADDRESS ? plan->function->blocks.first : inst->block;
    uint32_t end = plan_block(plan, asking)->position + 1;
    for (LoopId id = plan_block(plan, asking)->loop; !plan_contains(plan, id, defining);
         id = plan->loops.items[id].parent)
        end = plan->loops.items[id].end;
    uint32_t start = plan_block(plan, defining)->position;
    for (uint32_t at = end - MIN(end - start, MOST_BLOCKS_BACK); at < end; at++)
        if (plan_dominates(plan, defining, plan->order.items[at]))
            add_to(plan_block(plan, plan->order.items[at]), question);
}

/* Adds the steps from the result to `pointer` to `offset`. */
static const IrInst *behind_offsets(const Asker *asker, const IrInst *pointer, int64_t *offset)
{
    for (; pointer->op == IR_OFFSET; pointer = operand_of(asker, pointer, 0))
        *offset += pointer->number % INT32_MAX;
    return pointer;
}

static void ask_of_cell(const Asker *asker, Question question, const IrInst *access, uint32_t bits,
                        IrBlockId asking)
{
    int64_t offset = 0;
    const IrInst *root = behind_offsets(asker, operand_of(asker, access, 0), &offset);
    question.value = id_of(asker, root);
    question.offset = (int32_t)(offset % INT32_MAX);
    question.size = bits / 8;
    if (bits % 8 == 0 && bits <= 64 && root->op != IR_INDEX)
        spread(asker, question, asking);
}

static bool has_passed(const Asker *asker, IrValue phi)
{
    VEC_EACH(passed, &asker->phis)
        if (*passed == phi)
            return true;
    return asker->phis.count >= MOST_PHIS_BACK;
}

/* Recurses once for each phi, of which it passes only so many. */
static void ask(Asker *asker, Question question, const IrInst *inst, IrBlockId asking)
{
    while (inst->op >= IR_TRUNC && inst->op <= IR_SEXT)
        inst = operand_of(asker, inst, 0);
    question.value = id_of(asker, inst);
    if ((inst->class != IR_INT && inst->class != IR_POINTER) || inst->bits > 64 ||
        (inst->op >= IR_CONST && inst->op <= IR_SLOT))
        return;
    spread(asker, question, asking);
    if (inst->op == IR_LOAD)
        ask_of_cell(asker, question, inst, inst->bits, inst->block);
    if (inst->op != IR_PHI || has_passed(asker, question.value))
        return;
    vec_push(&asker->phis, question.value);
    IrRange edges = ir_block(asker->program, inst->block)->predecessors;
    for (uint32_t i = 0; i < edges.count; i++)
        ask(asker, question, operand_of(asker, inst, i),
            asker->program->edges.items[edges.first + i]);
}

static void ask_anew(Asker *asker, IrRelation relation, int64_t constant, const IrInst *inst,
                     IrBlockId asking)
{
    asker->phis.count = 0;
    ask(asker, (Question){.relation = relation == IR_NE ? IR_EQ : relation, .constant = constant},
        inst, asking);
}

/* A counter's own exit test would only split its first trips from the rest. */
static bool counts_trips(const Asker *asker, const IrInst *tested, IrBlockId asking)
{
    const BlockPlan *block = plan_block(asker->plan, asking);
    if (tested->op == IR_ADD || tested->op == IR_SUB)
        return block->loop && block->tests_exit;
    bool moves = false;
    for (uint32_t i = 0; tested->op == IR_PHI && i < tested->operands.count; i++)
        moves |= operand_of(asker, tested, i)->op == IR_ADD ||
                 operand_of(asker, tested, i)->op == IR_SUB;
    return moves && block->loop && block->tests_exit &&
           plan_block(asker->plan, tested->block)->loop == block->loop;
}

static void note_comparison(Asker *asker, const IrInst *inst)
{
    const IrInst *tested = operand_of(asker, inst, 0);
    const IrInst *other = operand_of(asker, inst, 1);
    if (other->op == IR_CONST && !counts_trips(asker, tested, inst->block))
        ask_anew(asker, (IrRelation)inst->detail, other->number, tested, inst->block);
}

static bool chooses_constant(const Asker *asker, const IrInst *inst)
{
    for (uint32_t i = 0; inst->op == IR_PHI && i < inst->operands.count; i++)
        if (operand_of(asker, inst, i)->op == IR_CONST)
            return !plan_block(asker->plan, inst->block)->loop;
    return false;
}

/* A flag that is handed on is likely to be tested by whoever gets it. */
static void note_handover(Asker *asker, const IrInst *inst)
{
    for (uint32_t i = 1; i < inst->operands.count; i++)
        if (chooses_constant(asker, operand_of(asker, inst, i)))
            ask_anew(asker, IR_EQ, 0, operand_of(asker, inst, i), inst->block);
    const IrInst *stored = inst->op == IR_STORE ? operand_of(asker, inst, 1) : NULL;
    if (stored && stored->op == IR_CONST && stored->class == IR_INT && stored->number == 1)
        ask_of_cell(asker, (Question){.relation = IR_EQ}, inst, stored->bits,
                    vec_last(&asker->plan->order));
}

/* The calls that lead from the function at hand down to a callee, innermost first. */
typedef struct Descent {
    const IrInst *call;
    const struct Descent *outer;
    unsigned depth;
} Descent;

/* A callee tests a global, or a member of what it is given. */
static void ask_for_callee(Asker *asker, const Descent *descent, const IrInst *tested,
                           int64_t constant)
{
    while (tested->op >= IR_TRUNC && tested->op <= IR_SEXT)
        tested = operand_of(asker, tested, 0);
    if (tested->op != IR_LOAD || tested->class != IR_INT || tested->bits % 8 || tested->bits > 64)
        return;
    const IrInst *root = operand_of(asker, tested, 0);
    int64_t offset = 0;
    IrBlockId asking = 0;
    for (const Descent *at = descent; at; at = at->outer) {
        root = behind_offsets(asker, root, &offset);
        if (root->op == IR_PARAM && root->number + 1 < at->call->operands.count)
            root = operand_of(asker, at->call, (uint32_t)root->number + 1);
        else if (root->op != IR_ADDRESS)
            return;
        asking = at->call->block;
    }
    root = behind_offsets(asker, root, &offset);
    if (root->op != IR_INDEX)
        spread(asker,
               (Question){id_of(asker, root), IR_EQ, constant, (int32_t)(offset % INT32_MAX),
                          tested->bits / 8},
               asking);
}

/* A state machine's step is often a function that a loop calls. Recurses MOST_CALLS_DOWN deep. */
static void note_callee(Asker *asker, const Descent *descent)
{
    const IrProgram *program = asker->program;
    IrFunctionId callee = ir_symbol(program, ir_direct_callee(program, descent->call))->function;
    IR_EACH(value, ir_function(program, callee)->insts) {
        const IrInst *inst = ir_inst(program, value);
        if (inst->op == IR_CALL && descent->depth < MOST_CALLS_DOWN)
            note_callee(asker, &(Descent){inst, descent, descent->depth + 1});
        if (inst->op == IR_COMPARE && inst->detail <= IR_NE &&
            operand_of(asker, inst, 1)->op == IR_CONST)
            ask_for_callee(asker, descent, operand_of(asker, inst, 0),
                           operand_of(asker, inst, 1)->number);
        if (inst->op == IR_TRUNC && inst->bits == 1)
            ask_for_callee(asker, descent, inst, 0);
        for (int64_t i = 0; inst->op == IR_SWITCH && i < MIN(inst->number, MOST_CASES); i++)
            ask_for_callee(asker, descent, operand_of(asker, inst, 0),
                           program->cases.items[inst->detail + i].value);
    }
}

static void note(Asker *asker, const IrInst *inst)
{
    if (inst->op == IR_CALL && asker->into_callees && plan_block(asker->plan, inst->block)->loop)
        note_callee(asker, &(Descent){inst, .depth = 1});
    if (inst->op == IR_COMPARE)
        note_comparison(asker, inst);
    if (inst->op == IR_CALL || inst->op == IR_STORE)
        note_handover(asker, inst);
    bool returns = inst->op == IR_RETURN && inst->operands.count;
    if (returns || (inst->op == IR_BRANCH && operand_of(asker, inst, 0)->block != inst->block) ||
        (inst->op == IR_TRUNC && inst->bits == 1))
        ask_anew(asker, IR_EQ, 0, operand_of(asker, inst, 0), inst->block);
    if (returns && operand_of(asker, inst, 0)->class == IR_INT)
        ask_anew(asker, IR_SLT, 0, operand_of(asker, inst, 0), inst->block);
    for (int64_t i = 0; inst->op == IR_SWITCH && i < MIN(inst->number, MOST_CASES); i++)
        ask_anew(asker, IR_EQ, asker->program->cases.items[inst->detail + i].value,
                 operand_of(asker, inst, 0), inst->block);
}

/* Blocks come in their order, so where there is no room for all, the nearest questions stay. */
void questions_plan(const IrProgram *program, Plan *plan, bool into_callees)
{
    Asker asker = {program, plan, .into_callees = into_callees};
    VEC_EACH(block, &plan->order)
        IR_EACH(value, ir_block(program, *block)->insts)
            note(&asker, ir_inst(program, value));
    vec_free(&asker.phis);
}
