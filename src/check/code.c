/* Likeness and guards only choose between `possible` and `unproved`; no proof rests on them. */
#include "check/code.h"

#include "domains/number.h"
#include "ir/values.h"

enum {
    EXPRESSION_DEPTH = 5,
    MOST_DOMINATORS = 64,
};

IrValue code_incoming(const IrProgram *program, IrValue phi, IrBlockId from)
{
    const IrBlock *block = ir_block(program, ir_inst(program, phi)->block);
    return code_operand(program, phi, ir_predecessor_index(program, block, from));
}

bool code_precedes(const IrProgram *program, IrValue first, IrValue second)
{
    if (first >= second || ir_function_of(program, first) != ir_function_of(program, second))
        return false;
    IrBlockId block = ir_inst(program, second)->block;
    while (block > ir_inst(program, first)->block)
        block = ir_block(program, block)->dominator;
    return block == ir_inst(program, first)->block;
}

bool code_is_users(const IrProgram *program, IrValue value)
{
    return !program->files.items[ir_inst(program, value)->position.file].system;
}

IrValue code_root(const IrProgram *program, IrValue value)
{
    for (;;) {
        value = ir_strip(program, value);
        IrOp op = ir_inst(program, value)->op;
        if (op != IR_SEXT && op != IR_ZEXT && op != IR_EXPECT)
            return value;
        value = code_operand(program, value, 0);
    }
}

static bool is_expression(const IrInst *inst)
{
    return inst->op == IR_LOAD || (inst->op >= IR_OFFSET && inst->op <= IR_BITCAST);
}

static bool alike(const IrProgram *program, IrValue a, IrValue b, int depth)
{
    const IrInst *x = ir_inst(program, code_root(program, a));
    const IrInst *y = ir_inst(program, code_root(program, b));
    if (x == y)
        return true;
    if (!depth || x->op != y->op || x->number != y->number || x->detail != y->detail ||
        !(is_expression(x) || x->op == IR_CONST || x->op == IR_ADDRESS))
        return false;
    for (uint32_t i = 0; i < x->operands.count; i++)
        if (!alike(program, ir_operand(program, x, i), ir_operand(program, y, i), depth - 1))
            return false;
    return true;
}

bool code_alike(const IrProgram *program, IrValue a, IrValue b)
{
    return alike(program, a, b, EXPRESSION_DEPTH);
}

static bool mentions(const IrProgram *program, IrValue value, IrValue part, int depth)
{
    if (code_alike(program, value, part))
        return true;
    const IrInst *inst = ir_inst(program, code_root(program, value));
    if (!depth || !is_expression(inst) || inst->op == IR_LOAD)
        return false;
    IR_EACH(at, inst->operands)
        if (mentions(program, program->operands.items[at], part, depth - 1))
            return true;
    return false;
}

bool code_mentions(const IrProgram *program, IrValue value, IrValue part)
{
    return mentions(program, value, part, EXPRESSION_DEPTH);
}

Address code_address(const IrProgram *program, IrValue address)
{
    Address found = {.base = address};
    const IrInst *inst = ir_inst(program, address);
    for (; inst->op == IR_OFFSET || inst->op == IR_INDEX; inst = ir_inst(program, found.base)) {
        if (inst->op == IR_OFFSET)
            found.offset = (int64_t)((uint64_t)found.offset + (uint64_t)inst->number);
        else if (!found.step)
            found.step = found.base;
        found.base = ir_operand(program, inst, 0);
    }
    found.named = inst->op == IR_SLOT || inst->op == IR_ADDRESS;
    return found;
}

/* Adds what it means that a branch on `condition` went that way. */
static void add_guard(const IrProgram *program, IrValue condition, bool holds, Guards *guards)
{
    condition = code_root(program, condition);
    const IrInst *inst = ir_inst(program, condition);
    if (inst->op == IR_COMPARE && guards->count < MOST_GUARDS)
        guards->items[guards->count++] =
            (Guard){condition, holds ? inst->detail : (IrRelation)relation_negated(inst->detail)};
}

/* After `a && b` holds, or `a || b` does not, a phi has come by its one edge without a constant. */
static IrBlockId add_edge(const IrProgram *program, IrBlockId from, IrBlockId to, Guards *guards)
{
    IrValue end = code_terminator(program, from);
    if (ir_inst(program, end)->op != IR_BRANCH)
        return from;
    bool holds = code_successor(program, from, 0) == to;
    const IrInst *condition = ir_inst(program, code_operand(program, end, 0));
    if (condition->op == IR_PHI && condition->block == from) {
        IrRange edges = ir_block(program, from)->predecessors;
        int64_t constant;
        if (ir_constant(program, ir_operand(program, condition, 0), &constant) &&
            (constant != 0) != holds) {
            add_guard(program, ir_operand(program, condition, edges.count - 1), holds, guards);
            return program->edges.items[edges.first + edges.count - 1] < from
                       ? program->edges.items[edges.first + edges.count - 1]
                       : from;
        }
    }
    add_guard(program, code_operand(program, end, 0), holds, guards);
    return from;
}

Guards code_guards(const IrProgram *program, IrBlockId block, IrBlockId next)
{
    Guards guards = {.count = 0};
    if (next)
        block = add_edge(program, block, next, &guards);
    for (int i = 0; i < MOST_DOMINATORS && ir_block(program, block)->dominator; i++) {
        const IrBlock *below = ir_block(program, block);
        block = below->predecessors.count == 1 ? add_edge(program, below->dominator, block, &guards)
                                               : below->dominator;
    }
    return guards;
}

Guard code_limit(const IrProgram *program, IrValue step)
{
    Guards guards = code_guards(program, ir_inst(program, step)->block, 0);
    for (const Guard *guard = guards.items; guard < guards.items + guards.count; guard++) {
        for (uint32_t side = 0; side < 2; side++) {
            IrValue other = code_root(program, code_operand(program, guard->compare, !side));
            if (ir_inst(program, other)->op != IR_CONST &&
                code_alike(program, code_operand(program, guard->compare, side),
                           code_operand(program, step, 1)))
                return *guard;
        }
    }
    return (Guard){0};
}
