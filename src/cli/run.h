/* One command from start to end: load, analyse, report, write. */
#ifndef WHITHER_CLI_RUN_H
#define WHITHER_CLI_RUN_H

#include "cli/options.h"

/* Sets `*found` if the command found what makes the exit status 1. */
bool run_command(const Options *options, bool *found, GError **error);

#endif
