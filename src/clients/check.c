/* Chooses which findings are listed and which fail the check, and counts them all. */
#include "clients/check.h"

#include "check/checker.h"
#include "clients/check_result.h"

static bool is_selected(const Filter *filter, const Finding *finding)
{
    IrFunctionId function = finding->site ? ir_function_of(filter->program, finding->site) : 0;
    return filter_has_position(filter, finding->position) && filter_has_function(filter, function);
}

static void count_operation(CheckResult *result, CheckKind kind, Verdict verdict)
{
    if (check_is_remark(kind))
        return;
    result->kinds[kind].verdicts[verdict]++;
    result->total.verdicts[verdict]++;
}

static void judge(CheckResult *result, CheckEntry *entry, const CheckOptions *options)
{
    const Finding *finding = entry->finding;
    bool remark = check_is_remark(finding->kind);
    bool fault = !remark && finding->verdict >= VERDICT_POSSIBLE;
    count_operation(result, finding->kind, finding->verdict);
    result->remarks += remark;
    result->repeats += fault && finding->repeats;
    result->failing += fault && !finding->repeats;
    entry->listed = options->all || (!finding->repeats &&
                                     (fault || (remark && options->named >> finding->kind & 1)));
}

bool check_result_make(CheckResult *result, Report *report, const Filter *filter,
                       const CheckOptions *options, G_GNUC_UNUSED GError **error)
{
    *result = (CheckResult){.findings = checker_run(report->facts, report->names, options->kinds)};
    for (CheckKind kind = 0; kind < CHECK_KIND_COUNT; kind++)
        VEC_EACH(site, &result->findings.proved[kind])
            if (filter_has(filter, *site))
                count_operation(result, kind, VERDICT_PROVED);
    VEC_EACH(finding, &result->findings.findings)
        if (is_selected(filter, finding))
            vec_push(&result->entries, (CheckEntry){.finding = finding});
    VEC_EACH(entry, &result->entries)
        judge(result, entry, options);
    return true;
}

void check_result_clear(CheckResult *result)
{
    vec_free(&result->entries);
    findings_clear(&result->findings);
}

uint32_t check_operations(const CheckCounts *counts)
{
    uint32_t operations = 0;
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        operations += counts->verdicts[verdict];
    return operations;
}

bool check_run(Report *report, const Filter *filter, const CheckOptions *options, GError **error)
{
    g_auto(CheckResult) result = {0};
    if (!check_result_make(&result, report, filter, options, error))
        return false;
    report->found = result.failing > 0;
    if (report->format == FORMAT_JSON)
        check_write_json(report, &result);
    else
        check_write_text(report, &result);
    return true;
}
