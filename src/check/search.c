/* The walk from uses to definitions: variables, phis, guards and cycles. */
#include "check/search_trail.h"

#include "ir/values.h"
#include "points/targets.h"

enum {
    MOST_WORK = 400,
    TINY_PATIENCE = 20,
    TINY_PROGRAM = 3000,
    MOST_DEPTH = 48,
    MOST_DEPTH_ASIDE = 10,
    MOST_LEAPS = 3,
    MOST_TINY_LEAPS = 16, /* There the facts are exact enough to rule most wrong ones out. */
    MOST_VISITS_BACK = 512,
    MOST_STEPS = 8,
    MOST_SAMPLES = 12,
};

Search *search_new(Judge *judge)
{
    Search *search = g_new(Search, 1);
    *search = (Search){judge, judge->program, judge->facts, judge->checker->memssa,
                       .phrases = &judge->phrases};
    return search;
}

void search_free(Search *search)
{
    VEC_EACH(clobbers, &search->clobbers)
        vec_free(&clobbers->found);
    vec_free(&search->clobbers);
    map_free(&search->clobber_ids);
    map_free(&search->failed);
    vec_free(&search->notes);
    vec_free(&search->through);
    vec_free(&search->callers);
    g_free(search);
}

void search_start(Search *search)
{
    map_free(&search->failed);
    search->work = search->notes.count = search->through.count = search->callers.count =
        search->leaps = 0;
    search->wary = false;
    search->block = 0;
}

void search_set_block(Search *search, ObjectId block, int64_t room)
{
    search->block = block;
    search->room = room;
}

static bool is_tiny(const Search *search)
{
    return search->program->insts.count <= TINY_PROGRAM;
}

uint32_t search_patience(const Search *search)
{
    return is_tiny(search) ? TINY_PATIENCE : 1;
}

bool search_spend(Search *search)
{
    return ++search->work <= MOST_WORK * search_patience(search);
}

void search_be_wary(Search *search)
{
    search->wary = true;
}

bool search_leap(Search *search)
{
    return !search->wary && ++search->leaps <= (is_tiny(search) ? MOST_TINY_LEAPS : MOST_LEAPS);
}

/* ---- Steps ---- */

static IrPosition position_of(const IrProgram *program, IrValue value)
{
    const IrInst *inst = ir_inst(program, value);
    bool declares = inst->op == IR_SLOT || inst->op == IR_UNDEF;
    return declares && inst->detail ? program->variables.items[inst->detail].position
                                    : inst->position;
}

bool search_note(Search *search, IrValue at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    vec_push(&search->notes,
             (Note){at, position_of(search->program, at), phrase(search->phrases, "%s", text)});
    return true;
}

bool search_note_at(Search *search, IrPosition position, const char *text)
{
    vec_push(&search->notes, (Note){0, position, text});
    return true;
}

bool search_has_steps(const Search *search)
{
    return search->notes.count > 0;
}

/* Of a long way, the start and the end tell most. */
void search_deliver(Search *search, Suspect *suspect)
{
    Steps *steps = &suspect->finding.steps;
    uint32_t count = search->notes.count;
    for (uint32_t i = 0; i < count; i++) {
        Note note = search->notes.items[i];
        IrPosition position = note.position;
        bool told = !position.line || (i >= MOST_STEPS / 2 && i + (MOST_STEPS / 2) < count);
        VEC_EACH(step, steps)
            told |=
                code_same_position(step->position, position) && g_str_equal(step->text, note.text);
        if (!told)
            finding_add_step(steps, position, "%s", note.text);
    }
    suspect->cause = count ? search->notes.items[0].at : 0;
    VEC_EACH(value, &search->through)
        vec_push(&suspect->through, *value);
}

const Links *search_callers(const Search *search)
{
    return &search->callers;
}

