/* A counter that only ever moves one way, and never wraps, can move only so often.
 *
 * That it does not wrap follows from its facts, from a test that guards a subtraction, or from its
 * being a place in a block: a run that walks out of its block has gone wrong already. */
#include "bounds/trips.h"

#include "ir/values.h"

enum {
    MOST_GUARDS = 8,
    EXPRESSION_DEPTH = 4,
    LONGEST_STEP = 1 << 30 /* A walk with longer ones might leap over unmapped memory. */
};

typedef struct {
    const Rounds *rounds;
    const IrProgram *program;
    const LoopCounter *counter;
    bool is_signed, up;
} Mover;

typedef struct {
    bool known;  /* It goes the mover's way, or stays. */
    bool wraps;  /* Or so it may, as far as its facts tell. */
    Wide least;  /* How far. */
    Amount most; /* How often it can really move, if it does not wrap. */
} Move;

/* ---- Subtractions that a test guards ---- */

static bool are_same(const IrProgram *program, IrValue a, IrValue b)
{
    int64_t x;
    int64_t y;
    return ir_strip(program, a) == ir_strip(program, b) ||
           (ir_constant(program, a, &x) && ir_constant(program, b, &y) && x == y &&
            ir_inst(program, a)->bits == ir_inst(program, b)->bits);
}

static bool says_at_most(const IrProgram *program, Condition known, IrValue small, IrValue large)
{
    for (uint32_t side = 0; known.compare && side < 2; side++) {
        Relation relation = side ? relation_swapped(known.relation) : known.relation;
        if ((relation == NUMBER_ULT || relation == NUMBER_ULE) &&
            are_same(program, code_operand(program, known.compare, side), small) &&
            are_same(program, code_operand(program, known.compare, !side), large))
            return true;
    }
    return false;
}

static Condition on_edge(const IrProgram *program, IrBlockId from, IrBlockId to)
{
    IrValue last = code_terminator(program, from);
    if (ir_inst(program, last)->op != IR_BRANCH)
        return (Condition){0};
    return rounds_condition(program, code_operand(program, last, 0),
                            code_successor(program, from, 0) == to);
}

/* Whether, unsigned, `small` is at most `large` throughout a block. */
static bool is_at_most(const IrProgram *program, IrValue small, IrValue large, IrBlockId block,
                       int depth)
{
    if (are_same(program, small, large))
        return true;
    for (int i = 0; i < MOST_GUARDS && block; i++, block = ir_block(program, block)->dominator)
        if (ir_block(program, block)->predecessors.count == 1 &&
            says_at_most(program, on_edge(program, ir_block(program, block)->dominator, block),
                         small, large))
            return true;
    /* The lesser of two. A phi of a later block merges values of the same round. */
    const IrInst *choice = ir_inst(program, ir_strip(program, small));
    if (choice->op != IR_PHI || !depth || choice->block <= ir_inst(program, large)->block)
        return false;
    IrRange before = ir_block(program, choice->block)->predecessors;
    for (uint32_t i = 0; i < before.count; i++) {
        IrBlockId from = program->edges.items[before.first + i];
        IrValue value = ir_operand(program, choice, i);
        if (from >= choice->block ||
            !(says_at_most(program, on_edge(program, from, choice->block), value, large) ||
              is_at_most(program, value, large, from, depth - 1)))
            return false;
    }
    return true;
}

static bool is_guarded(const Mover *mover, IrValue write, const Shifted *moved)
{
    const IrProgram *program = mover->program;
    const IrInst *inst = ir_inst(program, moved->user);
    return !mover->is_signed && !mover->up && inst->op == IR_SUB &&
           counter_written(program, write) == moved->user &&
           is_at_most(program, code_operand(program, moved->user, 1),
                      code_operand(program, moved->user, 0), inst->block, EXPRESSION_DEPTH);
}

/* ---- One write ---- */

