/* The findings of `check` in SARIF 2.1.0, the OASIS format for the results of static analysis.
 *
 * Suppressed and known faults are results too, marked so that viewers can hide them. */
#include "clients/assumptions.h"
#include "clients/check_result.h"

#include <string.h>

#define SCHEMA \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT "SRCROOT"

/* Braces would be placeholders, and `table[i](x)` a link. */
static json_t *message(const char *raw)
{
    g_autoptr(GString) text = g_string_new(raw);
    g_string_replace(text, "{", "{{", 0);
    g_string_replace(text, "}", "}}", 0);
    if (strstr(raw, "](")) {
        g_string_replace(text, "[", "\\[", 0);
        g_string_replace(text, "]", "\\]", 0);
    }
    return json_pack("{so}", "text", json_text(text->str));
}

static json_t *artifact(const char *path)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    if (g_path_is_absolute(path))
        return json_pack("{ss+}", "uri", "file://", escaped);
    return json_pack("{ss ss}", "uri", escaped, "uriBaseId", ROOT);
}

static json_t *region(Report *report, IrPosition position)
{
    if (!position.line)
        return NULL;
    json_t *item = json_pack("{sI}", "startLine", (json_int_t)position.line);
    if (position.column) {
        json_object_set_new(item, "startColumn",
                            json_integer(report_utf16_column(report, position)));
    }
    return item;
}

/* `text` may be null. */
static json_t *location(Report *report, IrPosition position, const char *text)
{
    json_t *physical = NULL;
    if (position.file)
        physical = json_pack("{so so*}", "artifactLocation",
                             artifact(names_path(report->names, position.file)), "region",
                             region(report, position));
    return json_pack("{so* so*}", "physicalLocation", physical, "message",
                     text ? message(text) : NULL);
}

static json_t *site_location(Report *report, IrPosition position, IrValue site, const char *text)
{
    json_t *item = location(report, position, text);
    if (site) {
        const char *name = names_function(report->names, ir_function_of(report->program, site));
        json_object_set_new(item, "logicalLocations",
                            json_pack("[{so ss}]", "name", json_text(name), "kind", "function"));
    }
    return item;
}

static json_t *call_location(Report *report, IrValue call)
{
    return site_location(report, ir_inst(report->program, call)->position, call,
                         "called from here");
}

static json_t *code_flows(Report *report, const Finding *finding)
{
    if (!finding->steps.count)
        return NULL;
    json_t *steps = json_array();
    VEC_EACH(step, &finding->steps)
        json_array_append_new(
            steps, json_pack("{so}", "location", location(report, step->position, step->text)));
    json_array_append_new(steps, json_pack("{so}", "location",
                                           location(report, finding->position, finding->message)));
    return json_pack("[{s[{so}]}]", "threadFlows", "locations", steps);
}

static json_t *stacks(Report *report, const Finding *finding)
{
    if (!finding->context.count)
        return NULL;
    json_t *frames = json_pack("[{so}]", "location",
                               site_location(report, finding->position, finding->site, NULL));
    VEC_EACH(call, &finding->context)
        if (*call)
            json_array_append_new(frames,
                                  json_pack("{so}", "location", call_location(report, *call)));
    return json_pack("[{so}]", "frames", frames);
}

/* The items must differ, which their IDs see to. */
static void add_related(json_t *all, json_t *item)
{
    json_object_set_new(item, "id", json_integer((json_int_t)json_array_size(all) + 1));
    json_array_append_new(all, item);
}

static json_t *related_locations(Report *report, const Finding *finding)
{
    json_t *all = json_array();
    VEC_EACH(call, &finding->context)
        if (*call)
            add_related(all, call_location(report, *call));
    VEC_EACH(note, &finding->notes)
        add_related(all, location(report, note->position, note->text));
    return all;
}

/* Either every result of a run has this array, or none. */
static json_t *suppressions(Report *report, const CheckEntry *entry)
{
    const Suppression *comment = entry->suppression;
    if (comment)
        return json_pack("[{ss so so*}]", "kind", "inSource", "location",
                         location(report, comment->position, NULL), "justification",
                         *comment->reason ? json_text(comment->reason) : NULL);
    if (entry->standing == STANDING_KNOWN)
        return json_pack("[{ss ss}]", "kind", "external", "justification",
                         "It is in the baseline.");
    return json_array();
}

