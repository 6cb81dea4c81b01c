/* The findings of `check` as JSON. It lists what the text lists. */
#include "clients/check_result.h"

static json_t *steps_json(Report *report, const Steps *steps)
{
    json_t *all = json_array();
    VEC_EACH(step, steps) {
        json_t *item = report_position(report, step->position);
        json_object_set_new(item, "message", json_text(step->text));
        json_array_append_new(all, item);
    }
    return all;
}

static json_t *context_json(Report *report, const IdVec *calls)
{
    json_t *all = json_array();
    VEC_EACH(call, calls)
        if (*call)
            json_array_append_new(all, report_site(report, *call));
    return all;
}

json_t *check_entry_json(Report *report, const CheckResult *result, const CheckEntry *entry)
{
    static const char *const standings[] = {
        [STANDING_NEW] = "new", [STANDING_WORSE] = "worse", [STANDING_KNOWN] = "known"};
    const Finding *finding = entry->finding;
    json_t *item = finding->site ? report_site(report, finding->site) : json_object();
    json_object_update_new(item, report_position(report, finding->position));
    json_object_update_new(
        item,
        json_pack("{ss ss so so so so sb}", "kind", finding_kind_name(finding->kind), "verdict",
                  finding_verdict_name(finding->verdict), "message", json_text(finding->message),
                  "context", context_json(report, &finding->context), "steps",
                  steps_json(report, &finding->steps), "notes", steps_json(report, &finding->notes),
                  "repeats", entry->repeats));
    json_object_set_new(item, "fingerprint",
                        json_sprintf("%s:%u", entry->fingerprint, entry->ordinal));
    if (entry->suppression)
        json_object_set_new(item, "suppressed",
                            json_pack("{sI so}", "line",
                                      (json_int_t)entry->suppression->position.line, "reason",
                                      json_text(entry->suppression->reason)));
    else if (result->options->baseline && check_is_fault(finding))
        json_object_set_new(item, "baseline", json_string(standings[entry->standing]));
    return item;
}

static json_t *counts_json(const CheckCounts *counts)
{
    json_t *item = json_pack("{sI}", "operations", (json_int_t)check_operations(counts));
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_object_set_new(item, finding_verdict_name(verdict),
                            json_integer(counts->verdicts[verdict]));
    return item;
}

json_t *check_summary_json(const CheckResult *result)
{
    json_t *summary = counts_json(&result->total);
    json_t *kinds = json_object();
    for (CheckKind kind = 0; kind < CHECK_KIND_COUNT; kind++)
        if (check_operations(&result->kinds[kind]))
            json_object_set_new(kinds, finding_kind_name(kind), counts_json(&result->kinds[kind]));
    json_object_set_new(summary, "failing", json_integer(result->failing));
    json_object_set_new(summary, "repeats", json_integer(result->repeats));
    json_object_set_new(summary, "suppressed", json_integer(result->suppressed));
    json_object_set_new(summary, "known", json_integer(result->known));
    json_object_set_new(summary, "gone", json_integer(result->gone));
    json_object_set_new(summary, "remarks", json_integer(result->remarks));
    json_object_set_new(summary, "kinds", kinds);
    return summary;
}

void check_write_json(Report *report, const CheckResult *result)
{
    json_t *body = NULL;
    if (!report->summary_only) {
        json_t *findings = json_array();
        VEC_EACH(entry, &result->entries)
            if (entry->listed)
                json_array_append_new(findings, check_entry_json(report, result, entry));
        body = json_pack("{so so}", "findings", findings, "warnings",
                         steps_json(report, &result->problems));
    }
    report_json(report, check_summary_json(result), body);
}
