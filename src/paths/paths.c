/* Runs pending visits until none is left, and then shows the result.
 *
 * A call waits for its callee to settle, on an explicit stack. In recursion it takes what is known
 * so far, and runs again when that grows. */
#include "paths/engine.h"

enum {
    USUAL_PASSES = 8,
    FREE_WORK = 2000000,
    WORK_PER_VISIT = 100,
    LAST_RESORT = 4 /* Times the budget. */
};

static void free_pass(void *item)
{
    Pass *pass = item;
    g_free(pass->states);
    g_free(pass->pending);
    vec_free(&pass->exits);
    vec_free(&pass->users);
    vec_free(&pass->landings);
    g_free(pass);
}

Paths *paths_new(Facts *facts, const PathDomain *domain)
{
    Paths *paths = g_new(Paths, 1);
    *paths = (Paths){facts,
                     facts_program(facts),
                     *domain,
                     callbacks_find(facts),
                     .passes = g_ptr_array_new_with_free_func(free_pass),
                     .by_context = g_new0(ContextPasses, facts_context_count(facts))};
    if (!domain->most_passes)
        paths->domain.most_passes = USUAL_PASSES;
    if (!domain->budget)
        paths->domain.budget = FREE_WORK + (uint64_t)WORK_PER_VISIT * facts_visit_count(facts);
    g_ptr_array_add(paths->passes, g_new0(Pass, 1));
    relevance_find(paths);
    return paths;
}

void paths_free(Paths *paths)
{
    callbacks_free(&paths->callbacks);
    g_ptr_array_unref(paths->passes);
    g_free(paths->by_context);
    map_free(&paths->pass_ids);
    map_free(&paths->used);
    map_free(&paths->user_ids);
    IdVec *lists[] = {&paths->insts, &paths->functions, &paths->roots, &paths->stale,
                      &paths->to_show};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        vec_free(lists[i]);
    g_free(paths);
}

PassId paths_add_root(Paths *paths, ContextId context, PathState start)
{
    PathObserver *observer = g_steal_pointer(&paths->observer);
    PassId id = passes_find(paths, context, start);
    paths->observer = observer;
    if (!paths_pass(paths, id)->root)
        vec_push(&paths->roots, id);
    paths_pass(paths, id)->root = true;
    return id;
}

static bool is_exhausted(const Paths *paths)
{
    return paths->work / LAST_RESORT > paths->domain.budget;
}

static void settle(Paths *paths, PassId first)
{
    VEC(Walk) stack = {0};
    vec_push(&stack, (Walk){.pass = first});
    while (stack.count && !is_exhausted(paths)) {
        Walk *walk = &vec_last(&stack);
        Pass *pass = paths_pass(paths, walk->pass);
        pass->active = true;
        VisitId next = walk->visit ? 0 : passes_next_visit(pass);
        if (next)
            *walk = walk_start(paths, walk->pass, next);
        if (!walk->visit) {
            pass->active = false;
            passes_tell_users(paths, vec_pop(&stack).pass);
        } else if (walk_on(paths, walk)) {
            walk->visit = 0;
        } else {
            vec_push(&stack, (Walk){.pass = paths->needed});
            paths->needed = 0;
        }
    }
    vec_free(&stack);
}

bool paths_solve(Paths *paths)
{
    while (paths->stale.count && !is_exhausted(paths))
        settle(paths, vec_pop(&paths->stale));
    return !is_exhausted(paths);
}

static void show_pass(Paths *paths, PassId id)
{
    const Pass *pass = paths_pass(paths, id);
    IR_EACH(visit, pass->visits) {
        Walk walk = walk_start(paths, id, visit);
        if (walk.state)
            walk_on(paths, &walk);
    }
}

void paths_show(Paths *paths, PathObserver *observer, void *self)
{
    uint64_t work = paths->work;
    VEC_EACH(id, &paths->to_show)
        paths_pass(paths, *id)->shown = false;
    paths->to_show.count = 0;
    VEC_EACH(id, &paths->roots) {
        paths_pass(paths, *id)->shown = true;
        paths_pass(paths, *id)->caller = 0;
        vec_push(&paths->to_show, *id);
    }
    paths->observer = observer;
    paths->observer_self = self;
    for (uint32_t i = 0; i < paths->to_show.count; i++)
        show_pass(paths, paths->to_show.items[i]);
    paths->observer = NULL;
    paths->work = work;
}

bool paths_showing(const Paths *paths)
{
    return paths->observer;
}

ContextId paths_context(const Paths *paths, PassId pass)
{
    return paths_pass(paths, pass)->context;
}

PathState paths_start(const Paths *paths, PassId pass)
{
    return paths_pass(paths, pass)->start;
}

PathState paths_end(Paths *paths, PassId pass)
{
    PathState state = 0;
    VEC_EACH(exit, &paths_pass(paths, pass)->exits)
        state = passes_join(paths, state, exit->state);
    return state;
}

PassId paths_calls(const Paths *paths, PassId pass, IdVec *calls)
{
    for (; paths_pass(paths, pass)->caller; pass = paths_pass(paths, pass)->caller)
        if (calls)
            vec_push(calls, paths_pass(paths, pass)->site);
    return pass;
}
