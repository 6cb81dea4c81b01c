/* A test of a bounded number holds for its share of that number's values (Patterson's value range
 * propagation). That counts the trips of loops, and conditions such as `i % 8 == 0`. Other tests
 * get heuristics in the manner of Ball and Larus. */
#include "pmem/branches.h"

#include "base/map.h"
#include "bounds/trips.h"
#include "ir/values.h"

#include <math.h>

enum {
    USUAL_TRIPS = 10,
    MOST_TRIPS = 1 << 24, /* A larger bound is that of a type or a block, not of the loop. */
    MOST_STEPS_BACK = 12,
    LEAST_UNBOUNDED = INT32_MAX - 1024 /* A bound this large is the type's, not the program's. */
};

static const double EXPECTED = 0.9;
static const double NULL_POINTER = 0.2;
static const double DETOUR = 0.22;
static const Odds NO_ODDS = {-1, true};

struct Branches {
    Facts *facts;
    const IrProgram *program;
    Nest nest;
    Memssa *memssa;
    Bitmap returning; /* Visits from which a return can be reached. */
    Bitmap marked;    /* Contexts whose such visits are known. */
    Map trips;        /* (context, head) to what the loop's own test counts. */
    Map bounds;       /* The same to one more than bounded_trips. */
};

/* ---- The shape of the code ---- */

static void mark_returning(Branches *b, ContextId context)
{
    IdVec waiting = {0};
    IrRange visits = facts_visits(b->facts, context);
    IR_EACH(id, visits)
        if (ir_inst(b->program, facts_visit(b->facts, id)->last)->op == IR_RETURN)
            vec_push(&waiting, id);
    while (waiting.count) {
        VisitId id = vec_pop(&waiting);
        if (bitmap_has(&b->returning, id))
            continue;
        bitmap_add(&b->returning, id);
        VEC_EACH(before, &facts_visit(b->facts, id)->predecessors)
            vec_push(&waiting, *before);
    }
    vec_free(&waiting);
}

static void look_at(Branches *b, ContextId context)
{
    if (!bitmap_has(&b->marked, context))
        mark_returning(b, context);
    bitmap_add(&b->marked, context);
}

/* Whether going to the block leads to `abort`, `exit` or the like, where the other ways do not. */
static bool is_doomed(const Branches *b, VisitId from, IrBlockId to)
{
    VEC_EACH(next, &facts_visit(b->facts, from)->successors) {
        const Visit *visit = facts_visit(b->facts, *next);
        bool goes_on = bitmap_has(&b->returning, from) ? bitmap_has(&b->returning, *next)
                                                       : visit->successors.count > 0;
        if (visit->block == to && goes_on)
            return false;
    }
    return true;
}

static bool calls_library(const IrProgram *program, const IrInst *inst)
{
    IrSymbolId callee = inst->op == IR_CALL ? ir_direct_callee(program, inst) : 0;
    return callee && !ir_symbol(program, callee)->function;
}

/* ---- Counting values ---- */

static double members(const Number *number)
{
    double count = 0;
    for (int half = 0; half < 2; half++) {
        Range range = number->halves[half];
        if (!range_is_empty(range))
            count += range.stride
                         ? ((double)range.high - (double)range.low) / (double)range.stride + 1
                         : 1;
    }
    return count;
}

static bool is_bounded(const Number *number)
{
    if (number_is_empty(number))
        return false;
    Range all = number_signed(number);
    bool is_type_end = all.high == INT32_MAX || all.high == UINT32_MAX || all.low == INT32_MIN ||
                       all.high > INT64_MAX / 4 || all.low < INT64_MIN / 4;
    return range_is_constant(all) ||
           (!is_type_end && all.high < LEAST_UNBOUNDED && all.low > -LEAST_UNBOUNDED);
}

/* In the visit if the instruction is in its block, and otherwise in all of its context. */
static Fact fact_near(const Branches *b, VisitId near, IrValue inst, uint32_t operand)
{
    const Visit *visit = facts_visit(b->facts, near);
    ContextId context = visit->context;
    IdVec contexts = {&context, 1, 0};
    bool own = ir_inst(b->program, inst)->block == visit->block;
    return facts_value(b->facts, (Point){inst, own ? NULL : &contexts, own ? near : 0}, operand);
}

static const IrInst *source_of(const IrProgram *program, IrValue value)
{
    const IrInst *inst = ir_inst(program, value);
    while (inst->op == IR_ASSIGN || inst->op == IR_ZEXT || inst->op == IR_SEXT ||
           inst->op == IR_TRUNC)
        inst = ir_inst(program, ir_operand(program, inst, 0));
    return inst;
}

