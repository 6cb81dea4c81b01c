/* McCabe's cyclomatic complexity: one, and one for each further way that a decision can go. */
#ifndef WHITHER_BOUNDS_COMPLEXITY_H
#define WHITHER_BOUNDS_COMPLEXITY_H

#include "ir/ir.h"

uint32_t complexity_of(const IrProgram *program, IrFunctionId id);

#endif
