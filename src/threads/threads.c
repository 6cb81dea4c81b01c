/* Walks each thread with the fixpoint engine, and keeps what the walks see. */
#include "threads/analysis.h"

#include "paths/callbacks.h"

enum {
    BUDGET = 400000,      /* Steps; the engine gives up at four times as many. */
    MOST_VISITS = 200000, /* A program with more cannot be walked within the budget. */
    MOST_PASSES = 64,
};

void threads_add_root(Threads *threads, IrFunctionId function, ContextId context)
{
    if (bitmap_has(&threads->rooted, context) || paths_showing(threads->paths))
        return;
    bitmap_add(&threads->rooted, context);
    State state = {function, .entry = UINT32_MAX};
    PassId root = paths_add_root(threads->paths, context, state_pack(threads, &state));
    vec_push(&threads->roots, root);
}

static void record_end(Threads *threads, const State *state, IrValue site, bool exits)
{
    if (paths_showing(threads->paths))
        interner_add(&threads->ends, &(End){state_moment(threads, state, site),
                                            state_select(threads, state, 1U << TOKEN_HOLD), exits});
}

/* ---- Libraries ---- */

static void run_event(Threads *threads, State *state, const PathCall *call, Event event)
{
    if (event.kind == EVENT_START)
        children_start(threads, state, call, event);
    else if (event.kind == EVENT_JOIN || event.kind == EVENT_TRY_JOIN)
        children_join(threads, state, call->point, event);
    else if (event.kind == EVENT_END_THREAD)
        record_end(threads, state, call->point.inst, false);
    else if (event.kind >= EVENT_LOCK && event.kind <= EVENT_POST)
        locks_event(threads, state, call->point, event);
}

static PathState run_case(Threads *threads, const PathCall *call, uint32_t alternative,
                          PathState before)
{
    const Model *model = call->model;
    State state = state_unpack(threads, before);
    for (uint32_t i = 0; model && i < model->statement_count; i++) {
        const ModelStatement *statement = &model->statements[i];
        if (!statement->alternative || statement->alternative == alternative)
            run_event(threads, &state, call, event_at(threads, call->point.inst, statement));
    }
    if ((callbacks_timings(model) & 1U << MODEL_THREAD) &&
        !event_find(threads, call->point.inst, model, EVENT_START, EVENT_START).kind)
        children_start(threads, &state, call, (Event){.kind = EVENT_NONE});
    if (model && (model->flags & MODEL_EXITS))
        record_end(threads, &state, call->point.inst, true);
    accesses_return(threads, &state, call);
    return state_pack(threads, &state);
}

/* A lock that waits is taken to succeed, unless it may be one that refuses its own holder. */
static uint32_t cases_taken(Threads *threads, const State *state, const PathCall *call)
{
    uint32_t cases = call->entering.cases ? call->entering.cases : UINT32_MAX;
    Event waits = event_find(threads, call->point.inst, call->model, EVENT_LOCK, EVENT_READ_LOCK);
    if (!waits.kind ||
        ((cases & ~call->model->failures & ((1U << call->model->case_count) - 1)) == 0 &&
         locks_may_refuse(threads, state, call->point, waits)))
        return cases;
    return cases & ~call->model->failures;
}

static PathState library(void *self, const PathCall *call, PathState before)
{
    Threads *threads = self;
    State state = state_unpack(threads, before);
    accesses_call(threads, &state, call);
    if (!call->model)
        locks_hand_over(threads, &state, call->point);
    if (event_find(threads, call->point.inst, call->model, EVENT_JOIN, EVENT_ATOMIC).kind)
        meaning_synchronize(threads, &state);
    uint32_t cases = cases_taken(threads, &state, call);
    before = state_pack(threads, &state);
    if (!call->model || !call->model->case_count)
        return run_case(threads, call, 0, before);
    PathState after = 0;
    for (uint32_t i = 0; i < call->model->case_count; i++) {
        PathState next = cases >> i & 1 ? run_case(threads, call, i + 1, before) : 0;
        after = after && next ? states_join(threads, after, next) : after | next;
    }
    if (!after ||
        !event_find(threads, call->point.inst, call->model, EVENT_TRY_LOCK, EVENT_TRY_READ_LOCK)
             .kind ||
        !(cases & call->model->failures))
        return after;
    /* The facts do not tell which paths have the lock. */
    state = state_unpack(threads, after);
    STATE_EACH(hold, &state, TOKEN_HOLD)
        hold->doubtful |= hold->site == call->point.inst;
    return state_pack(threads, &state);
}

