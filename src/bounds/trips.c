/* Takes the best of several arguments. Two are made here: a loop was unrolled to its end, or a
 * counter that moves once in each round runs into an exit test. */
#include "bounds/trips.h"

#include "bounds/trials.h"
#include "ir/values.h"

/* The most visits of a block on any path. Only the head is sure to lie on no cycle. */
static Amount most_visits(const Rounds *rounds, IrBlockId block)
{
    g_autofree uint32_t *most = g_new0(uint32_t, rounds->visits.count);
    const Components *order = &rounds->order;
    uint32_t all = 0;
    for (uint32_t i = 0; i < order->count; i++) {
        IrRange members = {order->starts.items[i],
                           order->starts.items[i + 1] - order->starts.items[i]};
        uint32_t own = 0;
        uint32_t later = 0;
        IR_EACH(at, members) {
            const RoundVisit *visit = &rounds->visits.items[order->members.items[at]];
            own |= visit->block == block;
            VEC_EACH(next, &visit->next)
                later = MAX(later, most[*next]);
        }
        IR_EACH(at, members)
            most[order->members.items[at]] = own + later;
        all = MAX(all, own + later);
    }
    return all;
}

Progression trips_stride(const Number *step, bool up)
{
    Number zero = number_of(step->bits, 0);
    Number forward = up ? *step : number_apply(NUMBER_SUB, &zero, step);
    return number_unsigned(&forward);
}

/* The members of a wider set that an extension can give, before it. */
static Number before_extension(const Number *wide, const IrInst *extension, uint32_t bits)
{
    Number any = number_any(bits);
    Number image = number_resize(&any, wide->bits, extension->op == IR_SEXT);
    Number both = number_meet(wide, &image);
    return number_resize(&both, bits, false);
}

static bool approach_from(const Rounds *rounds, IrValue compare, Approach *approach)
{
    const IrProgram *program = rounds->program;
    const LoopCounter *counter = approach->counter;
    Shifted tested = counter_shift_from_head(rounds, counter, compare, approach->side);
    int64_t offset;
    if (!tested.user || !number_constant(&tested.step, &offset))
        return false;
    Number all = rounds_number(rounds, compare, approach->side);
    Number bound = rounds_number(rounds, compare, !approach->side);
    approach->staying = number_assume(&all, approach->relation, &bound);
    for (IrValue value = ir_strip(program, code_operand(program, compare, approach->side));
         approach->staying.bits > counter->bits;) {
        const IrInst *inst = ir_inst(program, value);
        if (inst->op != IR_SEXT && inst->op != IR_ZEXT)
            return false;
        value = ir_strip(program, code_operand(program, value, 0));
        approach->staying =
            before_extension(&approach->staying, inst, ir_inst(program, value)->bits);
    }
    Number start = ir_inst(program, counter->origin)->op == IR_PHI && !counter->pointer
                       ? rounds_start(rounds, counter->origin)
                       : rounds_number(rounds, tested.user, tested.operand);
    approach->first = number_apply(NUMBER_ADD, &start, &tested.step);
    return approach->staying.bits == counter->bits && !number_is_empty(&approach->staying);
}

bool trips_approach(const Rounds *rounds, const LoopCounter *counter, const ExitTest *test,
                    Approach *approach)
{
    IrValue write = counter_only_write(rounds, counter);
    Shifted moved = write ? counter_step(rounds, counter, write) : (Shifted){0};
    for (uint32_t side = 0; moved.user && side < 2; side++) {
        Relation relation = side ? relation_swapped(test->stays.relation) : test->stays.relation;
        *approach = (Approach){counter, write, side, relation, .step = moved.step};
        if (approach_from(rounds, test->stays.compare, approach))
            return true;
    }
    return false;
}

/* If no value that passes the test wraps with the next step, they are all different. */
static Trips without_wrapping(const Approach *approach, const ExitTest *test, bool is_signed,
                              bool up)
{
    Progression type = trips_type(approach->counter->bits, is_signed);
    Progression staying = trips_view(&approach->staying, is_signed);
    Progression first = trips_view(&approach->first, is_signed);
    Progression step = trips_stride(&approach->step, up);
    if (!step.low ||
        (up ? staying.high + step.high > type.high : staying.low - step.high < type.low))
        return TRIPS_UNKNOWN;
    Wide distance = up ? staying.high - MAX(staying.low, first.low)
                       : MIN(staying.high, first.high) - staying.low;
    return trips_after(distance < 0 ? 0 : amount_of((distance / step.low) + 1), test);
}

