/* The uses of pointers, from the hazards of each visit. A use of several pointers, as by memcpy, is
 * one operation of each kind. */
#include "check/code.h"
#include "check/search.h"
#include "domains/pointee.h"
#include "ir/values.h"

enum {
    MOST_CALLS_APART = 3
};

static const CheckKind KINDS[] = {
    [HAZARD_NULL] = CHECK_NULL_DEREFERENCE,   [HAZARD_OUTSIDE] = CHECK_OUT_OF_BOUNDS,
    [HAZARD_DANGLING] = CHECK_USE_AFTER_FREE, [HAZARD_UNSET] = CHECK_UNINITIALIZED,
    [HAZARD_RELEASE] = CHECK_INVALID_FREE,
};

static int rank(const Hazard *hazard)
{
    return (2 * (int)hazard->fails) + !hazard->vague;
}

/* The gravest of the operation's kind in one visit. */
static Hazard hazard_at(Judge *judge, const Operation *operation, Point point)
{
    Hazard worst = {.vague = true};
    facts_hazards(judge->facts, point, &judge->hazards);
    VEC_EACH(hazard, &judge->hazards)
        if (KINDS[hazard->kind] == operation->kind && rank(hazard) > rank(&worst))
            worst = *hazard;
    return worst;
}

/* ---- Causes ---- */

static bool note_block(Judge *judge, const Hazard *hazard)
{
    const Object *object = facts_object(judge->facts, hazard->object);
    if (object->kind == OBJECT_HEAP && object->site)
        return search_note(judge->search, object->site, "`%s` allocates the block", object->name);
    return object->kind != OBJECT_STACK ||
           search_note(judge->search, object->site, "%s is declared here",
                       phrase_object(&judge->phrases, hazard->object));
}

/* A block that is freed on some paths, and used far from there, is usually guarded by a field
 * whose tie to it was lost on the way. */
static bool find_ending(Judge *judge, const Hazard *hazard, Point point)
{
    if (!hazard->ended)
        return hazard->protocol || (hazard->object && note_block(judge, hazard));
    ContextId context = facts_visit(judge->facts, point.visit)->context;
    if (hazard->fails != ANSWER_ALWAYS &&
        !call_strings_meet(judge->facts, hazard->ended, context, MOST_CALLS_APART))
        return false;
    if (hazard->protocol)
        return search_note(judge->search, hazard->ended, "the %s is %s after this call of %s",
                           hazard->protocol->name, hazard->protocol->states[hazard->state],
                           phrase_callee(&judge->phrases, hazard->ended));
    if (ir_inst(judge->program, hazard->ended)->op == IR_CALL)
        return search_note(judge->search, hazard->ended, "%s releases it",
                           phrase_callee(&judge->phrases, hazard->ended));
    return search_note(judge->search, hazard->ended, "%s lives only as long as its scope",
                       phrase_object(&judge->phrases, hazard->object));
}

/* The load by which a pointer comes from memory; zero if it does not. */
static IrValue load_behind(const IrProgram *program, IrValue pointer)
{
    IrValue load = ir_strip(program, code_address(program, pointer).base);
    return ir_inst(program, load)->op == IR_LOAD ? load : 0;
}

static IrValue step_of(const IrProgram *program, IrValue load)
{
    return code_address(program, code_operand(program, load, 0)).step;
}

static bool may_share_element(Judge *judge, IrValue a, IrValue b)
{
    const TargetSet *first = facts_accessed(judge->facts, (Point){.inst = a}, 0, false);
    const TargetSet *second = facts_accessed(judge->facts, (Point){.inst = b}, 0, false);
    if (first->count != 1 || second->count != 1)
        return false;
    Target one = target_set_at(first, 0);
    Target other = target_set_at(second, 0);
    uint64_t stride = MAX(MAX(one.stride, other.stride), 1);
    return one.object == other.object && one.low <= other.high && other.low <= one.high &&
           (uint64_t)(one.stride ? one.phase : one.low) % stride ==
               (uint64_t)(other.stride ? other.phase : other.low) % stride;
}

/* Whether code after the `free` writes to memory, or code before the use tests for more than a
 * bound. Either may be how the program knows which elements are gone. */
static bool may_keep_track(const IrProgram *program, IrValue release, IrValue freed, IrValue use)
{
    for (IrValue at = release; at < code_terminator(program, ir_inst(program, release)->block);
         at++)
        if (ir_inst(program, at)->op == IR_STORE || ir_inst(program, at)->op == IR_COPY)
            return true;
    IrValue step = step_of(program, use) ? step_of(program, use) : step_of(program, freed);
    IrValue index = code_root(program, code_operand(program, step, 1));
    Guards guards = code_guards(program, ir_inst(program, use)->block, 0);
    for (const Guard *guard = guards.items; guard < guards.items + guards.count; guard++)
        if (guard->relation <= IR_NE && code_mentions(program, guard->compare, index))
            return true;
    return false;
}

