/* Dependencies as JSON. */
#include "clients/deps_result.h"

#include "clients/assumptions.h"

static json_t *name_json(const DepsResult *result, uint32_t variable)
{
    return json_text(result->variables->items[variable].name);
}

static json_t *steps_json(const DepsResult *result, uint32_t output, Dependency dependency)
{
    json_t *all = json_array();
    DepsSteps steps = deps_why(result->deps, output, dependency);
    VEC_EACH(step, &steps) {
        json_t *item = step->inst ? report_site(result->report, step->inst)
                                  : json_pack("{so}", "kept_in", name_json(result, step->variable));
        if (step->inst)
            json_object_set_new(item, "decides", json_boolean(step->decides));
        json_array_append_new(all, item);
    }
    vec_free(&steps);
    return all;
}

static json_t *dependency_json(const DepsResult *result, uint32_t output, Dependency dependency,
                               bool why)
{
    json_t *item = json_pack("{so ss}", "name", name_json(result, dependency.input), "kind",
                             dependency.control ? "control" : "data");
    if (dependency.delay)
        json_object_update_new(item, json_pack("{si sb}", "delay", dependency.delay, "recurring",
                                               dependency.recurring));
    if (why)
        json_object_set_new(item, "why", steps_json(result, output, dependency));
    return item;
}

static json_t *row_json(const DepsResult *result, const DepsRow *row)
{
    json_t *inputs = json_array();
    json_t *delayed = result->delayed ? json_array() : NULL;
    VEC_EACH(dependency, &row->inputs)
        json_array_append_new(
            dependency->delay ? delayed : inputs,
            dependency_json(result, row->output, *dependency, result->question->why));
    const IdVec *others = &result->variables->items[row->output].aliases;
    json_t *aliases = others->count ? json_array() : NULL;
    VEC_EACH(alias, others)
        json_array_append_new(aliases, name_json(result, *alias));
    return json_pack("{so so so* so*}", "name", name_json(result, row->output), "inputs", inputs,
                     "delayed", delayed, "aliases", aliases);
}

static json_t *notes_json(const DepsResult *result)
{
    json_t *all = assumptions_json(result->report);
    VEC_EACH(note, deps_notes(result->deps)) {
        DepsWording wording = deps_note_wording(note->kind);
        json_array_append_new(all, json_pack("{ss so* ss}", "kind", wording.key, "name",
                                             note->subject ? json_text(note->subject) : NULL,
                                             "message", wording.message));
    }
    return all;
}

static void add_lists(const DepsResult *result, json_t *body)
{
    json_t *outputs = json_array();
    VEC_EACH(row, &result->rows)
        json_array_append_new(outputs, row_json(result, row));
    json_t *violations = json_array();
    VEC_EACH(violation, &result->violations)
        json_array_append_new(
            violations,
            json_pack("{so so so}", "rule", json_text(violation->rule), "output",
                      name_json(result, violation->output), "input",
                      dependency_json(result, violation->output, violation->dependency, true)));
    json_object_update_new(body, json_pack("{so so}", "outputs", outputs, "forbidden", violations));
}

void deps_write_json(const DepsResult *result)
{
    uint32_t count = 0;
    VEC_EACH(row, &result->rows)
        count += row->inputs.count;
    json_t *summary = json_pack("{so si si si si}", "entry", json_text(result->entry), "outputs",
                                result->rows.count, "dependencies", count, "rules",
                                result->rule_count, "forbidden", result->violations.count);
    json_t *body = json_pack("{so}", "assumptions", notes_json(result));
    if (!result->report->summary_only)
        add_lists(result, body);
    report_json(result->report, summary, body);
}
