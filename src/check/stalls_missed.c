/* Loops that move on, but past their exit. */
#include "check/code.h"
#include "check/library.h"
#include "check/stalls.h"
#include "ir/values.h"

/* Of a double's bits: the last eight that a float has too, and all after them. */
#define LAST_BITS_OF_FLOAT ((INT64_C(1) << 37) - 1)

/* ---- The end of the input ---- */

/* The call that the value comes from in each round, and what its -1 has become by then. */
static IrValue reader_of(const Rounds *rounds, IrValue value, Number *end)
{
    const IrProgram *program = rounds->program;
    uint32_t bits = ir_inst(program, value)->bits;
    IrValue root = code_root(program, value);
    const IrInst *inst = ir_inst(program, root);
    IrRange before = ir_block(program, rounds->head)->predecessors;
    if (inst->op == IR_PHI && inst->block == rounds->head && before.count == 2)
        root = code_root(program, code_operand(program, root, 1));
    if (ir_inst(program, root)->op == IR_TRUNC)
        root = code_root(program, code_operand(program, root, 0));
    *end = number_of(inst->bits, -1);
    if (inst->bits < bits)
        *end = number_resize(end, bits, ir_inst(program, ir_strip(program, value))->op != IR_ZEXT);
    const Model *model = rounds_hold(rounds, root) ? library_model(rounds->facts, root) : NULL;
    if (!model || !(model->flags & MODEL_SYNCHRONIZES) ||
        !(library_result(model) & LIBRARY_INPUT || library_written(model) & LIBRARY_FIELDS))
        return 0;
    Number results = rounds_number(rounds, root, FACT_RESULT);
    return number_signed(&results).low == -1 ? root : 0;
}

static const char *ignores_the_end(Judge *judge, const Rounds *rounds)
{
    IrValue reader = 0;
    VEC_EACH(test, &rounds->tests) {
        Number end;
        reader = reader_of(rounds, code_operand(judge->program, test->stays.compare, 0), &end);
        if (!reader)
            return NULL;
        Number other = rounds_number(rounds, test->stays.compare, 1);
        Number leaving = number_assume(&end, relation_negated(test->stays.relation), &other);
        if (!number_is_empty(&leaving))
            return NULL;
    }
    search_note(judge->search, reader, "%s returns EOF at the end of the input, and from then on",
                phrase_callee(&judge->phrases, reader));
    return "the loop does not end when its input does";
}

/* ---- Counters ---- */

static const char *steps_over(Judge *judge, const Rounds *rounds, IrValue compare,
                              const Approach *approach, int64_t step)
{
    Phrases *phrases = &judge->phrases;
    Number bounds = rounds_number(rounds, compare, !approach->side);
    int64_t constant;
    bool fixed = number_constant(&bounds, &constant);
    IrValue origin = approach->counter->origin;
    if (!fixed && ir_inst(judge->program, origin)->op == IR_PHI &&
        stalls_are_related(rounds, code_operand(judge->program, origin, 0),
                           code_operand(judge->program, compare, !approach->side)))
        return NULL;
    Want input = {.kind = WANT_INPUT};
    Point point = rounds_settled(rounds, compare);
    if (!(fixed && number_constant(&approach->first, &constant)) &&
        !search_operand(judge->search, point, fixed ? approach->side : !approach->side, input))
        return NULL;
    const char *name = phrase_value(phrases, approach->counter->origin, "the counter");
    search_note(judge->search, approach->write, "%s moves in steps of %s", name,
                phrase_span(phrases, ABS((Wide)step), ABS((Wide)step)));
    return phrase(
        phrases, "the loop may never end: %s may step over %s", name,
        phrase_value(phrases, code_operand(judge->program, compare, !approach->side), "its bound"));
}

/* Looks for a bound that lets every value of the counter's type pass. */
static const char *wraps_first(Judge *judge, const Rounds *rounds, IrValue compare,
                               const Approach *approach)
{
    Phrases *phrases = &judge->phrases;
    const IrInst *tested =
        ir_inst(judge->program,
                ir_strip(judge->program, code_operand(judge->program, compare, approach->side)));
    Number all = number_any(approach->counter->bits);
    if (tested->bits > all.bits)
        all = number_resize(&all, tested->bits, tested->op == IR_SEXT);
    Number bounds = rounds_number(rounds, compare, !approach->side);
    Number reachable =
        number_assume(&bounds, relation_swapped(relation_negated(approach->relation)), &all);
    Number missed = bounds;
    if (!number_is_empty(&reachable)) {
        bool is_signed = approach->relation <= NUMBER_SGE;
        Progression met = trips_view(&reachable, is_signed);
        missed = spans_outside(&bounds, is_signed, met.low, met.high);
    }
    if (number_is_empty(&missed) || !search_operand(judge->search, rounds_settled(rounds, compare),
                                                    !approach->side, want_numbers(missed)))
        return NULL;
    const char *name = phrase_value(phrases, approach->counter->origin, "the counter");
    IrValue bound = code_operand(judge->program, compare, !approach->side);
    search_note(judge->search, approach->write, "%s has %u bits, and wraps around", name,
                approach->counter->bits);
    return phrase(phrases,
                  "the loop may never end: %s may be %s, which lets every value of %s pass",
                  phrase_value(phrases, bound, "the bound"),
                  phrase_numbers(phrases, &missed, phrase_is_signed(judge->program, bound)), name);
}

