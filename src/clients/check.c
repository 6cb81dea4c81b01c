/* Chooses which findings are listed and which fail the check, and counts them all. */
#include "clients/check.h"

#include "check/checker.h"
#include "clients/check_baseline.h"

static bool is_selected(const Filter *filter, const Finding *finding)
{
    IrFunctionId function = finding->site ? ir_function_of(filter->program, finding->site) : 0;
    return filter_has_position(filter, finding->position) && filter_has_function(filter, function);
}

static CheckEntry new_entry(CheckResult *result, const Filter *filter, const Finding *finding)
{
    const CheckOptions *options = result->options;
    CheckEntry entry = {finding, check_source_suppression(result->source, finding),
                        .selected = is_selected(filter, finding), .repeats = finding->repeats};
    bool named = check_is_remark(finding->kind) && options->named >> finding->kind & 1;
    entry.listed =
        entry.selected && (options->all || (named && !entry.suppression && !entry.repeats));
    if (options->new_baseline && check_is_fault(finding) && !entry.suppression)
        entry.standing = STANDING_KNOWN;
    return entry;
}

/* ---- One finding for each cause ---- */

static bool is_hidden(const CheckEntry *entry)
{
    return !entry->selected || entry->standing == STANDING_KNOWN;
}

static uint64_t cause_of(const Finding *finding)
{
    IrPosition start = finding->steps.count ? finding->steps.items[0].position : finding->position;
    return map_key(start.file, start.line);
}

/* Where a filter or the baseline hides the first finding of a cause, the next takes its place. */
static void promote_repeats(CheckResult *result)
{
    Map told = {0};
    bool any_hidden = false;
    VEC_EACH(entry, &result->entries) {
        if (!check_is_fault(entry->finding) || entry->repeats)
            continue;
        any_hidden |= is_hidden(entry);
        if (!is_hidden(entry))
            map_put(&told, cause_of(entry->finding), 1);
    }
    VEC_EACH(entry, &result->entries) {
        if (any_hidden && check_is_fault(entry->finding) && !is_hidden(entry) &&
            !map_get(&told, cause_of(entry->finding))) {
            entry->repeats = false;
            map_put(&told, cause_of(entry->finding), 1);
        }
    }
    map_free(&told);
}

/* ---- Totals ---- */

static void count_operation(CheckResult *result, CheckKind kind, Verdict verdict)
{
    if (check_is_remark(kind))
        return;
    result->kinds[kind].verdicts[verdict]++;
    result->total.verdicts[verdict]++;
}

static void count_entry(CheckResult *result, CheckEntry *entry)
{
    /* One cause counts once. */
    count_operation(result, entry->finding->kind,
                    entry->repeats ? VERDICT_UNPROVED : entry->finding->verdict);
    result->remarks += check_is_remark(entry->finding->kind);
    if (!check_is_fault(entry->finding))
        return;
    if (entry->suppression) {
        result->suppressed++;
    } else if (entry->standing == STANDING_KNOWN) {
        result->known++;
    } else if (entry->repeats) {
        result->repeats++;
    } else {
        result->failing++;
        entry->listed = true;
    }
}

uint32_t check_operations(const CheckCounts *counts)
{
    uint32_t operations = 0;
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        operations += counts->verdicts[verdict];
    return operations;
}

CheckResult check_result_new(Report *report, const Filter *filter, const CheckOptions *options)
{
    CheckResult result = {options, checker_run(report->facts, report->names, options->kinds),
                          .source = check_source_new(report)};
    for (IrFileId file = 1; file < report->program->files.count; file++)
        if (!report->program->files.items[file].system &&
            filter_has_position(filter, (IrPosition){.file = file}))
            check_source_add_problems(result.source, file, &result.problems);
    VEC_EACH(finding, &result.findings.findings)
        vec_push(&result.entries, new_entry(&result, filter, finding));
    baseline_add_fingerprints(report, &result);
    if (options->baseline)
        result.gone = baseline_match(options->baseline, options->kinds, &result);
    promote_repeats(&result);
    VEC_EACH(entry, &result.entries)
        if (entry->selected)
            count_entry(&result, entry);
    for (CheckKind kind = 0; kind < CHECK_KIND_COUNT; kind++)
        VEC_EACH(site, &result.findings.proved[kind])
            if (filter_has(filter, *site))
                count_operation(&result, kind, VERDICT_PROVED);
    return result;
}

void check_result_clear(CheckResult *result)
{
    vec_free(&result->entries);
    steps_clear(&result->problems);
    check_source_free(result->source);
    findings_clear(&result->findings);
}

bool check_run(Report *report, const Filter *filter, const CheckOptions *options, GError **error)
{
    g_auto(CheckResult) result = check_result_new(report, filter, options);
    report->found = result.failing > 0;
    if (report->format == FORMAT_SARIF)
        check_write_sarif(report, &result);
    else if (report->format == FORMAT_JSON)
        check_write_json(report, &result);
    else
        check_write_text(report, &result);
    return !options->new_baseline || baseline_write(options->new_baseline, report, &result, error);
}
