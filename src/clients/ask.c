/* Answers each question over all contexts, and on request in each. Whatever is per context is
 * worked out afresh there, down to which assignments reach the line. */
#include "clients/ask_question.h"

#include "facts/liveness.h"

#include <stdlib.h>

/* After this many different answers, the remaining contexts share one. */
#define GROUP_LIMIT 32U

/* Writing one bit-field computes a new word from the old, and what is computed counts as set. So a
 * field is known to be set only if its word started out set, or if no bit of the word is left open.
 */
static bool is_surely_set(Facts *facts, Point point, const Term *field)
{
    Fact word = facts_evaluate(facts, point, field->word);
    if (word.has_number && range_is_constant(number_signed(&word.number)))
        return true;
    const TargetSet *places = facts_evaluate(facts, point, field->address).targets;
    for (uint32_t i = 0; places && i < places->count; i++)
        if (facts_object(facts, target_set_at(places, i).object)->kind != OBJECT_GLOBAL)
            return false;
    return places && !places->unknown;
}

static void evaluate(Facts *facts, Point point, Subject *subject)
{
    const Term *term = &subject->term;
    if (term->value && term->value->kind == EXPRESSION_OPERAND)
        subject->fact = facts_value(facts, point, (uint32_t)term->value->number);
    else if (term->value)
        subject->fact = facts_evaluate(facts, point, term->value);
    if (term->word && subject->fact.exists && subject->fact.initialized == ANSWER_ALWAYS &&
        !is_surely_set(facts, point, term))
        subject->fact.initialized = ANSWER_MAYBE;
    bool is_promoted = term->promoted && !term->points_to_type;
    subject->is_stored = is_promoted || term->address;
    if (is_promoted)
        subject->read_later = liveness_of_variable(facts, point, term->promoted);
    else if (term->address)
        subject->read_later =
            term->is_volatile || liveness_of_memory(facts, point, term->address, term->size);
}

static void compare_pointers(Facts *facts, Point point, Outcome *outcome)
{
    const Term *pair[2];
    size_t count = 0;
    VEC_EACH(subject, &outcome->subjects)
        if (count < 2 && ask_is_pointer(subject))
            pair[count++] = &subject->term;
    if (count < 2)
        return;
    outcome->has_pair = true;
    if (pair[0]->value && pair[1]->value) {
        outcome->alias = facts_alias(facts, point, pair[0]->value, pair[1]->value);
        outcome->disjoint = outcome->alias == ALIAS_NO &&
                            facts_disjoint(facts, point, pair[0]->value, pair[1]->value);
    } else {
        /* The program never takes the address of a promoted variable. */
        bool same = !pair[0]->value && !pair[1]->value && pair[0]->promoted == pair[1]->promoted;
        outcome->alias = same ? ALIAS_MUST : ALIAS_NO;
    }
}

static bool answer(Inquiry *inquiry, const Question *question, const IdVec *contexts,
                   Outcome *outcome, GError **error)
{
    Facts *facts = inquiry->report->facts;
    Point point = {question->stop.before, .contexts = contexts};
    if (!ask_list_subjects(inquiry, question, point, &outcome->subjects, error))
        return false;
    outcome->reachable = facts_reachable_in(facts, point);
    if (!outcome->reachable)
        return true;
    VEC_EACH(subject, &outcome->subjects)
        evaluate(facts, point, subject);
    if (question->callee || inquiry->options->expressions)
        compare_pointers(facts, point, outcome);
    return true;
}

static void free_outcome(Outcome *outcome)
{
    VEC_EACH(call, &outcome->calls)
        vec_free(&call->sites);
    vec_free(&outcome->calls);
    vec_free(&outcome->contexts);
    vec_free(&outcome->subjects);
}

/* Two answers are equal if they read the same. `groups` maps each text to its group's index. */
static bool add_to_group(Inquiry *inquiry, Question *question, ContextId context,
                         GHashTable *groups, GError **error)
{
    Outcome outcome = {0};
    if (!answer(inquiry, question, &(IdVec){&context, 1, 1}, &outcome, error)) {
        free_outcome(&outcome);
        return false;
    }
    g_autoptr(json_t) json = ask_outcome_json(inquiry->report, question, &outcome);
    char *key = json_dumps(json, JSON_COMPACT);
    const uint32_t *known = g_hash_table_lookup(groups, key);
    uint32_t index = known ? *known : question->groups.count;
    if (known)
        free_outcome(&outcome);
    else
        vec_push(&question->groups, outcome);
    g_hash_table_insert(groups, key, g_memdup2(&index, sizeof index));
    vec_push(&question->groups.items[index].contexts, context);
    return true;
}

static bool answer_by_context(Inquiry *inquiry, Question *question, GError **error)
{
    Report *report = inquiry->report;
    IrFunctionId function = ir_function_of(report->program, question->stop.site);
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, free, g_free);
    Outcome rest = {.is_rest = true};
    VEC_EACH(context, facts_contexts(report->facts, function)) {
        if (report->limit && question->groups.count == MAX(report->limit, GROUP_LIMIT))
            vec_push(&rest.contexts, *context);
        else if (!add_to_group(inquiry, question, *context, groups, error))
            return false;
    }
    VEC_EACH(group, &question->groups)
        ask_list_call_strings(report, group);
    if (!rest.contexts.count)
        return true;
    vec_push(&question->groups, rest);
    return answer(inquiry, question, &rest.contexts, &vec_last(&question->groups), error);
}

static bool answer_all(Inquiry *inquiry, GError **error)
{
    bool by_context = inquiry->options->by_context && facts_has_contexts(inquiry->report->facts);
    VEC_EACH(question, &inquiry->questions) {
        if (!answer(inquiry, question, NULL, &question->merged, error) ||
            (by_context && question->merged.reachable &&
             !answer_by_context(inquiry, question, error)))
            return false;
        inquiry->reachable += question->merged.reachable;
    }
    return true;
}

static void free_inquiry(Inquiry *inquiry)
{
    VEC_EACH(question, &inquiry->questions) {
        free_outcome(&question->merged);
        VEC_EACH(group, &question->groups)
            free_outcome(group);
        vec_free(&question->groups);
    }
    vec_free(&inquiry->questions);
    arena_free(&inquiry->arena);
}

bool ask_run(Report *report, const Filter *filter, const AskOptions *options, GError **error)
{
    Inquiry inquiry = {report, .options = options};
    bool ok = (options->calls ? ask_find_calls : ask_find_line)(&inquiry, filter, error) &&
              answer_all(&inquiry, error);
    if (ok)
        (report->format == FORMAT_JSON ? ask_write_json : ask_write_text)(&inquiry);
    free_inquiry(&inquiry);
    return ok;
}
