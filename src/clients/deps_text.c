/* Dependencies for a person to read. */
#include "clients/deps_result.h"

#include "clients/assumptions.h"

#include <string.h>

enum {
    LINE_WIDTH = 100,
    MOST_SUBJECTS = 5
};

static const char *name_of(const DepsResult *result, uint32_t variable)
{
    return result->variables->items[variable].name;
}

static char *spell(const DepsResult *result, Dependency dependency)
{
    GString *word = g_string_new(name_of(result, dependency.input));
    if (dependency.delay)
        g_string_append_printf(word, "^-%u%s", dependency.delay, dependency.recurring ? "..." : "");
    g_string_append(word, dependency.control ? "(c)" : "");
    return g_string_free(word, false);
}

static void print_steps(const DepsResult *result, uint32_t output, Dependency dependency)
{
    Report *report = result->report;
    Text *text = &report->text;
    DepsSteps steps = deps_why(result->deps, output, dependency);
    VEC_EACH(step, &steps) {
        text_add(text, STYLE_PLAIN, "      ");
        if (step->inst) {
            IrPosition position = ir_inst(report->program, step->inst)->position;
            report_print_position(report, STYLE_FAINT, position);
            text_add(text, STYLE_PLAIN, "  ");
            text_put(text, STYLE_PLAIN, report_line(report, position));
            if (step->decides)
                text_add(text, STYLE_WARNING, "  (decides)");
        } else {
            text_add(text, STYLE_FAINT, "the next call finds it in ");
            text_put(text, STYLE_PLAIN, name_of(result, step->variable));
        }
        text_add(text, STYLE_PLAIN, "\n");
    }
    if (!steps.count)
        text_add(text, STYLE_FAINT,
                 dependency.input == output ? "      it may keep its value\n"
                                            : "      by code without line numbers\n");
    vec_free(&steps);
}

static void print_row(const DepsResult *result, const DepsRow *row)
{
    Text *text = &result->report->text;
    uint32_t limit = result->report->limit;
    uint32_t shown = limit ? MIN(limit, row->inputs.count) : row->inputs.count;
    size_t column = strlen(name_of(result, row->output)) + 1;
    text_put(text, STYLE_HEADING, name_of(result, row->output));
    text_add(text, STYLE_PLAIN, row->inputs.count ? ":" : ": -");
    for (uint32_t i = 0; i < shown; i++) {
        Dependency dependency = row->inputs.items[i];
        g_autofree char *word = spell(result, dependency);
        bool why = result->question->why;
        bool breaks = why || (i && column + strlen(word) + 3 > LINE_WIDTH);
        text_add(text, STYLE_PLAIN, "%s%s", i && !why ? "," : "",
                 !breaks    ? " "
                 : why && i ? "    "
                            : "\n    ");
        text_put(text, dependency.control ? STYLE_PLAIN : STYLE_TARGET, word);
        column = (breaks ? 4 : column + 2) + strlen(word);
        if (why) {
            text_add(text, STYLE_PLAIN, "\n");
            print_steps(result, row->output, dependency);
        }
    }
    if (shown < row->inputs.count)
        text_add(text, STYLE_FAINT, "%s and %u more", result->question->why ? "   " : "",
                 row->inputs.count - shown);
    text_add(text, STYLE_PLAIN, "\n");
}

static void print_violation(const DepsResult *result, const DepsViolation *violation)
{
    Text *text = &result->report->text;
    g_autofree char *input = spell(result, violation->dependency);
    text_add(text, STYLE_ERROR, "forbidden:");
    text_add(text, STYLE_PLAIN, " ");
    text_put(text, STYLE_HEADING, name_of(result, violation->output));
    text_add(text, STYLE_PLAIN, " depends on ");
    text_put(text, STYLE_HEADING, input);
    text_add(text, STYLE_FAINT, " [");
    text_put(text, STYLE_FAINT, violation->rule);
    text_add(text, STYLE_FAINT, "]\n");
    print_steps(result, violation->output, violation->dependency);
}

static void print_legend(const DepsResult *result)
{
    bool control = false;
    bool delay = false;
    bool recurring = false;
    bool cut = false;
    VEC_EACH(row, &result->rows) {
        cut |= result->report->limit && row->inputs.count > result->report->limit;
        VEC_EACH(dependency, &row->inputs) {
            control |= dependency->control;
            delay |= dependency->delay;
            recurring |= dependency->recurring;
        }
    }
    text_add(&result->report->text, STYLE_FAINT, "%s%s%s%s",
             control ? " (c): only by way of a decision." : "",
             delay ? " ^-N: from N calls earlier." : "",
             recurring ? " ...: and from earlier ones." : "", cut ? " --limit 0 lists all." : "");
}

static void print_summary(const DepsResult *result, bool listed)
{
    Text *text = &result->report->text;
    uint32_t count = 0;
    VEC_EACH(row, &result->rows)
        count += row->inputs.count;
    text_put(text, STYLE_PLAIN, result->entry);
    text_add(text, STYLE_PLAIN, ": ");
    text_count(text, result->rows.count, "output", "outputs");
    text_add(text, STYLE_PLAIN, ", ");
    text_count(text, count, "dependency", "dependencies");
    if (result->rule_count) {
        text_add(text, STYLE_PLAIN, ", %u forbidden by ", result->violations.count);
        text_count(text, result->rule_count, "rule", "rules");
    }
    text_add(text, STYLE_PLAIN, ".");
    if (listed)
        print_legend(result);
    text_add(text, STYLE_PLAIN, "\n");
}

static void print_notes(const DepsResult *result, DepsNoteKind kind)
{
    Text *text = &result->report->text;
    uint32_t count = 0;
    VEC_EACH(note, deps_notes(result->deps)) {
        if (note->kind != kind || ++count > MOST_SUBJECTS)
            continue;
        if (count == 1) {
            text_add(text, STYLE_WARNING, "Note:");
            text_add(text, STYLE_PLAIN, " %s", deps_note_wording(kind).message);
        }
        if (note->subject) {
            text_add(text, STYLE_PLAIN, count == 1 ? ":\n      " : ", ");
            text_put(text, STYLE_PLAIN, note->subject);
        }
    }
    if (count > MOST_SUBJECTS)
        text_add(text, STYLE_FAINT, " and %u more (--format json lists all)",
                 count - MOST_SUBJECTS);
    if (count)
        text_add(text, STYLE_PLAIN, "\n");
}

void deps_write_text(const DepsResult *result)
{
    Report *report = result->report;
    const DepsQuestion *question = result->question;
    bool listed = !report->summary_only && (!result->rule_count || question->from || question->to);
    for (uint32_t i = 0; listed && i < result->rows.count; i++)
        print_row(result, &result->rows.items[i]);
    for (uint32_t i = 0; !report->summary_only && i < result->violations.count; i++)
        print_violation(result, &result->violations.items[i]);
    if (report->text.bytes->len && !g_str_has_suffix(report->text.bytes->str, "\n\n"))
        text_add(&report->text, STYLE_PLAIN, "\n");
    print_summary(result, listed);
    assumptions_print(report);
    for (DepsNoteKind kind = 0; kind < DEPS_NOTE_COUNT; kind++)
        print_notes(result, kind);
}
