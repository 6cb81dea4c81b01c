/* An observation for programs. */
#include "clients/observe_result.h"
#include "clients/observe_values.h"

enum {
    MOST_SEEN_NAMES = 8 /* Chains of calls make thousands of names at one site. */
};

static void put(json_t *object, const char *key, uint64_t number)
{
    json_object_set_new(object, key, json_integer((json_int_t)MIN(number, INT64_MAX)));
}

static json_t *access_json(Report *report, Access access)
{
    json_t *item = report_site(report, access.inst);
    json_object_set_new(item, "access", json_string(access_kind_name(access.kind)));
    return item;
}

/* Takes `text`. */
static void put_text(json_t *object, const char *key, char *text)
{
    json_object_set_new(object, key, json_text(text));
    g_free(text);
}

static void put_expression(json_t *object, const IrProgram *program, SeenKey key)
{
    GString *name = g_string_new(NULL);
    observed_spell(program, key, name);
    put_text(object, "expression", g_string_free(name, false));
}

static json_t *contradiction_json(const Observation *observation, const Contradiction *found)
{
    static const char *const kinds[] = {
        [CONTRADICTED_OBJECT] = "object",   [CONTRADICTED_OFFSET] = "offset",
        [CONTRADICTED_CALLEE] = "callee",   [CONTRADICTED_UNREACHABLE] = "unreachable",
        [CONTRADICTED_CONTEXT] = "context", [CONTRADICTED_RANGE] = "range",
        [CONTRADICTED_NULL] = "null",       [CONTRADICTED_TIER] = "tier",
        [CONTRADICTED_TRIPS] = "trips",     [CONTRADICTED_HEAP] = "heap",
        [CONTRADICTED_PROOF] = "proved",    [CONTRADICTED_CERTAINTY] = "certain",
    };
    Report *report = observation->report;
    json_t *item =
        found->claim ? access_json(report, found->access) : report_site(report, found->access.inst);
    json_object_set_new(item, "kind", json_string(kinds[found->kind]));
    if (found->kind >= CONTRADICTED_RANGE)
        put_expression(item, report->program, found->key);
    if (found->kind >= CONTRADICTED_TRIPS) {
        put_text(item, "claimed", contradiction_claim(report->program, found));
        put_text(item, "value", contradiction_event(report->program, found));
    }
    if (found->event)
        json_object_update_new(item, json_pack("{ss ss}", "check", finding_kind_name(found->check),
                                               "event", found->event));
    if (found->count)
        put(item, "count", found->count);
    if (found->claim) {
        put(item, "set", sets_use(report->sets, found->claim, found->access.size));
        json_t *seen =
            json_pack("{so}", "object", json_text(observation->names[found->seen.object]));
        put(seen, "low", found->seen.low);
        put(seen, "high", found->seen.high);
        put(seen, "stride", found->seen.stride);
        json_object_set_new(item, "seen", seen);
    }
    const CallString *string =
        found->context ? profile_string(observation->profile, found->context) : &(CallString){0};
    json_t *calls = json_array();
    for (uint32_t i = 0; i < string->count; i++)
        json_array_append_new(calls, report_site(report, string->calls[i]));
    json_object_set_new(item, "calls", calls);
    return item;
}

static json_t *loose_json(const Observation *observation, const Tightness *row)
{
    json_t *item = access_json(observation->report, row->access);
    put(item, "count", row->seen->count);
    put(item, "claimed", row->claim->object_count);
    put(item, "touched", row->met);
    put(item, "set", sets_use(observation->report->sets, row->claim, row->access.size));
    g_autoptr(GPtrArray) names = observation_seen_names(observation, row->seen);
    json_t *seen = json_array();
    for (guint i = 0; i < MIN(names->len, MOST_SEEN_NAMES); i++)
        json_array_append_new(seen, json_text(names->pdata[i]));
    json_object_set_new(item, "seen", seen);
    put(item, "seen_count", names->len);
    return item;
}

static json_t *range_json(Report *report, const RangeTightness *row)
{
    json_t *item = report_site(report, row->key.id);
    put_expression(item, report->program, row->key);
    put_text(item, "claimed", observed_range_text(row->claimed));
    put_text(item, "seen", observed_range_text(row->seen));
    return item;
}

