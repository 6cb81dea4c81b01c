/* The result of `pmem` for a person. The totals come last, where they stay on the screen. */
#include "clients/assumptions.h"
#include "clients/pmem_rows.h"
#include "clients/why.h"

#include <string.h>

static Style style_of(PmemClass class)
{
    static const Style styles[] = {STYLE_FAINT, STYLE_WARNING, STYLE_TARGET};
    return styles[class];
}

static const char *kind_of(const PmemAccess *access)
{
    return access->write ? "store" : "load";
}

void pmem_print_site(Report *report, const PmemAccess *access)
{
    g_autofree char *expression = pmem_expression(report->program, access);
    IrPosition position = ir_inst(report->program, access->inst)->position;
    const char *line = *expression ? "" : report_line(report, position);
    report_print_position(report, STYLE_PLAIN, position);
    text_add(&report->text, STYLE_PLAIN, " in ");
    text_put(&report->text, STYLE_PLAIN,
             names_function(report->names, ir_function_of(report->program, access->inst)));
    text_add(&report->text, STYLE_PLAIN, ": %s%s", kind_of(access),
             *expression ? " "
             : *line     ? " in "
                         : "");
    text_put(&report->text, STYLE_PLAIN, *expression ? expression : line);
}

static void print_remarks(const PmemRows *rows, const PmemAccess *access)
{
    static const char *const sources[] = {"", "from constants", "by heuristics", "measured"};
    Text *text = &rows->report->text;
    uint32_t known = pmem_known_tiers(rows, access);
    if (access->class == PMEM_WEAK)
        text_add(text, STYLE_PLAIN, "  %.1f%% %s", 100 * access->probability,
                 sources[access->source]);
    if (access->tiers & TIER_UNKNOWN)
        text_add(text, STYLE_WARNING, ", may reach unknown memory");
    if (known)
        text_add(text, STYLE_PLAIN, "; %s for known callers", pmem_class_title(pmem_class(known)));
    if ((access->tiers & TIERS_PM) == TIER_FAR)
        text_add(text, STYLE_FAINT, "  (far, but volatile)");
}

static void print_row(const PmemRows *rows, const PmemAccess *access)
{
    Report *report = rows->report;
    g_autofree char *expression = pmem_expression(report->program, access);
    text_add(&report->text, style_of(access->class), "         %-9s",
             pmem_class_title(access->class));
    text_add(&report->text, STYLE_PLAIN, "%s%s", kind_of(access), *expression ? " " : "");
    text_put(&report->text, STYLE_PLAIN, expression);
    print_remarks(rows, access);
    text_add(&report->text, STYLE_PLAIN, "\n");
    if (!rows->ssa)
        return;
    Access place = access_at(report->program, access->inst, access->operand);
    IdVec objects = pmem_explained(rows, access);
    VEC_EACH(object, &objects)
        why_print(report, rows->ssa, &place, *object);
    vec_free(&objects);
}

/* A line for each class that some pointer variable of the function has. */
static void print_variables(const PmemRows *rows, IrFunctionId function)
{
    Text *text = &rows->report->text;
    for (int class = PMEM_STRONG; class >= PMEM_NOT; class --) {
        bool any = false;
        VEC_EACH(variable, &rows->variables) {
            if (variable->function != function || (int)pmem_class(variable->tiers) != class)
                continue;
            if (!any)
                text_add(text, style_of(class), "  %s pointers:", pmem_class_title(class));
            text_add(text, STYLE_PLAIN, "%s", any ? ", " : " ");
            text_put(text, STYLE_PLAIN, ir_text(rows->report->program, variable->name));
            any = true;
        }
        if (any)
            text_add(text, STYLE_PLAIN, "\n");
    }
}

static void print_traffic(Text *text, const Traffic *traffic)
{
    static const char *const names[] = {"reads", "writes"};
    bool any = false;
    for (int write = 0; write < 2; write++) {
        if (pmem_rounded(traffic->all[write]) == 0)
            continue;
        text_add(text, STYLE_PLAIN, "%s%.1f%% of %.*f %s", any ? " and " : "",
                 100 * pmem_share(traffic, write), traffic->all[write] < 0.95, traffic->all[write],
                 names[write]);
        any = true;
    }
    text_add(text, STYLE_PLAIN, "%s", any ? " are persistent" : "nothing runs");
}

