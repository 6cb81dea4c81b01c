/* The `check` command: verdicts on the operations that could fail. */
#ifndef WHITHER_CLIENTS_CHECK_H
#define WHITHER_CLIENTS_CHECK_H

#include "check/finding.h"
#include "clients/filter.h"
#include "clients/report.h"

typedef struct Baseline Baseline;

typedef struct {
    CheckKinds kinds; /* Those to check. */
    CheckKinds named; /* Those that the user asked for by name. */
    gboolean all;
    Baseline *baseline; /* Null for none. */
    char *new_baseline; /* Where to write one, which accepts every finding. */
} CheckOptions;

bool check_run(Report *report, const Filter *filter, const CheckOptions *options, GError **error);

#endif