/* Where there is a gap around zero, one side is example enough. */
static const char *tell_reached(Search *search, bool is_signed)
{
    Number numbers = search->reached;
    if (is_signed && !range_is_empty(numbers.halves[1]) && !number_has(&numbers, 0))
        numbers.halves[0] = RANGE_EMPTY;
    return phrase_numbers(search->phrases, &numbers, is_signed);
}

const char *search_outcome(Search *search, IrValue value, const Want *want)
{
    switch (want->kind) {
    case WANT_NUMBER:
        return tell_reached(search, phrase_is_signed(search->program, value));
    case WANT_OFFSET:
        return phrase(search->phrases, "a pointer into %s",
                      phrase_object(search->phrases, want->object));
    case WANT_NULL:
        return "null";
    case WANT_UNSET:
        return "an unset value";
    default:
        return "that input";
    }
}

/* ---- Facts ---- */

bool search_allows(const Fact *fact, Want *want)
{
    if (!fact->exists)
        return false;
    switch (want->kind) {
    case WANT_NUMBER:
        if (!fact->has_number || fact->number.bits != want->numbers.bits)
            return false;
        want->numbers = number_meet(&want->numbers, &fact->number);
        return !number_is_empty(&want->numbers) && fact->initialized != ANSWER_NEVER;
    case WANT_OFFSET:
        return fact->targets &&
               (!fact->targets->count || target_set_find(fact->targets, want->object).count);
    case WANT_NULL:
        return fact->targets && fact->null != ANSWER_NEVER && fact->initialized != ANSWER_NEVER;
    case WANT_UNSET:
        return fact->initialized != ANSWER_ALWAYS;
    default:
        return true;
    }
}

/* Some of the visits in which a run may have made `value` last before it got to `visit`. */
static IdVec visits_before(Search *search, VisitId visit, IrValue value)
{
    IrBlockId block = ir_inst(search->program, value)->block;
    IdVec found = search_visits_of(search, value, facts_visit(search->facts, visit)->context);
    if (found.count <= 1)
        return found;
    VisitId earliest = found.items[0];
    found.count = 0;
    IdVec open = {0};
    Map seen = {0};
    vec_push(&open, visit);
    for (uint32_t i = 0; i < MIN(open.count, MOST_VISITS_BACK) && found.count < MOST_SAMPLES; i++) {
        const Visit *earlier = facts_visit(search->facts, open.items[i]);
        if (earlier->block == block)
            vec_push(&found, open.items[i]);
        else
            VEC_EACH(before, &earlier->predecessors)
                code_open_once(&open, &seen, *before);
    }
    /* Of a long loop's trips, the first is the one that most often differs. */
    bool partial = found.count == MOST_SAMPLES || open.count > MOST_VISITS_BACK;
    if (partial && earliest < visit && is_tiny(search))
        vec_push(&found, earliest);
    vec_free(&open);
    map_free(&seen);
    ids_sort_unique(&found);
    return found;
}

IdVec search_visits_of(Search *search, IrValue inst, ContextId context)
{
    const IdVec *all = facts_block_visits(search->facts, ir_inst(search->program, inst)->block);
    IrRange among = context ? facts_visits(search->facts, context) : (IrRange){0, UINT32_MAX};
    uint32_t first = ids_lower_bound(all, among.first);
    uint32_t count = ids_lower_bound(all, among.first + among.count) - first;
    uint32_t taken = MIN(count, MOST_SAMPLES * search_patience(search));
    IdVec found = {0};
    for (uint32_t i = 0; i < taken; i++) {
        VisitId visit = all->items[first + (i ? (uint64_t)i * (count - 1) / (taken - 1) : 0)];
        if (facts_visit(search->facts, visit)->last >= inst)
            vec_push(&found, visit);
    }
    return found;
}

/* ---- Guards ---- */

