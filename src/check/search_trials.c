/* Tries numbers on a formula in which one value occurs several times, as in `k * k - 49`. Ranges
 * cannot tell which of its results occur, and each occurrence would cost the search a guess. */
#include "check/search_trail.h"

#include "ir/values.h"

enum {
    MOST_TRIALS = 300, /* For each sign. */
    MOST_STEPS = 24,
    MOST_SEARCHES = 3
};

typedef struct {
    const IrProgram *program;
    IrBlockId block;
    IrValue user; /* The unknown is its operand `index`. */
    uint32_t index;
    uint32_t steps;
} Formula;

static bool is_step(const Formula *formula, const IrInst *inst)
{
    return inst->block == formula->block && inst->class == IR_INT && inst->bits <= 64 &&
           ((inst->op >= IR_ADD && inst->op <= IR_XOR) ||
            (inst->op >= IR_TRUNC && inst->op <= IR_SEXT));
}

static IrValue source_of(const Formula *formula, IrValue user, uint32_t index)
{
    return ir_strip(formula->program, code_operand(formula->program, user, index));
}

/* False unless all that the operands are made of is constants and one unknown. Recurses for at most
 * MOST_STEPS in all, as `compute` does. */
static bool find_unknown(Formula *formula, IrValue user)
{
    for (uint32_t i = 0; i < ir_inst(formula->program, user)->operands.count; i++) {
        IrValue value = source_of(formula, user, i);
        const IrInst *inst = ir_inst(formula->program, value);
        if (inst->class != IR_INT || inst->bits > 64 || ++formula->steps > MOST_STEPS)
            return false;
        if (inst->op == IR_CONST)
            continue;
        if (is_step(formula, inst)) {
            if (!find_unknown(formula, value))
                return false;
        } else if (!formula->user) {
            formula->user = user;
            formula->index = i;
        } else if (!code_alike(formula->program, value,
                               source_of(formula, formula->user, formula->index)) ||
                   inst->bits !=
                       ir_inst(formula->program, source_of(formula, formula->user, formula->index))
                           ->bits) {
            return false;
        }
    }
    return true;
}

/* Empty after a division by zero. */
static Number compute(const Formula *formula, IrValue value, int64_t unknown)
{
    const IrInst *inst = ir_inst(formula->program, value);
    if (!is_step(formula, inst))
        return number_of(inst->bits, inst->op == IR_CONST ? inst->number : unknown);
    Number left = compute(formula, source_of(formula, value, 0), unknown);
    if (inst->operands.count == 1)
        return number_resize(&left, inst->bits, inst->op != IR_ZEXT);
    Number right = compute(formula, source_of(formula, value, 1), unknown);
    return number_apply((NumberOp)(inst->op - IR_ADD), &left, &right);
}

typedef struct {
    Search *search;
    Formula formula;
    Point point;
    PairTest *test;
    const void *data;
    uint32_t searches;
} Trials;

static bool try_number(Trials *trials, uint32_t bits, int64_t unknown)
{
    const Formula *formula = &trials->formula;
    const IrInst *inst = ir_inst(formula->program, trials->point.inst);
    Number operands[2];
    for (uint32_t side = 0; side < 2; side++) {
        operands[side] = compute(formula, source_of(formula, trials->point.inst, side), unknown);
        if (number_is_empty(&operands[side]))
            return false;
    }
    if (!trials->test(inst, operands, trials->data) || ++trials->searches > MOST_SEARCHES ||
        !search_operand(trials->search, (Point){formula->user, .visit = trials->point.visit},
                        formula->index, want_numbers(number_of(bits, unknown))))
        return false;
    if (inst->op >= IR_ADD && inst->op <= IR_XOR)
        trials->search->reached =
            number_apply((NumberOp)(inst->op - IR_ADD), &operands[0], &operands[1]);
    return true;
}

bool search_by_trial(Search *search, Point point, PairTest *test, const void *data)
{
    Trials trials = {search,
                     {search->program, .block = ir_inst(search->program, point.inst)->block},
                     point,
                     test,
                     .data = data};
    Formula *formula = &trials.formula;
    if (!find_unknown(formula, point.inst) || !formula->user)
        return false;
    Fact fact =
        facts_value(search->facts, (Point){formula->user, .visit = point.visit}, formula->index);
    for (int half = 1; fact.has_number && half >= 0; half--) {
        Range all = fact.number.halves[half];
        Wide stride = MAX(all.stride, 1);
        Wide count = range_is_empty(all) ? 0 : ((Wide)all.high - all.low) / stride + 1;
        /* Those nearest to zero come first, and the farthest last. */
        for (Wide i = 0; i < MIN(count, MOST_TRIALS + 1); i++) {
            Wide distance = (i < MOST_TRIALS ? i : count - 1) * stride;
            if (try_number(&trials, (uint32_t)fact.number.bits,
                           (int64_t)(half ? all.low + distance : all.high - distance)))
                return true;
        }
    }
    return false;
}