static Move multiplied(const Mover *mover, IrValue write)
{
    const IrProgram *program = mover->program;
    IrValue value = ir_strip(program, counter_written(program, write));
    if (ir_inst(program, value)->op == IR_TRUNC)
        value = code_operand(program, value, 0);
    const IrInst *inst = ir_inst(program, value);
    uint32_t ways = (inst->op == IR_MUL || inst->op == IR_SHL) + (inst->op == IR_MUL);
    for (uint32_t side = 0; side < ways && inst->bits <= 64; side++) {
        Shifted same = counter_shift(mover->rounds, mover->counter, value, side, write);
        if (!counter_is_itself(&same))
            continue;
        Number factors = rounds_number(mover->rounds, value, !side);
        Number one = number_of(factors.bits, 1);
        if (inst->op == IR_SHL)
            factors = number_apply(NUMBER_SHL, &one, &factors);
        Number olds = rounds_number(mover->rounds, value, side);
        Progression old = number_unsigned(&olds);
        Progression factor = number_unsigned(&factors);
        Wide room = trips_type(mover->counter->bits, mover->is_signed).high;
        if (!old.low || factor.low < 2 || old.high > room / factor.high)
            break;
        Amount most = 0;
        for (Wide at = old.low; at <= old.high; at *= factor.low)
            most++;
        return (Move){true, false, 1, most};
    }
    return (Move){0};
}

/* A positive number is at least halved, so this happens once for each bit at most. */
static Move divided(const Mover *mover, IrValue write)
{
    const IrProgram *program = mover->program;
    IrValue value = ir_strip(program, counter_written(program, write));
    const IrInst *inst = ir_inst(program, value);
    bool divides = inst->op == IR_SDIV || inst->op == IR_UDIV;
    if (!divides && inst->op != IR_LSHR && inst->op != IR_ASHR)
        return (Move){0};
    Shifted same = counter_shift(mover->rounds, mover->counter, value, 0, write);
    Number olds = rounds_number(mover->rounds, value, 0);
    Number others = rounds_number(mover->rounds, value, 1);
    Range other = number_signed(&others);
    bool is_signed = mover->is_signed || inst->op == IR_SDIV || inst->op == IR_ASHR;
    bool halves = counter_is_itself(&same) && trips_view(&olds, is_signed).low > 0 &&
                  other.low > divides && (divides || other.high < inst->bits);
    return (Move){halves, false, 1, inst->bits};
}

/* How far apart the places in any one block are; less than zero if that is not known. */
static Wide extent_of(Facts *facts, const TargetSet *targets)
{
    Wide most = !targets || targets->unknown || !targets->count ? -1 : 0;
    Wide low = 0;
    Wide high = 0;
    for (uint32_t i = 0; most >= 0 && i < targets->count; i++) {
        Target target = target_set_at(targets, i);
        const Object *object = facts_object(facts, target.object);
        bool same = i && target_set_at(targets, i - 1).object == target.object;
        Wide last = target.high == OFFSET_MAX && object->size ? (Wide)object->size : target.high;
        Wide first = target.low == OFFSET_MIN ? 0 : target.low;
        if (last == OFFSET_MAX || object->kind == OBJECT_LIBRARY || object->kind == OBJECT_DEVICE ||
            object->kind == OBJECT_VARARGS)
            return -1;
        low = same ? MIN(low, first) : first;
        high = same ? MAX(high, last) : last;
        most = MAX(most, high - low);
    }
    return most;
}

static Move move_of(const Mover *mover, IrValue write)
{
    Shifted moved = counter_step(mover->rounds, mover->counter, write);
    if (!moved.user)
        return mover->up ? multiplied(mover, write) : divided(mover, write);
    Progression step = trips_stride(&moved.step, mover->up);
    /* In a narrow type, a long step one way is a short one the other way. */
    Wide longest = MIN(LONGEST_STEP, trips_type(mover->counter->bits, true).high);
    Move move = {step.high <= longest, true, step.low, UNBOUNDED};
    if (mover->counter->pointer)
        return move;
    Number olds = rounds_number(mover->rounds, moved.user, moved.operand);
    Progression old = trips_view(&olds, mover->is_signed);
    Progression type = trips_type(mover->counter->bits, mover->is_signed);
    move.wraps = (mover->up ? old.high + step.high > type.high : old.low - step.high < type.low) &&
                 !is_guarded(mover, write, &moved);
    move.known |= !move.wraps;
    move.most = amount_of(((old.high - old.low) / MAX(step.low, 1)) + 1);
    return move;
}

/* ---- Walks within a block ---- */