/* What a number is taken to be evenly spread over. False if it has no bounds. */
static bool spread(const Branches *b, VisitId near, IrValue user, uint32_t operand, Number *number)
{
    Fact fact = fact_near(b, near, user, operand);
    if (!fact.has_number)
        return false;
    *number = fact.number;
    /* Remainders are seldom taken of negative numbers. */
    const IrInst *source =
        source_of(b->program, ir_operand(b->program, ir_inst(b->program, user), operand));
    if (source->op == IR_SREM && !range_is_empty(number->halves[1]))
        number->halves[0] = RANGE_EMPTY;
    return is_bounded(number);
}

/* Nothing suggests that what a function of the program returns is spread evenly. */
static bool is_uneven(const IrProgram *program, const IrInst *source)
{
    return source->op == IR_CALL && !calls_library(program, source);
}

static double share_that(const Number *a, Relation relation, const Number *constant)
{
    Number kept = number_assume(a, relation == NUMBER_NE ? NUMBER_EQ : relation, constant);
    double share = members(&kept) / members(a);
    return relation == NUMBER_NE ? 1 - share : share;
}

static Odds counted(const Branches *b, VisitId near, IrValue test)
{
    const IrInst *inst = ir_inst(b->program, test);
    Relation relation = (Relation)inst->detail;
    Number left;
    Number right;
    if (!spread(b, near, test, 0, &left) || !spread(b, near, test, 1, &right))
        return NO_ODDS;
    const IrInst *masked = source_of(b->program, ir_operand(b->program, inst, 0));
    int64_t mask;
    if (members(&right) == 1 && relation <= NUMBER_NE && masked->op == IR_AND &&
        ir_constant(b->program, ir_operand(b->program, masked, 1), &mask)) {
        double equal = ldexp(1, -__builtin_popcountll((uint64_t)mask));
        return (Odds){relation == NUMBER_EQ ? equal : 1 - equal, false};
    }
    /* Bytes in memory are zero far more often than their range suggests. */
    if (masked->op == IR_LOAD && masked->bits == 8 && members(&left) > UINT8_MAX &&
        relation <= NUMBER_NE && number_has(&right, 0))
        return NO_ODDS;
    /* Two values are those of a flag, or of two ways here, and need not be equally likely. */
    bool guessed =
        (members(&left) * members(&right) <= 2 && masked->op != IR_SREM && masked->op != IR_UREM) ||
        is_uneven(b->program, masked);
    if (members(&right) == 1)
        return (Odds){share_that(&left, relation, &right), guessed};
    if (members(&left) == 1)
        return (Odds){share_that(&right, relation_swapped(relation), &left), guessed};
    return NO_ODDS;
}

/* ---- Conditions ---- */

static Odds opposite(Odds odds)
{
    return odds.chance < 0 ? odds : (Odds){1 - odds.chance, odds.guessed};
}

static Odds is_true(const Branches *b, VisitId near, IrValue value, uint32_t steps);

static Odds passed_in(const Branches *b, VisitId near, const IrInst *parameter, uint32_t steps)
{
    const Callers *callers = facts_callers(b->facts, facts_visit(b->facts, near)->context);
    const IrInst *call = ir_inst(b->program, callers->count == 1 ? callers->items[0].site : 0);
    if (parameter->number + 1 >= call->operands.count)
        return NO_ODDS;
    /* Unrolled trips would have passed a constant, so the last visit is the loop's. */
    VisitId last = 0;
    VEC_EACH(visit, facts_block_visits(b->facts, call->block))
        if (facts_visit(b->facts, *visit)->context == callers->items[0].context)
            last = *visit;
    IrValue argument = ir_operand(b->program, call, (uint32_t)parameter->number + 1);
    return last ? is_true(b, last, argument, steps) : NO_ODDS;
}

static Odds returned(const Branches *b, VisitId near, IrValue call, uint32_t steps)
{
    Enterings entered = {0};
    if (ir_inst(b->program, call)->block == facts_visit(b->facts, near)->block)
        facts_enterings(b->facts, (Point){call, .visit = near}, &entered);
    ContextId context = entered.count == 1 ? entered.items[0].context : 0;
    vec_free(&entered);
    IrRange visits = context ? facts_visits(b->facts, context) : (IrRange){0};
    const IrInst *last =
        ir_inst(b->program, visits.count == 1 ? facts_visit(b->facts, visits.first)->last : 0);
    return last->op == IR_RETURN && last->operands.count
               ? is_true(b, visits.first, ir_operand(b->program, last, 0), steps)
               : NO_ODDS;
}