/* A value that has passed `value < limit` is only as large as the limit can be shown to be. */
static bool pass_guard(Search *search, VisitId visit, Guard guard, uint32_t side, Want *want)
{
    const IrProgram *program = search->program;
    Relation relation =
        side ? relation_swapped((Relation)guard.relation) : (Relation)guard.relation;
    if (want->kind == WANT_NULL)
        return relation != NUMBER_NE ||
               !ir_is_null(program, code_operand(program, guard.compare, !side));
    IdVec visits = visits_before(search, visit, guard.compare);
    Point test = {guard.compare, .visit = visits.count ? vec_last(&visits) : 0};
    vec_free(&visits);
    Fact limit = facts_value(search->facts, test, !side);
    if (!test.visit || !limit.has_number)
        return true;
    bool is_signed = ir_inst(program, code_operand(program, guard.compare, side))->op != IR_ZEXT;
    Number wanted = want->numbers.bits == limit.number.bits
                        ? want->numbers
                        : number_resize(&want->numbers, limit.number.bits, is_signed);
    Number needed = number_assume(&limit.number, relation_swapped(relation), &wanted);
    if (number_is_empty(&needed))
        return false;
    int64_t constant;
    if (number_constant(&limit.number, &constant) && wanted.bits == want->numbers.bits)
        want->numbers = number_assume(&wanted, relation, &limit.number);
    return relation == NUMBER_NE || number_equal(&needed, &limit.number) ||
           search_operand(search, test, !side, want_numbers(needed));
}

/* `nearest` gets the last test of the value's size. */
static bool pass_guards(Search *search, VisitId visit, IrBlockId next, IrValue value, Want *want,
                        IrValue *nearest)
{
    if (want->kind != WANT_NUMBER && want->kind != WANT_NULL)
        return true;
    const IrProgram *program = search->program;
    Guards guards = code_guards(program, facts_visit(search->facts, visit)->block, next);
    for (const Guard *guard = guards.items; guard < guards.items + guards.count; guard++) {
        for (uint32_t side = 0; side < 2; side++) {
            if (!code_alike(program, code_operand(program, guard->compare, side), value))
                continue;
            if (!pass_guard(search, visit, *guard, side, want))
                return false;
            if (!*nearest && guard->relation > IR_NE)
                *nearest = guard->compare;
        }
    }
    return want->kind != WANT_NUMBER || !number_is_empty(&want->numbers);
}

/* ---- Definitions ---- */

typedef struct {
    uint32_t notes, through, callers, leaps;
} Progress;

static Progress progress_of(const Search *search)
{
    return (Progress){search->notes.count, search->through.count, search->callers.count,
                      search->leaps};
}

static bool keep_if(Search *search, bool found, Progress before)
{
    if (!found) {
        search->notes.count = before.notes;
        search->through.count = before.through;
        search->callers.count = before.callers;
        search->leaps = before.leaps;
    }
    return found;
}

static bool search_use(Search *search, VisitId visit, IrBlockId next, IrValue value, Want want);

/* Says which way a run takes to bring a value to a phi, where that is what decides. */
static void note_edge(Search *search, IrValue phi, IrBlockId from, const Want *want)
{
    const IrProgram *program = search->program;
    IrValue end = code_terminator(program, from);
    IrOp source = ir_inst(program, ir_strip(program, code_incoming(program, phi, from)))->op;
    if (!ir_inst(program, phi)->detail && source == IR_CONST && ir_inst(program, phi)->bits > 1)
        search_note(search, end, "the result is %s here", search_outcome(search, phi, want));
    else if (ir_inst(program, end)->op == IR_BRANCH && (source == IR_CONST || source == IR_UNDEF) &&
             ir_inst(program, phi)->detail)
        search_note(search, end, "it stays so when %s is %s",
                    phrase_value(search->phrases, code_operand(program, end, 0), "this condition"),
                    code_successor(program, from, 0) == ir_inst(program, phi)->block ? "true"
                                                                                     : "false");
}

