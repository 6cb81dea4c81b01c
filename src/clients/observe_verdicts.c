/* Only what a record shows beyond doubt is a contradiction. */
#include "clients/observe_verdicts.h"

#include "base/idset.h"
#include "check/checker.h"
#include "check/code.h"
#include "check/library.h"
#include "points/overrides.h"

#define KIND(kind) (1U << (kind))
#define MEMORY_KINDS \
    (KIND(CHECK_NULL_DEREFERENCE) | KIND(CHECK_OUT_OF_BOUNDS) | KIND(CHECK_USE_AFTER_FREE))
#define ARITHMETIC_KINDS                                                                      \
    (KIND(CHECK_DIVISION_BY_ZERO) | KIND(CHECK_SIGNED_OVERFLOW) | KIND(CHECK_INVALID_SHIFT) | \
     KIND(CHECK_NARROWING))

typedef struct {
    Facts *facts;
    const Profile *profile;
    Findings findings;
    Map doubted;       /* From a place in the source to the kinds of its findings. */
    Map certain;       /* (site, kind) to the index of the finding, plus one. */
    Map assertions;    /* From a block to the assertion that has failed if it runs. */
    Map passes;        /* From an edge to the assertion that has held if it is taken. */
    Bitmap allocating; /* The calls in which runs were seen to allocate. */
    Hazards hazards;
    Contradictions *found;
} Trial;

static void contradict(Trial *trial, ContradictionKind kind, const Seen *seen, IrValue site,
                       CheckKind check, const char *event)
{
    vec_push(
        trial->found,
        (Contradiction){
            kind, {.inst = site}, .context = seen->key.context, .check = check, .event = event});
}

/* ---- Proved operations that failed ---- */

static uint64_t place_of(IrPosition position)
{
    return hash_mix(hash_mix(0, map_key(position.file, position.line)), position.column);
}

/* Having no finding is the claim, also for an operation that is too plainly safe to be counted. One
 * finding speaks for the copies of its code, and for all that a macro puts in its place. */
static CheckKinds proved_at(const Trial *trial, IrValue site)
{
    const IrProgram *program = trial->profile->program;
    if (!code_is_users(program, site) || !facts_reachable(trial->facts, site))
        return 0;
    return ~map_get(&trial->doubted, place_of(ir_inst(program, site)->position));
}

/* Those of all its visits. They last until the next call. */
static const Hazards *hazards_at(Trial *trial, IrValue site)
{
    Hazards some = {0};
    trial->hazards.count = 0;
    VEC_EACH(visit,
             facts_block_visits(trial->facts, ir_inst(trial->profile->program, site)->block)) {
        facts_hazards(trial->facts, (Point){site, .visit = *visit}, &some);
        VEC_EACH(hazard, &some)
            vec_push(&trial->hazards, *hazard);
    }
    vec_free(&some);
    return &trial->hazards;
}

/* Whether the call has a null argument that its model needs to point to something. */
static bool needs_null_argument(const Trial *trial, IrValue call, uint64_t outcomes)
{
    uint64_t nulls = outcomes / PROFILE_NULL_ARGUMENT;
    const Model *model = library_model(trial->facts, call);
    for (uint32_t i = 0; model && i < model->statement_count; i++) {
        const ModelStatement *use = &model->statements[i];
        bool needs =
            use->kind == MODEL_NEEDS || (use->kind == MODEL_READ && use->text && !use->size);
        if (needs && !use->guard.mask && use->address->kind == MODEL_ARGUMENT &&
            use->address->number < 64 && nulls >> use->address->number & 1)
            return true;
    }
    return false;
}

static void check_failures(Trial *trial, const Seen *seen)
{
    static const struct {
        uint64_t outcome;
        CheckKind kind;
        const char *event;
    } failures[] = {
        {PROFILE_NULL, CHECK_NULL_DEREFERENCE, "the pointer was null"},
        {PROFILE_PAST_END, CHECK_OUT_OF_BOUNDS, "the access ran over the end of its object"},
        {PROFILE_ZERO_DIVISOR, CHECK_DIVISION_BY_ZERO, "the divisor was zero"},
        {PROFILE_OVERFLOW, CHECK_SIGNED_OVERFLOW, "the result did not fit"},
        {PROFILE_BAD_COUNT, CHECK_INVALID_SHIFT, "the count was negative or too large"},
        {PROFILE_NO_FIT, CHECK_NARROWING, "the value did not fit"},
    };
    IrValue site = seen->key.id;
    CheckKinds proved = proved_at(trial, site);
    /* An address that has left its object may be anything. */
    if (!(proved & KIND(CHECK_OUT_OF_BOUNDS)))
        proved &= ~MEMORY_KINDS;
    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++)
        if ((seen->outcomes & failures[i].outcome) && (proved & KIND(failures[i].kind)))
            contradict(trial, CONTRADICTED_PROOF, seen, site, failures[i].kind, failures[i].event);
    if (seen->outcomes >= PROFILE_NULL_ARGUMENT && (proved & KIND(CHECK_NULL_DEREFERENCE)) &&
        needs_null_argument(trial, site, seen->outcomes))
        contradict(trial, CONTRADICTED_PROOF, seen, site, CHECK_NULL_DEREFERENCE,
                   "the call was given null, and never returned");
}