/* Null, a negative result, and setjmp's second return mean failure. */
static Odds by_failure(const Branches *b, VisitId near, IrValue test)
{
    const IrInst *inst = ir_inst(b->program, test);
    const IrInst *tested = source_of(b->program, ir_operand(b->program, inst, 0));
    IrValue other = ir_operand(b->program, inst, 1);
    int64_t constant = 0;
    if (!ir_is_null(b->program, other) && !ir_constant(b->program, other, &constant))
        return NO_ODDS;
    Odds failure = {RARELY, true};
    if (tested->class == IR_POINTER && inst->detail <= IR_NE) {
        failure.chance = calls_library(b->program, tested) ? RARELY : NULL_POINTER;
        return inst->detail == IR_EQ ? failure : opposite(failure);
    }
    Fact fact = fact_near(b, near, test, 0);
    if (!calls_library(b->program, tested) || !fact.has_number || !fact.exists)
        return NO_ODDS;
    Range results = number_signed(&fact.number);
    if (results.high > 0 && results.low != -1 && !(tested->flags & IR_RETURNS_TWICE))
        return NO_ODDS;
    if (constant != 0 && constant != -1)
        return NO_ODDS;
    bool can_be_more = results.high > 0 && !(tested->flags & IR_RETURNS_TWICE);
    Number success = number_of((uint32_t)fact.number.bits, can_be_more);
    Number bound = number_of((uint32_t)fact.number.bits, constant);
    return share_that(&success, (Relation)inst->detail, &bound) > 0 ? opposite(failure) : failure;
}

static Odds compared(const Branches *b, VisitId near, IrValue test, uint32_t steps)
{
    const IrInst *inst = ir_inst(b->program, test);
    int64_t constant;
    Odds odds = NO_ODDS;
    if (inst->detail <= IR_NE &&
        ir_constant(b->program, ir_operand(b->program, inst, 1), &constant) && !constant) {
        odds = is_true(b, near, ir_operand(b->program, inst, 0), steps);
        odds = inst->detail == IR_NE ? odds : opposite(odds);
    }
    if (odds.chance < 0)
        odds = by_failure(b, near, test);
    return odds.chance < 0 ? counted(b, near, test) : odds;
}

/* Follows a truth value back to the test that made it, at most `steps` deep. */
static Odds is_true(const Branches *b, VisitId near, IrValue value, uint32_t steps)
{
    const IrInst *inst = source_of(b->program, value);
    value = (IrValue)(inst - b->program->insts.items);
    if (!steps--)
        return NO_ODDS;
    switch (inst->op) {
    case IR_COMPARE:
        return compared(b, near, value, steps);
    case IR_XOR:
        return inst->bits == 1 ? opposite(is_true(b, near, ir_operand(b->program, inst, 0), steps))
                               : NO_ODDS;
    case IR_EXPECT: {
        Odds odds = is_true(b, near, ir_operand(b->program, inst, 0), steps);
        return odds.guessed ? (Odds){inst->number ? EXPECTED : 1 - EXPECTED, true} : odds;
    }
    case IR_PARAM:
        return passed_in(b, near, inst, steps);
    case IR_CALL:
        return returned(b, near, value, steps);
    default:
        return NO_ODDS;
    }
}

/* ---- Edges ---- */

/* The trips that the analysis of loops finds, less those that are unrolled and sure. Zero for none.
 */
static uint32_t bounded_trips(const Branches *b, ContextId context, IrBlockId head)
{
    g_auto(Rounds) rounds = rounds_find(b->facts, b->memssa, &b->nest, head, context);
    if (!rounds.endless || rounds.tests.count != 1 || !rounds_only_tests_leave(&rounds))
        return 0;
    Amount trips = trips_find(&rounds).iterations;
    VEC_EACH(visit, &rounds.visits)
        trips -= trips > 1 && visit->block == head && !visit->cyclic &&
                 facts_visit(b->facts, visit->id)->successors.count == 1;
    return trips < MOST_TRIPS ? (uint32_t)trips : 0;
}

/* The steps of a pointer up to a fixed place in its block. Zero if the test is not of that kind. */
static uint32_t steps_to_end(const Branches *b, VisitId head, IrValue test)
{
    const TargetSet *moving = fact_near(b, head, test, 0).targets;
    const TargetSet *fixed = fact_near(b, head, test, 1).targets;
    if (!moving || !fixed || moving->count != 1 || fixed->count != 1)
        return 0;
    Target from = target_set_at(moving, 0);
    Target end = target_set_at(fixed, 0);
    if (from.object != end.object || !from.stride || end.stride || from.low >= end.low)
        return 0;
    Wide steps = ((Wide)end.low - from.low) / from.stride;
    return steps < MOST_TRIPS ? (uint32_t)steps : 0;
}

