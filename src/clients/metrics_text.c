/* The result of `metrics` for a person: a few lines for each function, then the totals. */
#include "clients/assumptions.h"
#include "clients/metrics_rows.h"

static void open_line(Text *text, const char *label)
{
    text_add(text, STYLE_PLAIN, "\n  ");
    text_add(text, STYLE_FAINT, "%-12s", label);
}

static void print_bytes(const Metrics *metrics, Limit limit)
{
    static const char *const causes[] = {
        [CAUSE_LOOP] = "the loop",
        [CAUSE_RECURSION] = "the recursive call",
        [CAUSE_SIZE] = "the size",
        [CAUSE_CALLBACK] = "what is called back",
        [CAUSE_LONGJMP] = "the jumps back to the call",
    };
    Report *report = metrics->report;
    Text *text = &report->text;
    if (limit.most != UNBOUNDED) {
        text_add(text, STYLE_PLAIN, limit.most ? "at most " : "none");
        if (limit.most)
            text_count(text, limit.most, "byte", "bytes");
        return;
    }
    text_add(text, STYLE_WARNING, "unbounded");
    text_add(text, STYLE_PLAIN, ", because of %s at ", causes[limit.kind]);
    report_print_position(report, STYLE_PLAIN, metrics_cause_position(metrics, limit));
    text_add(text, STYLE_PLAIN, " in ");
    text_put(text, STYLE_PLAIN,
             names_function(report->names, ir_function_of(report->program, limit.site)));
}

static void print_recursion(Report *report, const FunctionRow *row)
{
    Text *text = &report->text;
    open_line(text, "recursion");
    VEC_EACH(function, &row->cycle) {
        text_put(text, STYLE_PLAIN, names_function(report->names, *function));
        text_add(text, STYLE_PLAIN, " -> ");
    }
    text_put(text, STYLE_PLAIN, names_function(report->names, row->function));
    text_add(text, STYLE_PLAIN, row->costs.recursion == UNBOUNDED ? ", " : ", at most ");
    if (row->costs.recursion == UNBOUNDED)
        text_add(text, STYLE_WARNING, "unbounded");
    else
        text_count(text, row->costs.recursion, "call deep", "calls deep");
}

static void print_loop(Text *text, const LoopRow *loop)
{
    open_line(text, "loop");
    if (loop->position.line)
        text_add(text, STYLE_PLAIN, "line %u: ", loop->position.line);
    if (!loop->trips.passes) {
        text_add(text, STYLE_PLAIN, "never reached");
    } else if (loop->trips.iterations != UNBOUNDED) {
        text_add(text, STYLE_PLAIN, "at most ");
        text_count(text, loop->trips.iterations, "iteration", "iterations");
    } else {
        text_add(text, STYLE_WARNING, "unbounded");
        text_add(text, STYLE_PLAIN, loop->trips.ends ? ", but it ends" : ", and not proved to end");
    }
}

static void print_costs(const Metrics *metrics, const FunctionRow *row)
{
    Report *report = metrics->report;
    Text *text = &report->text;
    open_line(text, "stack");
    print_bytes(metrics, row->costs.stack);
    if (row->costs.stack.most != UNBOUNDED) {
        text_add(text, STYLE_PLAIN, ", ");
        text_count(text, row->costs.frames.most, "call deep", "calls deep");
    }
    open_line(text, "heap");
    print_bytes(metrics, row->costs.heap);
    if (row->costs.unknown_code)
        text_add(text, STYLE_PLAIN, "; unknown code may take more");
    uint32_t count = row->without_source.count;
    uint32_t shown = report->limit ? MIN(report->limit, count) : count;
    if (count)
        open_line(text, "no source");
    for (uint32_t i = 0; i < shown; i++) {
        text_add(text, STYLE_PLAIN, "%s", i ? ", " : "");
        text_put(text, STYLE_PLAIN, names_symbols(report->names)[row->without_source.items[i]]);
    }
    if (shown < count)
        text_add(text, STYLE_PLAIN, " and %u more", count - shown);
}

static void print_function(const Metrics *metrics, const FunctionRow *row)
{
    Report *report = metrics->report;
    Text *text = &report->text;
    text_put(text, STYLE_HEADING, names_function(report->names, row->function));
    text_add(text, STYLE_PLAIN, " at ");
    report_print_position(report, STYLE_PLAIN, row->position);
    text_add(text, STYLE_PLAIN, "%s", row->reachable ? "" : ", never called");
    open_line(text, "complexity");
    text_add(text, STYLE_PLAIN, "%u", row->complexity);
    if (row->cycle.count)
        print_recursion(report, row);
    VEC_EACH(loop, &row->loops)
        print_loop(text, loop);
    if (row->reachable)
        print_costs(metrics, row);
    text_add(text, STYLE_PLAIN, "\n\n");
}

void metrics_write_text(const Metrics *metrics)
{
    Report *report = metrics->report;
    Text *text = &report->text;
    if (!report->summary_only) {
        VEC_EACH(row, &metrics->functions)
            print_function(metrics, row);
        text_add(text, STYLE_FAINT,
                 "The stack counts locals, but no return addresses, saved registers or padding, "
                 "and nothing of\nfunctions without source. The heap counts all that is allocated, "
                 "whatever is freed.");
        text_add(text, STYLE_PLAIN, "\n");
    }
    assumptions_print(report);
    text_count(text, metrics->functions.count, "function", "functions");
    text_add(text, STYLE_PLAIN, ": %u reachable, %u recursive, highest complexity %u\n",
             metrics->reachable, metrics->recursive, metrics->most_complex);
    text_count(text, metrics->loops, "loop", "loops");
    text_add(text, STYLE_PLAIN, ": %u proved to end, %u of them with a bound\n", metrics->ending,
             metrics->bounded);
}