/* The analysis cannot say which of an array's blocks was freed, but the array still holds it. */
static bool find_stale_element(Judge *judge, const Hazard *hazard, Point point)
{
    const IrProgram *program = judge->program;
    const IrInst *release = ir_inst(program, hazard->ended);
    if (hazard->protocol || release->op != IR_CALL || release->operands.count < 2 ||
        hazard->ended == point.inst || operation_is_blurred(judge, point.inst))
        return false;
    IrValue freed = load_behind(program, ir_operand(program, release, 1));
    IrValue used = load_behind(program, code_operand(program, point.inst, hazard->operand));
    bool later = ir_function_of(program, hazard->ended) != ir_function_of(program, point.inst) ||
                 hazard->ended < point.inst;
    return freed && used && later && (step_of(program, freed) || step_of(program, used)) &&
           may_share_element(judge, freed, used) &&
           !may_keep_track(program, hazard->ended, freed, used) &&
           facts_value(judge->facts, point, hazard->operand).null == ANSWER_NEVER &&
           search_note(judge->search, hazard->ended, "%s releases %s, which stays in the array",
                       phrase_callee(&judge->phrases, hazard->ended),
                       phrase_value(&judge->phrases, freed, "an element"));
}

/* A pointer that is freed after it has left the start of its block. */
static bool find_moved(Judge *judge, const Hazard *hazard, Point point)
{
    Number inside = number_wrapped(64, (Progression){1, SPANS_FAR, 1});
    return hazard->kind == HAZARD_RELEASE && hazard->object && hazard->offsets.high > 0 &&
           search_operand(judge->search, point, hazard->operand,
                          (Want){WANT_OFFSET, inside, hazard->object});
}

/* A pointer that is freed, though all that it can point to is the library's. */
static bool find_lent(Judge *judge, const Hazard *hazard, Point point)
{
    const TargetSet *targets = facts_value(judge->facts, point, hazard->operand).targets;
    bool lent = hazard->kind == HAZARD_RELEASE && !hazard->protocol && targets && targets->count;
    for (uint32_t i = 0; lent && i < targets->count; i++)
        lent = facts_object(judge->facts, target_set_at(targets, i).object)->kind == OBJECT_LIBRARY;
    if (!lent || targets->unknown)
        return false;
    IrValue pointer = code_operand(judge->program, point.inst, hazard->operand);
    return search_note(judge->search, ir_strip(judge->program, pointer),
                       "the library only lends this memory");
}

static bool find_long_string(Judge *judge, const Hazard *hazard, Point point)
{
    if (!hazard->write)
        return search_memory(judge->search, point, (Want){WANT_ENDLESS, .object = hazard->object});
    const IrInst *inst = ir_inst(judge->program, point.inst);
    for (uint32_t i = 1; i < inst->operands.count; i++)
        if (i != hazard->operand &&
            search_operand(judge->search, point, i, (Want){.kind = WANT_INPUT}))
            return true;
    return !hazard->vague || hazard->bytes.high <= SPANS_FAR;
}

/* A library that writes further on than it was pointed, as behind a string that has grown. */
static bool find_appending(Judge *judge, const Hazard *hazard, Point point)
{
    const TargetSet *given = facts_value(judge->facts, point, hazard->operand).targets;
    return ir_inst(judge->program, point.inst)->op == IR_CALL && hazard->write && !hazard->vague &&
           given && given->count == 1 && target_set_at(given, 0).high < hazard->offsets.high &&
           hazard->offsets.high <= SPANS_FAR &&
           search_note(judge->search, point.inst, "the text in %s may already be %s bytes long",
                       phrase_object(&judge->phrases, hazard->object),
                       phrase_offsets(&judge->phrases,
                                      range_of(MIN(hazard->offsets.high, hazard->size.low - 1))));
}

