/* `unchecked-error`: follows the value by which a call reports failure to where it is taken for a
 * success. It goes only by steps at which the facts still allow that value, so a test that rules it
 * out ends the trail. Each call that can fail is one operation. */
#include "check/code.h"
#include "check/failures.h"
#include "check/library.h"
#include "check/operation.h"
#include "ir/values.h"
#include "points/targets.h"

enum {
    MOST_CARRIERS = 300, /* For one call. */
    MOST_TARGETS = 4,    /* Of a store or a load that the value is followed through. */
};

/* An instruction whose result may be the failure's value. */
typedef struct {
    IrValue value;
    Number failure; /* What that has become. For a pointer, what it was. */
    IrValue by;     /* The return, call or store that led here; zero for a plain computation. */
    uint32_t from;  /* The carrier before. */
    bool stored, computed, cut_to_byte;
} Carrier;

typedef struct {
    IrValue site;
    uint32_t carrier;
    const char *how;
    bool blind; /* It is a test that cannot tell the failure. */
} Use;

typedef struct {
    Judge *judge;
    const IrProgram *program;
    IdVec *users; /* By value; only those that are reached. */
    IdVec *loads; /* By object. */
    Map reported; /* Sites. */
    IrValue call;
    FailureSign sign;
    VEC(Carrier) carriers;
    VEC(Use) uses;
    Map seen;
    bool tested;
} Tracker;

static void index_code(Tracker *tracker)
{
    const IrProgram *program = tracker->program;
    for (IrValue site = 1; site < program->insts.count; site++) {
        const IrInst *inst = ir_inst(program, site);
        if (inst->op == IR_MARK || !inst->operands.count ||
            !facts_reachable(tracker->judge->facts, site))
            continue;
        IR_EACH(at, inst->operands) {
            IdVec *users = &tracker->users[program->operands.items[at]];
            if (!users->count || vec_last(users) != site)
                vec_push(users, site);
        }
        const MemoryNode *node =
            inst->op == IR_LOAD ? memssa_node(tracker->judge->checker->memssa, site) : NULL;
        const TargetSet *read = node ? node->reads.targets : NULL;
        for (uint32_t i = 0; read && read->count <= MOST_TARGETS && i < read->count; i++)
            vec_push(&tracker->loads[target_set_at(read, i).object], site);
    }
}

/* ---- Following the value ---- */

static bool allows(const Tracker *tracker, const Carrier *carrier, IrValue site, uint32_t operand)
{
    Fact fact = facts_value(tracker->judge->facts, (Point){.inst = site}, operand);
    int64_t failure = 0;
    number_constant(&carrier->failure, &failure);
    if (fact.targets)
        return failure || carrier->computed ? fact.stray || (!failure && fact.null != ANSWER_NEVER)
                                            : fact.null != ANSWER_NEVER;
    return fact.has_number && number_has(&fact.number, failure);
}

static void carry(Tracker *tracker, Carrier next, IrValue to)
{
    const IrInst *inst = ir_inst(tracker->program, to);
    if (tracker->carriers.count == MOST_CARRIERS || map_get(&tracker->seen, to) ||
        inst->class != ir_inst(tracker->program, tracker->call)->class ||
        inst->bits != next.failure.bits || !allows(tracker, &next, to, FACT_RESULT))
        return;
    map_put(&tracker->seen, to, 1);
    next.value = to;
    vec_push(&tracker->carriers, next);
}

/* The tables of <ctype.h> have an entry for EOF. */
static bool indexes_own_table(const Tracker *tracker, IrValue site)
{
    return ir_inst(tracker->program, site)->op == IR_INDEX &&
           library_result(library_model(tracker->judge->facts, tracker->call)) & LIBRARY_INPUT &&
           code_address(tracker->program, site).named &&
           !code_address(tracker->program, site).offset;
}

static void use(Tracker *tracker, const Carrier *next, IrValue site, const char *role)
{
    if (role && (tracker->sign != FAILURE_EOF ||
                 (number_signed(&next->failure).low < 0 && indexes_own_table(tracker, site))))
        vec_push(&tracker->uses, (Use){site, next->from, .how = role});
}

