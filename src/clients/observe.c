/* Gathers the findings, and puts them in an order that does not depend on the profile's files. */
#include "clients/observe.h"

#include "clients/observe_result.h"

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

static int compare_contradictions(gconstpointer left, gconstpointer right, gpointer data)
{
    const Observation *observation = data;
    const Contradiction *a = left;
    const Contradiction *b = right;
    int order = report_compare_sites(observation->report->program, a->access.inst, b->access.inst);
    order = order ? order : (int)a->kind - (int)b->kind;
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
    observation.verdict = observe_check(report->facts, &observation.matches);
    observation.measures = measures_take(report->facts, &observation.matches);
    if (invariants)
        observation.invariants = invariants_find(report->facts, profile, filter);
    observation.names = g_new0(char *, profile->objects.count);
    for (SeenObjectId id = 1; id < profile->objects.count; id++)
        observation.names[id] = matches_name(&observation.matches, report->names, id);
    vec_sort(&observation.verdict.contradictions, compare_contradictions, &observation);

    report->found = observation.verdict.contradictions.count;
    if (report->format == FORMAT_JSON)
        observation_write_json(&observation);
    else
        observation_write_text(&observation);

    for (SeenObjectId id = 1; id < profile->objects.count; id++)
        g_free(observation.names[id]);
    g_free(observation.names);
    invariants_clear(&observation.invariants);
    measures_clear(&observation.measures);
    vec_free(&observation.verdict.contradictions);
    matches_clear(&observation.matches);
}
