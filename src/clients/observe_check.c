/* One function for each kind of claim. A run cannot tell the copies of cleanup code apart, so what
 * the facts allow at any copy is allowed. */
#include "clients/observe_check.h"

#include "clients/observe_contexts.h"
#include "clients/observe_values.h"
#include "clients/observe_verdicts.h"
#include "clients/report.h"
#include "points/overrides.h"

typedef struct {
    Facts *facts;
    const Profile *profile;
    const Matches *matches;
    Comparison comparison;
    Interner known;    /* ContradictionKey, in the order of the contradictions. */
    Map string_places; /* (function, call string) to its place in `strings`, plus one. */
    VEC(IdVec) strings;
    IdVec outside;
    const IdVec *contexts; /* Of the record being checked; null for all. */
} Checker;

typedef struct {
    uint32_t kind, inst, access, object, check;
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
    ContradictionKey key = {found.kind, found.access.inst, found.access.kind, found.seen.object,
                            found.check};
    uint32_t index = interner_add(&checker->known, &key) - 1;
    if (index == checker->comparison.contradictions.count)
        vec_push(&checker->comparison.contradictions, found);
    Contradiction *kept = &checker->comparison.contradictions.items[index];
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
        IrValue first = ir_block(checker->profile->program, copy)->insts.first;
        if (facts_reachable_in(checker->facts, (Point){first, .contexts = checker->contexts}))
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
    bool other_callers = !above && facts_function_reachable(checker->facts, seen->key.function);
    contradict(checker,
               (Contradiction){other_callers ? CONTRADICTED_CONTEXT : CONTRADICTED_UNREACHABLE,
                               {.inst = report_block_site(checker->profile->program, seen->key.id)},
                               .seen = {.count = seen->count},
                               .context = seen->key.context});
}

/* ---- Targets of accesses and calls ---- */

static const TargetSet *claimed_targets(Checker *checker, SeenKey key)
{
    Access access = access_at(checker->profile->program, key.id, key.other);
    Point point = {access.inst, .contexts = checker->contexts};
    return access.kind == ACCESS_CALL
               ? facts_callees(checker->facts, point)
               : facts_accessed(checker->facts, point, access.operand, access.kind == ACCESS_WRITE);
}

static Fit best_fit(Checker *checker, SeenKey key, const SeenTarget *target)
{
    Fit best = FIT_OTHER_TIER;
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
    Executions *executions = &checker->comparison.executions;
    Fit fit = best_fit(checker, key, target);
    if (fit >= FIT_UNDECIDED) {
        *(fit == FIT_ALLOWED ? &executions->agreed : &executions->undecided) += target->count;
        return;
    }
    executions->contradicted += target->count;
    static const ContradictionKind kinds[] = {CONTRADICTED_TIER, CONTRADICTED_OBJECT,
                                              CONTRADICTED_OFFSET};
    ContradictionKind kind = kinds[fit];
    contradict(checker,
               (Contradiction){key.kind == PROFILE_SITE_CALL ? CONTRADICTED_CALLEE : kind,
                               access_at(checker->profile->program, key.id, key.other),
                               claimed_targets(checker, key), *target, .context = key.context});
}

static void check_targets(Checker *checker, const Seen *seen)
{
    Executions *executions = &checker->comparison.executions;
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

/* ---- Integers, and whether pointers are null ---- */

static bool allows(const Fact *fact, int64_t value)
{
    if (fact->targets)
        return fact->null != (value ? ANSWER_ALWAYS : ANSWER_NEVER);
    return !fact->has_number || number_has(&fact->number, value);
}

static void check_value(Checker *checker, const Seen *seen)
{
    const IrProgram *program = checker->profile->program;
    IrValue site = observed_site(program, seen->key);
    bool sample = seen->key.kind == PROFILE_SITE_SAMPLE;
    /* An integer parameter has a record of each kind, and they agree. */
    if (sample && seen->key.id && ir_inst(program, site)->class == IR_INT)
        return;
    Contradiction found = {CONTRADICTED_UNREACHABLE,
                           {.inst = site},
                           .context = seen->key.context,
                           .key = seen->key,
                           .fact = observed_fact(checker->facts, seen->key, checker->contexts)};
    checker->comparison.values++;
    if (!found.fact.exists) {
        if (is_reachable(checker, ir_inst(program, site)->block))
            contradict(checker, found);
        return;
    }
    found.kind = found.fact.targets ? CONTRADICTED_NULL : CONTRADICTED_RANGE;
    int64_t ends[4];
    uint32_t count = observed_ends(sample ? &seen->sample.range : &seen->range, ends);
    for (uint32_t i = 0; i < count; i++) {
        found.value = ends[i];
        if (!allows(&found.fact, found.value)) {
            contradict(checker, found);
            return;
        }
    }
}

/* ---- Records ---- */

static const IdVec *contexts_of(Checker *checker, SeenKey key)
{
    if (!facts_has_contexts(checker->facts))
        return NULL;
    uint64_t both = map_key(key.function, key.context);
    if (!map_get(&checker->string_places, both)) {
        vec_push(&checker->strings,
                 observed_contexts(checker->facts, checker->profile, &checker->outside,
                                   key.function, key.context));
        map_put(&checker->string_places, both, checker->strings.count);
    }
    return &checker->strings.items[map_get(&checker->string_places, both) - 1];
}

static void check_record(Checker *checker, const Seen *seen)
{
    checker->contexts = contexts_of(checker, seen->key);
    if (seen->key.kind == PROFILE_SITE_ACCESS || seen->key.kind == PROFILE_SITE_CALL)
        check_targets(checker, seen);
    else if (seen->key.kind == PROFILE_SITE_BLOCK)
        check_reachable(checker, seen);
    else if (seen->key.kind == PROFILE_SITE_VALUE || seen->key.kind == PROFILE_SITE_SAMPLE)
        check_value(checker, seen);
}

static void check_verdicts(Checker *checker, Facts *thorough)
{
    Contradictions all = {0};
    observe_verdicts(thorough, checker->profile, &all);
    VEC_EACH(found, &all)
        contradict(checker, *found);
    vec_free(&all);
}

Comparison observe_check(Facts *facts, Facts *thorough, const Matches *matches)
{
    Checker checker = {facts, matches->profile, matches, .known = INTERNER_OF(ContradictionKey)};
    checker.outside = observed_outside_sites(checker.profile->program);
    VEC_EACH(seen, &checker.profile->by_context.records)
        if (!overrides_hide(checker.profile->program, seen->key.function))
            check_record(&checker, seen);
    if (thorough)
        check_verdicts(&checker, thorough);
    VEC_EACH(contexts, &checker.strings)
        vec_free(contexts);
    vec_free(&checker.strings);
    vec_free(&checker.outside);
    map_free(&checker.string_places);
    interner_free(&checker.known);
    return checker.comparison;
}
