/* Words for the analysis's assumptions. */
#include "clients/assumptions.h"

enum {
    MOST_SUBJECTS = 5
};

typedef struct {
    const char *key, *message;
} Wording;

static const Wording wordings[] = {
    [ASSUME_UNKNOWN_FUNCTION] = {"unknown-function",
                                 "functions without source or model may touch all that escapes"},
    [ASSUME_UNKNOWN_VARIABLE] = {"unknown-variable",
                                 "variables without definition or model may hold anything"},
    [ASSUME_ASSEMBLY] = {"assembly", "assembly touches only its operands and what they lead to"},
    [ASSUME_OPEN_PROGRAM] =
        {"open-program",
         "execution does not start at main, so callers and their arguments are unknown"},
    [ASSUME_FIELDS_MERGED] = {"fields-merged", "a budget merged the offsets within objects"},
    [ASSUME_OBJECTS_POOLED] = {"objects-pooled", "a budget pooled objects in the widest sets"},
    [ASSUME_WRAPPER_MERGED] = {"wrapper-merged",
                               "a budget merged the calls of allocation wrappers"},
    [ASSUME_CONTEXTS_MERGED] = {"contexts-merged",
                                "a budget merged some calling contexts of functions"},
    [ASSUME_BASE_FACTS] = {"base-facts",
                           "a budget left some calls of functions to the base analysis"},
};

/* Null for one that is about the whole program. */
static char *subject_of(Report *report, const Assumption *assumption)
{
    if (assumption->symbol)
        return g_strdup(names_symbols(report->names)[assumption->symbol]);
    if (assumption->object)
        return g_strdup(names_object(report->names, assumption->object));
    if (assumption->site)
        return g_strdup(
            names_position(report->names, ir_inst(report->program, assumption->site)->position));
    return assumption->count ? g_strdup_printf("%u objects", assumption->count) : NULL;
}

json_t *assumptions_json(Report *report)
{
    json_t *all = json_array();
    if (!report->facts)
        return all;
    VEC_EACH(assumption, facts_assumptions(report->facts)) {
        g_assert(assumption->kind < G_N_ELEMENTS(wordings));
        g_autofree char *subject = subject_of(report, assumption);
        Wording wording = wordings[assumption->kind];
        json_t *item = json_pack("{ss so* ss}", "kind", wording.key, "name",
                                 subject ? json_text(subject) : NULL, "message", wording.message);
        if (assumption->kind == ASSUME_CONTEXTS_MERGED)
            json_object_set_new(item, "depth", json_integer(assumption->count));
        if (assumption->site)
            json_object_update_new(item, report_site(report, assumption->site));
        json_array_append_new(all, item);
    }
    return all;
}

static void print_kind(Report *report, AssumptionKind kind)
{
    Text *text = &report->text;
    uint32_t count = 0;
    VEC_EACH(assumption, facts_assumptions(report->facts)) {
        if (assumption->kind != kind || ++count > MOST_SUBJECTS)
            continue;
        if (count == 1) {
            text_add(text, STYLE_WARNING, "Note:");
            text_add(text, STYLE_PLAIN, " %s", wordings[kind].message);
        }
        g_autofree char *subject = subject_of(report, assumption);
        if (subject) {
            text_add(text, STYLE_PLAIN, count == 1 ? ":\n      " : ", ");
            text_put(text, STYLE_PLAIN, subject);
        }
    }
    if (count > MOST_SUBJECTS)
        text_add(text, STYLE_FAINT, " and %u more (--format json lists all)",
                 count - MOST_SUBJECTS);
    if (count)
        text_add(text, STYLE_PLAIN, "\n");
}

void assumptions_print(Report *report)
{
    for (AssumptionKind kind = 0; report->facts && kind < G_N_ELEMENTS(wordings); kind++)
        print_kind(report, kind);
}