static void through_memory(Tracker *tracker, Carrier next, IrValue store)
{
    Memssa *memssa = tracker->judge->checker->memssa;
    const TargetSet *written = memssa_node(memssa, store)->writes.targets;
    next.by = store;
    /* The facts keep what a test finds out about one place on the stack. */
    next.stored |=
        !written || written->count != 1 || target_set_at(written, 0).stride ||
        facts_object(tracker->judge->facts, target_set_at(written, 0).object)->kind != OBJECT_STACK;
    for (uint32_t i = 0; written && written->count <= MOST_TARGETS && i < written->count; i++)
        VEC_EACH(load, &tracker->loads[target_set_at(written, i).object])
            if (memssa_may_change(memssa, store, *load))
                carry(tracker, next, *load);
}

static void into_callees(Tracker *tracker, Carrier next, IrValue call, uint32_t argument)
{
    const IrProgram *program = tracker->program;
    const Model *model = library_model(tracker->judge->facts, call);
    if (model)
        use(tracker, &next, call,
            failures_role(model, argument, ir_inst(program, next.value)->class == IR_POINTER));
    next.by = call;
    VEC_EACH(callee, &memssa_node(tracker->judge->checker->memssa, call)->callees)
        if (argument < ir_function(program, *callee)->parameter_count)
            carry(tracker, next, ir_parameter(ir_function(program, *callee), argument));
}

/* Whether a comparison is meant to find the failure, and cannot. */
static const char *blindness(const Tracker *tracker, const Carrier *carrier, IrValue compare)
{
    const IrInst *inst = ir_inst(tracker->program, compare);
    int64_t bound;
    int64_t failure = 0;
    number_constant(&carrier->failure, &failure);
    if (tracker->sign == FAILURE_NULL || carrier->computed ||
        !ir_constant(tracker->program, ir_operand(tracker->program, inst, 1), &bound))
        return NULL;
    bool with_minus_one = bound == -1 && inst->detail <= IR_NE;
    bool ordered = !bound && inst->detail > IR_NE;
    if ((with_minus_one && failure != -1) || (ordered && (failure >= 0 || inst->detail >= IR_ULT)))
        return "its result has become unsigned";
    return with_minus_one && carrier->cut_to_byte
               ? "its result was cut to a byte, so 255 passes for EOF"
               : NULL;
}

static void compared(Tracker *tracker, const Carrier *next, IrValue compare)
{
    const char *blind = blindness(tracker, next, compare);
    tracker->tested |= !blind;
    if (blind)
        vec_push(&tracker->uses, (Use){compare, next->from, blind, true});
}

static void computed(Tracker *tracker, Carrier next, IrValue site, uint32_t operand)
{
    const IrInst *inst = ir_inst(tracker->program, site);
    int64_t constant;
    if (!ir_constant(tracker->program, ir_operand(tracker->program, inst, !operand), &constant)) {
        use(tracker, &next, site, next.computed ? NULL : "count");
        return;
    }
    Number operands[2] = {next.failure, next.failure};
    operands[!operand] = number_of(inst->bits, constant);
    next.failure = number_apply((NumberOp)(inst->op - IR_ADD), &operands[0], &operands[1]);
    next.computed = true;
    carry(tracker, next, site);
}

static void resized(Tracker *tracker, Carrier next, IrValue site)
{
    const IrInst *inst = ir_inst(tracker->program, site);
    if (inst->bits > 64)
        return;
    next.cut_to_byte |=
        inst->bits == 8 && tracker->sign == FAILURE_EOF &&
        library_result(library_model(tracker->judge->facts, tracker->call)) & LIBRARY_INPUT;
    next.failure = number_resize(&next.failure, inst->bits, inst->op == IR_SEXT);
    carry(tracker, next, site);
}

