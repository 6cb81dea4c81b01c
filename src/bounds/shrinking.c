/* Loops that take about as many trips as a number has digits. */
#include "bounds/trips.h"

#include "ir/values.h"

static Amount digits(Wide number, Wide base)
{
    Amount count = 0;
    for (; number; number /= base)
        count++;
    return count;
}

static IrValue behind_casts(const IrProgram *program, IrValue value)
{
    for (value = ir_strip(program, value);;
         value = ir_strip(program, code_operand(program, value, 0)))
        if (ir_inst(program, value)->op < IR_TRUNC || ir_inst(program, value)->op > IR_SEXT)
            return value;
}

static bool is_shifted_by(const Rounds *rounds, const LoopCounter *counter, IrValue inst,
                          uint32_t operand, IrValue now, int64_t by)
{
    Shifted shifted = counter_shift(rounds, counter, inst, operand, now);
    int64_t step;
    return shifted.user && number_constant(&shifted.step, &step) && step == by;
}

/* Whether the operand is the counter, at most with extensions that keep its value. */
static bool is_itself(const Rounds *rounds, const LoopCounter *counter, IrValue inst,
                      uint32_t operand, IrValue now)
{
    const IrInst *source =
        ir_inst(rounds->program,
                behind_casts(rounds->program, code_operand(rounds->program, inst, operand)));
    return source->bits == counter->bits && is_shifted_by(rounds, counter, inst, operand, now, 0);
}

static Wide greatest_magnitude(const Number *number, bool is_signed)
{
    Progression all = trips_view(number, is_signed);
    return MAX(-all.low, all.high);
}

/* After how many writes the counter is zero, and stays so. */
static Amount writes_to_zero(const Rounds *rounds, const LoopCounter *counter, IrValue write,
                             IrValue value)
{
    const IrInst *inst = ir_inst(rounds->program, value);
    for (uint32_t side = 0; side < 2 && inst->op == IR_AND; side++)
        if (is_itself(rounds, counter, value, side, write) &&
            is_shifted_by(rounds, counter, value, !side, write, -1))
            return counter->bits;
    bool divides = inst->op == IR_SDIV || inst->op == IR_UDIV;
    bool shifts = inst->op >= IR_SHL && inst->op <= IR_ASHR;
    if ((!divides && !shifts) || !is_itself(rounds, counter, value, 0, write))
        return UNBOUNDED;
    Number olds = rounds_number(rounds, value, 0);
    Number others = rounds_number(rounds, value, 1);
    Range other = number_signed(&others);
    bool negative = number_signed(&olds).low < 0;
    if (other.low < 1 + divides || (shifts && other.high >= inst->bits))
        return UNBOUNDED;
    if (inst->op == IR_SHL)
        return (counter->bits + other.low - 1) / other.low;
    /* Shifting keeps the sign, and so does cutting a wider result down again. */
    if (negative && inst->op != IR_SDIV && (inst->op == IR_ASHR || inst->bits > counter->bits))
        return UNBOUNDED;
    return digits(greatest_magnitude(&olds, inst->op == IR_SDIV),
                  divides ? other.low : (Wide)1 << other.low);
}

/* Whether the loop is left once the counter is zero. */
static bool refuses_zero(const Rounds *rounds, const LoopCounter *counter, const ExitTest *test,
                         IrValue write)
{
    const IrProgram *program = rounds->program;
    IrValue compare = test->stays.compare;
    for (uint32_t side = 0; side < 2; side++) {
        Number bound = rounds_number(rounds, compare, !side);
        Number zero = number_of(bound.bits, 0);
        Number kept = number_assume(
            &zero, side ? relation_swapped(test->stays.relation) : test->stays.relation, &bound);
        if (number_is_empty(&kept) &&
            (is_itself(rounds, counter, compare, side, compare) ||
             is_itself(rounds, counter, compare, side, 0) ||
             behind_casts(program, code_operand(program, compare, side)) ==
                 behind_casts(program, counter_written(program, write))))
            return true;
    }
    return false;
}

Trips shrinking_trips(const Rounds *rounds, const LoopCounter *counter)
{
    const IrProgram *program = rounds->program;
    IrValue write = counter->pointer ? 0 : counter_only_write(rounds, counter);
    if (!write)
        return TRIPS_UNKNOWN;
    IrValue value = ir_strip(program, counter_written(program, write));
    if (ir_inst(program, value)->op == IR_TRUNC)
        value = code_operand(program, value, 0);
    const IrInst *inst = ir_inst(program, value);
    if (inst->bits > 64)
        return TRIPS_UNKNOWN;
    if ((inst->op == IR_SREM || inst->op == IR_UREM) && inst->bits == counter->bits &&
        is_itself(rounds, counter, value, 1, write)) {
        Number divisors = rounds_number(rounds, value, 1);
        return trips_after(amount_of(greatest_magnitude(&divisors, inst->op == IR_SREM)), NULL);
    }
    Amount count = writes_to_zero(rounds, counter, write, value);
    Trips trips = TRIPS_UNKNOWN;
    VEC_EACH(test, &rounds->tests)
        if (count != UNBOUNDED && refuses_zero(rounds, counter, test, write))
            trips = trips_least(trips, trips_after(count, test));
    return trips;
}

/* ---- Binary search ---- */

typedef struct {
    const IrProgram *program;
    IrValue low, high; /* Phis of the head. */
    const LoopCounter *lower, *upper;
    bool is_signed;
    bool strict; /* The test is `<`. */
    bool sums;   /* Some middle is computed from their sum. */
} Ends;

