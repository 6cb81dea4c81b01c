/* The result of `pmem` for programs. */
#include "clients/pmem_rows.h"
#include "clients/why.h"

json_t *pmem_number(double number)
{
    return json_real(pmem_rounded(number));
}

static void put_class(json_t *item, uint32_t tiers)
{
    json_object_set_new(item, "class", json_string(pmem_class_name(pmem_class(tiers))));
    if (tiers & TIER_UNKNOWN)
        json_object_set_new(item, "unknown", json_true());
    if ((tiers & TIERS_PM) == TIER_FAR)
        json_object_set_new(item, "far", json_true());
}

json_t *pmem_access_json(Report *report, const PmemAccess *access)
{
    json_t *item = report_site(report, access->inst);
    g_autofree char *expression = pmem_expression(report->program, access);
    json_object_set_new(item, "kind", json_string(access->write ? "store" : "load"));
    if (*expression)
        json_object_set_new(item, "expression", json_text(expression));
    put_class(item, access->tiers);
    json_object_set_new(item, "count", pmem_number(access->count));
    return item;
}

static json_t *row_json(const PmemRows *rows, const PmemAccess *access)
{
    Report *report = rows->report;
    json_t *item = pmem_access_json(report, access);
    json_object_set_new(item, "probability", pmem_number(access->probability));
    json_object_set_new(item, "source", json_string(pmem_source_name(access->source)));
    uint32_t known = pmem_known_tiers(rows, access);
    if (known)
        json_object_set_new(item, "known_class", json_string(pmem_class_name(pmem_class(known))));
    if (!rows->ssa)
        return item;
    json_t *chains = json_array();
    Access place = access_at(report->program, access->inst, access->operand);
    IdVec objects = pmem_explained(rows, access);
    VEC_EACH(object, &objects) {
        json_t *chain = why_json(report, rows->ssa, &place, *object);
        put_class(chain, *object ? tiers_of_object(rows->pmem->tiers, *object) : TIER_UNKNOWN);
        json_array_append_new(chains, chain);
    }
    vec_free(&objects);
    json_object_set_new(item, "why", chains);
    return item;
}

static json_t *traffic_json(const Traffic *traffic)
{
    const json_int_t *classes = traffic->classes;
    return json_pack("{sI sI sI sI sI so so so so}", "accesses",
                     classes[PMEM_STRONG] + classes[PMEM_WEAK] + classes[PMEM_NOT], "strong",
                     classes[PMEM_STRONG], "weak", classes[PMEM_WEAK], "not", classes[PMEM_NOT],
                     "unknown", traffic->unknown, "reads", pmem_number(traffic->all[0]),
                     "read_share", pmem_number(pmem_share(traffic, false)), "writes",
                     pmem_number(traffic->all[1]), "write_share",
                     pmem_number(pmem_share(traffic, true)));
}

static json_t *variable_json(Report *report, const PmemVariable *variable)
{
    json_t *item = report_position(report, variable->position);
    if (variable->function)
        json_object_set_new(item, "function",
                            json_text(names_function(report->names, variable->function)));
    json_object_set_new(item, "name", json_text(ir_text(report->program, variable->name)));
    put_class(item, variable->tiers);
    return item;
}

static json_t *body_json(const PmemRows *rows)
{
    Report *report = rows->report;
    json_t *accesses = json_array();
    json_t *variables = json_array();
    json_t *functions = json_array();
    json_t *hottest = json_array();
    VEC_EACH(access, &rows->rows)
        json_array_append_new(accesses, row_json(rows, access));
    VEC_EACH(variable, &rows->variables)
        json_array_append_new(variables, variable_json(report, variable));
    VEC_EACH(function, &rows->functions) {
        json_t *item =
            json_pack("{so}", "name", json_text(names_function(report->names, function->function)));
        json_object_update_new(item, traffic_json(&function->traffic));
        json_array_append_new(functions, item);
    }
    VEC_EACH(access, &rows->hottest) {
        json_t *item = pmem_access_json(report, access);
        json_object_set_new(item, "persistent", pmem_number(access->count * access->probability));
        json_array_append_new(hottest, item);
    }
    return json_pack("{so so so so}", "accesses", accesses, "variables", variables, "functions",
                     functions, "hottest", hottest);
}

void pmem_write_json(const PmemRows *rows)
{
    json_t *summary = traffic_json(&rows->total);
    json_object_set_new(summary, "unreachable", json_integer(rows->unreachable));
    json_object_set_new(summary, "counts", json_string(pmem_counts_source(rows)));
    report_json(rows->report, summary, rows->report->summary_only ? NULL : body_json(rows));
}
