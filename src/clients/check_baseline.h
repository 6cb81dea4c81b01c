/* The findings that a project has accepted for now. The file is a stored format: every later
 * release must open version 1, and give its findings the same fingerprints. */
#ifndef WHITHER_CLIENTS_CHECK_BASELINE_H
#define WHITHER_CLIENTS_CHECK_BASELINE_H

#include "clients/check_result.h"

Baseline *baseline_read(const char *path, GError **error);
void baseline_free(Baseline *baseline);

/* Fails if the file holds something else than a baseline. */
bool baseline_may_write(const char *path, GError **error);

/* Of the faults that no comment suppresses. */
bool baseline_write(const char *path, Report *report, const CheckResult *result, GError **error);

/* Gives each entry that is a fault or `listed` its fingerprint. */
void baseline_add_fingerprints(Report *report, CheckResult *result);

/* Sets each fault's standing. Returns how many findings of these kinds only the baseline has. */
uint32_t baseline_match(const Baseline *baseline, CheckKinds kinds, CheckResult *result);

#endif