static bool search_phi(Search *search, Point point, Want want, bool from_outside)
{
    const Visit *visit = facts_visit(search->facts, point.visit);
    VEC_EACH(before, &visit->predecessors) {
        IrBlockId from = facts_visit(search->facts, *before)->block;
        if ((!from_outside || from < visit->block) &&
            search_use(search, *before, visit->block,
                       code_incoming(search->program, point.inst, from), want)) {
            note_edge(search, point.inst, from, &want);
            return true;
        }
    }
    return false;
}

static const Trail *find_cycle(const Search *search, Point point)
{
    ContextId context = facts_visit(search->facts, point.visit)->context;
    for (const Trail *trail = search->trail; trail; trail = trail->user)
        if (trail->point.inst == point.inst &&
            facts_visit(search->facts, trail->point.visit)->context == context)
            return trail;
    return NULL;
}

static bool search_result(Search *search, Point point, Want want)
{
    IrOp op = ir_inst(search->program, point.inst)->op;
    /* Where calls are merged, what comes in by one way need not go out by another. */
    if (operation_is_blurred(search->judge, point.inst) &&
        (op == IR_PARAM || op == IR_LOAD || (op == IR_PHI && !search_leap(search))))
        return false;
    switch (op) {
    case IR_PARAM:
        return search_parameter(search, point, want);
    case IR_CALL:
        return search_call(search, point, want);
    case IR_LOAD:
        return search_memory(search, point, want);
    case IR_PHI:
        return search_phi(search, point, want, false);
    default:
        return search_computed(search, point, want);
    }
}

static bool search_definition(Search *search, Point point, Want want)
{
    Fact fact = facts_value(search->facts, point, FACT_RESULT);
    const Trail *cycle = find_cycle(search, point);
    if (!search_allows(&fact, &want))
        return false;
    if (cycle && search_cycle(search, cycle, want))
        return true;
    if (cycle && cycle->point.visit == point.visit)
        return ir_inst(search->program, point.inst)->op == IR_PHI &&
               search_phi(search, point, want, true);
    Trail trail = {point,
                   want,
                   search->trail,
                   search->call,
                   search->trail ? search->trail->depth + 1 : 0,
                   (search->trail && search->trail->lost) ||
                       (fact.has_number && fact.number.halves[0].low < -SPANS_FAR)};
    uint64_t key = hash_mix(hash_mix(0, map_key(point.inst, point.visit)), want.kind);
    for (int half = 0; half < 2; half++)
        key =
            hash_mix(hash_mix(key, want.numbers.halves[half].low), want.numbers.halves[half].high);
    if (trail.depth > MOST_DEPTH || map_get(&search->failed, key))
        return false;
    search->trail = &trail;
    uint32_t notes = search->notes.count;
    bool found = search_result(search, point, want);

    search->trail = trail.user;
    if (search->cycle == &trail) {
        search->cycle = NULL;
        search->notes.count = notes;
        if (found)
            search_note_cycle(search, &trail);
    }
    if (found)
        vec_push(&search->through, point.inst);
    else
        map_put(&search->failed, key, 1);
    return found;
}

static bool search_definitions(Search *search, VisitId use, IrValue value, Want want)
{
    IdVec visits = visits_before(search, use, value);
    bool found = false;
    for (uint32_t i = 0; i < visits.count && !found; i++)
        found = search_definition(search, (Point){value, .visit = visits.items[i]}, want);
    vec_free(&visits);
    return found;
}

static bool search_leaf(Search *search, IrValue value, Want want)
{
    const IrInst *inst = ir_inst(search->program, value);
    if (inst->op == IR_UNDEF && want.kind == WANT_UNSET)
        return !inst->detail || search_note(search, value, "%s is declared without a value",
                                            phrase_value(search->phrases, value, "the variable"));
    if (inst->op == IR_CONST && want.kind == WANT_NUMBER) {
        search->reached = number_of(want.numbers.bits, inst->number);
        /* A marker such as -1 is no cause where a counter may as well have run down to it. */
        return number_has(&want.numbers, inst->number) &&
               (inst->number >= 0 || !search->trail || !search->trail->lost);
    }
    if (inst->op == IR_SLOT || inst->op == IR_ADDRESS)
        return want.kind == WANT_OFFSET && number_has(&want.numbers, 0);
    return want.kind == WANT_NULL && ir_is_null(search->program, value);
}

