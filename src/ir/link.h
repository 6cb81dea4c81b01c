/* Joins units into one program as C's linker would. */
#ifndef WHITHER_IR_LINK_H
#define WHITHER_IR_LINK_H

#include "ir/ir.h"

/* `names[i]` is how messages call unit i. Fails on two strong definitions of one name, or on units
 * for different targets. The units are consumed either way. */
IrProgram *ir_link(IrProgram **units, const char *const *names, uint32_t count, GError **error);

#endif
