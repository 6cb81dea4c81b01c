/* The points of the program that the user asks about. */
#include "clients/ask_question.h"

#include "base/error.h"

#include <stdlib.h>

/* The first of the wanted functions that a call can enter, by name or through a pointer. */
static IrSymbolId wanted_callee(Report *report, IrValue call, const Bitmap *wanted)
{
    IrSymbolId direct = ir_direct_callee(report->program, ir_inst(report->program, call));
    if (direct || !facts_reachable(report->facts, call))
        return bitmap_has(wanted, direct) ? direct : 0;
    const TargetSet *callees = facts_callees(report->facts, (Point){.inst = call});
    for (uint32_t i = 0; i < callees->count; i++) {
        IrSymbolId symbol = facts_object(report->facts, target_set_at(callees, i).object)->symbol;
        if (bitmap_has(wanted, symbol))
            return symbol;
    }
    return 0;
}

static int compare_questions(gconstpointer left, gconstpointer right, gpointer program)
{
    return report_compare_sites(program, ((const Question *)left)->stop.site,
                                ((const Question *)right)->stop.site);
}

/* Of several names, some may be absent: one list then serves many programs. */
bool ask_find_calls(Inquiry *inquiry, const Filter *filter, GError **error)
{
    Report *report = inquiry->report;
    char **names = inquiry->options->calls;
    const IrProgram *program = report->program;
    Bitmap wanted = {0};
    for (IrSymbolId symbol = 1; symbol < program->symbols.count; symbol++)
        for (char **name = names; *name; name++)
            if ((ir_symbol(program, symbol)->flags & IR_SYMBOL_FUNCTION) &&
                filter_means_symbol(program, report->names, symbol, *name))
                bitmap_add(&wanted, symbol);
    if (!wanted.count) {
        g_autofree char *list = g_strjoinv("' or '", names);
        return fail(error, "the program neither defines nor calls a function '%s'", list);
    }
    for (IrValue value = 1; value < program->insts.count; value++) {
        IrSymbolId callee =
            ir_inst(program, value)->op == IR_CALL ? wanted_callee(report, value, &wanted) : 0;
        if (callee && filter_has(filter, value))
            vec_push(&inquiry->questions, (Question){{value, value}, .callee = callee});
    }
    vec_sort(&inquiry->questions, compare_questions, program);
    vec_free(&wanted);
    return true;
}

/* Of two lines equally near, the later. */
static bool fail_without_code(const Filter *filter, GError **error)
{
    const IrProgram *program = filter->program;
    const FilterOptions *place = filter->options;
    uint32_t nearest = 0;
    int64_t least = INT64_MAX;
    for (IrValue value = 1; value < program->insts.count; value++) {
        IrPosition position = ir_inst(program, value)->position;
        int64_t distance =
            (2 * llabs((int64_t)position.line - place->line)) + (position.line < place->line);
        if (distance < least && bitmap_has(&filter->files, position.file) &&
            source_is_code(program, value)) {
            nearest = position.line;
            least = distance;
        }
    }
    if (!nearest)
        return fail(error, "no line of %s has code with debug information", place->file);
    return fail(error, "%s:%u has no code that can run; the nearest line with some is %u",
                place->file, place->line, nearest);
}

bool ask_find_line(Inquiry *inquiry, const Filter *filter, GError **error)
{
    const IrProgram *program = filter->program;
    Stops stops = {0};
    IdVec line = {0};
    for (IrFunctionId function = 1; function < program->functions.count; function++) {
        line.count = 0;
        IR_EACH(value, ir_function(program, function)->insts)
            if (filter_has(filter, value) && source_is_code(program, value))
                vec_push(&line, value);
        if (line.count)
            source_add_stops(inquiry->report->facts, &line, &stops);
    }
    VEC_EACH(stop, &stops)
        vec_push(&inquiry->questions, (Question){.stop = *stop});
    vec_free(&line);
    vec_free(&stops);
    return inquiry->questions.count || fail_without_code(filter, error);
}