static void pass_on(Tracker *tracker, Carrier next, IrValue site, uint32_t operand)
{
    const IrInst *inst = ir_inst(tracker->program, site);
    bool accesses = inst->op >= IR_LOAD && inst->op <= IR_FILL;
    bool pointer = ir_inst(tracker->program, next.value)->class == IR_POINTER;
    if (inst->op == IR_ASSIGN || inst->op == IR_PHI || inst->op == IR_EXPECT ||
        (inst->op == IR_SELECT && operand)) {
        carry(tracker, next, site);
    } else if (inst->op >= IR_TRUNC && inst->op <= IR_SEXT) {
        resized(tracker, next, site);
    } else if (inst->op >= IR_ADD && inst->op <= IR_MUL) {
        computed(tracker, next, site, operand);
    } else if (inst->op == IR_INDEX && operand) {
        use(tracker, &next, site,
            next.computed && number_signed(&next.failure).low >= 0 ? NULL : "index");
    } else if (inst->op == IR_OFFSET || inst->op == IR_INDEX) {
        next.computed = true;
        carry(tracker, next, site);
    } else if (inst->op == IR_COMPARE) {
        compared(tracker, &next, site);
    } else if (inst->op == IR_STORE && operand) {
        through_memory(tracker, next, site);
    } else if (accesses || inst->op == IR_SLOT) {
        use(tracker, &next, site, pointer ? "pointer" : "size");
    } else if (inst->op == IR_CALL && operand) {
        into_callees(tracker, next, site, operand - 1);
    } else if (inst->op == IR_RETURN) {
        next.by = site;
        VEC_EACH(call, memssa_calls_of(tracker->judge->checker->memssa,
                                       ir_function_of(tracker->program, site)))
            carry(tracker, next, *call);
    }
    tracker->tested |= inst->op == IR_SWITCH;
}

/* A phi's operand has no fact of its own, but there is one for the result. */
static void follow(Tracker *tracker)
{
    for (uint32_t i = 0; i < tracker->carriers.count; i++) {
        Carrier next = tracker->carriers.items[i];
        next.from = i;
        next.by = 0;
        VEC_EACH(site, &tracker->users[next.value]) {
            const IrInst *inst = ir_inst(tracker->program, *site);
            for (uint32_t operand = 0; operand < inst->operands.count; operand++)
                if (ir_operand(tracker->program, inst, operand) == next.value &&
                    (inst->op == IR_PHI || allows(tracker, &next, *site, operand)))
                    pass_on(tracker, next, *site, operand);
        }
    }
}

/* ---- Findings ---- */

static void add_steps(Tracker *tracker, const Use *found, Steps *steps)
{
    const IrProgram *program = tracker->program;
    Phrases *phrases = &tracker->judge->phrases;
    const char *value = tracker->sign == FAILURE_NULL ? "null" : "-1";
    finding_add_step(steps, ir_inst(program, tracker->call)->position,
                     "%s returns %s when it fails", phrase_callee(phrases, tracker->call), value);
    IdVec hops = {0};
    for (uint32_t at = found->carrier; at; at = tracker->carriers.items[at].from)
        if (tracker->carriers.items[at].by)
            vec_push(&hops, tracker->carriers.items[at].by);
    while (hops.count) {
        IrValue hop = vec_pop(&hops);
        const IrInst *inst = ir_inst(program, hop);
        if (inst->op == IR_RETURN)
            finding_add_step(
                steps, inst->position, "`%s` returns it",
                names_function(tracker->judge->checker->names, ir_function_of(program, hop)));
        else if (inst->op == IR_CALL)
            finding_add_step(steps, inst->position, "it is passed to %s",
                             phrase_callee(phrases, hop));
        else
            finding_add_step(steps, inst->position, "it is stored in %s",
                             phrase_place(phrases, code_operand(program, hop, 0), 0, "memory"));
    }
    vec_free(&hops);
}

/* The facts may have lost what a test found out: in memory, in the callers of a function, or in a
 * comparison of two variables. */
static bool may_be_ruled_out(const Tracker *tracker, const Use *found)
{
    const IrProgram *program = tracker->program;
    const Carrier *carrier = &tracker->carriers.items[found->carrier];
    if (found->blind || !tracker->tested)
        return false;
    Guards guards = code_guards(program, ir_inst(program, found->site)->block, 0);
    for (uint32_t i = 0; i < guards.count; i++)
        for (uint32_t side = 0; side < 2; side++)
            if (ir_inst(program,
                        code_root(program, code_operand(program, guards.items[i].compare, !side)))
                        ->op != IR_CONST &&
                code_mentions(program, code_operand(program, guards.items[i].compare, side),
                              carrier->value))
                return true;
    for (; carrier != tracker->carriers.items; carrier = &tracker->carriers.items[carrier->from])
        if (ir_inst(program, carrier->value)->op == IR_PHI &&
            carrier->value < tracker->carriers.items[carrier->from].value)
            return true;
    return tracker->carriers.items[found->carrier].stored;
}

