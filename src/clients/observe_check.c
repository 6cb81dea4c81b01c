/* One function for each kind of claim. A run cannot tell the copies of cleanup code apart, so what
 * the facts allow at any copy is allowed. */
#include "clients/observe_check.h"

#include "clients/report.h"

typedef struct {
    Facts *facts;
    const Profile *profile;
    const Matches *matches;
    Verdict verdict;
    Interner known; /* ContradictionKey, in the order of the contradictions. */
} Checker;

typedef struct {
    uint32_t kind, inst, access, object;
} ContradictionKey;

static bool precedes(const CallString *a, const CallString *b)
{
    for (uint32_t i = 0; i < PROFILE_HEAP_DEPTH; i++)
        if (a->calls[i] != b->calls[i])
            return a->calls[i] < b->calls[i];
    return a->cut < b->cut;
}

static void contradict(Checker *checker, Contradiction found)
{
    ContradictionKey key = {found.kind, found.access.inst, found.access.kind, found.seen.object};
    uint32_t index = interner_add(&checker->known, &key) - 1;
    if (index == checker->verdict.contradictions.count)
        vec_push(&checker->verdict.contradictions, found);
    Contradiction *kept = &checker->verdict.contradictions.items[index];
    found.count = kept->count + found.seen.count;
    if (precedes(profile_string(checker->profile, found.context),
                 profile_string(checker->profile, kept->context)))
        *kept = found;
    kept->count = found.count;
}

/* ---- Reachability ---- */

static bool is_reachable(const Checker *checker, IrBlockId block)
{
    IrBlockId copy = block;
    do {
        if (facts_reachable(checker->facts, ir_block(checker->profile->program, copy)->insts.first))
            return true;
        copy = checker->profile->next_block[copy];
    } while (copy != block);
    return false;
}

/* Only the first block of a dead region is reported; what it dominates follows from it. */
static void check_reachable(Checker *checker, const Seen *seen)
{
    IrBlockId above = ir_block(checker->profile->program, seen->key.id)->dominator;
    if (is_reachable(checker, seen->key.id) || (above && !is_reachable(checker, above)))
        return;
    contradict(checker,
               (Contradiction){CONTRADICTED_UNREACHABLE,
                               {.inst = report_block_site(checker->profile->program, seen->key.id)},
                               .seen = {.count = seen->count},
                               .context = seen->key.context});
}

/* ---- Targets of accesses and calls ---- */

static const TargetSet *claimed_targets(Checker *checker, SeenKey key)
{
    Access access = access_at(checker->profile->program, key.id, key.other);
    return access_targets(checker->facts, &access);
}

static Fit best_fit(Checker *checker, SeenKey key, const SeenTarget *target)
{
    Fit best = FIT_OTHER_OBJECT;
    IrValue first = key.id;
    do {
        Fit fit = matches_fit(checker->matches, claimed_targets(checker, key), target, NULL);
        best = MAX(best, fit);
        key.id = checker->profile->next_inst[key.id];
    } while (key.id != first);
    return best;
}

static void check_target(Checker *checker, SeenKey key, const SeenTarget *target)
{
    Executions *executions = &checker->verdict.executions;
    Fit fit = best_fit(checker, key, target);
    if (fit >= FIT_UNDECIDED) {
        *(fit == FIT_ALLOWED ? &executions->agreed : &executions->undecided) += target->count;
        return;
    }
    executions->contradicted += target->count;
    ContradictionKind kind = fit == FIT_OTHER_OBJECT ? CONTRADICTED_OBJECT : CONTRADICTED_OFFSET;
    contradict(checker, (Contradiction){key.kind == PROFILE_SITE_CALL ? CONTRADICTED_CALLEE : kind,
                                        access_at(checker->profile->program, key.id, key.other),
                                        claimed_targets(checker, key), *target, key.context, 0});
}

static void check_targets(Checker *checker, const Seen *seen)
{
    Executions *executions = &checker->verdict.executions;
    executions->all += seen->count;
    executions->unattributed += seen->access.unattributed;
    executions->lost += seen->access.overflowed;
    /* Dead code claims no targets, and check_reachable has reported it. */
    bool dead = !is_reachable(checker, ir_inst(checker->profile->program, seen->key.id)->block);
    VEC_EACH(target, &seen->access.targets)
        if (dead)
            executions->contradicted += target->count;
        else
            check_target(checker, seen->key, target);
}

Verdict observe_check(Facts *facts, const Matches *matches)
{
    Checker checker = {facts, matches->profile, matches, .known = INTERNER_OF(ContradictionKey)};
    VEC_EACH(seen, &checker.profile->by_context.records)
        if (seen->key.kind == PROFILE_SITE_ACCESS || seen->key.kind == PROFILE_SITE_CALL)
            check_targets(&checker, seen);
        else if (seen->key.kind == PROFILE_SITE_BLOCK)
            check_reachable(&checker, seen);
    interner_free(&checker.known);
    return checker.verdict;
}