/* The runtime knows a block only if malloc or its like made it. */
static bool is_tracked(const Trial *trial, const Object *object)
{
    if (object->kind != OBJECT_HEAP)
        return object->kind == OBJECT_GLOBAL || object->kind == OBJECT_STACK;
    return object->site &&
           (bitmap_has(&trial->allocating, object->site) ||
            !profile_block_count(trial->profile,
                                 ir_inst(trial->profile->program, object->site)->block));
}

static uint64_t outcomes_of(const Trial *trial, SeenKey key)
{
    key.kind = PROFILE_SITE_OUTCOME;
    const Seen *seen = profile_find(trial->profile, key);
    return seen ? seen->outcomes : 0;
}

/* An address in no live object is null, outside or dangling, if the runtime knows all that the
 * pointer is claimed to reach. */
static void check_stray(Trial *trial, const Seen *seen)
{
    IrValue site = seen->key.id;
    if (!seen->access.unattributed || !(proved_at(trial, site) & KIND(CHECK_OUT_OF_BOUNDS)) ||
        (outcomes_of(trial, seen->key) & PROFILE_NULL))
        return;
    const Hazards *hazards = hazards_at(trial, site);
    VEC_EACH(hazard, hazards)
        if (hazard->fails != ANSWER_NEVER && hazard->kind != HAZARD_UNSET)
            return;
    const TargetSet *claim =
        facts_accessed(trial->facts, (Point){.inst = site}, seen->key.other, false);
    bool tracked = claim->count && !claim->unknown;
    for (uint32_t i = 0; tracked && i < claim->count; i++)
        tracked = is_tracked(trial, facts_object(trial->facts, target_set_at(claim, i).object));
    if (tracked)
        contradict(trial, CONTRADICTED_PROOF, seen, site, CHECK_OUT_OF_BOUNDS,
                   "the address was outside every live object");
}

/* ---- Certain operations that passed ---- */

/* Whether every chain of calls that ends in the recorded ones ends in `calls`. A run keeps only its
 * last few, but they tell the rest where each caller has a single caller in turn. */
static bool is_in_context(const Trial *trial, SeenKey key, const IdVec *calls)
{
    const CallString *string = profile_string(trial->profile, key.context);
    for (uint32_t i = 0; i < calls->count && calls->items[i]; i++) {
        if (i < string->count) {
            if (string->calls[i] != calls->items[i])
                return false;
            continue;
        }
        IrFunctionId callee =
            i ? ir_function_of(trial->profile->program, calls->items[i - 1]) : key.function;
        VEC_EACH(context, facts_contexts(trial->facts, callee))
            VEC_EACH(caller, facts_callers(trial->facts, *context))
                if (caller->site != calls->items[i])
                    return false;
    }
    return true;
}

/* A run cannot tell the copies of cleanup code apart. */
static bool is_certain(Trial *trial, const Seen *seen, IrValue site, CheckKind kind)
{
    uint32_t index = map_get(&trial->certain, map_key(site, kind));
    return index && trial->profile->next_inst[site] == site &&
           is_in_context(trial, seen->key, &trial->findings.findings.items[index - 1].context);
}

static void check_passed(Trial *trial, const Seen *seen, IrValue site, CheckKinds kinds,
                         const char *event)
{
    for (CheckKind kind = 0; kind < CHECK_KIND_COUNT; kind++)
        if ((kinds & KIND(kind)) && is_certain(trial, seen, site, kind))
            contradict(trial, CONTRADICTED_CERTAINTY, seen, site, kind, event);
}

/* An access that overruns one variable may land in another, or in another member of the same. So
 * this takes a variable that it is said to overrun, and an offset that is not said to fail. */
static bool stayed_inside(Trial *trial, IrValue site, const SeenTarget *target)
{
    const SeenObject *touched = &trial->profile->objects.items[target->object];
    bool overruns = false;
    const Hazards *hazards = hazards_at(trial, site);
    VEC_EACH(hazard, hazards) {
        if (hazard->kind != HAZARD_OUTSIDE || hazard->fails != ANSWER_ALWAYS || !hazard->object)
            continue;
        const Object *object = facts_object(trial->facts, hazard->object);
        bool same = object->kind == OBJECT_GLOBAL
                        ? touched->kind == PROFILE_GLOBAL && touched->id == object->symbol
                        : touched->kind == PROFILE_STACK && touched->id == object->site;
        if (same && hazard->offsets.low <= (int64_t)target->low &&
            (int64_t)target->low <= hazard->offsets.high)
            return false;
        overruns |= same;
    }
    return overruns;
}

