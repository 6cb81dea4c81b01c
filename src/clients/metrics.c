/* Gathers a row for each of the user's functions, in the order of the source. */
#include "clients/metrics.h"

#include "bounds/complexity.h"
#include "clients/metrics_rows.h"

IrPosition metrics_cause_position(const Metrics *metrics, Limit limit)
{
    const IrInst *site = ir_inst(metrics->report->program, limit.site);
    return limit.kind == CAUSE_LOOP ? nest_position(bounds_nest(metrics->bounds), site->block)
                                    : site->position;
}

static int compare_loops(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    IrPosition a = ((const LoopRow *)first)->position;
    IrPosition b = ((const LoopRow *)second)->position;
    return a.line != b.line ? (a.line > b.line) - (a.line < b.line)
                            : (a.column > b.column) - (a.column < b.column);
}

static void add_loops(Metrics *metrics, FunctionRow *row)
{
    const Nest *nest = bounds_nest(metrics->bounds);
    IR_EACH(block, ir_function(metrics->report->program, row->function)->blocks) {
        if (nest->blocks[block].head != block)
            continue;
        Trips trips = bounds_loop(metrics->bounds, block);
        vec_push(&row->loops, (LoopRow){nest_position(nest, block), trips});
        metrics->loops++;
        metrics->ending += trips.ends;
        metrics->bounded += trips.iterations != UNBOUNDED;
    }
    vec_sort(&row->loops, compare_loops, NULL);
}

static void add_callees(const Report *report, FunctionRow *row)
{
    IR_EACH(value, ir_function(report->program, row->function)->insts) {
        if (ir_inst(report->program, value)->op != IR_CALL ||
            !facts_reachable(report->facts, value))
            continue;
        const TargetSet *callees = facts_callees(report->facts, (Point){.inst = value});
        for (uint32_t i = 0; i < callees->count; i++) {
            IrSymbolId symbol =
                facts_object(report->facts, target_set_at(callees, i).object)->symbol;
            if (symbol && !ir_symbol(report->program, symbol)->function)
                vec_push(&row->without_source, symbol);
        }
    }
    ids_sort_unique(&row->without_source);
}

static void add_function(Metrics *metrics, IrFunctionId id, IrPosition position)
{
    const Report *report = metrics->report;
    FunctionRow row = {id, position, complexity_of(report->program, id),
                       .reachable = facts_function_reachable(report->facts, id)};
    if (row.reachable) {
        row.costs = bounds_function(metrics->bounds, id);
        bounds_cycle(metrics->bounds, id, &row.cycle);
        add_loops(metrics, &row);
        add_callees(report, &row);
    }
    metrics->reachable += row.reachable;
    metrics->recursive += row.cycle.count != 0;
    metrics->most_complex = MAX(metrics->most_complex, row.complexity);
    vec_push(&metrics->functions, row);
}

static int compare_functions(const void *first, const void *second, void *names)
{
    IrPosition a = ((const FunctionRow *)first)->position;
    IrPosition b = ((const FunctionRow *)second)->position;
    return a.file != b.file ? strcmp(names_path(names, a.file), names_path(names, b.file))
                            : (a.line > b.line) - (a.line < b.line);
}

void metrics_run(Report *report, const Filter *filter)
{
    const IrProgram *program = report->program;
    g_autoptr(Bounds) bounds = bounds_new(report->facts);
    Metrics metrics = {report, .bounds = bounds};
    for (IrFunctionId id = 1; id < program->functions.count; id++) {
        const IrFunction *function = ir_function(program, id);
        IrPosition position = ir_symbol(program, function->symbol)->position;
        if (!program->files.items[position.file].system &&
            filter_has(filter, function->insts.first + function->insts.count - 1))
            add_function(&metrics, id, position);
    }
    vec_sort(&metrics.functions, compare_functions, report->names);
    (report->format == FORMAT_JSON ? metrics_write_json : metrics_write_text)(&metrics);
    VEC_EACH(row, &metrics.functions) {
        vec_free(&row->cycle);
        vec_free(&row->without_source);
        vec_free(&row->loops);
    }
    vec_free(&metrics.functions);
}