/* As `!=` does, and `> 0` without a sign. */
static bool ends_at_one_value(const Rounds *rounds, IrValue compare, const Approach *approach)
{
    Number bounds = rounds_number(rounds, compare, !approach->side);
    return approach->relation == NUMBER_NE ||
           (approach->relation == NUMBER_UGT && !number_unsigned(&bounds).high);
}

static const char *misses_bound(Judge *judge, const Rounds *rounds, const LoopCounter *counter)
{
    const ExitTest *test = rounds->tests.items;
    IrValue compare = test->stays.compare;
    Approach approach;
    int64_t step;
    if (counter->pointer || !trips_approach(rounds, counter, test, &approach) ||
        !rounds_is_invariant(rounds, code_operand(judge->program, compare, !approach.side)))
        return NULL;
    if (ends_at_one_value(rounds, compare, &approach) && number_constant(&approach.step, &step) &&
        ABS((Wide)step) > 1)
        return steps_over(judge, rounds, compare, &approach, step);
    return wraps_first(judge, rounds, compare, &approach);
}

/* ---- Floats ---- */

static IrValue behind_resizing(const IrProgram *program, IrValue value)
{
    value = ir_strip(program, value);
    return ir_inst(program, value)->op == IR_FLOAT_RESIZE
               ? ir_strip(program, code_operand(program, value, 0))
               : value;
}

/* The sum by which a variable moves in steps that binary fractions cannot hold, such as 0.1. */
static IrValue inexact_step(const Rounds *rounds, IrValue tested)
{
    const IrProgram *program = rounds->program;
    IrValue sum = behind_resizing(program, tested);
    if (ir_inst(program, sum)->op == IR_PHI && ir_inst(program, sum)->block == rounds->head)
        sum = behind_resizing(program, code_operand(program, sum, 1));
    IrOp op = ir_inst(program, sum)->op;
    if ((op != IR_FADD && op != IR_FSUB) || !rounds_hold(rounds, sum))
        return 0;
    const IrInst *old = ir_inst(program, behind_resizing(program, code_operand(program, sum, 0)));
    const IrInst *step = ir_inst(program, behind_resizing(program, code_operand(program, sum, 1)));
    bool is_long = step->op == IR_CONST && step->number & LAST_BITS_OF_FLOAT;
    return old->op == IR_PHI && old->block == rounds->head && is_long ? sum : 0;
}

static const char *rounds_past(Judge *judge, const Rounds *rounds)
{
    const IrProgram *program = judge->program;
    IrValue last = 0;
    uint32_t exits = 0;
    VEC_EACH(block, &rounds->blocks)
        if (nest_is_left_from(rounds->nest, rounds->head, *block)) {
            last = code_terminator(program, *block);
            exits++;
        }
    if (exits != 1 || ir_inst(program, last)->op != IR_BRANCH)
        return NULL;
    IrValue compare = code_operand(program, last, 0);
    const IrInst *inst = ir_inst(program, compare);
    bool stays_if_true = nest_holds(rounds->nest, rounds->head,
                                    code_successor(program, ir_inst(program, last)->block, 0));
    uint32_t wanted = stays_if_true ? IR_GREATER | IR_LESS | IR_UNORDERED : IR_EQUAL;
    IrValue sum = inst->op == IR_FCOMPARE && inst->detail == wanted
                      ? inexact_step(rounds, code_operand(program, compare, 0))
                      : 0;
    if (!sum)
        return NULL;
    search_note(judge->search, sum, "this sum is rounded");
    return phrase(&judge->phrases, "the loop may never end: %s may never be exactly %s",
                  phrase_value(&judge->phrases, code_operand(program, compare, 0), "the float"),
                  phrase_value(&judge->phrases, code_operand(program, compare, 1), "its bound"));
}

const char *stalls_missed_exit(Judge *judge, Habits *habits, const Rounds *rounds)
{
    if (!rounds->tests.count)
        return rounds_past(judge, rounds);
    g_auto(LoopCounters) counters = counters_find(rounds);
    IrValue stall = halving_stall(rounds, &counters, rounds->tests.items);
    if (stall) {
        const char *name = phrase_value(&judge->phrases, stall, "one end");
        search_note(judge->search, stall, "once the two ends are close, their middle is %s itself",
                    name);
        return phrase(&judge->phrases, "the search may never end: %s may stay where it is", name);
    }
    if (!rounds_only_tests_leave(rounds))
        return NULL;
    const char *message =
        habits_of_loop(habits, rounds) & HABIT_STOPS ? NULL : ignores_the_end(judge, rounds);
    VEC_EACH(counter, &counters)
        if (!message && rounds->tests.count == 1)
            message = misses_bound(judge, rounds, counter);
    return message;
}
