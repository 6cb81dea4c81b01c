/* The findings of `check` as a compiler would print them. Only a finding's first line starts at
 * the margin, so an editor's list of errors has one item for each. */
#include "clients/assumptions.h"
#include "clients/check_result.h"
#include "output/excerpt.h"

enum {
    KIND_WIDTH = 20,
    COUNT_WIDTH = 10,
};

static void print_place(Report *report, Style style, IrPosition position)
{
    report_print_position(report, style, position);
    if (position.line && position.column)
        text_add(&report->text, style, ":%u", report_column(report, position));
}

static void print_headline(Report *report, const CheckEntry *entry)
{
    const Finding *finding = entry->finding;
    Text *text = &report->text;
    print_place(report, STYLE_HEADING, finding->position);
    text_add(text, STYLE_PLAIN, ": ");
    if (check_is_remark(finding->kind))
        text_add(text, STYLE_TARGET, "remark: ");
    else if (finding->verdict == VERDICT_CERTAIN)
        text_add(text, STYLE_ERROR, "error: ");
    else if (finding->verdict == VERDICT_POSSIBLE)
        text_add(text, STYLE_WARNING, "warning: ");
    else
        text_add(text, STYLE_TARGET, "note: ");
    text_put(text, STYLE_HEADING, finding->message);
    text_add(text, STYLE_PLAIN, " [");
    if (!check_is_remark(finding->kind))
        text_add(text, STYLE_PLAIN, "%s ", finding_verdict_name(finding->verdict));
    text_add(text, STYLE_PLAIN, "%s]\n", finding_kind_name(finding->kind));
}

static void indent(Report *report)
{
    text_add(&report->text, STYLE_PLAIN, "%*s", EXCERPT_INDENT, "");
}

static void print_function(Report *report, IrValue inst)
{
    text_put(&report->text, STYLE_TARGET,
             names_function(report->names, ir_function_of(report->program, inst)));
}

static void print_context(Report *report, const Finding *finding)
{
    Text *text = &report->text;
    if (!finding->site)
        return;
    indent(report);
    text_add(text, STYLE_PLAIN, "in ");
    print_function(report, finding->site);
    VEC_EACH(call, &finding->context) {
        if (!*call)
            continue;
        text_add(text, STYLE_PLAIN, call == finding->context.items ? ", " : ",\n");
        if (call != finding->context.items)
            indent(report);
        text_add(text, STYLE_PLAIN, call == finding->context.items ? "called by " : "  called by ");
        print_function(report, *call);
        text_add(text, STYLE_PLAIN, " at ");
        report_print_position(report, STYLE_PLAIN, ir_inst(report->program, *call)->position);
    }
    text_add(text, STYLE_PLAIN, "\n");
}

static void print_step(Report *report, const Step *step)
{
    if (step->position.file) {
        print_place(report, STYLE_PLAIN, step->position);
        text_add(&report->text, STYLE_PLAIN, ": ");
    }
    text_put(&report->text, STYLE_PLAIN, step->text);
    text_add(&report->text, STYLE_PLAIN, "\n");
}

static bool same_line(IrPosition a, IrPosition b)
{
    return a.file == b.file && a.line == b.line;
}

static void print_steps(Report *report, const Finding *finding)
{
    IrPosition quoted = finding->position;
    uint32_t number = 0;
    VEC_EACH(step, &finding->steps) {
        text_add(&report->text, STYLE_PLAIN, "%*u. ", EXCERPT_INDENT + 1, ++number);
        print_step(report, step);
        const char *line = report_line(report, step->position);
        if (*line && !same_line(step->position, quoted) &&
            !same_line(step->position, finding->position)) {
            text_add(&report->text, STYLE_PLAIN, "%*s", EXCERPT_INDENT + 5, "");
            text_put(&report->text, STYLE_FAINT, line);
            text_add(&report->text, STYLE_PLAIN, "\n");
        }
        quoted = step->position;
    }
    VEC_EACH(note, &finding->notes) {
        indent(report);
        text_add(&report->text, STYLE_PLAIN, "note: ");
        print_step(report, note);
    }
}

static void print_standing(Report *report, const CheckEntry *entry)
{
    Text *text = &report->text;
    if (!entry->suppression && entry->standing == STANDING_NEW && !entry->repeats)
        return;
    indent(report);
    if (entry->suppression) {
        text_add(text, STYLE_FAINT, "suppressed by the comment on line %u%s",
                 entry->suppression->position.line, *entry->suppression->reason ? ": " : "");
        text_put(text, STYLE_FAINT, entry->suppression->reason);
    } else if (entry->standing == STANDING_NEW) {
        text_add(text, STYLE_FAINT, "another finding has the same cause");
    } else {
        text_add(text, STYLE_FAINT, "%s in the baseline",
                 entry->standing == STANDING_KNOWN ? "known" : "worse than");
    }
    text_add(text, STYLE_PLAIN, "\n");
}

