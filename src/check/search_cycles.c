/* Values that are computed from their own earlier selves, as counters are.
 *
 * Such a value is a cause if each round brings it so much nearer to what is wanted that a plausible
 * number of rounds is enough, or a loop is written to make them. If the analysis has no bound for
 * it, a loop must also be seen to make that many: otherwise the value was merely widened. */
#include "check/search_trail.h"

enum {
    MOST_CALLERS = 3,            /* Between a change and the loop that repeats it. */
    MOST_BLIND_ROUNDS = 1 << 14, /* Beyond these, a bound is likely that of a short type. */
    FLOAT_ROUNDS = 64,           /* Doubling takes a float past any integer in so many. */
    MOST_BLOCKS = 256,           /* Searched for the loop's way back. */
};

/* Whether a loop that starts at `head` holds `block`, which the head dominates. */
static bool leads_back(const IrProgram *program, IrBlockId block, IrBlockId head)
{
    IdVec open = {0};
    Map seen = {0};
    bool found = false;
    code_open_once(&open, &seen, block);
    while (open.count && !found && seen.count < MOST_BLOCKS) {
        IrRange edges = ir_block(program, vec_pop(&open))->successors;
        IR_EACH(edge, edges) {
            found |= program->edges.items[edge] == head;
            if (program->edges.items[edge] > head)
                code_open_once(&open, &seen, program->edges.items[edge]);
        }
    }
    vec_free(&open);
    map_free(&seen);
    return found;
}

static IrBlockId loop_around(const IrProgram *program, IrBlockId block)
{
    for (IrBlockId head = block; ir_block(program, head)->dominator;
         head = ir_block(program, head)->dominator) {
        IrRange edges = ir_block(program, head)->predecessors;
        if (program->edges.items[edges.first + edges.count - 1] >= head &&
            leads_back(program, block, head))
            return head;
    }
    return 0;
}

/* The first branch by which the loop can be left; zero if there is none near its head. */
static IrValue first_exit(const IrProgram *program, IrBlockId head)
{
    IrRange blocks = ir_function(program, ir_block(program, head)->function)->blocks;
    for (IrBlockId id = head; id < MIN(blocks.first + blocks.count, head + MOST_BLOCKS); id++)
        if (ir_inst(program, code_terminator(program, id))->op == IR_BRANCH &&
            leads_back(program, code_successor(program, id, 0), head) !=
                leads_back(program, code_successor(program, id, 1), head))
            return code_terminator(program, id);
    return 0;
}

/* Whether a test that keeps a loop going is on a counter that is known to make so many steps. */
static bool counts_to(Search *search, Point test, Wide rounds)
{
    const IrInst *inst = ir_inst(search->program, test.inst);
    Fact counter =
        inst->op == IR_COMPARE ? facts_value(search->facts, test, 0) : (Fact){.exists = false};
    if (!counter.has_number || number_is_empty(&counter.number) ||
        ir_inst(search->program,
                code_root(search->program, code_operand(search->program, test.inst, 0)))
                ->op != IR_PHI)
        return false;
    Range range = number_signed(&counter.number);
    Wide steps = ((Wide)range.high - range.low) / MAX(range.stride, 1);
    Fact limit = facts_value(search->facts, test, 1);
    int64_t constant;
    /* A counter that runs down has its start for a bound, but so may one that was widened. */
    bool fixed = limit.has_number && number_constant(&limit.number, &constant) &&
                 (constant >= rounds ||
                  (search_patience(search) > 1 && range.low >= -1 && range.high < INT32_MAX));
    return rounds > SEARCH_NEAR ? fixed && steps >= rounds : steps > rounds && steps <= SPANS_FAR;
}

/* The counter's test may be any part of the loop's condition, as in `running && i < 1000`. */
static bool counts_far(Search *search, IrBlockId head, IrValue exit, ContextId context, Wide rounds)
{
    IrValue condition = code_operand(search->program, exit, 0);
    bool joined = ir_inst(search->program, condition)->op == IR_PHI;
    for (IrValue test = ir_block(search->program, head)->insts.first; test < exit; test++)
        if ((joined || test == condition) &&
            counts_to(search, (Point){test, .contexts = &(IdVec){&context, 1, 1}}, rounds))
            return true;
    return false;
}

