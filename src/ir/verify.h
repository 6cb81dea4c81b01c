/* Checks the invariants that ir.h states: in tests, and for bitcode from elsewhere. */
#ifndef WHITHER_IR_VERIFY_H
#define WHITHER_IR_VERIFY_H

#include "ir/ir.h"

/* Takes a unit or a linked program. The error names the first flaw and the item that has it. */
bool ir_verify(const IrProgram *program, GError **error);

#endif