/* With `!=`, a counter meets a fixed bound that is a whole number of steps away. An odd step meets
 * any, after wrapping, where that is defined. */
static Trips until_equal(const Rounds *rounds, const Approach *approach, const ExitTest *test)
{
    const IrProgram *program = rounds->program;
    IrValue compare = test->stays.compare;
    uint32_t bits = approach->counter->bits;
    int64_t step;
    if (approach->relation != NUMBER_NE || !number_constant(&approach->step, &step) || !step ||
        !rounds_is_invariant(rounds, code_operand(program, compare, !approach->side)))
        return TRIPS_UNKNOWN;
    Number bound = rounds_number(rounds, compare, !approach->side);
    if (bound.bits > bits) {
        const IrInst *tested =
            ir_inst(program, ir_strip(program, code_operand(program, compare, approach->side)));
        Number narrow = number_resize(&bound, bits, false);
        Number again = number_resize(&narrow, bound.bits, tested->op == IR_SEXT);
        if (ir_inst(program, ir_operand(program, tested, 0))->bits != bits ||
            !number_equal(&again, &bound))
            return TRIPS_UNKNOWN;
        bound = narrow;
    }
    Number difference = number_apply(NUMBER_SUB, &bound, &approach->first);
    Progression distance = trips_stride(&difference, step > 0);
    Wide stride = ABS((Wide)step);
    if (distance.low % stride == 0 && distance.stride % stride == 0)
        return trips_after(amount_of(distance.high / stride), test);
    bool wraps = !(ir_inst(program, counter_written(program, approach->write))->flags & IR_SIGNED);
    return step % 2 && wraps && !approach->counter->pointer
               ? trips_after(amount_of((Wide)1 << bits), test)
               : TRIPS_UNKNOWN;
}

static Trips by_test(const Rounds *rounds, const LoopCounter *counter, const ExitTest *test)
{
    Approach approach;
    if (!trips_approach(rounds, counter, test, &approach))
        return TRIPS_UNKNOWN;
    Trips trips = until_equal(rounds, &approach, test);
    for (int way = 0; way < 4 && !counter->pointer; way++)
        trips = trips_least(trips, without_wrapping(&approach, test, way & 1, way & 2));
    return trips;
}

/* A longjmp makes rounds that the visits do not show. */
static bool returns_twice(const Rounds *rounds)
{
    VEC_EACH(visit, &rounds->visits)
        IR_EACH(value, ir_block(rounds->program, visit->block)->insts)
            if (ir_inst(rounds->program, value)->flags & IR_RETURNS_TWICE)
                return true;
    return false;
}

static Trips by_counters(const Rounds *rounds)
{
    g_auto(LoopCounters) counters = counters_find(rounds);
    Trips trips = monotone_trips(rounds, &counters);
    VEC_EACH(counter, &counters) {
        trips = trips_least(trips, shrinking_trips(rounds, counter));
        VEC_EACH(test, &rounds->tests)
            trips = trips_least(trips, by_test(rounds, counter, test));
    }
    VEC_EACH(test, &rounds->tests)
        trips = trips_least(trips, halving_trips(rounds, &counters, test));
    return trips;
}

Trips trips_find(const Rounds *rounds)
{
    Trips trips = {true, most_visits(rounds, rounds->head),
                   most_visits(rounds, nest_body(rounds->nest, rounds->head))};
    /* Entered in the middle, a loop may come to its head from its own end any number of times. */
    if (rounds->nest->blocks[rounds->head].side_entry)
        return (Trips){!rounds->endless, UNBOUNDED, UNBOUNDED};
    if (rounds->endless)
        trips = by_counters(rounds);
    if (!trips.ends)
        trips = callees_trips(rounds);
    if (!trips.ends)
        trips = trials_trips(rounds);
    return returns_twice(rounds) ? (Trips){trips.ends, UNBOUNDED, UNBOUNDED} : trips;
}