static bool goes_on(Search *search, IrBlockId head, ContextId context, Wide rounds)
{
    IrValue exit = first_exit(search->program, head);
    IdVec visits = exit ? search_visits_of(search, exit, context) : (IdVec){0};
    Point end = {exit, .visit = visits.count ? vec_last(&visits) : 0};
    vec_free(&visits);
    if (!end.visit)
        return false;
    Fact holds = facts_value(search->facts, (Point){.inst = exit}, 0);
    int64_t constant;
    bool plausible = rounds <= SEARCH_NEAR;
    if (plausible && number_constant(&holds.number, &constant))
        return true;
    return counts_far(search, head, exit, context, rounds) ||
           (plausible && search_aside(search, end, 0, (Want){.kind = WANT_INPUT}));
}

static bool is_repeated(Search *search, Point change, Wide rounds)
{
    ContextId context = facts_visit(search->facts, change.visit)->context;
    Caller at = {change.inst, context};
    for (int i = 0; i <= MOST_CALLERS && at.site; i++) {
        IrBlockId head = loop_around(search->program, ir_inst(search->program, at.site)->block);
        if (head)
            return goes_on(search, head, at.context, rounds);
        if (facts_calling(search->facts, ir_function_of(search->program, at.site)).recursive)
            return rounds <= SEARCH_NEAR;
        at = facts_callers(search->facts, at.context)->items[0];
    }
    return false;
}

/* How many rounds lead from near zero to `after`, if one leads there from `before`; zero if that
 * one goes the wrong way. */
static Wide rounds_between(const Number *before, const Number *after)
{
    Range from = before->halves[1];
    Range to = after->halves[1];
    bool both = !range_is_empty(from) && !range_is_empty(to);
    if (both && from.low < to.low)
        return to.low / (to.low - from.low);
    if (both && from.high > to.high && to.high <= SEARCH_NEAR)
        return 1;
    from = before->halves[0];
    to = after->halves[0];
    if (range_is_empty(to))
        return 0;
    if (range_is_empty(from) || (number_has(before, 0) && !number_has(after, 0)))
        return 1;
    return from.high > to.high ? to.high / ((Wide)to.high - from.high) : 0;
}

/* The facts have no bound for a float that a loop keeps adding to or multiplying. */
static bool search_growing_float(Search *search, const Trail *later)
{
    Point change = {0};
    for (const Trail *trail = search->trail; trail != later; trail = trail->user) {
        IrOp op = ir_inst(search->program, trail->point.inst)->op;
        if (op >= IR_FADD && op <= IR_FDIV)
            change = trail->point;
    }
    if (!change.inst || operation_is_blurred(search->judge, change.inst) ||
        !is_repeated(search, change, FLOAT_ROUNDS))
        return false;
    search->cycle = later;
    search->change = change.inst;
    return true;
}

bool search_cycle(Search *search, const Trail *later, Want want)
{
    if (want.kind == WANT_INPUT && later->want.kind == WANT_INPUT)
        return search_growing_float(search, later);
    if (want.kind != later->want.kind || (want.kind != WANT_NUMBER && want.kind != WANT_OFFSET))
        return false;
    Wide rounds = rounds_between(&want.numbers, &later->want.numbers);
    if (!rounds)
        return false;
    Point change = later->point;
    for (const Trail *trail = search->trail; trail != later; trail = trail->user) {
        IrOp op = ir_inst(search->program, trail->point.inst)->op;
        if (op >= IR_OFFSET && op <= IR_XOR)
            change = trail->point;
    }
    if ((spans_is_far(&later->want.numbers) || rounds > MOST_BLIND_ROUNDS) &&
        !is_repeated(search, change, rounds))
        return false;
    search->cycle = later;
    search->change = change.inst;
    search->reached = want.numbers;
    return true;
}

void search_note_cycle(Search *search, const Trail *trail)
{
    const char *name = phrase_value(search->phrases, trail->point.inst, "the value");
    search->reached = trail->want.numbers;
    if (trail->want.kind == WANT_OFFSET)
        search_note(search, search->change, "%s moves on each time that this runs", name);
    else if (trail->want.kind == WANT_INPUT)
        search_note(search, search->change, "%s changes each time that this runs", name);
    else
        search_note(search, search->change,
                    "%s changes each time that this runs, and can get to %s", name,
                    search_outcome(search, trail->point.inst, &trail->want));
}
