/* One command from start to end: load, analyse, report, write. */
#ifndef WHITHER_CLI_RUN_H
#define WHITHER_CLI_RUN_H

#include "cli/options.h"

bool run_command(const Options *options, GError **error);

#endif