static bool has_counts(const PmemRows *rows)
{
    return !g_str_equal(pmem_counts_source(rows), "none");
}

static void print_function(const PmemRows *rows, const FunctionRows *function)
{
    Report *report = rows->report;
    IrPosition last =
        ir_inst(report->program, rows->rows.items[function->rows.first].inst)->position;
    text_put(&report->text, STYLE_HEADING, names_function(report->names, function->function));
    text_add(&report->text, STYLE_PLAIN, " in ");
    text_put(&report->text, STYLE_PLAIN, names_path(report->names, last.file));
    if (has_counts(rows)) {
        text_add(&report->text, STYLE_PLAIN, ": ");
        print_traffic(&report->text, &function->traffic);
    }
    text_add(&report->text, STYLE_PLAIN, "\n");
    print_variables(rows, function->function);
    IR_EACH(at, function->rows) {
        IrPosition position = ir_inst(report->program, rows->rows.items[at].inst)->position;
        if (at == function->rows.first || position.line != last.line || position.file != last.file)
            report_print_line(report, position);
        print_row(rows, &rows->rows.items[at]);
        last = position;
    }
    text_add(&report->text, STYLE_PLAIN, "\n");
}

static void print_globals(const PmemRows *rows)
{
    VEC_EACH(variable, &rows->variables) {
        if (variable->function)
            continue;
        text_add(&rows->report->text, STYLE_HEADING, "Globals\n");
        print_variables(rows, 0);
        text_add(&rows->report->text, STYLE_PLAIN, "\n");
        return;
    }
}

static void print_hottest(const PmemRows *rows)
{
    Report *report = rows->report;
    uint32_t count = report->limit ? MIN(rows->hottest.count, report->limit) : rows->hottest.count;
    if (count)
        text_add(&report->text, STYLE_HEADING, "Hottest persistent stores\n");
    for (uint32_t i = 0; i < count; i++) {
        const PmemAccess *access = &rows->hottest.items[i];
        text_add(&report->text, STYLE_PLAIN, "%11.1f  ", access->count * access->probability);
        pmem_print_site(report, access);
        text_add(&report->text, STYLE_PLAIN, i + 1 == count ? "\n\n" : "\n");
    }
}

static void print_totals(const PmemRows *rows)
{
    Text *text = &rows->report->text;
    const Traffic *total = &rows->total;
    text_count(text, rows->rows.count, "access", "accesses");
    for (int class = PMEM_STRONG; class >= PMEM_NOT; class --)
        text_add(text, STYLE_PLAIN, "%s %" JSON_INTEGER_FORMAT " %s",
                 class == PMEM_STRONG ? ":" : ",", total->classes[class], pmem_class_title(class));
    text_add(text, STYLE_PLAIN, "; %" JSON_INTEGER_FORMAT " unknown.", total->unknown);
    if (rows->unreachable)
        text_add(text, STYLE_PLAIN, " No run reaches %" JSON_INTEGER_FORMAT " more.",
                 rows->unreachable);
    text_add(text, STYLE_PLAIN, "\n");
    if (!(tiers_in_program(rows->pmem->tiers) & TIERS_PM)) {
        text_add(text, STYLE_PLAIN,
                 "The program maps no persistent memory that a model describes; --models adds your "
                 "own.\n");
    } else if (has_counts(rows)) {
        text_add(text, STYLE_PLAIN, "%s",
                 rows->report->profile ? "In the recorded runs, " : "By estimate, in one run, ");
        print_traffic(text, total);
        text_add(text, STYLE_PLAIN, ".\n");
    }
    assumptions_print(rows->report);
}

void pmem_write_text(const PmemRows *rows)
{
    if (!rows->report->summary_only) {
        print_globals(rows);
        VEC_EACH(function, &rows->functions)
            print_function(rows, function);
        print_hottest(rows);
    }
    print_totals(rows);
}
