/* Takes one state through one visit: its instructions, its calls and its edges. */
#include "paths/engine.h"

#include "ir/values.h"

/* ---- Calls ---- */

/* Null if the call must wait for the pass, which is then `paths->needed`. */
static const Pass *use_pass(Paths *paths, const PathCall *call, PathState start)
{
    PassId id = passes_find(paths, call->entering.context, start);
    Pass *pass = paths_pass(paths, id);
    if (!paths->observer && !pass->active && pass->cursor < pass->visits.count) {
        paths->needed = id;
        return NULL;
    }
    if (!paths->observer) {
        passes_add_user(paths, id, (User){paths->current, call->point.visit});
    } else if (id && !pass->shown) {
        pass->shown = true;
        pass->caller = paths->current;
        pass->site = call->point.inst;
        vec_push(&paths->to_show, id);
    }
    return pass;
}

static PathState leave(Paths *paths, const PathCall *call, PathState before, Exit exit)
{
    const PathDomain *domain = &paths->domain;
    return exit.state && domain->leave
               ? domain->leave(domain->self, call, before, exit.visit, exit.state)
               : exit.state;
}

static PathState call_body(Paths *paths, const PathCall *call, PathState before)
{
    const PathDomain *domain = &paths->domain;
    if (!bitmap_has(&paths->functions,
                    facts_context_function(paths->facts, call->entering.context)))
        return before;
    PathState start = domain->enter ? domain->enter(domain->self, call, before) : before;
    const Pass *pass = start ? use_pass(paths, call, start) : NULL;
    if (!pass)
        return 0;
    PathState after = 0;
    VEC_EACH(exit, &pass->exits)
        if (call->callback || facts_returns_by(paths->facts, &call->entering, exit->visit))
            after = passes_join(paths, after, leave(paths, call, before, *exit));
    passes_jump(paths, paths->current, leave(paths, call, before, (Exit){0, pass->jumped}));
    return after;
}

/* Any of them may run, in any order and any number of times. */
static PathState call_back(Paths *paths, const PathCall *library, PathState state)
{
    const PathDomain *domain = &paths->domain;
    Enterings found = {0};
    callbacks_list(&paths->callbacks, library->point.inst, library->model, !domain->calls_back,
                   &found);
    for (PathState before = 0; state != before && !paths->needed;) {
        before = state;
        VEC_EACH(entering, &found) {
            PathCall call = {library->point, *entering, library->model, true};
            paths->work++;
            if (!paths->needed && (!domain->calls_back || domain->calls_back(domain->self, &call)))
                state = passes_join(paths, state, call_body(paths, &call, before));
        }
    }
    vec_free(&found);
    return state;
}

static PathState call_library(Paths *paths, const PathCall *call, PathState state)
{
    const PathDomain *domain = &paths->domain;
    if (domain->library && bitmap_has(&paths->insts, call->point.inst))
        state = domain->library(domain->self, call, state);
    if (state)
        state = call_back(paths, call, state);
    if (paths->jumps && (!call->model || (call->model->flags & MODEL_LONGJMP)))
        passes_jump(paths, paths->current, state);
    return call->model && (call->model->flags & MODEL_NORETURN) ? 0 : state;
}

static PathState run_call(Paths *paths, Point point, PathState before)
{
    Enterings entered = {0};
    facts_enterings(paths->facts, point, &entered);
    PathState after = 0;
    for (uint32_t i = 0; i < entered.count && !paths->needed; i++) {
        PathCall call = {point, .entering = entered.items[i]};
        if (!call.entering.context && call.entering.callee)
            call.model = facts_model(paths->facts, call.entering.callee);
        paths->work++;
        after = passes_join(
            paths, after, (call.entering.context ? call_body : call_library)(paths, &call, before));
    }
    vec_free(&entered);
    return after;
}

/* ---- setjmp ---- */

/* setjmp has a case for each return, and gives zero only in the first. getcontext does so again. */
static bool gives_zero_once(Paths *paths, const Walk *walk)
{
    const TargetSet *callees = facts_callees(paths->facts, (Point){.inst = walk->inst});
    const Model *model =
        callees->count == 1 ? facts_model(paths->facts, target_set_at(callees, 0).object) : NULL;
    return model && model->case_count == 2 && !model->failures;
}