static bool find_excess(Judge *judge, const Hazard *hazard, Point point)
{
    Number offsets = number_wrapped(64, range_progression(hazard->offsets));
    Want start = {WANT_OFFSET,
                  spans_outside(&offsets, true, 0, (Wide)hazard->size.low - hazard->bytes.low),
                  hazard->object};
    if (!number_is_empty(&start.numbers) &&
        search_operand(judge->search, point, hazard->operand, start))
        return true;
    Wide room = (Wide)hazard->size.low - MAX(hazard->offsets.low, 0);
    if (hazard->bytes.high <= room || range_is_constant(hazard->bytes))
        return find_appending(judge, hazard, point);
    Fact amount = facts_value(judge->facts, point, hazard->amount);
    if (!hazard->amount || !amount.has_number)
        return ir_inst(judge->program, point.inst)->op == IR_CALL &&
               find_long_string(judge, hazard, point);
    /* The amount may count elements, as that of `fread` does. */
    Wide most = number_unsigned(&amount.number).high;
    room /= most && hazard->bytes.high % most == 0 ? hazard->bytes.high / most : 1;
    return search_operand(judge->search, point, hazard->amount,
                          want_numbers(spans_outside(&amount.number, false, 0, room)));
}

/* Whether a block is allocated with `count`, or a multiple of it, as an argument. */
static bool is_counted_by(const Judge *judge, ObjectId id, IrValue count)
{
    const IrProgram *program = judge->program;
    const Object *object = facts_object(judge->facts, id);
    IrValue site = object->via_count ? object->via[object->via_count - 1] : object->site;
    IR_EACH(at, ir_inst(program, site)->operands) {
        IrValue size = code_root(program, program->operands.items[at]);
        bool product = ir_inst(program, size)->op == IR_MUL;
        if (code_alike(program, product ? code_operand(program, size, 0) : size, count) ||
            (product && code_alike(program, code_operand(program, size, 1), count)))
            return true;
    }
    return false;
}

/* An index that nothing holds below the varying size of its block. */
static bool find_loose_index(Judge *judge, const Hazard *hazard, Point point)
{
    const IrProgram *program = judge->program;
    IrValue step = code_address(program, code_operand(program, point.inst, hazard->operand)).step;
    if (!step || range_is_constant(hazard->size) ||
        ir_inst(program, step)->block != ir_inst(program, point.inst)->block)
        return false;
    IrValue index = code_root(program, code_operand(program, step, 1));
    Guard limit = code_limit(program, step);
    if (limit.compare)
        return (limit.relation == IR_SLE || limit.relation == IR_ULE) &&
               is_counted_by(judge, hazard->object, code_operand(program, limit.compare, 1)) &&
               search_note(judge->search, limit.compare,
                           "the test%s lets the index reach the number of elements",
                           phrase_after(&judge->phrases, limit.compare));
    search_be_wary(judge->search);
    return ir_inst(program, index)->op == IR_CALL && find_excess(judge, hazard, point);
}

/* Whether a byte's class is looked up, and the loop goes on only if it has the class, as in
 * `while (isspace(*p))`. The analysis does not know that the final zero has none. */
static bool stops_at_class(const IrProgram *program, IrValue byte)
{
    IrBlockId block = ir_inst(program, byte)->block;
    IrValue value = code_terminator(program, block);
    if (ir_inst(program, value)->op != IR_BRANCH ||
        code_successor(program, block, 0) > code_successor(program, block, 1))
        return false;
    static const IrOp SHAPE[] = {IR_COMPARE, IR_AND, IR_LOAD, IR_INDEX};
    for (size_t i = 0; i < G_N_ELEMENTS(SHAPE); i++) {
        value = code_root(program, code_operand(program, value, 0));
        if (ir_inst(program, value)->op != SHAPE[i])
            return false;
    }
    return code_root(program, code_operand(program, value, 1)) == byte;
}

/* Tests tie the use to the varying size of its block, but too loosely by one element. */
static bool find_off_by_one(Judge *judge, const Hazard *hazard, Point point)
{
    return hazard->by_one && !hazard->vague && !operation_is_blurred(judge, point.inst) &&
           note_block(judge, hazard) &&
           search_note(judge->search, point.inst,
                       "the tests so far let this go one element too far");
}

/* If the use fits the largest block, it may fit each, by a relation that the analysis lost. Where
 * neither offset nor size has a bound, that says nothing. */