static void report(Tracker *tracker, Finding finding, const char *message)
{
    finding.kind = CHECK_UNCHECKED_ERROR;
    finding.position = ir_inst(tracker->program, finding.site)->position;
    finding.message = g_strdup(message);
    vec_push(&tracker->judge->suspects, (Suspect){.finding = finding});
}

static int compare_uses(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    const Use *a = first;
    const Use *b = second;
    return a->blind != b->blind ? b->blind - a->blind : (a->site > b->site) - (a->site < b->site);
}

static bool report_uses(Tracker *tracker)
{
    Phrases *phrases = &tracker->judge->phrases;
    const char *callee = phrase_callee(phrases, tracker->call);
    bool repeats = tracker->sign == FAILURE_NULL &&
                   checker_wants(tracker->judge->checker, CHECK_NULL_DEREFERENCE);
    /* In a large program, saying it twice would only double the list. */
    if (repeats && tracker->judge->blurred.count)
        return tracker->uses.count;
    vec_sort(&tracker->uses, compare_uses, NULL);
    bool doubted = false;
    VEC_EACH(found, &tracker->uses) {
        bool doubtful = may_be_ruled_out(tracker, found);
        if ((doubtful && doubted) || map_get(&tracker->reported, found->site) ||
            !code_is_users(tracker->program, found->site))
            continue;
        Finding finding = {.verdict = doubtful ? VERDICT_UNPROVED : VERDICT_POSSIBLE,
                           .site = found->site,
                           .repeats = repeats && !doubtful};
        doubted |= doubtful;
        if (!doubtful) {
            map_put(&tracker->reported, found->site, 1);
            add_steps(tracker, found, &finding.steps);
            repeats = true;
        }
        report(
            tracker, finding,
            found->blind
                ? phrase(phrases, "this test cannot tell whether %s failed: %s", callee, found->how)
                : phrase(phrases,
                         "the result of %s is used as %s %s, though the call may have failed",
                         callee, strchr("aeiou", *found->how) ? "an" : "a", found->how));
    }
    return tracker->uses.count;
}

/* ---- Results that are ignored ---- */

/* The first instruction that reads what an argument points to, after the call and before a store.
 */
static IrValue first_reader(const Tracker *tracker, uint32_t argument)
{
    const IrProgram *program = tracker->program;
    Memssa *memssa = tracker->judge->checker->memssa;
    const TargetSet *filled =
        facts_value(tracker->judge->facts, (Point){.inst = tracker->call}, argument + 1).targets;
    if (!filled || filled->count != 1)
        return 0;
    IrRange insts = ir_function(program, ir_function_of(program, tracker->call))->insts;
    for (IrValue site = tracker->call + 1; site < insts.first + insts.count; site++) {
        const MemoryNode *node = memssa_node(memssa, site);
        if (node && node->reads.targets &&
            target_set_find(node->reads.targets, target_set_at(filled, 0).object).count &&
            memssa_may_change(memssa, tracker->call, site) &&
            code_precedes(program, tracker->call, site))
            return site;
    }
    return 0;
}

/* `neglect` says what becomes of the result. */
static bool report_unfilled(Tracker *tracker, const Model *model, const char *neglect)
{
    const IrProgram *program = tracker->program;
    Phrases *phrases = &tracker->judge->phrases;
    const char *callee = phrase_callee(phrases, tracker->call);
    Finding finding = {.verdict = VERDICT_POSSIBLE, .site = tracker->call};
    for (uint32_t argument = 0; argument + 1 < ir_inst(program, tracker->call)->operands.count;
         argument++) {
        IrValue reader =
            failures_leave_unfilled(model, argument) ? first_reader(tracker, argument) : 0;
        if (!reader)
            continue;
        const char *place = phrase_place(
            phrases, code_operand(program, tracker->call, argument + 1), 0, "its buffer");
        finding_add_step(&finding.notes, ir_inst(program, reader)->position, "%s is read here",
                         place);
        report(tracker, finding,
               phrase(phrases, "the result of %s %s, though it may not have filled %s", callee,
                      neglect, place));
        finding = (Finding){.verdict = VERDICT_POSSIBLE, .site = reader, .repeats = true};
        finding_add_step(&finding.steps, ir_inst(program, tracker->call)->position,
                         "the result of %s %s", callee, neglect);
        report(tracker, finding,
               phrase(phrases, "%s is read, though %s may not have filled it", place, callee));
        return true;
    }
    return false;
}

