/* Checks the invariants that ir.h states, for tests of whatever builds or changes a program. */
#ifndef WHITHER_IR_VERIFY_H
#define WHITHER_IR_VERIFY_H

#include "ir/ir.h"

/* Takes a unit or a linked program. The error names the first flaw and the item that has it. */
bool ir_verify(const IrProgram *program, GError **error);

#endif
