/* Spells values and addresses as the C expressions that they came from, where types tell. */
#ifndef WHITHER_IR_SPELL_H
#define WHITHER_IR_SPELL_H

#include "ir/ir.h"

/* Both append to `to` and return the expression's type. Where they cannot tell, they return zero
 * and append nothing. `to` may be null if only the type is wanted. */
IrTypeId ir_spell_value(const IrProgram *program, IrValue value, GString *to);

/* The `size` bytes at `address`, such as `list->items[i].next`. Size zero is the largest fit. */
IrTypeId ir_spell_place(const IrProgram *program, IrValue address, uint64_t size, GString *to);

#endif
