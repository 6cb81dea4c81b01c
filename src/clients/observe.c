/* Gathers the findings, and puts them in an order that does not depend on the profile's files. */
#include "clients/observe.h"

#include "clients/observe_bounds.h"
#include "clients/observe_result.h"
#include "clients/observe_values.h"

#include <inttypes.h>
#include <string.h>

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *observation_seen_names(const Observation *observation, const Seen *seen)
{
    GPtrArray *names = g_ptr_array_new();
    VEC_EACH(target, &seen->access.targets)
        g_ptr_array_add(names, observation->names[target->object]);
    g_ptr_array_sort(names, compare_names);
    for (guint i = names->len; i-- > 1;)
        if (g_str_equal(names->pdata[i], names->pdata[i - 1]))
            g_ptr_array_remove_index(names, i);
    return names;
}

char *contradiction_claim(const IrProgram *program, const Contradiction *found)
{
    if (found->event)
        return g_strdup_printf("%s: %s", finding_kind_name(found->check),
                               found->kind == CONTRADICTED_PROOF ? "proved never to fail"
                                                                 : "certain to fail");
    if (found->kind == CONTRADICTED_TRIPS)
        return g_strdup_printf("at most %" PRIu64 " trips", found->bound);
    if (found->kind == CONTRADICTED_HEAP)
        return g_strdup_printf("its calls allocate at most %" PRIu64 " bytes", found->bound);
    if (found->kind == CONTRADICTED_RANGE)
        return observed_number_text(&found->fact.number, observed_spell(program, found->key, NULL));
    if (found->kind == CONTRADICTED_NULL)
        return g_strdup(found->value ? "null" : "not null");
    return g_strdup(found->kind == CONTRADICTED_CONTEXT ? "no such calls lead to this function"
                                                        : "no run reaches this code");
}

char *contradiction_event(const IrProgram *program, const Contradiction *found)
{
    if (found->event)
        return g_strdup(found->event);
    if (found->kind == CONTRADICTED_TRIPS || found->kind == CONTRADICTED_HEAP)
        return g_strdup_printf("%" PRIu64, found->measured);
    if (found->kind == CONTRADICTED_NULL)
        return g_strdup(found->value ? "not null" : "null");
    if (found->kind != CONTRADICTED_RANGE)
        return g_strdup("it ran");
    Number value = number_of((uint32_t)found->fact.number.bits, found->value);
    return observed_number_text(&value, observed_spell(program, found->key, NULL));
}

static int compare_contradictions(gconstpointer left, gconstpointer right, gpointer data)
{
    const Observation *observation = data;
    const Contradiction *a = left;
    const Contradiction *b = right;
    int order = report_compare_sites(observation->report->program, a->access.inst, b->access.inst);
    order = order ? order : (int)a->kind - (int)b->kind;
    order = order ? order : (int)a->check - (int)b->check;
    order = order ? order : (int)a->access.kind - (int)b->access.kind;
    order = order
                ? order
                : g_strcmp0(observation->names[a->seen.object], observation->names[b->seen.object]);
    return order ? order : (a->count < b->count) - (a->count > b->count);
}

void observe_run(Report *report, const Filter *filter, bool invariants)
{
    const Profile *profile = report->profile;
    Observation observation = {report, profile, matches_find(report->facts, profile),
                               .wants_invariants = invariants};
    observation.comparison = observe_check(report->facts, report->thorough, &observation.matches);
    if (facts_has_contexts(report->facts))
        observe_bounds(report->facts, profile, &observation.comparison);
    observation.measures = measures_take(report->facts, &observation.matches);
    if (tiers_in_program(observation.matches.tiers) & TIERS_PM)
        observation.pmem = pmem_new(report->facts, report->depth, profile);
    if (invariants)
        observation.invariants = invariants_find(report->facts, profile, filter);
    observation.names = g_new0(char *, profile->objects.count);
    for (SeenObjectId id = 1; id < profile->objects.count; id++)
        observation.names[id] = matches_name(&observation.matches, report->names, id);
    vec_sort(&observation.comparison.contradictions, compare_contradictions, &observation);

    report->found = observation.comparison.contradictions.count;
    if (report->format == FORMAT_JSON)
        observation_write_json(&observation);
    else
        observation_write_text(&observation);

    for (SeenObjectId id = 1; id < profile->objects.count; id++)
        g_free(observation.names[id]);
    g_free(observation.names);
    g_clear_pointer(&observation.pmem, pmem_free);
    invariants_clear(&observation.invariants);
    measures_clear(&observation.measures);
    vec_free(&observation.comparison.contradictions);
    matches_clear(&observation.matches);
}
