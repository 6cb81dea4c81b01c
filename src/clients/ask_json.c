/* The answers of `ask` as JSON. */
#include "clients/ask_question.h"

#include <math.h>

const char *ask_alias_name(Alias alias)
{
    static const char *const names[] = {
        [ALIAS_NO] = "no", [ALIAS_MAY] = "may", [ALIAS_MUST] = "must"};
    return names[alias];
}

static const char *answer_name(Answer answer)
{
    static const char *const names[] = {
        [ANSWER_NEVER] = "never", [ANSWER_MAYBE] = "maybe", [ANSWER_ALWAYS] = "always"};
    return names[answer];
}

/* Jansson's integers have 64 bits and a sign; a bound beyond them is rounded towards `outward`. */
static json_t *bound_json(Wide bound, double outward)
{
    if (bound <= INT64_MAX)
        return json_integer((json_int_t)bound);
    double rounded = (double)bound;
    bool inward = outward < 0 ? (Wide)rounded > bound : (Wide)rounded < bound;
    return json_real(inward ? nextafter(rounded, outward) : rounded);
}

static const char *sign_name(const Bounds *bounds)
{
    if (bounds->low > 0)
        return "positive";
    if (bounds->high < 0)
        return "negative";
    if (bounds->low == 0)
        return bounds->high ? "non-negative" : "zero";
    return bounds->high ? "any" : "non-positive";
}

static json_t *bounds_json(const Bounds *bounds)
{
    json_t *item = json_pack("{s[oo] ss sb}", "range", bound_json(bounds->low, -INFINITY),
                             bound_json(bounds->high, INFINITY), "sign", sign_name(bounds),
                             "nonzero", bounds->nonzero);
    if (!bounds->stride && bounds->low <= INT64_MAX)
        json_object_set_new(item, "constant", json_integer((json_int_t)bounds->low));
    if (bounds->stride > 1 && bounds->stride <= INT64_MAX)
        json_object_set_new(item, "congruence",
                            json_pack("{sI sI}", "modulus", (json_int_t)bounds->stride, "remainder",
                                      (json_int_t)bounds->remainder));
    return item;
}

/* JSON has no infinity, so Jansson makes no number of it, and the bound becomes null. */
static json_t *real_json(Real real)
{
    json_t *bounds = real.low > real.high
                         ? NULL
                         : json_pack("[o?o?]", json_real(real.low), json_real(real.high));
    return json_pack("{so? sb}", "float_range", bounds, "nan", real.nan != 0);
}

static json_t *pointer_json(Report *report, const Subject *subject)
{
    const TargetSet *targets = subject->fact.targets;
    json_t *names = json_array();
    for (uint32_t i = 0; i < targets->count; i++) {
        g_autofree char *name = names_target(report->names, target_set_at(targets, i),
                                             ask_pointee_size(report->program, subject));
        json_array_append_new(names, json_text(name));
    }
    return json_pack("{so sb ss}", "targets", names, "unknown", targets->unknown, "null",
                     answer_name(subject->fact.null));
}

static json_t *subject_json(Report *report, const Question *question, const Subject *subject)
{
    const Fact *fact = &subject->fact;
    json_t *item = json_pack("{so}", "expr", json_text(subject->label));
    g_autofree char *variable = ask_promoted_target(report, question, subject);
    Bounds bounds;
    if (variable)
        json_object_update_new(item, json_pack("{s[o] sb ss}", "targets", json_text(variable),
                                               "unknown", false, "null", "never"));
    else if (ask_bounds(subject, &bounds))
        json_object_update_new(item, bounds_json(&bounds));
    else if (fact->exists && fact->has_real)
        json_object_update_new(item, real_json(fact->real));
    else if (fact->exists && fact->targets)
        json_object_update_new(item, pointer_json(report, subject));
    if (fact->exists)
        json_object_set_new(item, "initialized", json_string(answer_name(fact->initialized)));
    else if (subject->term.value)
        json_object_set_new(item, "fails", json_true());
    if (subject->is_stored)
        json_object_set_new(item, "read_later",
                            json_string(subject->read_later ? "maybe" : "never"));
    return item;
}

json_t *ask_outcome_json(Report *report, const Question *question, const Outcome *outcome)
{
    json_t *values = json_array();
    VEC_EACH(subject, &outcome->subjects)
        json_array_append_new(values, outcome->reachable
                                          ? subject_json(report, question, subject)
                                          : json_pack("{so}", "expr", json_text(subject->label)));
    return json_pack("{sb ss? so? so}", "reachable", outcome->reachable, "alias",
                     outcome->has_pair ? ask_alias_name(outcome->alias) : NULL, "disjoint",
                     outcome->has_pair ? json_boolean(outcome->disjoint) : NULL, "values", values);
}

static json_t *group_json(Report *report, const Question *question, const Outcome *group)
{
    json_t *calls = json_array();
    VEC_EACH(call, &group->calls) {
        json_t *via = json_array();
        VEC_EACH(site, &call->sites)
            json_array_append_new(via, report_site(report, *site));
        json_array_append_new(calls, json_pack("{so sb}", "via", via, "cut", call->cut));
    }
    json_t *item = json_pack("{so sb sb}", "calls", calls, "more_calls",
                             group->more_calls || group->is_rest, "rest", group->is_rest);
    json_object_update_new(item, ask_outcome_json(report, question, group));
    return item;
}

static json_t *question_json(Inquiry *inquiry, const Question *question)
{
    Report *report = inquiry->report;
    json_t *item = report_site(report, question->stop.site);
    if (question->callee)
        json_object_set_new(item, "call",
                            json_text(names_symbols(report->names)[question->callee]));
    json_object_update_new(item, ask_outcome_json(report, question, &question->merged));
    if (inquiry->options->by_context) {
        json_t *groups = json_array();
        VEC_EACH(group, &question->groups)
            json_array_append_new(groups, group_json(report, question, group));
        json_object_set_new(item, "contexts", groups);
    }
    return item;
}

void ask_write_json(Inquiry *inquiry)
{
    json_t *body = NULL;
    if (!inquiry->report->summary_only) {
        json_t *answers = json_array();
        VEC_EACH(question, &inquiry->questions)
            json_array_append_new(answers, question_json(inquiry, question));
        body = json_pack("{so}", "answers", answers);
    }
    report_json(
        inquiry->report,
        json_pack("{si si}", "answers", inquiry->questions.count, "reachable", inquiry->reachable),
        body);
}