/* ---- The program's own code ---- */

static bool matters(void *self, IrValue inst)
{
    const Threads *threads = self;
    return bitmap_has(&threads->mattering, inst);
}

static PathState step(void *self, Point point, PathState before)
{
    State state = state_unpack(self, before);
    accesses_inst(self, &state, point);
    return state_pack(self, &state);
}

static PathState edge(void *self, VisitId from, VisitId to, PathState before)
{
    Threads *threads = self;
    State state = state_unpack(threads, before);
    IrBlockId target = facts_visit(threads->facts, to)->block;
    children_edge(threads, &state, from, target);
    meaning_edge(threads, &state, facts_visit(threads->facts, from)->block, target);
    return state_pack(threads, &state);
}

static PathState enter(void *self, const PathCall *call, PathState before)
{
    Threads *threads = self;
    State state = state_unpack(self, before);
    meaning_enter(self, &state, call);
    locks_run_once(self, &state, call, true);
    state.entry = 0;
    PathState entry = state_pack(self, &state);
    state = state_unpack(self, entry);
    state.entry = entry;
    /* Only what was solved can be shown. */
    if (paths_showing(threads->paths) && entry > threads->solved)
        threads->settled = false;
    return state_pack(self, &state);
}

static PathState leave(void *self, const PathCall *call, PathState before, VisitId exit,
                       PathState after)
{
    Threads *threads = self;
    State caller = state_unpack(threads, before);
    State state = state_unpack(threads, after);
    locks_run_once(threads, &state, call, false);
    meaning_leave(threads, &state, call, &caller,
                  exit ? facts_visit(threads->facts, exit)->last : 0);
    /* What comes out of a merged call may be another caller's. */
    VEC_EACH(token, &state.tokens)
        token->doubtful |=
            !state.entry && (token->kind == TOKEN_HOLD || token->kind == TOKEN_CHILD);
    /* How often, and in which order, a library calls back is not known. */
    STATE_EACH(hold, &state, TOKEN_HOLD)
        hold->doubtful |= call->callback && !state_has(&caller, *hold);
    state.function = caller.function;
    state.entry = caller.entry;
    vec_free(&caller.tokens);
    return state_pack(threads, &state);
}

/* ---- Running ---- */

/* Notes the locks that a function takes and returns with on some paths only. */
static void note_uneven(Threads *threads, PassId pass)
{
    PathState end = paths_end(threads->paths, pass);
    if (!end)
        return;
    State first = state_unpack(threads, paths_start(threads->paths, pass));
    State last = state_unpack(threads, end);
    IrFunctionId function =
        facts_context_function(threads->facts, paths_context(threads->paths, pass));
    STATE_EACH(hold, &last, TOKEN_HOLD)
        if (last.entry && !hold->doubtful && !state_has(&first, *hold) &&
            !locks_is_sure(&last, hold) && !map_get(&threads->uneven, hold->site))
            map_put(&threads->uneven, hold->site, function);
    vec_free(&first.tokens);
    vec_free(&last.tokens);
}

static void observe(void *self, PassId pass, Point point, PathState state)
{
    (void)point;
    (void)state;
    bitmap_add(&((Threads *)self)->shown, pass);
}

/* The ends of the roots, and what each pass returns with. */
static void look_at_ends(Threads *threads)
{
    VEC_EACH(root, &threads->roots) {
        PathState end = paths_end(threads->paths, *root);
        if (!end)
            continue;
        State state = state_unpack(threads, end);
        IrFunctionId function =
            facts_context_function(threads->facts, paths_context(threads->paths, *root));
        IrRange insts = ir_function(threads->program, function)->insts;
        state.function = function;
        interner_add(&threads->ends,
                     &(End){state_moment(threads, &state, insts.first + insts.count - 1),
                            state_select(threads, &state, 1U << TOKEN_HOLD), false});
        vec_free(&state.tokens);
        bitmap_add(&threads->shown, *root);
    }
    for (PassId pass = threads->shown.count * 32; pass; pass--)
        if (bitmap_has(&threads->shown, pass))
            note_uneven(threads, pass);
}

