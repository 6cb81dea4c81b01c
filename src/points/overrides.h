/* Lets models stand for the inline functions of a library's headers. */
#ifndef WHITHER_POINTS_OVERRIDES_H
#define WHITHER_POINTS_OVERRIDES_H

#include "ir/ir.h"
#include "models/models.h"

/* Makes each static function whose model `overrides` a mere declaration. Its body keeps its IDs,
 * but nothing leads there. */
void overrides_apply(IrProgram *program, const Models *models);

static inline bool overrides_hide(const IrProgram *program, IrFunctionId function)
{
    return ir_symbol(program, ir_function(program, function)->symbol)->function != function;
}

#endif
