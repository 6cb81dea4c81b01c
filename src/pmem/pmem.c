/* Classifies each access by the tiers of its targets, and then weighs the weak ones. */
#include "pmem/pmem.h"

#include "pmem/shares.h"

#include <stdlib.h>

PmemClass pmem_class(uint32_t tiers)
{
    if (!(tiers & (TIERS_PM | TIER_UNKNOWN)))
        return PMEM_NOT;
    return tiers & ~TIERS_PM ? PMEM_WEAK : PMEM_STRONG;
}

static void classify(Pmem *pmem, Facts *facts, IrValue inst, uint32_t operand)
{
    bool write = !operand && ir_inst(facts_program(facts), inst)->op != IR_LOAD;
    const TargetSet *targets = facts_accessed(facts, (Point){.inst = inst}, operand, write);
    PmemAccess access = {inst, operand, write, .tiers = tiers_of_set(pmem->tiers, targets)};
    access.class = pmem_class(access.tiers);
    access.estimate = access.class == PMEM_STRONG;
    if (access.class == PMEM_WEAK) {
        access.source = PMEM_BY_HEURISTICS;
        access.estimate = tiers_even_share(pmem->tiers, targets);
    }
    vec_push(&pmem->accesses, access);
}

static void estimate(Pmem *pmem, Facts *facts)
{
    g_autoptr(Frequency) frequency = frequency_new(facts);
    g_autoptr(Tiers) tiers = tiers_new(facts);
    g_autoptr(Shares) shares = shares_new(frequency, tiers);
    g_autofree uint32_t *tickets = g_new(uint32_t, pmem->accesses.count);
    VEC_EACH(access, &pmem->accesses)
        if (access->class == PMEM_WEAK)
            tickets[access - pmem->accesses.items] =
                shares_ask(shares, access->inst, access->operand);
    shares_solve(shares);
    VEC_EACH(access, &pmem->accesses) {
        access->count = frequency_of(frequency, access->inst);
        if (access->class != PMEM_WEAK)
            continue;
        Odds odds = shares_answer(shares, tickets[access - pmem->accesses.items]);
        access->estimate = odds.chance;
        access->source = odds.guessed ? PMEM_BY_HEURISTICS : PMEM_BY_CONSTANTS;
    }
}

/* The thorough analysis parts states by how later tests come out, and nothing tells how likely each
 * of those is. So frequencies come from the plain one. */
static void estimate_plainly(Pmem *pmem, Facts *facts, FactsOptions options)
{
    FactsOptions plain = {options.entries, .depth = options.depth};
    g_autoptr(Facts) again =
        options.thorough ? facts_new(facts_program(facts), facts_models(facts), &plain, NULL)
                         : NULL;
    estimate(pmem, again ? again : facts);
}

/* A run knows a mapping or a block by the program's call that was in progress. */
uint32_t pmem_seen_tiers(Tiers *tiers, const Profile *profile, SeenObjectId object)
{
    const SeenObject *seen = &profile->objects.items[object];
    if (seen->kind != PROFILE_HEAP && seen->kind != PROFILE_MAPPING)
        return TIER_DRAM;
    const CallString *string = profile_string(profile, seen->calls);
    return string->count ? tiers_of_call(tiers, string->calls, string->count) : TIER_UNKNOWN;
}

static void measure(Pmem *pmem, const Profile *profile)
{
    g_autofree PmemClass *classes = g_new(PmemClass, profile->objects.count);
    for (SeenObjectId id = 1; id < profile->objects.count; id++)
        classes[id] = pmem_class(pmem_seen_tiers(pmem->tiers, profile, id));
    VEC_EACH(access, &pmem->accesses) {
        const Seen *seen = profile_access(profile, access->inst, access->operand);
        access->count = seen ? (double)seen->count : 0;
        if (!seen)
            continue;
        VEC_EACH(target, &seen->access.targets) {
            access->seen.persistent += classes[target->object] == PMEM_STRONG ? target->count : 0;
            access->seen.dram += classes[target->object] == PMEM_NOT ? target->count : 0;
        }
        uint64_t told = access->seen.persistent + access->seen.dram;
        if (access->class != PMEM_WEAK || !told)
            continue;
        access->probability =
            ((double)access->seen.persistent + (double)(seen->count - told) * access->estimate) /
            access->count;
        access->source = PMEM_BY_PROFILE;
    }
}

Pmem *pmem_new(Facts *facts, const FactsOptions *options, const Profile *profile)
{
    const IrProgram *program = facts_program(facts);
    Pmem *pmem = g_new(Pmem, 1);
    *pmem = (Pmem){.tiers = tiers_new(facts)};
    for (IrValue value = 1; value < program->insts.count; value++) {
        const IrInst *inst = ir_inst(program, value);
        if (!(inst->flags & (IR_ACCESS | IR_ACCESS_FROM)) || inst->op == IR_CALL ||
            !facts_reachable(facts, value))
            continue;
        if (inst->flags & IR_ACCESS_FROM)
            classify(pmem, facts, value, 1);
        if (inst->flags & IR_ACCESS)
            classify(pmem, facts, value, 0);
    }
    if (facts_has_contexts(facts) && (tiers_in_program(pmem->tiers) & TIERS_PM))
        estimate_plainly(pmem, facts, *options);
    VEC_EACH(access, &pmem->accesses)
        access->probability = access->estimate;
    if (profile)
        measure(pmem, profile);
    return pmem;
}

void pmem_free(Pmem *pmem)
{
    tiers_free(pmem->tiers);
    vec_free(&pmem->accesses);
    g_free(pmem);
}

static int compare_accesses(const void *first, const void *second)
{
    const PmemAccess *a = first;
    const PmemAccess *b = second;
    return a->inst != b->inst ? (a->inst > b->inst) - (a->inst < b->inst)
                              : (int)b->operand - (int)a->operand;
}

const PmemAccess *pmem_find(const Pmem *pmem, IrValue inst, uint32_t operand)
{
    return pmem->accesses.count
               ? bsearch(&(PmemAccess){inst, .operand = operand}, pmem->accesses.items,
                         pmem->accesses.count, sizeof(PmemAccess), compare_accesses)
               : NULL;
}

const char *pmem_class_name(PmemClass class)
{
    static const char *const names[] = {"not", "weak", "strong"};
    return names[class];
}

const char *pmem_class_title(PmemClass class)
{
    static const char *const titles[] = {"NotPM", "WeakPM", "StrongPM"};
    return titles[class];
}

const char *pmem_source_name(PmemSource source)
{
    static const char *const names[] = {"class", "constants", "heuristics", "profile"};
    return names[source];
}
