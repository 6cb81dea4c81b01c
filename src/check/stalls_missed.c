/* Loops that move on, but past their exit. */
#include "check/code.h"
#include "check/library.h"
#include "check/stalls.h"
#include "ir/values.h"

/* In a visit that stands for all later rounds. */
static Point settled(const Rounds *rounds, IrValue inst)
{
    Point point = {.inst = inst};
    VEC_EACH(visit, &rounds->visits)
        if (visit->block == ir_inst(rounds->program, inst)->block &&
            (visit->cyclic || !point.visit))
            point.visit = visit->id;
    return point;
}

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
    if (!model || !(model->flags & MODEL_SYNCHRONIZES) || !(library_result(model) & LIBRARY_INPUT))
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
    Want input = {.kind = WANT_INPUT};
    Point point = settled(rounds, compare);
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
    if (number_is_empty(&missed) || !search_operand(judge->search, settled(rounds, compare),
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

static const char *misses_bound(Judge *judge, const Rounds *rounds, const LoopCounter *counter)
{
    const ExitTest *test = rounds->tests.items;
    IrValue compare = test->stays.compare;
    Approach approach;
    int64_t step;
    if (counter->pointer || !trips_approach(rounds, counter, test, &approach) ||
        !rounds_is_invariant(rounds, code_operand(judge->program, compare, !approach.side)))
        return NULL;
    if (approach.relation == NUMBER_NE && number_constant(&approach.step, &step) &&
        ABS((Wide)step) > 1)
        return steps_over(judge, rounds, compare, &approach, step);
    return wraps_first(judge, rounds, compare, &approach);
}

const char *stalls_missed_exit(Judge *judge, const Rounds *rounds)
{
    if (!rounds->tests.count)
        return NULL;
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
    const char *message = ignores_the_end(judge, rounds);
    VEC_EACH(counter, &counters)
        if (!message && rounds->tests.count == 1)
            message = misses_bound(judge, rounds, counter);
    return message;
}