static void print_entry(Report *report, const CheckEntry *entry)
{
    IrPosition position = entry->finding->position;
    print_headline(report, entry);
    excerpt_print(&report->text, report_exact_line(report, position), position.line,
                  report_column(report, position));
    print_context(report, entry->finding);
    print_steps(report, entry->finding);
    print_standing(report, entry);
    text_add(&report->text, STYLE_PLAIN, "\n");
}

static void print_kinds(Text *text, const CheckResult *result)
{
    if (!check_operations(&result->total))
        return;
    text_add(text, STYLE_FAINT, "%*s", KIND_WIDTH, "");
    for (int verdict = VERDICT_CERTAIN; verdict >= 0; verdict--)
        text_add(text, STYLE_FAINT, "%*s", COUNT_WIDTH, finding_verdict_name(verdict));
    text_add(text, STYLE_PLAIN, "\n");
    for (CheckKind kind = 0; kind < CHECK_KIND_COUNT; kind++) {
        if (!check_operations(&result->kinds[kind]))
            continue;
        text_add(text, STYLE_PLAIN, "%-*s", KIND_WIDTH, finding_kind_name(kind));
        for (int verdict = VERDICT_CERTAIN; verdict >= 0; verdict--) {
            uint32_t count = result->kinds[kind].verdicts[verdict];
            text_add(text, count ? STYLE_PLAIN : STYLE_FAINT, "%*u", COUNT_WIDTH, count);
        }
        text_add(text, STYLE_PLAIN, "\n");
    }
}

static void print_totals(Text *text, const CheckResult *result)
{
    const uint32_t *counts = result->total.verdicts;
    uint32_t operations = check_operations(&result->total);
    text_count(text, operations, "operation", "operations");
    text_add(text, STYLE_PLAIN, ": %u certain, %u possible, %u unproved, %u proved",
             counts[VERDICT_CERTAIN], counts[VERDICT_POSSIBLE], counts[VERDICT_UNPROVED],
             counts[VERDICT_PROVED]);
    /* Rounded down, so that 100% means all. */
    if (operations)
        text_add(text, STYLE_PLAIN, " (%u%%)",
                 (unsigned)(100ULL * counts[VERDICT_PROVED] / operations));
    text_add(text, STYLE_PLAIN, ".\n");
}

static void print_hidden(GString *list, uint32_t count, const char *what)
{
    if (count)
        g_string_append_printf(list, "%s%u %s", list->len ? ", " : "", count, what);
}

static void print_outcome(Text *text, const CheckResult *result)
{
    const CheckOptions *options = result->options;
    g_autoptr(GString) hidden = g_string_new(NULL);
    print_hidden(hidden, result->repeats, "with the same cause");
    print_hidden(hidden, result->suppressed, "suppressed");
    print_hidden(hidden, result->known, "in the baseline");
    if (result->failing)
        text_add(text, STYLE_HEADING, "%u ", result->failing);
    else
        text_add(text, STYLE_HEADING, "No ");
    text_add(text, STYLE_HEADING, "%sfinding%s",
             options->baseline || options->new_baseline ? "new " : "",
             result->failing == 1 ? "" : "s");
    text_add(text, STYLE_PLAIN, "%s%s.", hidden->len ? "; " : "", hidden->str);
    uint32_t unlisted = 0;
    VEC_EACH(entry, &result->entries)
        unlisted += entry->selected && !entry->listed;
    if (unlisted)
        text_add(text, STYLE_PLAIN, " --all lists %u more.", unlisted);
    text_add(text, STYLE_PLAIN, "\n");
    if (result->gone)
        text_add(text, STYLE_PLAIN,
                 "Gone from the baseline: %u. --write-baseline brings it up to date.\n",
                 result->gone);
}

void check_write_text(Report *report, const CheckResult *result)
{
    VEC_EACH(entry, &result->entries)
        if (entry->listed && !report->summary_only)
            print_entry(report, entry);
    VEC_EACH(problem, &result->problems) {
        print_place(report, STYLE_HEADING, problem->position);
        text_add(&report->text, STYLE_WARNING, ": warning: ");
        text_put(&report->text, STYLE_PLAIN, problem->text);
        text_add(&report->text, STYLE_PLAIN, "\n\n");
    }
    assumptions_print(report);
    print_kinds(&report->text, result);
    print_totals(&report->text, result);
    print_outcome(&report->text, result);
}
