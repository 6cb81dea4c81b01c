/* The findings, with their standing and their totals, and the forms in which they are written. */
#ifndef WHITHER_CLIENTS_CHECK_RESULT_H
#define WHITHER_CLIENTS_CHECK_RESULT_H

#include "clients/check.h"
#include "clients/check_source.h"

#define CHECK_DIGEST_SIZE 17 /* Hexadecimal digits, and a NUL. */

/* Beside the baseline. */
typedef enum {
    STANDING_NEW,
    STANDING_WORSE,
    STANDING_KNOWN
} Standing;

typedef struct {
    const Finding *finding;
    const Suppression *suppression;
    Standing standing;
    bool selected; /* By the filter. */
    bool repeats;  /* And the finding that comes first is not hidden by a filter or a baseline. */
    bool listed;
    char fingerprint[CHECK_DIGEST_SIZE];
    char near[CHECK_DIGEST_SIZE]; /* Of the code around it. */
    uint32_t ordinal;             /* Among those with this fingerprint, from one. */
} CheckEntry;

typedef struct {
    uint32_t verdicts[VERDICT_COUNT];
} CheckCounts;

typedef struct {
    const CheckOptions *options;
    Findings findings;
    CheckSource *source;
    VEC(CheckEntry) entries; /* In the order of the source. */
    Steps problems;          /* With comments that are meant to suppress. */

    /* Of what the filter selects. Remarks are no operations. */
    CheckCounts kinds[CHECK_KIND_COUNT], total;
    uint32_t remarks;
    uint32_t suppressed, known, repeats, failing; /* Each fault is in the first that fits. */
    uint32_t gone;                                /* From the baseline. */
} CheckResult;

/* Runs the checks. */
CheckResult check_result_new(Report *report, const Filter *filter, const CheckOptions *options);
void check_result_clear(CheckResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CheckResult, check_result_clear)

static inline bool check_is_remark(CheckKind kind)
{
    return kind == CHECK_DEAD_CODE;
}

static inline bool check_is_fault(const Finding *finding)
{
    return finding->verdict >= VERDICT_POSSIBLE && !check_is_remark(finding->kind);
}

uint32_t check_operations(const CheckCounts *counts);

json_t *check_entry_json(Report *report, const CheckResult *result, const CheckEntry *entry);
json_t *check_summary_json(const CheckResult *result);

void check_write_text(Report *report, const CheckResult *result);
void check_write_json(Report *report, const CheckResult *result);
void check_write_sarif(Report *report, const CheckResult *result);

#endif