static bool find_outside(Judge *judge, const Hazard *hazard, Point point)
{
    if (!hazard->object || range_is_empty(hazard->offsets) ||
        (hazard->vague && facts_object(judge->facts, hazard->object)->kind == OBJECT_LIBRARY) ||
        (hazard->offsets.high > SPANS_FAR && stops_at_class(judge->program, point.inst)))
        return false;
    search_set_block(judge->search, hazard->object, hazard->size.low);
    Hazard largest = *hazard;
    largest.size = range_of(hazard->size.high);
    bool exact = range_is_constant(hazard->offsets) && range_is_constant(hazard->bytes);
    bool plain = hazard->fails == ANSWER_ALWAYS ||
                 (exact && !hazard->vague && hazard->size.high <= SPANS_FAR);
    bool adrift = MAX(-hazard->offsets.low, hazard->offsets.high) > POINTEE_FAR / 2 &&
                  hazard->size.high > POINTEE_FAR / 2;
    bool found = (!adrift && find_excess(judge, &largest, point)) ||
                 (plain && !operation_is_blurred(judge, point.inst)) ||
                 find_loose_index(judge, hazard, point) || find_off_by_one(judge, hazard, point);
    return found && (search_has_steps(judge->search) || note_block(judge, hazard));
}

static bool find_cause(Judge *judge, const Operation *operation, Point point)
{
    Hazard hazard = hazard_at(judge, operation, point);
    if (hazard.vague)
        search_be_wary(judge->search);
    switch (hazard.kind) {
    case HAZARD_NULL:
        return search_value(
            judge->search, point,
            code_address(judge->program, code_operand(judge->program, point.inst, hazard.operand))
                .base,
            (Want){.kind = WANT_NULL});
    case HAZARD_OUTSIDE:
        return find_outside(judge, &hazard, point);
    case HAZARD_UNSET:
        return search_memory(judge->search, point, (Want){.kind = WANT_UNSET});
    default:
        if (!hazard.vague)
            return find_ending(judge, &hazard, point);
        return find_moved(judge, &hazard, point) || find_lent(judge, &hazard, point) ||
               find_stale_element(judge, &hazard, point);
    }
}

/* ---- Words ---- */

typedef struct {
    Phrases *phrases;
    Hazard hazard;
    const char *pointer; /* "`p`" */
    const char *use;     /* "reading `p->next`", "`strlen`" */
    const char *object;
    bool always;
} Wording;

static Wording wording_of(Judge *judge, const Operation *operation, Point point, bool always)
{
    const IrProgram *program = judge->program;
    Phrases *phrases = &judge->phrases;
    const IrInst *inst = ir_inst(program, point.inst);
    Hazard hazard = hazard_at(judge, operation, point);
    IrValue address = ir_operand(program, inst, hazard.operand);
    Wording wording = {phrases, hazard,
                       phrase_value(phrases, code_address(program, address).base, "the pointer"),
                       .object = phrase_object(phrases, hazard.object), .always = always};
    bool sized = inst->op == IR_LOAD || inst->op == IR_STORE;
    if (inst->op == IR_COPY || inst->op == IR_FILL) {
        wording.use = inst->op == IR_COPY ? "the copy" : "the fill";
    } else if (inst->op != IR_CALL) {
        const IrInst *data =
            inst->op == IR_STORE ? ir_inst(program, ir_operand(program, inst, 1)) : inst;
        const char *place = phrase_place(phrases, address, sized ? ir_size(data) : 0, NULL);
        wording.use = phrase(phrases, "the %s%s%s", hazard.write ? "write" : "read",
                             !place         ? ""
                             : hazard.write ? " to "
                                            : " of ",
                             place ? place : "");
    } else if (hazard.operand || ir_direct_callee(program, inst)) {
        wording.use = phrase(phrases, "the call of %s", phrase_callee(phrases, point.inst));
        wording.pointer = hazard.operand ? wording.pointer : "a pointer";
    } else {
        wording.use = "the call";
    }
    return wording;
}

static const char *describe_outside(const Wording *wording)
{
    Phrases *phrases = wording->phrases;
    const Hazard *hazard = &wording->hazard;
    const char *text = phrase(phrases, "%s %s outside %s", wording->use,
                              wording->always ? "goes" : "may go", wording->object);
    if (!hazard->object || range_is_empty(hazard->offsets) || range_is_empty(hazard->size) ||
        (hazard->offsets.low < -SPANS_FAR && hazard->offsets.high > SPANS_FAR))
        return text;
    /* Two ranges that overlap would not show why it always fails. */
    if (wording->always && !range_is_constant(hazard->size) && hazard->offsets.low >= 0)
        return phrase(phrases, "%s: whatever its size, this ends beyond it", text);
    return phrase(phrases, "%s: it %s %s at offset %s, and there is room for %s", text,
                  hazard->write ? "writes" : "reads", phrase_bytes(phrases, hazard->bytes),
                  phrase_offsets(phrases, hazard->offsets), phrase_bytes(phrases, hazard->size));
}

