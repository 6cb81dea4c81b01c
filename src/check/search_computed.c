/* Turns what is wanted of a computed value into what is wanted of its operands. */
#include "check/search_trail.h"

#include "check/library.h"
#include "ir/values.h"

static bool search_any_operand(Search *search, Point point, uint32_t first, Want want)
{
    for (uint32_t i = first; i < ir_inst(search->program, point.inst)->operands.count; i++)
        if (search_operand(search, point, i, want))
            return true;
    return false;
}

/* ---- Numbers ---- */

static bool gives_wanted(const IrInst *inst, const Number operands[2], const void *data)
{
    const Number *wanted = data;
    if (inst->op == IR_COMPARE) {
        Relation relation = number_has(wanted, 0) ? relation_negated(inst->detail) : inst->detail;
        Number left = number_assume(&operands[0], relation, &operands[1]);
        return !number_is_empty(&left);
    }
    Number result = number_apply((NumberOp)(inst->op - IR_ADD), &operands[0], &operands[1]);
    result = number_meet(&result, wanted);
    return !number_is_empty(&result);
}

typedef struct {
    const IrInst *inst;
    const Number *wanted;
} Resize;

static Number resized(const Resize *resize, const Number *numbers)
{
    Number result = number_resize(numbers, resize->inst->bits, resize->inst->op == IR_SEXT);
    return number_meet(&result, resize->wanted);
}

static bool resizes_to_wanted(const Number *part, const void *data)
{
    Number result = resized(data, part);
    return !number_is_empty(&result);
}

static bool search_resize(Search *search, Point point, const Number *wanted)
{
    Resize resize = {ir_inst(search->program, point.inst), wanted};
    Fact fact = facts_value(search->facts, point, 0);
    if (!fact.has_number ||
        !search_operand(search, point, 0,
                        want_numbers(spans_trim(&fact.number, resizes_to_wanted, &resize))))
        return false;
    search->reached = resized(&resize, &search->reached);
    return true;
}

static bool search_pointer_test(Search *search, Point point, const Number *wanted)
{
    const IrInst *inst = ir_inst(search->program, point.inst);
    bool equal = (inst->detail == IR_EQ) != number_has(wanted, 0);
    return equal && ir_is_null(search->program, ir_operand(search->program, inst, 1)) &&
           search_operand(search, point, 0, (Want){.kind = WANT_NULL});
}

/* How far into a text the library has found something is as open as the text's length. */
static bool search_distance(Search *search, Point point, const Number *wanted)
{
    const IrProgram *program = search->program;
    IrValue end = code_operand(program, point.inst, 0);
    IrValue finder = ir_strip(program, code_operand(program, end, 0));
    if (ir_inst(program, finder)->op == IR_PHI)
        finder = ir_strip(program, code_operand(program, finder, 0));
    Fact distance = facts_value(search->facts, point, FACT_RESULT);
    Number ahead = spans_within(wanted, true, 0, SEARCH_NEAR);
    if (!library_model(search->facts, finder) || number_is_empty(&ahead) ||
        (spans_is_far(&distance.number) &&
         !search_aside(search, point, 0, (Want){.kind = WANT_INPUT})))
        return false;
    search->reached = ahead;
    return search_note(search, finder, "%s may find it that far into the text",
                       phrase_callee(search->phrases, finder));
}

static bool search_number(Search *search, Point point, const Number *wanted)
{
    const IrInst *inst = ir_inst(search->program, point.inst);
    if (inst->op == IR_FLOAT_TO_SIGNED || inst->op == IR_FLOAT_TO_UNSIGNED ||
        inst->op == IR_FCOMPARE)
        return search_any_operand(search, point, 0, (Want){.kind = WANT_INPUT});
    if (inst->op >= IR_TRUNC && inst->op <= IR_SEXT)
        return search_resize(search, point, wanted);
    if (inst->op < IR_ADD || inst->op > IR_COMPARE)
        return false;
    if (ir_inst(search->program, ir_operand(search->program, inst, 0))->class == IR_POINTER)
        return search_pointer_test(search, point, wanted);
    if (inst->op == IR_SUB &&
        ir_inst(search->program, ir_operand(search->program, inst, 0))->op == IR_TO_INT)
        return search_distance(search, point, wanted);
    if (search_pair(search, point, gives_wanted, wanted))
        return true;
    /* A hash of an input has either sign, whatever the way in which it is computed. */
    Fact dividend = facts_value(search->facts, point, 0);
    search->reached = *wanted;
    return inst->op == IR_SREM && !range_is_empty(wanted->halves[0]) && dividend.has_number &&
           number_is_any(&dividend.number) &&
           search_aside(search, point, 0, (Want){.kind = WANT_INPUT}) &&
           search_note(
               search, point.inst, "the remainder is negative if %s is",
               phrase_value(search->phrases, ir_operand(search->program, inst, 0), "the dividend"));
}

