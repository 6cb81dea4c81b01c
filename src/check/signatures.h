/* Compares what one place takes a function or variable for with what it is.
 *
 * Each function says how the two differ, as a clause about the definition, or gives null. */
#ifndef WHITHER_CHECK_SIGNATURES_H
#define WHITHER_CHECK_SIGNATURES_H

#include "check/phrases.h"

/* By what the machine passes and returns. */
const char *signatures_of_call(Phrases *phrases, IrValue call, IrFunctionId callee);

/* By the source's types, where both are known. Qualifiers are ignored. */
const char *signatures_of_type(Phrases *phrases, IrTypeId taken, IrSymbolId symbol);

const char *signatures_of_declaration(Phrases *phrases, const IrDeclaration *declaration);

#endif
