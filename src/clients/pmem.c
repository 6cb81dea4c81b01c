/* Selects accesses and variables, and sums them by function. */
#include "clients/pmem.h"

#include "base/error.h"
#include "clients/pmem_rows.h"
#include "ir/spell.h"
#include "points/overrides.h"

enum {
    MOST_EXPLAINED = 1000, /* Accesses; each chain may search the whole program. */
    OBJECTS_PER_TIER = 2
};

double pmem_rounded(double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return number < 1e-8 ? 0
                         : g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.6g", number), NULL);
}

double pmem_share(const Traffic *traffic, bool write)
{
    return traffic->all[write] > 0 ? traffic->persistent[write] / traffic->all[write] : 0;
}

const char *pmem_counts_source(const PmemRows *rows)
{
    if (rows->report->profile)
        return "profile";
    return facts_has_contexts(rows->report->facts) &&
                   (tiers_in_program(rows->pmem->tiers) & TIERS_PM)
               ? "estimate"
               : "none";
}

IdVec pmem_explained(const PmemRows *rows, const PmemAccess *access)
{
    const TargetSet *set = facts_accessed(rows->report->facts, (Point){.inst = access->inst},
                                          access->operand, access->write);
    IdVec objects = {0};
    uint32_t counts[PMEM_STRONG + 1] = {0};
    if (set->unknown)
        vec_push(&objects, 0);
    for (uint32_t i = 0; i < set->count; i++) {
        ObjectId object = target_set_at(set, i).object;
        if ((!i || object != target_set_at(set, i - 1).object) &&
            counts[pmem_class(tiers_of_object(rows->pmem->tiers, object))]++ < OBJECTS_PER_TIER)
            vec_push(&objects, object);
    }
    return objects;
}

uint32_t pmem_known_tiers(const PmemRows *rows, const PmemAccess *access)
{
    Facts *facts = rows->report->facts;
    uint32_t all = 0;
    if (!(access->tiers & TIER_UNKNOWN) || !facts_has_contexts(facts) ||
        !(tiers_in_program(rows->pmem->tiers) & TIERS_PM))
        return 0;
    VEC_EACH(context, facts_contexts(facts, ir_function_of(rows->report->program, access->inst))) {
        Point point = {access->inst, .contexts = &(IdVec){context, 1, 0}};
        uint32_t tiers = tiers_of_set(rows->pmem->tiers,
                                      facts_accessed(facts, point, access->operand, access->write));
        all |= tiers & TIER_UNKNOWN ? 0 : tiers;
    }
    return all;
}

char *pmem_expression(const IrProgram *program, const PmemAccess *access)
{
    Access place = access_at(program, access->inst, access->operand);
    GString *text = g_string_new(NULL);
    ir_spell_place(program, place.address, place.size, text);
    return g_string_free(text, false);
}

static int compare_sites(const void *first, const void *second, void *program)
{
    return report_compare_sites(program, ((const PmemAccess *)first)->inst,
                                ((const PmemAccess *)second)->inst);
}

static double heat(const PmemAccess *access)
{
    return pmem_rounded(access->count * access->probability);
}

static int compare_heat(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    return (heat(first) < heat(second)) - (heat(first) > heat(second));
}

static void add_traffic(Traffic *traffic, const PmemAccess *access)
{
    traffic->all[access->write] += access->count;
    traffic->persistent[access->write] += access->count * access->probability;
    traffic->classes[access->class]++;
    traffic->unknown += (access->tiers & TIER_UNKNOWN) != 0;
}

static void gather(PmemRows *rows, const Filter *filter)
{
    const IrProgram *program = rows->report->program;
    VEC_EACH(access, &rows->pmem->accesses)
        if (filter_has(filter, access->inst))
            vec_push(&rows->rows, *access);
    vec_sort(&rows->rows, compare_sites, program);
    VEC_EACH(access, &rows->rows) {
        IrFunctionId function = ir_function_of(program, access->inst);
        if (!rows->functions.count || vec_last(&rows->functions).function != function)
            vec_push(&rows->functions,
                     (FunctionRows){function, .rows = {(uint32_t)(access - rows->rows.items), 0}});
        vec_last(&rows->functions).rows.count++;
        add_traffic(&vec_last(&rows->functions).traffic, access);
        add_traffic(&rows->total, access);
        if (access->write && heat(access) > 0)
            vec_push(&rows->hottest, *access);
    }
    vec_sort(&rows->hottest, compare_heat, NULL);
}

static void count_unreachable(PmemRows *rows, const Filter *filter)
{
    const IrProgram *program = rows->report->program;
    for (IrValue value = 1; value < program->insts.count; value++) {
        const IrInst *inst = ir_inst(program, value);
        if (inst->op != IR_CALL && (inst->flags & (IR_ACCESS | IR_ACCESS_FROM)) &&
            filter_has(filter, value) && !overrides_hide(program, ir_function_of(program, value)))
            rows->unreachable +=
                ((inst->flags & IR_ACCESS) && !pmem_find(rows->pmem, value, 0)) +
                ((inst->flags & IR_ACCESS_FROM) && !pmem_find(rows->pmem, value, 1));
    }
}

static void select_variables(PmemRows *rows, const Filter *filter)
{
    const FilterOptions *wanted = filter->options;
    PmemVariables all = pmem_variables(rows->report->facts, rows->pmem->tiers);
    VEC_EACH(variable, &all)
        if ((!wanted->function ||
             (variable->function && filter_has_function(filter, variable->function))) &&
            (!wanted->file || bitmap_has(&filter->files, variable->position.file)) &&
            (!wanted->line || variable->position.line == wanted->line))
            vec_push(&rows->variables, *variable);
    vec_free(&all);
}

bool pmem_run(Report *report, const Filter *filter, bool why, GError **error)
{
    g_autoptr(Pmem) pmem = pmem_new(report->facts, report->depth, report->profile);
    g_autoptr(Memssa) ssa = why && !report->summary_only ? memssa_new(report->facts) : NULL;
    PmemRows rows = {report, pmem, .ssa = ssa};
    gather(&rows, filter);
    bool ok =
        !ssa || rows.rows.count <= MOST_EXPLAINED ||
        fail(error, "--why would explain more than %d accesses; narrow it with --at FILE:LINE",
             MOST_EXPLAINED);
    if (ok) {
        count_unreachable(&rows, filter);
        if (!report->summary_only)
            select_variables(&rows, filter);
        (report->format == FORMAT_JSON ? pmem_write_json : pmem_write_text)(&rows);
    }
    vec_free(&rows.rows);
    vec_free(&rows.hottest);
    vec_free(&rows.functions);
    vec_free(&rows.variables);
    return ok;
}