/* The bytes by which an address moves with each unit of the counter; zero if it does not. */
static Wide scale_of(const Mover *mover, IrValue access)
{
    const IrProgram *program = mover->program;
    IrValue user = access;
    while (ir_inst(program, code_operand(program, user, 0))->op == IR_OFFSET)
        user = code_operand(program, user, 0);
    IrValue address = code_operand(program, user, 0);
    bool indexed = !mover->counter->pointer;
    if (indexed && (ir_inst(program, address)->op != IR_INDEX ||
                    !rounds_is_invariant(mover->rounds, code_operand(program, address, 0))))
        return 0;
    Shifted place =
        counter_shift(mover->rounds, mover->counter, indexed ? address : user, indexed, user);
    if (!place.user)
        place = counter_shift_from_head(mover->rounds, mover->counter, indexed ? address : user,
                                        indexed);
    int64_t offset;
    if (!place.user || !number_constant(&place.step, &offset))
        return 0;
    return indexed ? ABS((Wide)ir_inst(program, address)->number) : 1;
}

/* If each round touches memory at the counter: how many units it can cover. An index must be wide
 * enough for its block, and in one of any size a signed one overflows before it wraps. */
static bool walks_by(const Mover *mover, IrValue access, bool overflows, Amount *units)
{
    const Rounds *rounds = mover->rounds;
    const IrInst *inst = ir_inst(mover->program, access);
    bool plain = (inst->op == IR_LOAD || inst->op == IR_STORE) && !(inst->flags & IR_PARTIAL);
    Wide scale = plain && rounds_is_live(rounds, access) ? scale_of(mover, access) : 0;
    if (!scale)
        return false;
    Bitmap visits = {0};
    rounds_add_visits(rounds, access, &visits);
    bool always = rounds_all_pass(rounds, &visits);
    vec_free(&visits);
    ContextId context = rounds->context;
    Point point = {access, .contexts = &(IdVec){&context, 1, 0}};
    Wide extent = extent_of(rounds->facts, facts_accessed(rounds->facts, point, 0, false));
    *units = extent < 0 ? UNBOUNDED : amount_of(extent / scale);
    uint32_t bits = mover->counter->bits;
    return always &&
           (mover->counter->pointer || bits == 64 || overflows || *units < (Amount)1 << (bits - 1));
}

/* No block reaches the end of the address space, so a pointer that is kept short of another cannot
 * wrap. */
static bool is_fenced(const Mover *mover, const ExitTest *test, Amount *units)
{
    for (uint32_t side = 0; side < 2 && mover->counter->pointer; side++) {
        Relation relation = test->stays.relation;
        relation = side == mover->up ? relation_swapped(relation) : relation;
        IrValue compare = test->stays.compare;
        if ((relation != NUMBER_ULT && relation != NUMBER_ULE) ||
            !counter_shift_from_head(mover->rounds, mover->counter, compare, side).user)
            continue;
        Facts *facts = mover->rounds->facts;
        Fact fence = rounds_fact(mover->rounds, compare, !side);
        const TargetSet *own = rounds_fact(mover->rounds, compare, side).targets;
        bool near = own && !own->unknown;
        for (uint32_t i = 0; near && i < own->count; i++)
            near =
                target_set_at(own, i).low != OFFSET_MIN && target_set_at(own, i).high != OFFSET_MAX;
        Wide extent = near ? extent_of(facts, own) : -1;
        *units = extent < 0 ? UNBOUNDED : amount_of(extent);
        return fence.null != ANSWER_ALWAYS;
    }
    return false;
}

/* Whether the counter stays within a block, and then over how many of its units. */
static bool stays_in_block(const Mover *mover, bool overflows, Amount *units)
{
    bool stays = false;
    Amount found = UNBOUNDED;
    *units = UNBOUNDED;
    VEC_EACH(test, &mover->rounds->tests)
        if (is_fenced(mover, test, &found)) {
            stays = true;
            *units = MIN(*units, found);
        }
    VEC_EACH(block, &mover->rounds->blocks)
        IR_EACH(value, ir_block(mover->program, *block)->insts)
            if (*units == UNBOUNDED && walks_by(mover, value, overflows, &found)) {
                stays = true;
                *units = found;
            }
    return stays;
}

/* ---- All writes ---- */

