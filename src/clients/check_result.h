/* The findings that the user asks about, with their standing and their totals. */
#ifndef WHITHER_CLIENTS_CHECK_RESULT_H
#define WHITHER_CLIENTS_CHECK_RESULT_H

#include "clients/check.h"

typedef struct {
    const Finding *finding;
    bool listed;
} CheckEntry;

typedef struct {
    uint32_t verdicts[VERDICT_COUNT];
} CheckCounts;

typedef struct {
    Findings findings;
    VEC(CheckEntry) entries; /* In the order of the source. */
    CheckCounts kinds[CHECK_KIND_COUNT];
    CheckCounts total; /* Remarks are no operations, so they are not in it. */
    uint32_t remarks;
    uint32_t repeats; /* Of the certain and possible ones. */
    uint32_t failing; /* Those that set the exit status. */
} CheckResult;

/* Runs the checks. Clear the result whether or not this fails. */
bool check_result_make(CheckResult *result, Report *report, const Filter *filter,
                       const CheckOptions *options, GError **error);
void check_result_clear(CheckResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CheckResult, check_result_clear)

static inline bool check_is_remark(CheckKind kind)
{
    return kind == CHECK_DEAD_CODE;
}

uint32_t check_operations(const CheckCounts *counts);

json_t *check_entry_json(Report *report, const CheckEntry *entry);
json_t *check_summary_json(const CheckResult *result);

void check_write_text(Report *report, const CheckResult *result);
void check_write_json(Report *report, const CheckResult *result);

#endif