/* For a head's test of its own variable that no range counts, as in `while (n--)`. */
static uint32_t trips_by_bounds(Branches *b, const Visit *head, const IrInst *test)
{
    const IrInst *counter = source_of(b->program, ir_operand(b->program, test, 0));
    uint64_t key = map_key(head->context, head->block);
    if (counter->op != IR_PHI || counter->block != head->block)
        return 0;
    if (!map_get(&b->bounds, key))
        map_put(&b->bounds, key, bounded_trips(b, head->context, head->block) + 1);
    return map_get(&b->bounds, key) - 1;
}

/* A search is taken to end half way, and so is a loop up to a bound that varies. */
static Odds leaves_loop(Branches *b, VisitId from, IrValue condition, Odds known)
{
    const Visit *visit = facts_visit(b->facts, from);
    IrBlockId head = b->nest.blocks[visit->block].head;
    uint64_t key = map_key(visit->context, head);
    if (!known.guessed) {
        if (visit->block == head && known.chance > 0)
            map_put(&b->trips, key, (uint32_t)MIN(1 / known.chance, INT32_MAX));
        return known;
    }
    if (known.chance >= 0 && known.chance < 1.0 / (USUAL_TRIPS + 1) && visit->block != head)
        return known;
    condition = ir_strip(b->program, condition);
    const IrInst *test = ir_inst(b->program, condition);
    Number counter;
    double trips = MAX(USUAL_TRIPS, map_get(&b->trips, key));
    if (visit->block != head || test->op != IR_COMPARE)
        return (Odds){1 / (trips + 1), true};
    if (test->detail > IR_NE && spread(b, from, condition, 0, &counter))
        return (Odds){1 / ((members(&counter) / 2) + 1), true};
    uint32_t found = steps_to_end(b, from, condition);
    if (!found)
        found = trips_by_bounds(b, visit, test);
    return (Odds){1 / ((found ? found : trips) + 1), true};
}

/* The constant that the block makes its function return at once, if it does. */
static bool returns_constant(const IrProgram *program, IrBlockId id, int64_t *constant)
{
    const IrBlock *block = ir_block(program, id);
    if (block->successors.count != 1)
        return false;
    const IrBlock *exit = ir_block(program, program->edges.items[block->successors.first]);
    const IrInst *last = ir_inst(program, exit->insts.first + exit->insts.count - 1);
    if (last->op != IR_RETURN || !last->operands.count)
        return false;
    const IrInst *result = ir_inst(program, ir_strip(program, ir_operand(program, last, 0)));
    for (uint32_t i = 0; result->op == IR_PHI && ir_block(program, result->block) == exit &&
                         i < exit->predecessors.count;
         i++)
        if (program->edges.items[exit->predecessors.first + i] == id)
            return ir_constant(program, ir_operand(program, result, i), constant);
    /* A function that calls setjmp keeps its result in memory. */
    IR_EACH(value, block->insts) {
        const IrInst *store = ir_inst(program, value);
        if (result->op == IR_LOAD && store->op == IR_STORE &&
            ir_operand(program, store, 0) == ir_operand(program, result, 0))
            return ir_constant(program, ir_operand(program, store, 1), constant);
    }
    return false;
}

/* A negative result reports an error, and from main any but zero does. */
static bool returns_error(const Branches *b, IrBlockId block)
{
    int64_t result;
    return returns_constant(b->program, block, &result) &&
           (result < 0 ||
            (result && facts_calling(b->facts, ir_block(b->program, block)->function).first));
}

static bool has_nested_loops(const Branches *b, const IrInst *call)
{
    IrFunctionId callee = ir_symbol(b->program, ir_direct_callee(b->program, call))->function;
    IR_EACH(block, ir_function(b->program, callee)->blocks)
        if (b->nest.blocks[block].depth > 1)
            return true;
    return false;
}

/* Of going to `to`, if that is a detour on the way to `other` for the sake of a call. Programs
 * spread the cost of heavy work, such as a rehash, by doing it seldom. */
