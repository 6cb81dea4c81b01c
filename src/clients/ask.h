/* The `ask` command: what is known of some values at some points of the program. */
#ifndef WHITHER_CLIENTS_ASK_H
#define WHITHER_CLIENTS_ASK_H

#include "clients/filter.h"
#include "clients/report.h"

typedef struct {
    char **calls;       /* Ask about the arguments at each call of these functions. */
    char **expressions; /* Or about these before the filter's line; null for all variables. */
    gboolean by_context;
} AskOptions;

bool ask_run(Report *report, const Filter *filter, const AskOptions *options, GError **error);

#endif
