/* From the outcomes of an operation's visits to its verdict. */
#include "check/operation.h"

#include "check/call_strings.h"
#include "check/code.h"
#include "check/search.h"

enum {
    MOST_SEARCHES = 4 /* For one operation, each from another visit. */
};

static ContextId context_of(const Judge *judge, VisitId visit)
{
    return facts_visit(judge->facts, visit)->context;
}

static VisitId first_visit(const Judge *judge, Answer fails, ContextId context)
{
    VEC_EACH(outcome, &judge->outcomes)
        if (outcome->fails == fails && (!context || context_of(judge, outcome->visit) == context))
            return outcome->visit;
    return 0;
}

static bool is_lent(const Judge *judge, IrValue test, uint32_t side)
{
    const TargetSet *targets = facts_value(judge->facts, (Point){.inst = test}, side).targets;
    for (uint32_t i = 0; targets && i < targets->count; i++)
        if (facts_object(judge->facts, target_set_at(targets, i).object)->kind == OBJECT_LIBRARY)
            return true;
    return false;
}

/* The analysis cannot tell the library's objects apart, so both ways of a test such as
 * `out != stdout` seem open, and what lies on the wrong one may be all that it sees there. */
static bool is_behind_blind_test(const Judge *judge, IrValue site)
{
    Guards guards = code_guards(judge->program, ir_inst(judge->program, site)->block, 0);
    VEC_EACH(guard, &guards)
        if (is_lent(judge, guard->compare, 0) && is_lent(judge, guard->compare, 1))
            return true;
    return false;
}

/* A visit in a context that `calls` lead to, if under those calls every visit fails. */
static VisitId find_certain(const Judge *judge, IdVec *calls)
{
    IdVec failing = {0};
    IdVec passing = {0};
    VEC_EACH(outcome, &judge->outcomes)
        vec_push(outcome->fails == ANSWER_ALWAYS ? &failing : &passing,
                 context_of(judge, outcome->visit));
    /* Where calls are merged, a context may exist only because a flag or a callee was confused. */
    bool trusted = !passing.count || !judge->blurred.count;
    ContextId context =
        trusted ? call_strings_separate(judge->facts, &failing, &passing, calls) : 0;
    vec_free(&failing);
    vec_free(&passing);
    return context ? first_visit(judge, ANSWER_ALWAYS, context) : 0;
}

static bool find_cause(Judge *judge, const Operation *operation, VisitId visit)
{
    search_start(judge->search);
    return operation->find_cause &&
           operation->find_cause(judge, operation, (Point){operation->site, .visit = visit});
}

/* Tries visits that are spread over all those that may fail. */
static VisitId find_possible(Judge *judge, const Operation *operation)
{
    IdVec visits = {0};
    VEC_EACH(outcome, &judge->outcomes)
        if (outcome->fails != ANSWER_NEVER)
            vec_push(&visits, outcome->visit);
    uint32_t tries = MIN(visits.count, MOST_SEARCHES);
    VisitId found = 0;
    for (uint32_t i = 0; i < tries && !found; i++) {
        VisitId visit = visits.items[i ? (uint64_t)i * (visits.count - 1) / (tries - 1) : 0];
        found = find_cause(judge, operation, visit) ? visit : 0;
    }
    vec_free(&visits);
    return found;
}

/* For a visit that always fails, but for no cause that can be found. Where runs do not really go,
 * the analysis finds much that is not set; and merged calls mix what no run brings together. */
static bool is_doubtful(const Judge *judge, const Operation *operation, bool certain)
{
    bool passes = first_visit(judge, ANSWER_NEVER, 0) || first_visit(judge, ANSWER_MAYBE, 0);
    if (operation->kind == CHECK_UNINITIALIZED)
        return passes || judge->blurred.count;
    return passes && !certain && operation_is_blurred(judge, operation->site);
}

/* In merged calls, a number of which nothing is known says more about the analysis than the code.
 */
static bool is_lost(const Judge *judge, const Operation *operation)
{
    const IrInst *inst = ir_inst(judge->program, operation->site);
    if (!operation_is_blurred(judge, operation->site) || inst->op > IR_MARK ||
        !inst->operands.count || operation->kind == CHECK_UNINITIALIZED)
        return false;
    Fact fact = facts_value(judge->facts, (Point){.inst = operation->site},
                            inst->op >= IR_SDIV && inst->op <= IR_UREM);
    return fact.has_number && number_is_any(&fact.number);
}