/* Only a result of the kind "fail" may have a level. */
static json_t *severity(const Finding *finding)
{
    if (check_is_fault(finding))
        return json_pack("{ss ss}", "kind", "fail", "level",
                         finding->verdict == VERDICT_CERTAIN ? "error" : "warning");
    return json_pack("{ss ss}", "kind", check_is_remark(finding->kind) ? "informational" : "open",
                     "level", "none");
}

static json_t *result_json(Report *report, const CheckResult *result, const CheckEntry *entry)
{
    static const char *const states[] = {
        [STANDING_NEW] = "new", [STANDING_WORSE] = "updated", [STANDING_KNOWN] = "unchanged"};
    const Finding *finding = entry->finding;
    json_t *item = json_pack("{ss si}", "ruleId", finding_kind_name(finding->kind), "ruleIndex",
                             finding->kind);
    json_object_update_new(item, severity(finding));
    json_object_update_new(
        item,
        json_pack("{so s[o] so* so* so s{so} so ss* s{ss sb}}", "message",
                  message(finding->message), "locations",
                  site_location(report, finding->position, finding->site, NULL), "codeFlows",
                  code_flows(report, finding), "stacks", stacks(report, finding),
                  "relatedLocations", related_locations(report, finding), "partialFingerprints",
                  "whither/v1", json_sprintf("%s:%u", entry->fingerprint, entry->ordinal),
                  "suppressions", suppressions(report, entry), "baselineState",
                  result->options->baseline ? states[entry->standing] : NULL, "properties",
                  "verdict", finding_verdict_name(finding->verdict), "repeats", entry->repeats));
    return item;
}

static json_t *driver(const CheckOptions *options)
{
    json_t *rules = json_array();
    for (CheckKind kind = 0; kind < CHECK_KIND_COUNT; kind++)
        json_array_append_new(
            rules, json_pack("{ss so so so s{sb ss}}", "id", finding_kind_name(kind),
                             "shortDescription", message(finding_kind_purpose(kind)),
                             "fullDescription", message(finding_kind_purpose(kind)), "help",
                             message(finding_kind_purpose(kind)), "defaultConfiguration", "enabled",
                             options->kinds >> kind & 1, "level",
                             check_is_remark(kind) ? "note" : "warning"));
    return json_pack("{ss ss so}", "name", "whither", "semanticVersion", WHITHER_VERSION, "rules",
                     rules);
}

static json_t *invocation(Report *report, const CheckResult *result)
{
    json_t *problems = json_array();
    VEC_EACH(problem, &result->problems)
        json_array_append_new(problems, json_pack("{ss so s[o]}", "level", "warning", "message",
                                                  message(problem->text), "locations",
                                                  location(report, problem->position, NULL)));
    return json_pack("{sb so}", "executionSuccessful", true, "toolConfigurationNotifications",
                     problems);
}

void check_write_sarif(Report *report, const CheckResult *result)
{
    json_t *results = json_array();
    VEC_EACH(entry, &result->entries)
        if (entry->listed || (entry->selected && check_is_fault(entry->finding) && !entry->repeats))
            json_array_append_new(results, result_json(report, result, entry));
    /* The root has no URI, so that the log is the same in every checkout. */
    json_t *run =
        json_pack("{s{so} s[o] s{s{so}} ss so s{so so}}", "tool", "driver", driver(result->options),
                  "invocations", invocation(report, result), "originalUriBaseIds", ROOT,
                  "description", message("The folder in which whither ran."), "columnKind",
                  "utf16CodeUnits", "results", results, "properties", "summary",
                  check_summary_json(result), "assumptions", assumptions_json(report));
    g_autoptr(json_t) log =
        json_pack("{ss ss s[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run);
    json_append(report->text.bytes, log, JSON_INDENT(2));
    g_string_append_c(report->text.bytes, '\n');
}
