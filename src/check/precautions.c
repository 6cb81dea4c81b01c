/* Walks back over every way to an operation, until the tests on that way rule out its failure.
 *
 * No way passes the head of a loop, so a value is the same in a test as in the operation. Two loads
 * from one place count as one value only if nothing on the way writes. */
#include "check/precautions.h"

#include "check/code.h"
#include "check/spans.h"
#include "ir/values.h"
#include "points/targets.h"

enum {
    MOST_BLOCKS = 10, /* On one way. */
    MOST_WORK = 64
};

typedef struct Walk Walk;

struct Walk {
    Judge *judge;
    const IrProgram *program;
    const IrInst *inst;
    Number operands[2];
    bool (*is_safe)(const Walk *walk);
    Guards guards;
    IrValue quiet; /* From here to the operation, the way writes nothing. */
    IrBlockId blocks[MOST_BLOCKS];
    uint32_t block_count, work;
};

/* ---- Operands ---- */

static bool is_steady_load(const Walk *walk, IrValue value)
{
    const IrInst *inst = ir_inst(walk->program, value);
    bool on_way = false;
    for (uint32_t i = 0; i < walk->block_count; i++)
        on_way |= walk->blocks[i] == inst->block;
    if (inst->op != IR_LOAD || inst->flags & (IR_VOLATILE | IR_ATOMIC) || !on_way ||
        value < walk->quiet)
        return false;
    Facts *facts = walk->judge->facts;
    const TargetSet *targets = facts_accessed(facts, (Point){.inst = value}, 0, false);
    bool steady = !targets->unknown && targets->count &&
                  !facts_calling(facts, ir_function_of(walk->program, value)).concurrent;
    for (uint32_t i = 0; steady && i < targets->count; i++) {
        const Object *object = facts_object(facts, target_set_at(targets, i).object);
        steady = !object->racy && object->kind < OBJECT_LIBRARY;
    }
    return steady;
}

static bool is_operand(const Walk *walk, IrValue value, uint32_t side)
{
    const IrProgram *program = walk->program;
    IrValue a = ir_strip(program, value);
    IrValue b = ir_strip(program, ir_operand(program, walk->inst, side));
    if (a == b)
        return true;
    if (ir_inst(program, a)->op != IR_LOAD || ir_inst(program, b)->op != IR_LOAD ||
        ir_inst(program, a)->bits != ir_inst(program, b)->bits)
        return false;
    Address first = code_address(program, code_operand(program, a, 0));
    Address second = code_address(program, code_operand(program, b, 0));
    return ir_strip(program, first.base) == ir_strip(program, second.base) && !first.step &&
           !second.step && first.offset == second.offset && is_steady_load(walk, a) &&
           is_steady_load(walk, b);
}

/* What a test compares an operand with, and how; zero if it is about something else. */
static IrValue limit_of(const Walk *walk, Guard guard, uint32_t side, Relation *relation)
{
    for (uint32_t at = 0; at < 2; at++) {
        if (is_operand(walk, code_operand(walk->program, guard.compare, at), side)) {
            *relation = at ? relation_swapped((Relation)guard.relation) : (Relation)guard.relation;
            return ir_strip(walk->program, code_operand(walk->program, guard.compare, !at));
        }
    }
    return 0;
}

static Number tested_numbers(const Walk *walk, uint32_t side)
{
    Number numbers = walk->operands[side];
    VEC_EACH(guard, &walk->guards) {
        Relation relation;
        int64_t constant;
        IrValue limit = limit_of(walk, *guard, side, &relation);
        if (limit && ir_constant(walk->program, limit, &constant)) {
            Number other = number_of(numbers.bits, constant);
            numbers = number_assume(&numbers, relation, &other);
        }
    }
    return numbers;
}

/* ---- Overflow ---- */

/* Whether a limit is `bound` with the operation undone for the operand `side`, without wrapping. */
static bool is_inverse(const Walk *walk, IrValue limit, uint32_t side, Range own, int64_t *bound)
{
    const IrProgram *program = walk->program;
    const IrInst *inst = ir_inst(program, limit);
    IrOp op = walk->inst->op;
    if (inst->op != (op == IR_ADD   ? IR_SUB
                     : op == IR_SUB ? IR_ADD
                                    : IR_SDIV) ||
        (op == IR_SUB && !side))
        return false;
    bool swapped = op == IR_SUB && is_operand(walk, ir_operand(program, inst, 0), side);
    if (!ir_constant(program, ir_operand(program, inst, swapped), bound) ||
        !is_operand(walk, ir_operand(program, inst, !swapped), side))
        return false;
    Progression type = spans_of_type(inst->bits, true);
    if (op == IR_MUL)
        return own.low >= 0 || (own.high <= 0 && (*bound > type.low || own.high < -1));
    Wide low = op == IR_ADD ? (Wide)*bound - own.high : (Wide)*bound + own.low;
    Wide high = op == IR_ADD ? (Wide)*bound - own.low : (Wide)*bound + own.high;
    return low >= type.low && high <= type.high;
}