static json_t *unchecked_json(Report *report, const Seen *seen)
{
    json_t *item = access_json(report, access_at(report->program, seen->key.id, seen->key.other));
    put(item, "count", seen->count);
    put(item, "unattributed", seen->access.unattributed);
    put(item, "lost", seen->access.overflowed);
    return item;
}

static json_t *loop_json(Report *report, const Seen *seen)
{
    json_t *item = report_site(report, report_block_site(report->program, seen->key.id));
    put(item, "trips", seen->trips);
    return item;
}

static json_t *heap_json(Report *report, const SeenObject *site)
{
    json_t *item = report_site(report, site->id);
    put(item, "blocks", site->blocks);
    put(item, "peak_bytes", site->peak_bytes);
    return item;
}

static json_t *new_list(json_t *body, const char *key)
{
    json_t *list = json_array();
    json_object_set_new(body, key, list);
    return list;
}

static json_t *body_json(const Observation *observation)
{
    Report *report = observation->report;
    const Measures *measures = &observation->measures;
    json_t *body = json_object();
    json_t *list = new_list(body, "contradictions");
    VEC_EACH(found, &observation->comparison.contradictions)
        json_array_append_new(list, contradiction_json(observation, found));
    list = new_list(body, "unchecked");
    VEC_EACH(seen, &measures->unchecked)
        json_array_append_new(list, unchecked_json(report, *seen));
    list = new_list(body, "not_run");
    VEC_EACH(function, &measures->not_run)
        json_array_append_new(list, json_text(names_function(report->names, *function)));
    list = new_list(body, "loose");
    VEC_EACH(row, &measures->loose)
        json_array_append_new(list, loose_json(observation, row));
    list = new_list(body, "loose_ranges");
    VEC_EACH(row, &measures->loose_ranges)
        json_array_append_new(list, range_json(report, row));
    list = new_list(body, "loops");
    VEC_EACH(seen, &measures->loops)
        json_array_append_new(list, loop_json(report, *seen));
    list = new_list(body, "heap");
    VEC_EACH(site, &measures->heap)
        json_array_append_new(list, heap_json(report, &observation->profile->objects.items[*site]));
    if (observation->wants_invariants)
        json_object_set_new(body, "invariants", invariants_json(report, &observation->invariants));
    if (observation->pmem)
        json_object_set_new(body, "pmem", observed_shares_json(report, observation->pmem));
    sets_add_json(report->sets, body);
    return body;
}

static json_t *summary_json(const Observation *observation)
{
    const Measures *measures = &observation->measures;
    const Executions *executions = &observation->comparison.executions;
    json_t *summary = json_object();
    put(summary, "bounds_checked", observation->comparison.bounds);
    put(summary, "contradictions", observation->comparison.contradictions.count);
    put(summary, "processes", observation->profile->processes);
    put(summary, "functions", measures->functions.reachable);
    put(summary, "functions_run", measures->functions.run);
    put(summary, "blocks", measures->blocks.reachable);
    put(summary, "blocks_run", measures->blocks.run);
    put(summary, "accesses", measures->accesses.reachable);
    put(summary, "accesses_run", measures->accesses.run);
    put(summary, "exact", measures->exact);
    put(summary, "claimed", measures->claimed);
    put(summary, "touched", measures->met);
    put(summary, "ranges", measures->ranges);
    put(summary, "ranges_bounded", measures->bounded_ranges);
    put(summary, "ranges_exact", measures->exact_ranges);
    put(summary, "values", observation->comparison.values);
    put(summary, "executions", executions->all);
    put(summary, "agreed", executions->agreed);
    put(summary, "contradicted", executions->contradicted);
    put(summary, "undecided", executions->undecided);
    put(summary, "unattributed", executions->unattributed);
    put(summary, "lost", executions->lost);
    put(summary, "lost_calls", observation->profile->lost_calls);
    put(summary, "unmapped", observation->profile->unmapped);
    if (observation->wants_invariants)
        put(summary, "invariants", observation->invariants.count);
    if (observation->pmem)
        json_object_set_new(summary, "pmem", observed_error_json(observation->pmem));
    return summary;
}

void observation_write_json(const Observation *observation)
{
    report_json(observation->report, summary_json(observation),
                observation->report->summary_only ? NULL : body_json(observation));
}
