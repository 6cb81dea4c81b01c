/* The answers of `ask` for a person: a line for each value, and below it what else is of note. */
#include "clients/ask_question.h"
#include "clients/assumptions.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    INDENT = 4
};

static void print_wide(Text *text, const char *before, Wide number)
{
    text_add(text, STYLE_PLAIN, "%s%s%" PRIu64, before, number < 0 ? "-" : "",
             (uint64_t)(number < 0 ? -number : number));
}

static void print_bounds(Text *text, const Bounds *bounds)
{
    print_wide(text, "", bounds->low);
    if (!bounds->stride)
        return;
    bool is_pair = bounds->low + bounds->stride == bounds->high;
    print_wide(text, is_pair && bounds->stride > 1 ? " or " : " to ", bounds->high);
    if (!is_pair && bounds->stride > 1)
        print_wide(text, " in steps of ", bounds->stride);
    if (bounds->nonzero && bounds->low < 0 && bounds->high > 0 && !bounds->remainder)
        text_add(text, STYLE_PLAIN, ", not 0");
}

void ask_print_real(Text *text, Real real)
{
    int digits = real.bits == 32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    if (real.low <= real.high)
        text_add(text, STYLE_PLAIN, "%.*g", digits, real.low);
    if (real.low < real.high)
        text_add(text, STYLE_PLAIN, " to %.*g", digits, real.high);
    if (real.nan)
        text_add(text, STYLE_PLAIN, real.low <= real.high ? ", or NaN" : "NaN");
}

static bool lists_targets(const Subject *subject)
{
    const Fact *fact = &subject->fact;
    return fact->exists && fact->initialized != ANSWER_NEVER && fact->targets &&
           fact->null != ANSWER_ALWAYS;
}

static void print_value(Report *report, const Question *question, const Subject *subject)
{
    Text *text = &report->text;
    const Fact *fact = &subject->fact;
    g_autofree char *variable = ask_promoted_target(report, question, subject);
    Bounds bounds;
    if (variable)
        text_put(text, STYLE_TARGET, variable);
    else if (!subject->term.value)
        text_add(text, STYLE_PLAIN, "no single value");
    else if (!fact->exists)
        text_add(text, STYLE_WARNING, "cannot be evaluated in any run");
    else if (fact->initialized == ANSWER_NEVER)
        text_add(text, STYLE_WARNING, "not initialised");
    else if (fact->targets)
        text_add(text, STYLE_TARGET, "null");
    else if (ask_bounds(subject, &bounds))
        print_bounds(text, &bounds);
    else if (fact->has_real && !real_is_any(fact->real))
        ask_print_real(text, fact->real);
    else
        text_add(text, STYLE_PLAIN, "any value");
}

static void print_notes(Report *report, const Subject *subject, bool own_line, size_t column)
{
    const char *notes[4] = {0};
    size_t count = 0;
    if (lists_targets(subject))
        notes[count++] = subject->fact.null == ANSWER_NEVER ? "never null" : "may be null";
    if (subject->fact.exists && subject->fact.initialized == ANSWER_MAYBE)
        notes[count++] = "may be uninitialised";
    if (subject->is_stored && !subject->read_later)
        notes[count++] = "never read again";
    g_autofree char *all = g_strjoinv(", ", (char **)notes);
    if (count)
        text_add(&report->text, STYLE_FAINT, "%*s(%s)", own_line ? (int)column : 2, "", all);
    text_add(&report->text, STYLE_PLAIN, "\n");
}

static void print_outcome(Report *report, const Question *question, const Outcome *outcome,
                          int indent)
{
    Text *text = &report->text;
    if (!outcome->reachable || !outcome->subjects.count) {
        text_add(text, STYLE_PLAIN, "%*s%s\n", indent, "",
                 outcome->reachable ? "may be reached" : "never reached");
        return;
    }
    size_t width = outcome->has_pair ? strlen("alias") : 0;
    VEC_EACH(subject, &outcome->subjects)
        width = MAX(width, strlen(subject->label));
    size_t column = indent + width + 2;
    VEC_EACH(subject, &outcome->subjects) {
        text_add(text, STYLE_PLAIN, "%*s", indent, "");
        text_put(text, STYLE_PLAIN, subject->label);
        text_add(text, STYLE_PLAIN, "%*s", (int)(width - strlen(subject->label)) + 2, "");
        if (lists_targets(subject))
            sets_print(report->sets, subject->set, column, text);
        else
            print_value(report, question, subject);
        print_notes(report, subject, lists_targets(subject), column);
    }
    if (outcome->has_pair)
        text_add(text, STYLE_PLAIN, "%*s%-*s  %s%s\n", indent, "", (int)width, "alias",
                 ask_alias_name(outcome->alias),
                 outcome->disjoint ? ", and they reach disjoint structures" : "");
}

