/* The table of passes. States only grow, and whatever rests on one that grew is marked pending.
 * While the passes are shown, they are settled and nothing changes. */
#include "paths/engine.h"

PathState passes_join(Paths *paths, PathState a, PathState b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    paths->work++;
    return paths->domain.join(paths->domain.self, a, b);
}

static bool grow(Paths *paths, PathState *state, PathState more)
{
    if (paths->observer)
        return false;
    PathState before = *state;
    *state = passes_join(paths, before, more);
    return *state != before;
}

static void mark_pending(Paths *paths, PassId id, VisitId visit)
{
    Pass *pass = paths_pass(paths, id);
    if (!pass->active && pass->cursor == pass->visits.count)
        vec_push(&paths->stale, id);
    pass->pending[visit - pass->visits.first] = true;
    pass->cursor = MIN(pass->cursor, visit - pass->visits.first);
}

VisitId passes_next_visit(Pass *pass)
{
    while (pass->cursor < pass->visits.count && !pass->pending[pass->cursor])
        pass->cursor++;
    if (pass->cursor == pass->visits.count)
        return 0;
    pass->pending[pass->cursor] = false;
    return pass->visits.first + pass->cursor;
}

void passes_reach(Paths *paths, PassId id, VisitId visit, PathState state)
{
    Pass *pass = paths_pass(paths, id);
    if (grow(paths, &pass->states[visit - pass->visits.first], state))
        mark_pending(paths, id, visit);
}

static PassId add_pass(Paths *paths, ContextId context)
{
    Pass *pass = g_new(Pass, 1);
    IrRange visits = facts_visits(paths->facts, context);
    *pass = (Pass){context, visits, .states = g_new0(PathState, visits.count),
                   .pending = g_new0(bool, visits.count), .cursor = visits.count};
    paths->work += visits.count / 4;
    g_ptr_array_add(paths->passes, pass);
    return paths->passes->len - 1;
}

static void start_with(Paths *paths, PassId id, PathState start)
{
    Pass *pass = paths_pass(paths, id);
    if (!grow(paths, &pass->start, start))
        return;
    IR_EACH(visit, pass->visits)
        if (!facts_visit(paths->facts, visit)->predecessors.count)
            passes_reach(paths, id, visit, pass->start);
}

/* Zero for a state that only the showing brings up, which a domain that is not monotone can do. */
PassId passes_find(Paths *paths, ContextId context, PathState start)
{
    ContextPasses *passes = &paths->by_context[context];
    PassId id = map_get(&paths->pass_ids, map_key(context, start));
    if (id || paths->observer)
        return id ? id : passes->merged;
    if (passes->merged) {
        id = passes->merged;
        paths_pass(paths, id)->merged = true;
    } else {
        id = add_pass(paths, context);
        if (++passes->count >= paths->domain.most_passes || paths->work > paths->domain.budget)
            passes->merged = id;
    }
    map_put(&paths->pass_ids, map_key(context, start), id);
    start_with(paths, id, start);
    return id;
}

void passes_return(Paths *paths, PassId id, VisitId visit, PathState state)
{
    Pass *pass = paths_pass(paths, id);
    uint32_t at = 0;
    while (at < pass->exits.count && pass->exits.items[at].visit != visit)
        at++;
    if (at == pass->exits.count && !paths->observer)
        vec_push(&pass->exits, (Exit){visit, 0});
    if (at < pass->exits.count)
        pass->changed |= grow(paths, &pass->exits.items[at].state, state);
}

void passes_jump(Paths *paths, PassId id, PathState state)
{
    Pass *pass = paths_pass(paths, id);
    if (!grow(paths, &pass->jumped, state))
        return;
    pass->changed = true;
    VEC_EACH(visit, &pass->landings)
        mark_pending(paths, id, *visit);
}

void passes_add_user(Paths *paths, PassId id, User user)
{
    uint32_t user_id = map_get(&paths->user_ids, map_key(user.pass, user.visit));
    if (!user_id) {
        user_id = paths->user_ids.count + 1;
        map_put(&paths->user_ids, map_key(user.pass, user.visit), user_id);
    }
    if (map_get(&paths->used, map_key(id, user_id)))
        return;
    map_put(&paths->used, map_key(id, user_id), 1);
    vec_push(&paths_pass(paths, id)->users, user);
}

void passes_tell_users(Paths *paths, PassId id)
{
    Pass *pass = paths_pass(paths, id);
    if (!pass->changed)
        return;
    pass->changed = false;
    VEC_EACH(user, &pass->users)
        mark_pending(paths, user->pass, user->visit);
}
