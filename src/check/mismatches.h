/* What the two halves of `type-mismatch` share. */
#ifndef WHITHER_CHECK_MISMATCHES_H
#define WHITHER_CHECK_MISMATCHES_H

#include "check/operation.h"

static inline const char *mismatches_name(Judge *judge, IrSymbolId symbol)
{
    return phrase(&judge->phrases, "`%s`",
                  ir_text(judge->program, ir_symbol(judge->program, symbol)->name));
}

/* `miscalled` has the pairs of a unit and a symbol for which a direct call was reported. */
void mismatches_judge_declarations(Judge *judge, const Map *miscalled);

#endif
