/* Short ways from one instruction or block to another. */
#ifndef WHITHER_IR_CODE_H
#define WHITHER_IR_CODE_H

#include "ir/ir.h"

static inline IrValue code_operand(const IrProgram *program, IrValue value, uint32_t index)
{
    return ir_operand(program, ir_inst(program, value), index);
}

/* What an integer extension widens; any other value itself. */
static inline IrValue code_unextended(const IrProgram *program, IrValue value)
{
    IrOp op = ir_inst(program, value)->op;
    return op == IR_ZEXT || op == IR_SEXT ? code_operand(program, value, 0) : value;
}

static inline IrValue code_terminator(const IrProgram *program, IrBlockId block)
{
    return ir_block(program, block)->insts.first + ir_block(program, block)->insts.count - 1;
}

static inline IrBlockId code_successor(const IrProgram *program, IrBlockId block, uint32_t index)
{
    return program->edges.items[ir_block(program, block)->successors.first + index];
}

static inline bool code_same_position(IrPosition a, IrPosition b)
{
    return a.file == b.file && a.line == b.line && a.column == b.column;
}

/* Whether the result follows from the operands alone. */
static inline bool code_only_computes(const IrInst *inst)
{
    return inst->op == IR_ASSIGN || (inst->op >= IR_SELECT && inst->op <= IR_OPAQUE);
}

#endif