/* ---- Pointers ---- */

static Number offsets_in(const TargetSet *targets, ObjectId object)
{
    Number offsets = number_empty(64);
    for (uint32_t i = 0; targets && i < targets->count; i++) {
        Target target = target_set_at(targets, i);
        Number more = number_wrapped(64, (Progression){target.low, target.high, !!target.stride});
        if (target.object == object)
            offsets = number_join(&offsets, &more);
    }
    return offsets;
}

typedef struct {
    Number bases, wanted;
    int64_t scale;
} Indexing;

static Number scaled(const Number *indices, int64_t scale)
{
    Number wide = indices->bits == 64 ? *indices : number_resize(indices, 64, true);
    Number factor = number_of(64, scale);
    return number_apply(NUMBER_MUL, &wide, &factor);
}

static bool indexes_wanted(const Number *part, const void *data)
{
    const Indexing *indexing = data;
    Number bytes = scaled(part, indexing->scale);
    Number offsets = number_apply(NUMBER_ADD, &indexing->bases, &bytes);
    offsets = number_meet(&offsets, &indexing->wanted);
    return !number_is_empty(&offsets);
}

/* The index is to blame if the pointer is known exactly, and the pointer if the index is. */
static bool search_index(Search *search, Point point, Want want)
{
    Fact index = facts_value(search->facts, point, 1);
    Indexing indexing = {offsets_in(facts_value(search->facts, point, 0).targets, want.object),
                         want.numbers, ir_inst(search->program, point.inst)->number};
    int64_t constant;
    if (!index.has_number || number_is_empty(&indexing.bases))
        return false;
    if (number_constant(&index.number, &constant) && !number_constant(&indexing.bases, &constant)) {
        Number bytes = scaled(&index.number, indexing.scale);
        want.numbers = number_apply(NUMBER_SUB, &want.numbers, &bytes);
        return search_operand(search, point, 0, want);
    }
    indexing.bases = number_of(64, MAX(number_signed(&indexing.bases).low, 0));
    return search_operand(search, point, 1,
                          want_numbers(spans_trim(&index.number, indexes_wanted, &indexing)));
}

static bool search_step(Search *search, Point point, Want want)
{
    const IrInst *inst = ir_inst(search->program, point.inst);

    if (want.kind == WANT_OFFSET && inst->op == IR_INDEX)
        return search_index(search, point, want);
    Number bytes = number_of(64, inst->number);
    if (want.kind == WANT_OFFSET)
        want.numbers = number_apply(NUMBER_SUB, &want.numbers, &bytes);
    return search_operand(search, point, 0, want);
}

bool search_computed(Search *search, Point point, Want want)
{
    IrOp op = ir_inst(search->program, point.inst)->op;
    if (op == IR_SELECT || op == IR_EXPECT || want.kind == WANT_INPUT)
        return search_any_operand(search, point, op == IR_SELECT, want);
    if (op == IR_OFFSET || op == IR_INDEX)
        return search_step(search, point, want);
    if (want.kind != WANT_NUMBER || !search_number(search, point, &want.numbers))
        return false;
    bool known = search->reached.bits == want.numbers.bits && op <= IR_SEXT && op != IR_COMPARE &&
                 op != IR_FCOMPARE;
    Number reached = known ? number_meet(&search->reached, &want.numbers) : want.numbers;
    search->reached = number_is_empty(&reached) ? want.numbers : reached;
    return true;
}
