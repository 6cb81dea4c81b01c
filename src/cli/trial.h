/* `observe --run`: instruments the program and runs it, in a scratch folder. */
#ifndef WHITHER_CLI_TRIAL_H
#define WHITHER_CLI_TRIAL_H

#include "cli/options.h"
#include "profile/profile.h"

/* The profile of one run for each --run, merged with each --profile. */
Profile *trial_record(const IrProgram *program, const GPtrArray *sources, const Options *options,
                      GError **error);

#endif