static bool is_pair(const IrProgram *program, IrValue value, IrOp op, IrValue first, IrValue second)
{
    value = ir_strip(program, value);
    return ir_inst(program, value)->op == op &&
           ir_strip(program, code_operand(program, value, 0)) == first &&
           ir_strip(program, code_operand(program, value, 1)) == second;
}

/* What the value is half of, or zero. */
static IrValue whole_of(const Ends *ends, IrValue value)
{
    value = ir_strip(ends->program, value);
    IrOp op = ir_inst(ends->program, value)->op;
    bool divides = op == IR_UDIV || (op == IR_SDIV && ends->is_signed);
    bool shifts = op == IR_LSHR || (op == IR_ASHR && ends->is_signed);
    int64_t by;
    return (divides || shifts) &&
                   ir_constant(ends->program, code_operand(ends->program, value, 1), &by) &&
                   by == 1 + divides
               ? code_operand(ends->program, value, 0)
               : 0;
}

/* (low + high) / 2, or low + (high - low) / 2 */
static bool is_middle(Ends *ends, IrValue value)
{
    const IrProgram *program = ends->program;
    IrValue whole = whole_of(ends, value);
    if (whole) {
        ends->sums = true;
        return is_pair(program, whole, IR_ADD, ends->low, ends->high) ||
               is_pair(program, whole, IR_ADD, ends->high, ends->low);
    }
    value = ir_strip(program, value);
    for (uint32_t side = 0; side < 2 && ir_inst(program, value)->op == IR_ADD; side++) {
        whole = whole_of(ends, code_operand(program, value, side));
        if (whole && ir_strip(program, code_operand(program, value, !side)) == ends->low)
            return is_pair(program, whole, IR_SUB, ends->high, ends->low);
    }
    return false;
}

static bool is_middle_plus(Ends *ends, IrValue value, int64_t offset)
{
    const IrProgram *program = ends->program;
    value = ir_strip(program, value);
    IrOp op = ir_inst(program, value)->op;
    int64_t constant;
    return (op == IR_ADD || op == IR_SUB) &&
           ir_constant(program, code_operand(program, value, 1), &constant) &&
           constant == (op == IR_ADD ? offset : -offset) &&
           is_middle(ends, code_operand(program, value, 0));
}

static const LoopCounter *counter_at(const Rounds *rounds, const LoopCounters *counters,
                                     IrValue value)
{
    VEC_EACH(counter, counters)
        if (counter->origin == ir_strip(rounds->program, value) && !counter->pointer &&
            ir_inst(rounds->program, counter->origin)->op == IR_PHI)
            return counter;
    return NULL;
}

static bool find_ends(const Rounds *rounds, const LoopCounters *counters, const ExitTest *test,
                      Ends *ends)
{
    const IrProgram *program = rounds->program;
    Relation relation = test->stays.relation;
    bool swapped = relation == NUMBER_SGT || relation == NUMBER_SGE || relation >= NUMBER_UGT;
    const LoopCounter *lower =
        counter_at(rounds, counters, code_operand(program, test->stays.compare, swapped));
    const LoopCounter *upper =
        counter_at(rounds, counters, code_operand(program, test->stays.compare, !swapped));
    if (!lower || !upper || lower == upper || relation <= NUMBER_NE)
        return false;
    relation = swapped ? relation_swapped(relation) : relation;
    *ends = (Ends){program,
                   lower->origin,
                   upper->origin,
                   lower,
                   upper,
                   relation <= NUMBER_SGE,
                   .strict = relation == NUMBER_SLT || relation == NUMBER_ULT};
    return true;
}

/* While the test holds, both ends lie between where they started, and so does their middle. */
Trips halving_trips(const Rounds *rounds, const LoopCounters *counters, const ExitTest *test)
{
    Ends ends;
    if (!find_ends(rounds, counters, test, &ends))
        return TRIPS_UNKNOWN;
    Number lows = rounds_start(rounds, ends.low);
    Number highs = rounds_start(rounds, ends.high);
    Wide least = trips_view(&lows, ends.is_signed).low;
    Wide most = trips_view(&highs, ends.is_signed).high;
    Wide room = trips_type(ends.lower->bits, ends.is_signed).high;
    bool closes = least >= 0 && (ends.strict || most < room);
    Bitmap moving = {0};
    VEC_EACH(write, &ends.lower->writes) {
        closes &= !rounds_is_live(rounds, *write) || is_middle_plus(&ends, *write, 1);
        rounds_add_visits(rounds, *write, &moving);
    }
    VEC_EACH(write, &ends.upper->writes) {
        closes &= !rounds_is_live(rounds, *write) || (ends.strict && is_middle(&ends, *write)) ||
                  ((ends.is_signed || least > 0) && is_middle_plus(&ends, *write, -1));
        rounds_add_visits(rounds, *write, &moving);
    }
    closes = closes && (!ends.sums || most <= room / 2) && rounds_all_pass(rounds, &moving);
    vec_free(&moving);
    return closes ? trips_after(digits(MAX(most - least + !ends.strict, 0), 2), test)
                  : TRIPS_UNKNOWN;
}

IrValue halving_stall(const Rounds *rounds, const LoopCounters *counters, const ExitTest *test)
{
    Ends ends;
    if (!find_ends(rounds, counters, test, &ends))
        return 0;
    VEC_EACH(write, &ends.lower->writes)
        if (rounds_is_live(rounds, *write) && is_middle(&ends, *write))
            return *write;
    VEC_EACH(write, &ends.upper->writes)
        if (!ends.strict && rounds_is_live(rounds, *write) && is_middle(&ends, *write))
            return *write;
    return 0;
}