/* A copy has two addresses, and either may be the one that fails. */
static void check_attributed(Trial *trial, const Seen *seen)
{
    IrValue site = seen->key.id;
    if (!seen->access.targets.count || ir_inst(trial->profile->program, site)->op == IR_COPY)
        return;
    check_passed(trial, seen, site, KIND(CHECK_NULL_DEREFERENCE), "the pointer was not null");
    if (!is_certain(trial, seen, site, CHECK_OUT_OF_BOUNDS) ||
        (outcomes_of(trial, seen->key) & PROFILE_PAST_END))
        return;
    VEC_EACH(target, &seen->access.targets)
        if (stayed_inside(trial, site, target))
            contradict(trial, CONTRADICTED_CERTAINTY, seen, site, CHECK_OUT_OF_BOUNDS,
                       "the access stayed inside its object");
}

/* ---- Assertions ---- */

/* The last test before the call that reports a failure has one other way to go. */
static void add_assertion(Trial *trial, AssertionSite assertion)
{
    const IrProgram *program = trial->profile->program;
    IrBlockId failure = ir_inst(program, assertion.call)->block;
    IrRange tests = ir_block(program, failure)->predecessors;
    if (!tests.count)
        return;
    map_put(&trial->assertions, failure, assertion.site);
    IrBlockId last = program->edges.items[tests.first + tests.count - 1];
    IrRange ways = ir_block(program, last)->successors;
    IR_EACH(edge, ways)
        if (ways.count == 2 && program->edges.items[edge] != failure)
            map_put(&trial->passes, map_key(last, program->edges.items[edge]), assertion.site);
}

static void check_block(Trial *trial, const Seen *seen)
{
    IrValue site = map_get(&trial->assertions, seen->key.id);
    if (site && (proved_at(trial, site) & KIND(CHECK_ASSERTION)))
        contradict(trial, CONTRADICTED_PROOF, seen, site, CHECK_ASSERTION, "it failed");
}

static void check_edge(Trial *trial, const Seen *seen)
{
    IrValue site = map_get(&trial->passes, map_key(seen->key.id, seen->key.other));
    if (site)
        check_passed(trial, seen, site, KIND(CHECK_ASSERTION), "it held");
}

/* ---- Records ---- */

static void check_record(Trial *trial, const Seen *seen)
{
    ProfileSiteKind kind = seen->key.kind;
    bool of_access = kind == PROFILE_SITE_ACCESS || kind == PROFILE_SITE_CALL;
    if (kind == PROFILE_SITE_ACCESS)
        check_stray(trial, seen);
    if (of_access)
        check_attributed(trial, seen);
    if (kind == PROFILE_SITE_OUTCOME)
        check_failures(trial, seen);
    if (kind == PROFILE_SITE_OUTCOME && (seen->outcomes & PROFILE_PASSED))
        check_passed(trial, seen, seen->key.id, ARITHMETIC_KINDS, "it did not fail");
    if (kind == PROFILE_SITE_BLOCK)
        check_block(trial, seen);
    if (kind == PROFILE_SITE_EDGE)
        check_edge(trial, seen);
}

static void index_verdicts(Trial *trial)
{
    const Findings *findings = &trial->findings;
    VEC_EACH(assertion, &findings->assertions)
        add_assertion(trial, *assertion);
    for (uint32_t i = 0; i < findings->findings.count; i++) {
        const Finding *finding = &findings->findings.items[i];
        IrPosition places[] = {finding->position,
                               ir_inst(trial->profile->program, finding->site)->position};
        for (size_t k = 0; k < G_N_ELEMENTS(places); k++)
            map_put(&trial->doubted, place_of(places[k]),
                    map_get(&trial->doubted, place_of(places[k])) | KIND(finding->kind));
        if (finding->verdict == VERDICT_CERTAIN && finding->site)
            map_put(&trial->certain, map_key(finding->site, finding->kind), i + 1);
    }
}

void observe_verdicts(Facts *facts, const Profile *profile, Contradictions *found)
{
    const IrProgram *program = profile->program;
    g_autoptr(Names) names = names_new(program, facts);
    Trial trial = {
        facts, profile,
        checker_run(facts, names, MEMORY_KINDS | ARITHMETIC_KINDS | KIND(CHECK_ASSERTION)),

        .found = found};
    index_verdicts(&trial);
    VEC_EACH(object, &profile->objects)
        if (object->kind == PROFILE_HEAP_SITE)
            bitmap_add(&trial.allocating, object->id);
    VEC_EACH(seen, &profile->by_context.records)
        if (!overrides_hide(program, seen->key.function))
            check_record(&trial, seen);
    findings_clear(&trial.findings);
    map_free(&trial.doubted);
    map_free(&trial.certain);
    map_free(&trial.assertions);
    map_free(&trial.passes);
    vec_free(&trial.allocating);
    vec_free(&trial.hazards);
}
