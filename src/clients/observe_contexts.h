/* The contexts of the analysis that answer for a recorded call string. */
#ifndef WHITHER_CLIENTS_OBSERVE_CONTEXTS_H
#define WHITHER_CLIENTS_OBSERVE_CONTEXTS_H

#include "facts/facts.h"
#include "profile/profile.h"

/* Ascending. The facts must have contexts. The caller frees the result. */
IdVec observed_contexts(Facts *facts, const Profile *profile, IrFunctionId function,
                        CallStringId string);

#endif
