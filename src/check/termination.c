/* `non-termination`: each loop, in each context. A loop that is meant to go on for as long as the
 * world outside wishes is no operation at all. */
#include "check/code.h"
#include "check/stalls.h"

enum {
    MOST_SOURCES = 100 /* Values behind the exit tests that are searched for input. */
};

typedef struct {
    Judge *judge;
    Nest nest;
    Habits habits;
    const char *message; /* Of the last cause that was found. */
} Watcher;

typedef struct {
    Operation operation;
    Watcher *watcher;
} LoopOperation;

static Rounds rounds_at(const Watcher *watcher, IrBlockId head, ContextId context)
{
    return rounds_find(watcher->judge->facts, watcher->judge->checker->memssa, &watcher->nest, head,
                       context);
}

/* ---- Loops that are meant to go on ---- */

/* As `for (;;)` and `while (1)` are. */
static bool is_bare(const Nest *nest, IrBlockId head)
{
    const IrProgram *program = nest->program;
    IR_EACH(edge, ir_block(program, head)->predecessors) {
        IrBlockId from = program->edges.items[edge];
        if (from >= head && ir_inst(program, code_terminator(program, from))->op == IR_BRANCH)
            return false;
    }
    return !nest_top_test(nest, head);
}

/* Appends the branches that leave the loop, other than straight to the end of the process. */
static void find_exits(const Rounds *rounds, IdVec *exits)
{
    const IrProgram *program = rounds->program;
    IR_EACH(block, ir_function(program, ir_block(program, rounds->head)->function)->blocks) {
        if (!nest_holds(rounds->nest, rounds->head, block))
            continue;
        IR_EACH(edge, ir_block(program, block)->successors) {
            IrBlockId to = program->edges.items[edge];
            if (!nest_holds(rounds->nest, rounds->head, to) &&
                ir_inst(program, code_terminator(program, to))->op != IR_UNREACHABLE)
                vec_push(exits, code_terminator(program, block));
        }
    }
}

static bool call_waits(Watcher *watcher, const Rounds *rounds, IrValue call)
{
    const IrInst *inst = ir_inst(rounds->program, call);
    VEC_EACH(visit, &rounds->visits)
        if (inst->op == IR_CALL && visit->block == inst->block &&
            habits_of_call(&watcher->habits, (Point){call, .visit = visit->id}) & HABIT_WAITS)
            return true;
    return false;
}

static bool comes_from_outside(Watcher *watcher, const Rounds *rounds, IrValue value)
{
    const IrInst *inst = ir_inst(rounds->program, value);
    if (inst->op != IR_LOAD)
        return inst->flags & IR_ATOMIC || call_waits(watcher, rounds, value);
    const TargetSet *read = facts_accessed(rounds->facts, (Point){.inst = value}, 0, false);
    VEC_EACH(writer, &rounds->writers)
        if (read->count == 1 && memssa_may_change(rounds->memssa, *writer, value) &&
            call_waits(watcher, rounds, *writer))
            return true;
    return read->count == 1 ? memssa_is_unstable(rounds->memssa, value)
                            : inst->flags & (IR_VOLATILE | IR_ATOMIC);
}

/* Whether an exit depends on input, on a device or on another thread. */
static bool exits_wait(Watcher *watcher, const Rounds *rounds)
{
    IdVec sources = {0};
    Map seen = {0};
    find_exits(rounds, &sources);
    VEC_EACH(test, &rounds->tests)
        vec_push(&sources, test->stays.compare);
    bool waits = false;
    for (uint32_t i = 0; i < MIN(sources.count, MOST_SOURCES) && !waits; i++) {
        IrValue value = sources.items[i];
        if (!rounds_hold(rounds, value))
            continue;
        waits = comes_from_outside(watcher, rounds, value);
        IR_EACH(at, ir_inst(rounds->program, value)->operands)
            code_open_once(&sources, &seen, rounds->program->operands.items[at]);
    }
    vec_free(&sources);
    map_free(&seen);
    return waits;
}

static bool has_exit(const Rounds *rounds)
{
    IdVec exits = {0};
    find_exits(rounds, &exits);
    bool any = exits.count;
    vec_free(&exits);
    return any;
}

/* ---- Verdicts ---- */

static bool has_fixed_tests(const Rounds *rounds)
{
    VEC_EACH(test, &rounds->tests)
        if (!rounds_is_invariant(rounds, test->stays.compare))
            return false;
    return rounds_only_tests_leave(rounds);
}