/* The column tells two calls of one function on one line apart. */
static void print_call_site(Report *report, IrValue site)
{
    const IrProgram *program = report->program;
    const IrInst *call = ir_inst(program, site);
    bool has_twin = false;
    IR_EACH(value, ir_function(program, ir_function_of(program, site))->insts) {
        const IrInst *other = ir_inst(program, value);
        has_twin |= other->op == IR_CALL && other->position.line == call->position.line &&
                    other->position.column != call->position.column &&
                    ir_direct_callee(program, other) == ir_direct_callee(program, call);
    }
    text_add(&report->text, STYLE_PLAIN, " via ");
    text_put(&report->text, STYLE_PLAIN, names_position(report->names, call->position));
    if (has_twin)
        text_add(&report->text, STYLE_PLAIN, ":%u", call->position.column);
}

static void print_call_strings(Report *report, const Outcome *group)
{
    Text *text = &report->text;
    VEC_EACH(call, &group->calls) {
        text_add(text, STYLE_PLAIN, "%*s", INDENT - 1, "");
        VEC_EACH(site, &call->sites)
            print_call_site(report, *site);
        if (call->cut || !call->sites.count)
            text_add(text, STYLE_PLAIN, call->cut ? " via ..." : " from outside the program");
        text_add(text, STYLE_PLAIN, "\n");
    }
    if (group->is_rest)
        text_add(text, STYLE_PLAIN, "%*sall other contexts, merged\n", INDENT, "");
    if (group->more_calls)
        text_add(text, STYLE_FAINT, "%*sand more\n", INDENT, "");
}

static void print_question(Report *report, const Question *question)
{
    IrValue site = question->stop.site;
    IrPosition position = ir_inst(report->program, site)->position;
    const char *line = report_line(report, position);
    if (!*line && question->callee)
        line = names_symbols(report->names)[question->callee];
    report_print_position(report, STYLE_HEADING, position);
    text_add(&report->text, STYLE_PLAIN, " in ");
    text_put(&report->text, STYLE_PLAIN,
             names_function(report->names, ir_function_of(report->program, site)));
    text_add(&report->text, STYLE_PLAIN, *line ? ": " : "");
    text_put(&report->text, STYLE_FAINT, line);
    text_add(&report->text, STYLE_PLAIN, "\n");
    if (!question->groups.count)
        print_outcome(report, question, &question->merged, INDENT);
    VEC_EACH(group, &question->groups) {
        print_call_strings(report, group);
        print_outcome(report, question, group, 2 * INDENT);
    }
    text_add(&report->text, STYLE_PLAIN, "\n");
}

static void count_sets(Report *report, Outcome *outcome)
{
    VEC_EACH(subject, &outcome->subjects)
        if (lists_targets(subject))
            subject->set = sets_use(report->sets, subject->fact.targets,
                                    ask_pointee_size(report->program, subject));
}

static void print_questions(Report *report, Questions *questions)
{
    VEC_EACH(question, questions) {
        if (!question->groups.count)
            count_sets(report, &question->merged);
        VEC_EACH(group, &question->groups)
            count_sets(report, group);
    }
    VEC_EACH(question, questions)
        print_question(report, question);
    sets_print_shared(report->sets, &report->text);
}

void ask_write_text(Inquiry *inquiry)
{
    Report *report = inquiry->report;
    if (!report->summary_only)
        print_questions(report, &inquiry->questions);
    if (inquiry->options->calls)
        text_count(&report->text, inquiry->questions.count, "call", "calls");
    else
        text_count(&report->text, inquiry->questions.count, "place", "places");
    text_add(&report->text, STYLE_PLAIN, ", %u reachable.\n", inquiry->reachable);
    assumptions_print(report);
}
