/* What each operation takes and gives. */
#ifndef WHITHER_IR_SIGNATURE_H
#define WHITHER_IR_SIGNATURE_H

#include "ir/ir.h"

/* Whether the number, classes and widths of the operands and the result suit the operation.
 * The operands must exist. */
bool ir_signature_holds(const IrProgram *program, const IrInst *inst);

#endif
