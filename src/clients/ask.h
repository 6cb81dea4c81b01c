/* The `ask` command: what is known of some values at some points of the program. */
#ifndef WHITHER_CLIENTS_ASK_H
#define WHITHER_CLIENTS_ASK_H

#include "clients/report.h"

typedef struct {
    char **calls; /* Ask about the arguments at each call of these functions. */
} AskOptions;

bool ask_run(Report *report, const AskOptions *options, GError **error);

#endif
