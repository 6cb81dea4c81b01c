/* The traffic to persistent memory, for its own view and for the colours of the source. */
#include "clients/pmem_rows.h"
#include "page/builder.h"

#include <math.h>

#define LEAST_WARM 0.01 /* The probability from which an access is coloured. */

enum {
    MOST_HOTTEST = 200
};

static double traffic(const PmemAccess *access)
{
    return access->count * access->probability;
}

void heat_start(Builder *builder)
{
    const Report *report = builder->report;
    g_autoptr(Tiers) tiers = tiers_new(report->facts);
    if (!tiers_asks_for(tiers, TIERS_PM))
        return;
    builder->pmem = pmem_new(report->facts, report->depth, report->profile);
    VEC_EACH(access, &builder->pmem->accesses)
        builder->hottest = MAX(builder->hottest, traffic(access));
}

/* Counts span many powers of ten, so the scale is logarithmic. */
static double heat_of(const Builder *builder, const PmemAccess *access)
{
    double heat = builder->hottest > 0 ? log1p(traffic(access)) / log1p(builder->hottest) : 0;
    return access->probability < LEAST_WARM ? 0 : MAX(heat, LEAST_WARM);
}

static json_t *access_json(const Builder *builder, const PmemAccess *access)
{
    return json_pack("{ss ss sf sf sf}", "class", pmem_class_title(access->class), "source",
                     pmem_source_name(access->source), "probability", access->probability, "count",
                     access->count, "heat", heat_of(builder, access));
}

json_t *heat_of_access(const Builder *builder, const Access *access)
{
    const PmemAccess *found =
        builder->pmem ? pmem_find(builder->pmem, access->inst, access->operand) : NULL;
    return found ? access_json(builder, found) : NULL;
}

static int hottest_first(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    return (traffic(first) < traffic(second)) - (traffic(first) > traffic(second));
}

json_t *heat_json(const Builder *builder)
{
    if (!builder->pmem)
        return json_null();
    const IrProgram *program = builder->report->program;
    VEC(PmemAccess) warm = {0};
    json_int_t classes[PMEM_STRONG + 1] = {0};
    VEC_EACH(access, &builder->pmem->accesses) {
        if (!filter_has(builder->filter, access->inst))
            continue;
        classes[access->class]++;
        if (access->class != PMEM_NOT)
            vec_push(&warm, *access);
    }
    vec_sort(&warm, hottest_first, NULL);
    json_t *rows = json_array();
    for (uint32_t i = 0; i < MIN(warm.count, MOST_HOTTEST); i++) {
        const PmemAccess *access = &warm.items[i];
        g_autofree char *expression = pmem_expression(program, access);
        IrPosition position = ir_inst(program, access->inst)->position;
        json_t *row = access_json(builder, access);
        json_object_update_new(
            row,
            json_pack("{so so sb sI}", "at", builder_place(position), "expression",
                      json_text(*expression ? expression : report_line(builder->report, position)),
                      "write", access->write, "in",
                      (json_int_t)ir_function_of(program, access->inst)));
        json_array_append_new(rows, row);
    }
    vec_free(&warm);
    return json_pack("{sI sI sI so}", "always", classes[PMEM_STRONG], "sometimes",
                     classes[PMEM_WEAK], "never", classes[PMEM_NOT], "hottest", rows);
}
