/* Turns LLVM's IR into ours. No other layer that the analysis uses knows LLVM. */
#ifndef WHITHER_LOWER_LOWER_H
#define WHITHER_LOWER_LOWER_H

#include "ir/ir.h"

/* `pointer + LOWER_PROBE(number)` is just the pointer, and leaves an IR_PROBE of it. */
#define LOWER_PROBE "__whither_probe"

/* Reads bitcode or textual IR from `path`; messages and positions without debug information say
 * `name`. Damaged bitcode can crash LLVM, so call this in a process of its own. */
IrProgram *lower_file(const char *path, const char *name, GError **error);

#endif