/* Functions that a library only calls back within a call, or starts as threads, are no entries. */
static void add_entries(Threads *threads)
{
    Callbacks callbacks = callbacks_find(threads->facts);
    Bitmap kept = {0};
    VEC_EACH(object, &callbacks.kept)
        bitmap_add(
            &kept,
            ir_symbol(threads->program, facts_object(threads->facts, *object)->symbol)->function);
    VEC_EACH(context, facts_roots(threads->facts)) {
        IrFunctionId function = facts_context_function(threads->facts, *context);
        if (!facts_is_entry(threads->facts, function) && !bitmap_has(&kept, function))
            continue;
        vec_push(&threads->running,
                 interner_add(&threads->threads, &(Thread){function, .key_at = KEY_NOWHERE}));
        threads_add_root(threads, function, *context);
    }
    vec_free(&kept);
    callbacks_free(&callbacks);
}

static void walk(Threads *threads)
{
    shape_find(threads);
    survey_memory(threads);
    lock_types_survey(threads);
    conditions_find(threads);
    detached_find(threads);
    PathDomain domain = {threads,
                         states_join,
                         matters,
                         step,
                         edge,
                         library,
                         enter,
                         leave,
                         .most_passes = MOST_PASSES,
                         .budget = BUDGET};
    threads->paths = paths_new(threads->facts, &domain);
    add_entries(threads);
    threads->settled = paths_solve(threads->paths);
    if (!threads->settled)
        return;
    threads->solved = threads->states.count;
    paths_show(threads->paths, observe, threads);
    look_at_ends(threads);
    survey_posts(threads);
    ids_sort_unique(&threads->counting);
    ids_sort_unique(&threads->retyped);
    ids_sort_unique(&threads->given);
    order_find(threads);
}

Threads *threads_new(Facts *facts)
{
    g_autoptr(Threads) threads = g_new(Threads, 1);
    *threads = (Threads){
        .facts = facts,
        .program = facts_program(facts),
        .sets = idsets_new(),
        .terms = INTERNER_OF(Term),
        .places = INTERNER_OF(Place),
        .arrays = INTERNER_OF(Array),
        .tokens = INTERNER_OF(Token),
        .states = INTERNER_OF(PackedState),
        .guards = INTERNER_OF(Guard),
        .threads = INTERNER_OF(Thread),
        .accesses = INTERNER_OF(Access),
        .nestings = INTERNER_OF(Nesting),
        .starts = INTERNER_OF(Start),
        .ends = INTERNER_OF(End),
        .lock_types = INTERNER_OF(LockType),
    };
    survey_sites(threads);
    if (!threads->start_sites.count && !threads->lock_sites.count)
        return NULL;
    if (facts_has_contexts(facts) && facts_visit_count(facts) < MOST_VISITS)
        walk(threads);
    return g_steal_pointer(&threads);
}

void threads_free(Threads *threads)
{
    if (!threads)
        return;
    IdVec *vectors[] = {
        &threads->start_sites, &threads->lock_sites, &threads->handles,  &threads->bounds,
        &threads->changing,    &threads->named,      &threads->counting, &threads->contested,
        &threads->naming,      &threads->mattering,  &threads->looping,  &threads->repeated,
        &threads->deciding,    &threads->rooted,     &threads->roots,    &threads->shown,
        &threads->running,     &threads->retyped,    &threads->posts,    &threads->given,
        &threads->assigned,    &threads->cleared,    &threads->guarded,  &threads->detached,
        &threads->senders};
    Map *maps[] = {&threads->overlaps, &threads->pointees, &threads->loaded,  &threads->uneven,
                   &threads->spared,   &threads->starters, &threads->bypasses};
    Interner *tables[] = {&threads->terms,   &threads->places,   &threads->arrays,
                          &threads->tokens,  &threads->states,   &threads->guards,
                          &threads->threads, &threads->accesses, &threads->nestings,
                          &threads->starts,  &threads->ends,     &threads->lock_types};
    for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++)
        vec_free(vectors[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        interner_free(tables[i]);
    if (threads->paths)
        paths_free(threads->paths);
    idsets_free(threads->sets);
    g_free(threads->orders);
    g_free(threads);
}
