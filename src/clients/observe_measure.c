/* Coverage counts only what the facts call reachable; the rest is for the checker. */
#include "clients/observe_measure.h"

#include "clients/observe_values.h"
#include "clients/report.h"

static void count(Share *share, bool run)
{
    share->reachable++;
    share->run += run;
}

static void cover_code(Measures *measures, const Facts *facts, const Profile *profile)
{
    const IrProgram *program = profile->program;
    for (IrFunctionId id = 1; id < program->functions.count; id++) {
        if (!facts_function_reachable(facts, id))
            continue;
        bool entered = false;
        IR_EACH(at, ir_function(program, id)->blocks) {
            const IrBlock *block = ir_block(program, at);
            bool run = profile_block_count(profile, at);
            entered |= run;
            if (map_get(&profile->blocks, map_key(id, block->origin)) == at &&
                facts_reachable(facts, block->insts.first))
                count(&measures->blocks, run);
        }
        count(&measures->functions, entered);
        if (!entered)
            vec_push(&measures->not_run, id);
    }
}

static uint32_t count_met(const Matches *matches, const TargetSet *claim, const Seen *seen)
{
    IdVec met = {0};
    VEC_EACH(target, &seen->access.targets)
        matches_fit(matches, claim, target, &met);
    ids_sort_unique(&met);
    uint32_t found = met.count;
    vec_free(&met);
    return found;
}

static void measure_access(Measures *measures, Facts *facts, const Matches *matches, Access access)
{
    const IrProgram *program = matches->profile->program;
    const IrInst *inst = ir_inst(program, access.inst);
    const Seen *seen = profile_access(matches->profile, access.inst,
                                      inst->op == IR_COPY && access.kind == ACCESS_READ);
    /* A run does not record an address that is plainly a variable's. */
    IrOp address = ir_inst(program, access.address)->op;
    bool plain = (address == IR_SLOT || address == IR_ADDRESS) &&
                 profile_block_count(matches->profile, inst->block);
    count(&measures->accesses, seen || plain);
    measures->exact += plain;
    measures->claimed += plain;
    measures->met += plain;
    if (!seen)
        return;
    const TargetSet *claim = access_targets(facts, &access);
    uint32_t met = count_met(matches, claim, seen);
    measures->claimed += claim->object_count;
    measures->met += met;
    if (met == claim->object_count && !claim->unknown)
        measures->exact++;
    else
        vec_push(&measures->loose, (Tightness){access, claim, seen, met});
}

static void measure_range(Measures *measures, Facts *facts, const Seen *seen)
{
    const IrProgram *program = facts_program(facts);
    Fact fact = observed_fact(facts, seen->key, NULL);
    if (!fact.exists || !fact.has_number || number_is_empty(&fact.number))
        return;
    g_autoptr(GString) name = g_string_new(NULL);
    bool is_signed = observed_spell(program, seen->key, name);
    RangeTightness row = {seen->key, observed_claim(&fact.number, is_signed),
                          observed_hull(&seen->range, (uint32_t)fact.number.bits, is_signed)};
    bool exact = row.claimed.low == row.seen.low && row.claimed.high == row.seen.high;
    measures->ranges++;
    measures->exact_ranges += exact;
    measures->bounded_ranges += !number_is_any(&fact.number);
    IrOp op = ir_inst(program, seen->key.id)->op;
    if (!exact && name->len && (op == IR_ASSIGN || op == IR_STORE))
        vec_push(&measures->loose_ranges, row);
}

static int most_first(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static uint64_t slack(const Tightness *row)
{
    return map_key(row->claim->object_count - row->met, row->claim->unknown);
}

static int compare_loose(gconstpointer left, gconstpointer right, gpointer program)
{
    const Tightness *a = left;
    const Tightness *b = right;
    int order = most_first(slack(a), slack(b));
    return order ? order : report_compare_sites(program, a->access.inst, b->access.inst);
}

static uint64_t range_slack(const RangeTightness *row)
{
    Wide times = (row->claimed.high - row->claimed.low) / (row->seen.high - row->seen.low + 1);
    return (uint64_t)times;
}

static int compare_ranges(gconstpointer left, gconstpointer right, gpointer program)
{
    const RangeTightness *a = left;
    const RangeTightness *b = right;
    int order = most_first(range_slack(a), range_slack(b));
    return order ? order : report_compare_sites(program, a->key.id, b->key.id);
}

static int compare_unchecked(gconstpointer left, gconstpointer right, gpointer program)
{
    const Seen *a = *(const Seen *const *)left;
    const Seen *b = *(const Seen *const *)right;
    int order = most_first(a->access.unattributed + a->access.overflowed,
                           b->access.unattributed + b->access.overflowed);
    order = order ? order : report_compare_sites(program, a->key.id, b->key.id);
    return order ? order : most_first(a->key.other, b->key.other);
}

static int compare_loops(gconstpointer left, gconstpointer right, gpointer program)
{
    const Seen *a = *(const Seen *const *)left;
    const Seen *b = *(const Seen *const *)right;
    int order = most_first(a->trips, b->trips);
    return order ? order
                 : report_compare_sites(program, report_block_site(program, a->key.id),
                                        report_block_site(program, b->key.id));
}

static int compare_heap(gconstpointer left, gconstpointer right, gpointer data)
{
    const Profile *profile = data;
    const SeenObject *a = &profile->objects.items[*(const SeenObjectId *)left];
    const SeenObject *b = &profile->objects.items[*(const SeenObjectId *)right];
    int order = most_first(a->peak_bytes, b->peak_bytes);
    return order ? order : report_compare_sites(profile->program, a->id, b->id);
}

static void list_records(Measures *measures, const Profile *profile)
{
    VEC_EACH(seen, &profile->by_site.records)
        if (seen->key.kind == PROFILE_SITE_LOOP)
            vec_push(&measures->loops, seen);
        else if ((seen->key.kind == PROFILE_SITE_ACCESS || seen->key.kind == PROFILE_SITE_CALL) &&
                 (seen->access.unattributed || seen->access.overflowed))
            vec_push(&measures->unchecked, seen);
    for (SeenObjectId id = 1; id < profile->objects.count; id++)
        if (profile->objects.items[id].kind == PROFILE_HEAP_SITE &&
            profile->objects.items[id].blocks)
            vec_push(&measures->heap, id);
}

Measures measures_take(Facts *facts, const Matches *matches)
{
    const Profile *profile = matches->profile;
    Measures measures = {0};
    cover_code(&measures, facts, profile);
    Accesses accesses = accesses_list(facts);
    VEC_EACH(access, &accesses)
        measure_access(&measures, facts, matches, *access);
    vec_free(&accesses);
    VEC_EACH(seen, &profile->by_site.records)
        if (seen->key.kind == PROFILE_SITE_VALUE)
            measure_range(&measures, facts, seen);
    list_records(&measures, profile);
    vec_sort(&measures.loose_ranges, compare_ranges, profile->program);
    vec_sort(&measures.loose, compare_loose, profile->program);
    vec_sort(&measures.unchecked, compare_unchecked, profile->program);
    vec_sort(&measures.loops, compare_loops, profile->program);
    vec_sort(&measures.heap, compare_heap, profile);
    return measures;
}

void measures_clear(Measures *measures)
{
    vec_free(&measures->loose);
    vec_free(&measures->loose_ranges);
    vec_free(&measures->unchecked);
    vec_free(&measures->loops);
    vec_free(&measures->heap);
    vec_free(&measures->not_run);
}