static void note_assignment(Search *search, IrValue assignment, const Want *want, bool is_first)
{
    const IrProgram *program = search->program;
    const IrInst *source = ir_inst(program, code_operand(program, assignment, 0));
    const char *name = phrase_value(search->phrases, assignment, NULL);
    if (!name || source->op == IR_PARAM || want->kind == WANT_OFFSET)
        return;
    Note *last = is_first ? NULL : &vec_last(&search->notes);
    if (last && ir_inst(program, last->at) == source && source->op == IR_CALL)
        last->text = phrase(search->phrases, "%s, and %s gets the result", last->text, name);
    else
        search_note(search, assignment, "%s is set to %s", name,
                    search_outcome(search, assignment, want));
}

static bool search_source(Search *search, VisitId visit, IrValue value, Want want)
{
    const IrProgram *program = search->program;
    IrValue source = ir_strip(program, value);
    const IrInst *inst = ir_inst(program, source);
    uint32_t notes = search->notes.count;
    if (inst->op >= IR_CONST && inst->op <= IR_SLOT
            ? !search_leaf(search, source, want)
            : !search_definitions(search, visit, source, want))
        return false;
    IdVec assignments = {0};
    for (; value != source; value = code_operand(program, value, 0))
        vec_push(&assignments, value);
    while (assignments.count) {
        IrValue assignment = vec_pop(&assignments);
        vec_push(&search->through, assignment);
        note_assignment(search, assignment, &want, notes == search->notes.count);
    }
    vec_free(&assignments);
    return true;
}

/* The value as a visit uses it, or passes it on to a phi of the block `next`. */
static bool search_use(Search *search, VisitId visit, IrBlockId next, IrValue value, Want want)
{
    if (!search_spend(search))
        return false;
    Progress before = progress_of(search);
    bool constant = ir_inst(search->program, ir_strip(search->program, value))->op == IR_CONST;
    IrValue guard = 0;
    bool found = (constant || pass_guards(search, visit, next, value, &want, &guard)) &&
                 search_source(search, visit, value, want);
    if (found && guard)
        search_note(search, guard, "the test%s lets %s pass", phrase_after(search->phrases, guard),
                    search_outcome(search, value, &want));
    return keep_if(search, found, before);
}

bool search_value(Search *search, Point point, IrValue value, Want want)
{
    return search_use(search, point.visit, 0, value, want);
}

bool search_operand(Search *search, Point point, uint32_t operand, Want want)
{
    Fact fact = facts_value(search->facts, point, operand);
    IrValue value = code_operand(search->program, point.inst, operand);
    if (!search_allows(&fact, &want))
        return false;
    if (search_value(search, point, value, want))
        return true;
    /* A value that is known exactly needs no cause, though the steps are better with one. */
    int64_t constant;
    search->reached = want.numbers;
    if (want.kind == WANT_NUMBER)
        return number_constant(&fact.number, &constant);
    return want.kind == WANT_NULL && fact.null == ANSWER_ALWAYS;
}

bool search_aside(Search *search, Point point, uint32_t operand, Want want)
{
    Search outer = *search;
    Progress before = progress_of(search);
    search->trail = &(Trail){.depth = MOST_DEPTH - MOST_DEPTH_ASIDE};
    search->call = NULL;
    bool found = search_operand(search, point, operand, want);
    search->trail = outer.trail;
    search->call = outer.call;
    keep_if(search, false, before);
    return found;
}