static const char *describe_release(const Wording *wording, const Object *object)
{
    const Hazard *hazard = &wording->hazard;
    const char *is = phrase_is(wording->always);
    const char *points = wording->always ? "points" : "may point";
    if (hazard->object && object->kind != OBJECT_HEAP)
        return phrase(wording->phrases, "%s is freed, but %s to %s, which is not on the heap",
                      wording->pointer, points, wording->object);
    if (hazard->ended)
        return phrase(wording->phrases, "%s %s freed a second time", wording->pointer, is);
    if (hazard->object && !range_is_empty(hazard->offsets) &&
        !range_equal(hazard->offsets, range_of(0)))
        return phrase(wording->phrases, "%s is freed, but %s to offset %s of %s", wording->pointer,
                      points, phrase_offsets(wording->phrases, hazard->offsets), wording->object);
    return phrase(wording->phrases, "%s is freed, but %s no live heap block", wording->pointer, is);
}

static const char *describe(Judge *judge, const Operation *operation, Point point, bool always)
{
    Wording wording = wording_of(judge, operation, point, always);
    const Object *object = facts_object(judge->facts, wording.hazard.object);
    const ModelProtocol *protocol = wording.hazard.protocol;
    if (protocol)
        return phrase(wording.phrases, "the %s%s %s %s, which does not allow %s", protocol->name,
                      phrase_after(wording.phrases, code_operand(judge->program, point.inst,
                                                                 wording.hazard.operand)),
                      phrase_is(always), protocol->states[wording.hazard.state], wording.use);
    switch (operation->kind) {
    case CHECK_NULL_DEREFERENCE:
        return phrase(wording.phrases, "%s %s null in %s", wording.pointer, phrase_is(always),
                      wording.use);
    case CHECK_OUT_OF_BOUNDS:
        return describe_outside(&wording);
    case CHECK_UNINITIALIZED:
        return phrase(wording.phrases, "%s %s bytes of %s that were never set", wording.use,
                      always ? "reads" : "may read", wording.object);
    case CHECK_USE_AFTER_FREE:
        return phrase(wording.phrases, "%s %s %s after %s", wording.use,
                      always ? "uses" : "may use", wording.object,
                      object->kind == OBJECT_STACK ? "its scope has ended" : "it was released");
    default:
        return describe_release(&wording, object);
    }
}

/* ---- The operations ---- */

/* A variable that is named is there, and a constant place in it is a matter for the compiler. */
static bool is_harmless(const IrProgram *program, IrValue site, const Hazard *hazard)
{
    Address address = code_address(program, code_operand(program, site, hazard->operand));
    const IrInst *base = ir_inst(program, address.base);
    if (!address.named || hazard->kind == HAZARD_RELEASE)
        return false;
    if (hazard->kind == HAZARD_NULL || hazard->kind == HAZARD_DANGLING ||
        (base->op == IR_ADDRESS && ir_symbol(program, base->detail)->flags & IR_SYMBOL_STRING &&
         !address.step && !hazard->amount))
        return true;
    int64_t size;
    IrOp op = ir_inst(program, site)->op;
    return op != IR_CALL && !address.step &&
           ((op != IR_COPY && op != IR_FILL) ||
            ir_constant(program, code_operand(program, site, 2), &size));
}

void accesses_judge(Judge *judge, IrValue site)
{
    const IrInst *inst = ir_inst(judge->program, site);
    if (inst->op != IR_CALL && (inst->op < IR_LOAD || inst->op > IR_CAS))
        return;
    Outcomes outcomes[G_N_ELEMENTS(KINDS)] = {0};
    bool risky[G_N_ELEMENTS(KINDS)] = {false};
    VEC_EACH(visit, facts_block_visits(judge->facts, inst->block)) {
        if (facts_visit(judge->facts, *visit)->last < site)
            continue;
        Answer fails[G_N_ELEMENTS(KINDS)] = {ANSWER_NEVER};
        facts_hazards(judge->facts, (Point){site, .visit = *visit}, &judge->hazards);
        VEC_EACH(hazard, &judge->hazards) {
            /* Loads are judged with the other reads of scalars. */
            if (hazard->kind == HAZARD_UNSET && inst->op == IR_LOAD)
                continue;
            fails[hazard->kind] = MAX(fails[hazard->kind], hazard->fails);
            risky[hazard->kind] = risky[hazard->kind] || !is_harmless(judge->program, site, hazard);
        }
        for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++)
            vec_push(&outcomes[kind], (Outcome){*visit, fails[kind]});
    }
    for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
        vec_free(&judge->outcomes);
        judge->outcomes = outcomes[kind];
        operation_judge(judge, &(Operation){KINDS[kind], site, .harmless = !risky[kind],
                                            .find_cause = find_cause, .describe = describe});
    }
}