/* A longjmp from anywhere in the pass may come here. */
static void land(Paths *paths, Walk *walk)
{
    const PathDomain *domain = &paths->domain;
    Pass *pass = paths_pass(paths, walk->pass);
    vec_push(&pass->landings, walk->visit);
    ids_sort_unique(&pass->landings);
    walk->state = passes_join(paths, walk->state, walk->landed);
    walk->landing = gives_zero_once(paths, walk) ? walk->inst : 0;
    walk->landed = pass->jumped;
    if (walk->landed && walk->state && domain->land)
        walk->landed = domain->land(domain->self, (Point){walk->inst, .visit = walk->visit},
                                    walk->state, walk->landed);
}

/* The block to which `branch` goes if and only if `call` gave zero, or none. */
static IrBlockId successor_for_zero(const IrProgram *program, const IrInst *branch, IrValue call)
{
    if (branch->op != IR_BRANCH)
        return 0;
    const IrInst *test = ir_inst(program, ir_strip(program, ir_operand(program, branch, 0)));
    int64_t number;
    if (test->op != IR_COMPARE || test->detail > IR_NE ||
        ir_strip(program, ir_operand(program, test, 0)) != call ||
        !ir_constant(program, ir_operand(program, test, 1), &number) || number)
        return 0;
    uint32_t first = ir_block(program, branch->block)->successors.first;
    return program->edges.items[first + (test->detail == IR_NE)];
}

/* ---- Visits ---- */

static PathState run_inst(Paths *paths, Point point, PathState state)
{
    const PathDomain *domain = &paths->domain;
    bool matters = bitmap_has(&paths->insts, point.inst);
    if (!state)
        return 0;
    if (matters && paths->observer)
        paths->observer(paths->observer_self, paths->current, point, state);
    if (ir_inst(paths->program, point.inst)->op == IR_CALL)
        return run_call(paths, point, state);
    paths->work += matters;
    return matters && domain->step ? domain->step(domain->self, point, state) : state;
}

static void take_edges(Paths *paths, const Walk *walk, const Visit *visit)
{
    const PathDomain *domain = &paths->domain;
    const IrInst *last = ir_inst(paths->program, visit->last);
    PathState both = passes_join(paths, walk->state, walk->landed);
    if (last->op == IR_RETURN && both)
        passes_return(paths, walk->pass, walk->visit, both);
    IrBlockId first_time =
        walk->landing ? successor_for_zero(paths->program, last, walk->landing) : 0;
    VEC_EACH(next, &visit->successors) {
        PathState state =
            facts_visit(paths->facts, *next)->block == first_time ? walk->state : both;
        if (state && domain->edge)
            state = domain->edge(domain->self, walk->visit, *next, state);
        passes_reach(paths, walk->pass, *next, state);
    }
}

Walk walk_start(Paths *paths, PassId pass, VisitId visit)
{
    const Pass *in = paths_pass(paths, pass);
    IrBlockId block = facts_visit(paths->facts, visit)->block;
    paths->work++;
    return (Walk){pass, visit, ir_block(paths->program, block)->insts.first,
                  .state = in->states[visit - in->visits.first]};
}

bool walk_on(Paths *paths, Walk *walk)
{
    const Visit *visit = facts_visit(paths->facts, walk->visit);
    paths->current = walk->pass;
    for (; walk->inst <= visit->last && (walk->state || walk->landed); walk->inst++) {
        Point point = {walk->inst, .visit = walk->visit};
        PathState state = run_inst(paths, point, walk->state);
        PathState landed = paths->needed ? 0 : run_inst(paths, point, walk->landed);
        if (paths->needed)
            return false;
        walk->state = state;
        walk->landed = landed;
        const IrInst *inst = ir_inst(paths->program, walk->inst);
        if (inst->op == IR_CALL && (inst->flags & IR_RETURNS_TWICE))
            land(paths, walk);
    }
    take_edges(paths, walk, visit);
    return true;
}
