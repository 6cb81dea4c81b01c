/* What can be read off SSA values without any analysis. */
#ifndef WHITHER_IR_VALUES_H
#define WHITHER_IR_VALUES_H

#include "base/idset.h"
#include "ir/ir.h"

/* The value behind any assignments to variables. */
IrValue ir_strip(const IrProgram *program, IrValue value);

bool ir_constant(const IrProgram *program, IrValue value, int64_t *number);

/* A copy of the narrow string literal that the value points into, or null. */
char *ir_literal(const IrProgram *program, IrValue value);

/* The function's parameter, counted from zero. */
static inline IrValue ir_parameter(const IrFunction *function, uint32_t index)
{
    return function->insts.first + index;
}

/* If the value is the difference of two addresses, perhaps scaled or negated, that IR_SUB. */
IrValue ir_address_difference(const IrProgram *program, IrValue value, bool *negated);

/* The same, or else the difference of two integers that are wide enough to be addresses. */
IrValue ir_word_difference(const IrProgram *program, IrValue value, bool *negated);

/* Which operand of the block's phis comes from this predecessor. */
uint32_t ir_predecessor_index(const IrProgram *program, const IrBlock *block, IrBlockId from);

bool ir_is_null(const IrProgram *program, IrValue value);

/* Whether the value is written as -x, as the index of `p - x` is. */
bool ir_is_negation(const IrProgram *program, IrValue value);

/* Sets of values. */
typedef struct {
    Bitmap acted_on;   /* Not only assigned or stored. */
    Bitmap as_address; /* Nor only compared or cast to an integer. */
} IrUses;

void ir_mark_uses(const IrProgram *program, IrUses *uses);

/* With `taken`, only the symbols whose address is used for more than a call, load or store. */
Bitmap ir_mentioned_symbols(const IrProgram *program, bool taken);

/* Whether the target has an operating system, so that low addresses hold nothing. */
bool ir_is_hosted(const IrProgram *program);

#endif