/* ---- Pairs ---- */

typedef struct {
    const IrInst *inst;
    Number operands[2];
    uint32_t side;
    PairTest *test;
    const void *data;
} Pair;

static bool pair_passes(const Number *part, const void *data)
{
    Pair pair = *(const Pair *)data;
    pair.operands[pair.side] = *part;
    return pair.test(pair.inst, pair.operands, pair.data);
}

/* Whether the program has tested the two operands against each other in a way that may well rule
 * out the failure. Knowing which of them is greater does so only for a difference. */
static bool are_related(Search *search, Point point, const Pair *pair)
{
    const IrProgram *program = search->program;
    IrValue a = code_operand(program, point.inst, 0);
    IrValue b = code_operand(program, point.inst, 1);
    bool compares = pair->inst->op == IR_SUB || pair->inst->op == IR_COMPARE;
    if (compares && (code_mentions(program, a, b) || code_mentions(program, b, a)))
        return true;
    Guards guards = code_guards(program, pair->inst->block, 0);
    for (const Guard *guard = guards.items; guard < guards.items + guards.count; guard++) {
        if (!code_mentions(program, guard->compare, a) ||
            !code_mentions(program, guard->compare, b))
            continue;
        IrValue left = code_operand(program, guard->compare, 0);
        IrValue right = code_operand(program, guard->compare, 1);
        bool plain = (code_alike(program, left, a) && code_alike(program, right, b)) ||
                     (code_alike(program, left, b) && code_alike(program, right, a));
        Number zeros[2] = {number_of(pair->operands[0].bits, 0),
                           number_of(pair->operands[0].bits, 0)};
        Number equal = number_assume(&zeros[0], (Relation)guard->relation, &zeros[1]);
        if (!plain ||
            (compares && (number_is_empty(&equal) || !pair->test(pair->inst, zeros, pair->data))))
            return true;
    }
    return false;
}

/* The second operand needs a cause only if the first does not fail with all of its values. */
static bool search_in_order(Search *search, Point point, Pair pair, uint32_t first)
{
    Progress before = progress_of(search);
    for (uint32_t turn = 0; turn < 2; turn++) {
        pair.side = first ^ turn;
        Number *all = &pair.operands[pair.side];
        Number needed = spans_trim(all, pair_passes, &pair);
        if (turn && number_equal(&needed, all) &&
            (!spans_is_far(all) || spans_is_far(&pair.operands[first])))
            break;
        if (number_is_empty(&needed) ||
            !search_operand(search, point, pair.side, want_numbers(needed)))
            return keep_if(search, false, before);
        *all = search->reached;
    }
    if (pair.inst->op >= IR_ADD && pair.inst->op <= IR_XOR)
        search->reached =
            number_apply((NumberOp)(pair.inst->op - IR_ADD), &pair.operands[0], &pair.operands[1]);
    return true;
}

bool search_pair(Search *search, Point point, PairTest *test, const void *data)
{
    Pair pair = {ir_inst(search->program, point.inst), .test = test, .data = data};
    bool varies[2];
    for (uint32_t side = 0; side < 2; side++) {
        Fact fact = facts_value(search->facts, point, side);
        int64_t constant;
        if (!fact.has_number || number_is_empty(&fact.number))
            return false;
        pair.operands[side] = fact.number;
        varies[side] = !number_constant(&fact.number, &constant);
    }
    if (varies[0] && varies[1] && !search->judge->blurred.count &&
        search_by_trial(search, point, test, data))
        return true;
    if (varies[0] && varies[1])
        return search_leap(search) && !are_related(search, point, &pair) &&
               (search_in_order(search, point, pair, 0) || search_in_order(search, point, pair, 1));
    bool written_out =
        ir_inst(search->program, code_operand(search->program, point.inst, 0))->op == IR_CONST;
    return search_in_order(search, point, pair, varies[1] || written_out);
}