/* A quotient is rounded toward zero, so it bounds a product only on the side away from zero. */
static void bound_result(const Walk *walk, const Range ranges[2], Progression *result)
{
    bool product = walk->inst->op == IR_MUL;
    VEC_EACH(guard, &walk->guards) {
        for (uint32_t side = 0; side < 2; side++) {
            Relation relation;
            int64_t bound;
            IrValue limit = limit_of(walk, *guard, side, &relation);
            if (!limit || relation < NUMBER_SLT || relation > NUMBER_SGE ||
                !is_inverse(walk, limit, !side, ranges[!side], &bound))
                continue;
            bool below = relation == NUMBER_SLT || relation == NUMBER_SLE;
            below ^= product && ranges[!side].low < 0;
            if (below && (!product || bound >= 0))
                result->high = MIN(result->high, bound);
            if (!below && (!product || bound <= 0))
                result->low = MAX(result->low, bound);
        }
    }
}

static bool fits(const Walk *walk, const Range ranges[2])
{
    Progression type = spans_of_type(walk->inst->bits, true);
    if (walk->inst->op == IR_SDIV || walk->inst->op == IR_SREM)
        return ranges[0].low > type.low || ranges[1].high != -1;
    Progression result = spans_exact_result(walk->inst, ranges[0], ranges[1]);
    bound_result(walk, ranges, &result);
    return result.low >= type.low && result.high <= type.high;
}

/* Each pair of signs is judged by itself. */
static bool cannot_overflow(const Walk *walk)
{
    Number left = tested_numbers(walk, 0);
    Number right = tested_numbers(walk, 1);
    for (int i = 0; i < 4; i++) {
        Range ranges[2] = {left.halves[i / 2], right.halves[i % 2]};
        if (!range_is_empty(ranges[0]) && !range_is_empty(ranges[1]) && !fits(walk, ranges))
            return false;
    }
    return true;
}

/* ---- Zero ---- */

static bool operands_differ(const Walk *walk)
{
    VEC_EACH(guard, &walk->guards) {
        Relation relation;
        IrValue limit = limit_of(walk, *guard, 0, &relation);
        if (limit && is_operand(walk, limit, 1) &&
            (relation == NUMBER_NE || relation == NUMBER_SLT || relation == NUMBER_SGT ||
             relation == NUMBER_ULT || relation == NUMBER_UGT))
            return true;
    }
    return false;
}

/* ---- Ways ---- */

static bool may_write(const IrInst *inst)
{
    return inst->op > IR_LOAD && inst->op != IR_BRANCH && inst->op != IR_JUMP;
}

/* The way goes on backward from `end`. Recurses at most MOST_BLOCKS deep. */
static bool is_safe_before(Walk *walk, IrValue end)
{
    const IrProgram *program = walk->program;
    IrBlockId id = ir_inst(program, end)->block;
    const IrBlock *block = ir_block(program, id);
    Walk way = *walk;
    way.blocks[way.block_count++] = id;
    for (IrValue at = end; !way.quiet && at >= block->insts.first; at--)
        way.quiet = may_write(ir_inst(program, at)) ? at : 0;
    if (way.guards.count && way.is_safe(&way))
        return true;
    bool safe = block->predecessors.count && way.block_count < MOST_BLOCKS;
    uint32_t known = way.guards.count;
    IR_EACH(edge, block->predecessors) {
        IrBlockId from = program->edges.items[edge];
        if (!safe || from >= id || ++way.work > MOST_WORK)
            return false;
        IrValue branch = code_terminator(program, from);
        bool tests = ir_inst(program, branch)->op == IR_BRANCH &&
                     code_successor(program, from, 0) != code_successor(program, from, 1);
        IrValue compare = tests ? code_operand(program, branch, 0) : 0;
        Relation relation = ir_inst(program, compare)->detail;
        way.guards.count = known;
        if (ir_inst(program, compare)->op == IR_COMPARE && ir_inst(program, compare)->block == from)
            way.guards.items[way.guards.count++] =
                (Guard){compare, (IrRelation)(code_successor(program, from, 0) == id
                                                  ? relation
                                                  : relation_negated(relation))};
        safe = is_safe_before(&way, branch);
    }
    walk->work = way.work;
    return safe;
}

bool precautions_prevent_overflow(Judge *judge, IrValue site, const Number operands[2])
{
    Walk walk = {judge,
                 judge->program,
                 ir_inst(judge->program, site),
                 {operands[0], operands[1]},
                 .is_safe = cannot_overflow};
    return is_safe_before(&walk, site);
}

bool precautions_prevent_zero(Judge *judge, IrValue value)
{
    IrValue site = code_root(judge->program, value);
    Walk walk = {judge, judge->program, ir_inst(judge->program, site), .is_safe = operands_differ};
    return walk.inst->op == IR_SUB && is_safe_before(&walk, site);
}