/* Whether no visit from the body onward leaves the loop. */
static bool is_closed(const Rounds *rounds)
{
    IrBlockId body = nest_body(rounds->nest, rounds->head);
    IdVec open = {0};
    Map seen = {0};
    for (uint32_t index = 0; index < rounds->visits.count; index++)
        if (rounds->visits.items[index].block == body)
            code_open_once(&open, &seen, index);
    bool closed = true;
    while (open.count && closed) {
        const RoundVisit *visit = &rounds->visits.items[vec_pop(&open)];
        closed = visit->next.count == facts_visit(rounds->facts, visit->id)->successors.count;
        VEC_EACH(next, &visit->next)
            code_open_once(&open, &seen, *next);
    }
    vec_free(&open);
    map_free(&seen);
    return closed;
}

static const char *cause_in(Watcher *watcher, const Rounds *rounds)
{
    if (watcher->nest.blocks[rounds->head].side_entry)
        return NULL;
    const char *message = stalls_missed_exit(watcher->judge, &watcher->habits, rounds);
    if (!message)
        message = stalls_idle_round(watcher->judge, &watcher->habits, rounds);
    return message ? message : stalls_trap(watcher->judge, &watcher->habits, rounds);
}

/* False for a loop that is meant to go on. */
static bool judge_context(Watcher *watcher, const Rounds *rounds, Answer *fails)
{
    *fails = ANSWER_NEVER;
    if (trips_find(rounds).ends)
        return true;
    uint32_t habits = habits_of_loop(&watcher->habits, rounds);
    if (is_bare(rounds->nest, rounds->head) && (habits & HABIT_WAITS || !has_exit(rounds)))
        return false;
    bool certain = !(habits & HABIT_STOPS) && (is_closed(rounds) || has_fixed_tests(rounds));
    *fails = certain ? ANSWER_ALWAYS : ANSWER_MAYBE;
    search_start(watcher->judge->search);
    return certain || !exits_wait(watcher, rounds) || cause_in(watcher, rounds);
}

static bool find_cause(Judge *judge, const Operation *operation, Point point)
{
    Watcher *watcher = ((const LoopOperation *)operation)->watcher;
    const Visit *visit = facts_visit(judge->facts, point.visit);
    g_auto(Rounds) rounds = rounds_at(watcher, visit->block, visit->context);
    watcher->message = cause_in(watcher, &rounds);
    return watcher->message;
}

static const char *describe(Judge *judge, const Operation *operation, Point point, bool always)
{
    Watcher *watcher = ((const LoopOperation *)operation)->watcher;
    if (!always)
        return watcher->message ? watcher->message : "the loop is not proved to end";
    const Visit *visit = facts_visit(judge->facts, point.visit);
    g_auto(Rounds) rounds = rounds_at(watcher, visit->block, visit->context);
    const ExitTest *test = rounds.tests.count == 1 ? rounds.tests.items : NULL;
    const char *text = test ? phrase_value(&judge->phrases, test->stays.compare, NULL) : NULL;
    if (!text)
        return "the loop never ends: once it is entered, no exit can be taken";
    return phrase(&judge->phrases, "the loop never ends: %s stays %s", text,
                  test->stays.relation == ir_inst(judge->program, test->stays.compare)->detail
                      ? "true"
                      : "false");
}

static void judge_loop(Watcher *watcher, IrBlockId head)
{
    Judge *judge = watcher->judge;
    judge->outcomes.count = 0;
    ContextId last = 0;
    VEC_EACH(visit, facts_block_visits(judge->facts, head)) {
        ContextId context = facts_visit(judge->facts, *visit)->context;
        if (context == last)
            continue;
        last = context;
        g_auto(Rounds) rounds = rounds_at(watcher, head, context);
        Answer fails;
        if (judge_context(watcher, &rounds, &fails))
            vec_push(&judge->outcomes, (Outcome){*visit, fails});
    }
    watcher->message = NULL;
    LoopOperation loop = {{CHECK_NON_TERMINATION, code_terminator(judge->program, head),
                           nest_position(&watcher->nest, head), .find_cause = find_cause,
                           .describe = describe},
                          watcher};
    operation_judge(judge, &loop.operation);
}

void termination_judge(Judge *judge)
{
    if (!checker_wants(judge->checker, CHECK_NON_TERMINATION))
        return;
    const IrProgram *program = judge->program;
    Watcher watcher = {judge, nest_find(program), .habits = habits_find(judge->facts)};
    for (IrBlockId block = 1; block < program->blocks.count; block++)
        if (watcher.nest.blocks[block].head == block &&
            code_is_users(program, code_terminator(program, block)))
            judge_loop(&watcher, block);
    nest_clear(&watcher.nest);
    habits_clear(&watcher.habits);
}