static Odds detour(const Branches *b, IrBlockId to, IrBlockId other)
{
    const IrBlock *block = ir_block(b->program, to);
    if (block->successors.count != 1 || b->program->edges.items[block->successors.first] != other)
        return NO_ODDS;
    IR_EACH(value, block->insts) {
        const IrInst *inst = ir_inst(b->program, value);
        if (inst->op == IR_CALL && !calls_library(b->program, inst))
            return (Odds){has_nested_loops(b, inst) ? DETOUR / USUAL_TRIPS : DETOUR, true};
    }
    return NO_ODDS;
}

static Odds branch_odds(Branches *b, VisitId from, const IrInst *branch)
{
    const IrBlockId *next =
        &b->program->edges.items[ir_block(b->program, branch->block)->successors.first];
    bool doomed = is_doomed(b, from, next[0]);
    bool leaves = b->nest.blocks[next[0]].depth < b->nest.blocks[branch->block].depth;
    bool other_leaves = b->nest.blocks[next[1]].depth < b->nest.blocks[branch->block].depth;
    /* A loop's own test is no failure, even if `exit` comes next. */
    if (doomed != is_doomed(b, from, next[1]) &&
        b->nest.blocks[branch->block].head != branch->block)
        return (Odds){doomed ? RARELY : 1 - RARELY, true};
    IrValue condition = ir_operand(b->program, branch, 0);
    Odds odds = is_true(b, from, condition, MOST_STEPS_BACK);
    if (odds.guessed && b->nest.blocks[branch->block].head != branch->block &&
        returns_error(b, next[0]) != returns_error(b, next[1]))
        return (Odds){returns_error(b, next[0]) ? RARELY : 1 - RARELY, true};
    if (leaves != other_leaves)
        return leaves ? leaves_loop(b, from, condition, odds)
                      : opposite(leaves_loop(b, from, condition, opposite(odds)));
    if (odds.chance < 0)
        odds = detour(b, next[0], next[1]);
    return odds.chance < 0 ? (Odds){0.5, true} : odds;
}

static Odds switch_odds(Branches *b, VisitId from, IrValue value, IrBlockId to)
{
    const IrInst *inst = ir_inst(b->program, value);
    const IrBlockId *next =
        &b->program->edges.items[ir_block(b->program, inst->block)->successors.first];
    Number all;
    bool bounded = spread(b, from, value, 0, &all);
    double others = bounded ? members(&all) : (double)inst->number + 1;
    bool guessed =
        !bounded || is_uneven(b->program, source_of(b->program, ir_operand(b->program, inst, 0)));
    double taken = 0;
    for (int64_t i = 0; i < inst->number; i++) {
        IrCase one = b->program->cases.items[inst->detail + i];
        bool occurs = !bounded || number_has(&all, one.value);
        others -= occurs;
        taken += occurs && next[one.successor] == to;
    }
    return (Odds){is_doomed(b, from, to) ? RARELY : taken + (next[0] == to ? others : 0), guessed};
}

Odds branches_edge(Branches *branches, VisitId from, IrBlockId to)
{
    const Visit *visit = facts_visit(branches->facts, from);
    const IrInst *last = ir_inst(branches->program, visit->last);
    look_at(branches, visit->context);
    Odds odds = {1, true};
    if (last->op == IR_SWITCH)
        odds = switch_odds(branches, from, visit->last, to);
    if (last->op == IR_BRANCH) {
        uint32_t first = ir_block(branches->program, visit->block)->successors.first;
        odds = branch_odds(branches, from, last);
        odds = branches->program->edges.items[first] == to ? odds : opposite(odds);
    }
    return (Odds){MAX(odds.chance, RARELY), odds.guessed};
}

Odds branches_select(Branches *branches, Point select)
{
    Fact fact = facts_value(branches->facts, select, 0);
    int64_t constant;
    if (fact.has_number && number_constant(&fact.number, &constant))
        return (Odds){constant != 0, false};
    IrValue condition = ir_operand(branches->program, ir_inst(branches->program, select.inst), 0);
    Odds odds = is_true(branches, select.visit, condition, MOST_STEPS_BACK);
    return odds.chance < 0 ? (Odds){0.5, true} : odds;
}

Branches *branches_new(Facts *facts)
{
    const IrProgram *program = facts_program(facts);
    Branches *branches = g_new(Branches, 1);
    *branches = (Branches){facts, program, .nest = nest_find(program), .memssa = memssa_new(facts)};
    return branches;
}

void branches_free(Branches *branches)
{
    nest_clear(&branches->nest);
    memssa_free(branches->memssa);
    map_free(&branches->bounds);
    vec_free(&branches->returning);
    vec_free(&branches->marked);
    map_free(&branches->trips);
    g_free(branches);
}
