/* The contexts of the analysis that answer for a recorded call string. */
#ifndef WHITHER_CLIENTS_OBSERVE_CONTEXTS_H
#define WHITHER_CLIENTS_OBSERVE_CONTEXTS_H

#include "facts/facts.h"
#include "profile/profile.h"

/* The sites whose calls a run sees as coming from outside the program: zero, and those in the stubs
 * that lowering makes for ifuncs. The caller frees the result. */
IdVec observed_outside_sites(const IrProgram *program);

/* Ascending. The facts must have contexts. The caller frees the result. */
IdVec observed_contexts(Facts *facts, const Profile *profile, const IdVec *outside,
                        IrFunctionId function, CallStringId string);

#endif