/* Gives the verdict, and the visit that shows it best. */
static VisitId decide(Judge *judge, const Operation *operation, Suspect *suspect)
{
    Finding *finding = &suspect->finding;
    VisitId sure = first_visit(judge, ANSWER_ALWAYS, 0);
    VisitId certain = sure && !is_behind_blind_test(judge, operation->site)
                          ? find_certain(judge, &finding->context)
                          : 0;
    VisitId visit = certain                     ? certain
                    : sure                      ? sure
                    : is_lost(judge, operation) ? 0
                                                : find_possible(judge, operation);
    bool explained = visit && (!sure || find_cause(judge, operation, visit));
    if (!visit || (!explained && is_doubtful(judge, operation, certain))) {
        finding->verdict = VERDICT_UNPROVED;
        finding->context.count = 0;
        return visit ? visit : first_visit(judge, ANSWER_MAYBE, 0);
    }
    finding->verdict = certain ? VERDICT_CERTAIN : VERDICT_POSSIBLE;
    if (explained)
        search_deliver(judge->search, suspect);
    if (certain)
        suspect->stop = facts_visit(judge->facts, certain)->last;
    else
        call_strings_example(judge->facts, context_of(judge, visit), search_callers(judge->search),
                             &finding->context);
    return visit;
}

static void suspect(Judge *judge, const Operation *operation)
{
    Suspect new = {
        .finding = {operation->kind, .site = operation->site, .position = operation->position}};
    Finding *finding = &new.finding;
    if (!finding->position.file)
        finding->position = ir_inst(judge->program, operation->site)->position;
    Point point = {operation->site, .visit = decide(judge, operation, &new)};
    finding->message =
        g_strdup(operation->describe(judge, operation, point, finding->verdict == VERDICT_CERTAIN));
    vec_push(&judge->suspects, new);
    phrases_clear(&judge->phrases);
}

void operation_judge(Judge *judge, const Operation *operation)
{
    if (!judge->outcomes.count || !checker_wants(judge->checker, operation->kind))
        return;
    if (first_visit(judge, ANSWER_MAYBE, 0) || first_visit(judge, ANSWER_ALWAYS, 0))
        suspect(judge, operation);
    else if (!operation->harmless)
        checker_prove(judge->checker, operation->kind, operation->site);
}

void operation_try(Judge *judge, const Operation *operation, Failure *fails)
{
    if (!checker_wants(judge->checker, operation->kind))
        return;
    IrValue site = operation->site;
    const IdVec *visits = facts_block_visits(judge->facts, ir_inst(judge->program, site)->block);
    judge->outcomes.count = 0;
    if (visits->count > 1 && fails(judge, operation, (Point){.inst = site}) == ANSWER_NEVER)
        vec_push(&judge->outcomes, (Outcome){0, ANSWER_NEVER});
    else
        VEC_EACH(visit, visits)
            if (facts_visit(judge->facts, *visit)->last >= site)
                vec_push(
                    &judge->outcomes,
                    (Outcome){*visit, fails(judge, operation, (Point){site, .visit = *visit})});
    operation_judge(judge, operation);
}

static void judge_function(Judge *judge, IrFunctionId id)
{
    IR_EACH(site, ir_function(judge->program, id)->insts) {
        if (code_is_users(judge->program, site) && facts_reachable(judge->facts, site)) {
            arithmetic_judge(judge, site);
            accesses_judge(judge, site);
        }
    }
    unset_judge(judge, id);
}

void operations_check(Checker *checker)
{
    Judge judge = {checker, checker->program, checker->facts,
                   .phrases = {checker, g_string_chunk_new(1 << 12)}};
    judge.search = search_new(&judge);
    VEC_EACH(assumption, facts_assumptions(checker->facts))
        if (assumption->kind == ASSUME_BASE_FACTS || assumption->kind == ASSUME_CONTEXTS_MERGED)
            bitmap_add(&judge.blurred, assumption->symbol);
    Bitmap failing_blocks = {0};
    for (IrFunctionId id = 1; id < checker->program->functions.count; id++)
        if (facts_function_reachable(checker->facts, id))
            judge_function(&judge, id);
    assertions_judge(&judge, &failing_blocks);
    leaks_judge(&judge, CHECK_MEMORY_LEAK);
    leaks_judge(&judge, CHECK_RESOURCE_LEAK);
    termination_judge(&judge);
    mismatches_judge(&judge);
    unchecked_judge(&judge);
    repeats_mark(&judge);
    dead_code_judge(&judge, &failing_blocks);
    VEC_EACH(suspect, &judge.suspects) {
        if (suspect->dropped)
            finding_clear(&suspect->finding);
        else
            checker_report(checker, suspect->finding);
        vec_free(&suspect->through);
    }
    vec_free(&failing_blocks);
    vec_free(&judge.suspects);
    vec_free(&judge.outcomes);
    vec_free(&judge.hazards);
    vec_free(&judge.blurred);
    search_free(judge.search);
    g_string_chunk_free(judge.phrases.texts);
}
