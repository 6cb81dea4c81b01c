/* Compares what one place takes a function or variable for with what it is.
 *
 * Each function says how the two differ, as a clause about the definition, or gives null. */
#ifndef WHITHER_CHECK_SIGNATURES_H
#define WHITHER_CHECK_SIGNATURES_H

#include "check/phrases.h"

/* By what the machine passes and returns. */
const char *signatures_of_call(Phrases *phrases, IrValue call, IrFunctionId callee);

/* The same for the call that a library function makes of what it gets at `call`. To leave arguments
 * unread does no harm there, and one model may serve functions that pass more and fewer. */
const char *signatures_of_callback(Phrases *phrases, IrValue call, const Model *model,
                                   const ModelExpr *callback, IrFunctionId callee);

/* A model may leave out the last parameters, so only too few arguments show. */
const char *signatures_of_model(Phrases *phrases, IrValue call, const Model *callee);

/* By the source's types, where both are known. Qualifiers are ignored. */
const char *signatures_of_type(Phrases *phrases, IrTypeId taken, IrSymbolId symbol);

const char *signatures_of_declaration(Phrases *phrases, const IrDeclaration *declaration);

#endif