static bool report_ignored(Tracker *tracker, const Model *model)
{
    Phrases *phrases = &tracker->judge->phrases;
    if (!failures_must_be_checked(model))
        return report_unfilled(tracker, model, "is ignored");
    report(tracker, (Finding){.verdict = VERDICT_POSSIBLE, .site = tracker->call},
           phrase(phrases,
                  "the result of %s is ignored, though it is not safe to go on if the call fails",
                  phrase_callee(phrases, tracker->call)));
    return true;
}

static bool is_ignored(const Tracker *tracker, IrValue value)
{
    VEC_EACH(user, &tracker->users[value])
        if (ir_inst(tracker->program, *user)->op != IR_ASSIGN || tracker->users[*user].count)
            return false;
    return true;
}

/* As `if (read(...))` does, which takes -1 for a count. */
static bool only_tests_for_zero(const Tracker *tracker, IrValue value)
{
    VEC_EACH(user, &tracker->users[value]) {
        const IrInst *inst = ir_inst(tracker->program, *user);
        int64_t bound;
        bool tests = inst->op == IR_COMPARE && inst->detail <= IR_NE &&
                     ir_constant(tracker->program, ir_operand(tracker->program, inst, 1), &bound) &&
                     !bound;
        if (!tests && (inst->op != IR_ASSIGN || !only_tests_for_zero(tracker, *user)))
            return false;
    }
    return true;
}

/* A call that reads input says how much, so zero is not its one success. */
static bool report_mistested(Tracker *tracker, const Model *model)
{
    Fact result = facts_value(tracker->judge->facts, (Point){.inst = tracker->call}, FACT_RESULT);
    return model->flags & MODEL_SYNCHRONIZES && library_written(model) & LIBRARY_INPUT &&
           result.has_number && number_has(&result.number, -1) &&
           number_signed(&result.number).high > 0 && only_tests_for_zero(tracker, tracker->call) &&
           report_unfilled(tracker, model, "is only compared with 0");
}

static void judge_call(Tracker *tracker, IrValue call, const Model *model)
{
    const IrInst *inst = ir_inst(tracker->program, call);
    tracker->call = call;
    tracker->sign = failures_sign(model);
    /* A count of zero is safe to use. */
    if (tracker->sign == FAILURE_NULL && inst->class != IR_POINTER)
        tracker->sign = FAILURE_NONE;
    tracker->carriers.count = tracker->uses.count = 0;
    tracker->tested = false;
    if (tracker->sign && inst->bits <= 64 && (inst->class == IR_INT || inst->class == IR_POINTER))
        carry(tracker,
              (Carrier){.failure = number_of(inst->bits, tracker->sign == FAILURE_NULL ? 0 : -1)},
              call);
    follow(tracker);
    bool reported = is_ignored(tracker, call)
                        ? report_ignored(tracker, model)
                        : report_uses(tracker) || report_mistested(tracker, model);
    if (!reported && (model->failures || failures_must_be_checked(model)))
        checker_prove(tracker->judge->checker, CHECK_UNCHECKED_ERROR, call);
    map_free(&tracker->seen);
    phrases_clear(&tracker->judge->phrases);
}

void unchecked_judge(Judge *judge)
{
    if (!checker_wants(judge->checker, CHECK_UNCHECKED_ERROR))
        return;
    const IrProgram *program = judge->program;
    uint32_t objects = facts_object_count(judge->facts);
    Tracker tracker = {judge, program, g_new0(IdVec, program->insts.count),
                       .loads = g_new0(IdVec, objects)};
    index_code(&tracker);
    for (IrValue site = 1; site < program->insts.count; site++) {
        bool calls = ir_inst(program, site)->op == IR_CALL && facts_reachable(judge->facts, site);
        const Model *model = calls ? library_model(judge->facts, site) : NULL;
        if (model)
            judge_call(&tracker, site, model);
    }
    for (IrValue value = 0; value < program->insts.count; value++)
        vec_free(&tracker.users[value]);
    for (ObjectId object = 0; object < objects; object++)
        vec_free(&tracker.loads[object]);
    g_free(tracker.users);
    g_free(tracker.loads);
    map_free(&tracker.reported);
    map_free(&tracker.seen);
    vec_free(&tracker.carriers);
    vec_free(&tracker.uses);
}
