/* The result of `metrics` for programs. No bound is null. */
#include "clients/metrics_rows.h"

static json_t *amount_json(Amount amount)
{
    return amount == UNBOUNDED ? json_null() : json_integer((json_int_t)amount);
}

static json_t *limit_json(const Metrics *metrics, Limit limit)
{
    static const char *const kinds[] = {
        [CAUSE_LOOP] = "loop",         [CAUSE_RECURSION] = "recursion", [CAUSE_SIZE] = "size",
        [CAUSE_CALLBACK] = "callback", [CAUSE_LONGJMP] = "longjmp",
    };
    Report *report = metrics->report;
    json_t *item = json_pack("{so}", "bytes", amount_json(limit.most));
    if (limit.most != UNBOUNDED)
        return item;
    json_t *cause = json_pack(
        "{ss so}", "kind", kinds[limit.kind], "function",
        json_text(names_function(report->names, ir_function_of(report->program, limit.site))));
    json_object_update_new(cause, report_position(report, metrics_cause_position(metrics, limit)));
    json_object_set_new(item, "cause", cause);
    return item;
}

static json_t *recursion_json(Report *report, const FunctionRow *row)
{
    if (!row->cycle.count)
        return json_null();
    json_t *cycle = json_array();
    VEC_EACH(function, &row->cycle)
        json_array_append_new(cycle, json_text(names_function(report->names, *function)));
    return json_pack("{so so}", "cycle", cycle, "depth", amount_json(row->costs.recursion));
}

static json_t *function_json(const Metrics *metrics, const FunctionRow *row)
{
    Report *report = metrics->report;
    json_t *item =
        json_pack("{so}", "name", json_text(names_function(report->names, row->function)));
    json_object_update_new(item, report_position(report, row->position));
    json_object_update_new(
        item, json_pack("{si sb}", "complexity", row->complexity, "reachable", row->reachable));
    if (!row->reachable)
        return item;
    json_t *loops = json_array();
    VEC_EACH(loop, &row->loops) {
        json_t *one = report_position(report, loop->position);
        json_object_update_new(one, json_pack("{sb so so}", "ends", loop->trips.ends, "iterations",
                                              amount_json(loop->trips.iterations), "trips",
                                              amount_json(loop->trips.passes)));
        json_array_append_new(loops, one);
    }
    json_t *callees = json_array();
    VEC_EACH(symbol, &row->without_source)
        json_array_append_new(callees, json_text(names_symbols(report->names)[*symbol]));
    json_t *stack = limit_json(metrics, row->costs.stack);
    json_object_set_new(stack, "calls", amount_json(row->costs.frames.most));
    json_object_set_new(stack, "own_bytes", amount_json(row->costs.frame));
    json_object_update_new(
        item, json_pack("{so so so so so sb}", "recursion", recursion_json(report, row), "loops",
                        loops, "stack", stack, "heap", limit_json(metrics, row->costs.heap),
                        "without_source", callees, "unknown_code", row->costs.unknown_code));
    return item;
}

void metrics_write_json(const Metrics *metrics)
{
    json_t *body = NULL;
    if (!metrics->report->summary_only) {
        json_t *functions = json_array();
        VEC_EACH(row, &metrics->functions)
            json_array_append_new(functions, function_json(metrics, row));
        body = json_pack("{so}", "functions", functions);
    }
    report_json(metrics->report,
                json_pack("{si si si si si si si}", "functions", metrics->functions.count,
                          "reachable", metrics->reachable, "recursive", metrics->recursive,
                          "highest_complexity", metrics->most_complex, "loops", metrics->loops,
                          "loops_ending", metrics->ending, "loops_bounded", metrics->bounded),
                body);
}