/* Adds the visits in which the counter surely moves, and says in how many rounds it can. */
static bool add_moves(const Mover *mover, Bitmap *visits, Amount *rounds)
{
    IdVec strict = {0};
    Move all = {true, false, LONGEST_STEP, 0};
    bool overflows = mover->counter->bits >= 32;
    VEC_EACH(write, &mover->counter->writes) {
        if (!all.known || !rounds_is_live(mover->rounds, *write))
            continue;
        Move move = move_of(mover, *write);
        all.known = move.known;
        all.wraps |= move.wraps;
        overflows &= (ir_inst(mover->program, counter_written(mover->program, *write))->flags &
                      IR_SIGNED) != 0;
        if (move.least) {
            vec_push(&strict, *write);
            all.least = MIN(all.least, move.least);
            all.most = amount_sum(all.most, move.most);
        }
    }
    bool known = all.known && strict.count;
    Amount units = UNBOUNDED;
    if (known && (all.wraps || all.most >= INT32_MAX))
        known = stays_in_block(mover, overflows, &units) || !all.wraps;
    /* The access may come before a round's move or after it. */
    Amount walked = units == UNBOUNDED ? UNBOUNDED : amount_sum(units / (Amount)all.least, 2);
    *rounds = all.wraps ? walked : MIN(all.most, walked);
    for (uint32_t i = 0; known && i < strict.count; i++)
        rounds_add_visits(mover->rounds, strict.items[i], visits);
    vec_free(&strict);
    return known;
}

/* ---- Flags ---- */

/* Whether the test fails in the round after one that leaves the counter at a constant. */
static bool is_stopped_by(const Rounds *rounds, const LoopCounter *counter, Condition stays,
                          int64_t constant)
{
    const IrProgram *program = rounds->program;
    IrValue test = stays.compare ? stays.compare : stays.truth;
    Shifted tested = counter_shift_from_head(rounds, counter, test, 0);
    if (!counter_is_itself(&tested) ||
        !counter_is_read_by(rounds, counter,
                            code_unextended(program, code_operand(program, test, 0))))
        return false;
    /* Any extension keeps these two as they are. */
    Number value = number_of(ir_inst(program, code_operand(program, test, 0))->bits, constant);
    Number other = stays.compare ? rounds_number(rounds, test, 1) : number_of(value.bits, 0);
    Number kept = number_assume(&value, stays.relation, &other);
    return (constant == 0 || constant == 1) && number_is_empty(&kept);
}

/* If all that the loop writes to a counter makes a test fail, it does so in one round at most. */
static bool add_stops(const Rounds *rounds, const LoopCounter *counter, Bitmap *visits)
{
    VEC_EACH(write, &counter->writes) {
        int64_t constant;
        if (!ir_constant(rounds->program, counter_written(rounds->program, *write), &constant))
            return false;
        bool stops = false;
        VEC_EACH(test, &rounds->tests)
            stops |= is_stopped_by(rounds, counter, test->stays, constant);
        VEC_EACH(test, &rounds->flags)
            stops |= is_stopped_by(rounds, counter, test->stays, constant);
        if (!stops)
            return false;
    }
    VEC_EACH(write, &counter->writes)
        rounds_add_visits(rounds, *write, visits);
    return true;
}

Trips monotone_trips(const Rounds *rounds, const LoopCounters *counters)
{
    Trips trips = TRIPS_UNKNOWN;
    Bitmap together = {0};
    Amount sum = 0;
    VEC_EACH(counter, counters) {
        Bitmap own = {0};
        Amount most = 0;
        bool moves = false;
        for (int way = 0; way < (counter->pointer ? 2 : 4) && !moves; way++)
            moves = add_moves(&(Mover){rounds, rounds->program, counter, way < 2, way & 1}, &own,
                              &most);
        if (!moves && add_stops(rounds, counter, &own)) {
            moves = true;
            most = 1;
        }
        if (moves && rounds_all_pass(rounds, &own))
            trips = trips_least(trips, trips_after(most, NULL));
        for (uint32_t index = 0; moves && index < rounds->visits.count; index++)
            if (bitmap_has(&own, index))
                bitmap_add(&together, index);
        sum = amount_sum(sum, moves ? most : 0);
        vec_free(&own);
    }
    if (rounds_all_pass(rounds, &together))
        trips = trips_least(trips, trips_after(sum, NULL));
    vec_free(&together);
    return trips;
}
