/* The locks that a thread holds.
 *
 * A lock is known by the term of its address, and also as a cell if the facts allow only one. It
 * counts as held only by TOKEN_LOCKED, which any unlock that may mean it takes away. */
#include "threads/analysis.h"

#include "points/targets.h"

enum {
    MOST_DEPTH = 4
};

typedef struct {
    TermId address, cell;
    PlaceId place;
} Lock;

static Lock lock_at(Threads *threads, const State *state, Point point, uint32_t operand)
{
    PlaceId place = place_of_operand(threads, point, operand, 1);
    return (Lock){term_of_operand(threads, state, point.inst, operand), place_cell(threads, place),
                  place};
}

static bool is_named(TermId term, Lock lock)
{
    return term && (term == lock.address || term == lock.cell);
}

static bool is_hold_of(const Token *hold, Lock lock)
{
    return is_named(hold->address, lock) || is_named(hold->value, lock);
}

/* How many times the lock is surely held. */
static uint32_t depth_of(const State *state, Lock lock)
{
    uint32_t depth = 0;
    STATE_EACH(token, state, TOKEN_LOCKED)
        if (is_named(token->address, lock))
            depth = MAX(depth, token->depth);
    return depth;
}

bool locks_is_sure(const State *state, const Token *hold)
{
    return depth_of(state, (Lock){hold->address, hold->value, hold->place}) >= hold->depth;
}

/* The offset of the hold's lock from the thread's argument, if it is a member of that. */
static bool is_in_argument(Threads *threads, const Token *hold, Thread thread, int32_t *offset)
{
    Span span = term_span(threads, hold->address, 0);
    *offset = (int32_t)span.low;
    return thread.argument && span.base && span.base == term_argument(threads, thread.function);
}

PlaceId locks_place_in(Threads *threads, const Token *hold, ThreadId id)
{
    Thread thread = thread_get(threads, id);
    int32_t offset;
    if (!is_in_argument(threads, hold, thread, &offset))
        return hold->place;
    return place_add(threads, (Place){place_get(threads, thread.argument).targets, offset, 1});
}

bool locks_are_private(Threads *threads, const Token *a, ThreadId of_a, const Token *b,
                       ThreadId of_b)
{
    Thread first = thread_get(threads, of_a);
    Thread second = thread_get(threads, of_b);
    int32_t offset;
    if (is_in_argument(threads, a, first, &offset) && is_in_argument(threads, b, second, &offset))
        return (first.fresh && second.fresh) ||
               (first.array && first.array == second.array &&
                !idset_has(threads->sets, threads->orders[of_a].clash, of_b));
    return term_is_own_variable(threads, term_root(threads, a->address)) &&
           term_is_own_variable(threads, term_root(threads, b->address));
}

/* ---- Taking ---- */

/* In which a comparison has shown the first lock to lie below the second, if any. */
static Ranking ascends(Threads *threads, const State *state, TermId first, TermId second)
{
    Span a = term_span(threads, first, 0);
    Span b = term_span(threads, second, 0);
    if (a.base && a.base == b.base)
        return a.low < b.low ? RANKING_PLAIN : RANKING_NONE;
    if (!a.base || !b.base || a.low != b.low)
        return meaning_less(state, first, second);
    Term x = term_get(threads, a.base);
    Term y = term_get(threads, b.base);
    bool one_array = x.kind == TERM_INDEX && y.kind == TERM_INDEX && x.left == y.left &&
                     x.number == y.number && x.number > 0;
    if (meaning_less(state, first, second) || meaning_less(state, a.base, b.base))
        return RANKING_PLAIN;
    return one_array ? meaning_less(state, x.right, y.right) : RANKING_NONE;
}

/* Offsets say nothing about the order of two blocks that one object stands for. */
static bool lies_below(const Threads *threads, PlaceId first, PlaceId second)
{
    return place_object(threads, first) && shape_is_single(threads, place_object(threads, first)) &&
           place_object(threads, first) == place_object(threads, second) &&
           place_get(threads, first).targets->count == 1 &&
           place_get(threads, second).targets->count == 1 &&
           place_bytes(threads, first).target.high < place_bytes(threads, second).target.low;
}

static bool is_choice(Threads *threads, TermId part, const void *unused)
{
    (void)unused;
    Term term = term_get(threads, part);
    const IrInst *inst = ir_inst(threads->program, term.kind == TERM_VALUE ? term.detail : 0);
    IrSymbolId callee = inst->op == IR_CALL ? ir_direct_callee(threads->program, inst) : 0;
    return inst->op == IR_SELECT || (inst->op == IR_PHI && !term_counter(threads, part)) ||
           ir_symbol(threads->program, callee)->function;
}

/* Whether the program has compared things, or waited for leave, on its way to two such locks. */
static bool seems_chosen(Threads *threads, const State *state, TermId first, TermId second)
{
    VEC_EACH(token, &state->tokens)
        if (token->kind == TOKEN_AT_MOST || token->kind == TOKEN_ROLE ||
            token->kind == TOKEN_OBSERVED)
            return true;
    return term_has(threads, first, is_choice, NULL) || term_has(threads, second, is_choice, NULL);
}

/* The address of what the term loads; no base if it is no load. */
static Span loaded_from(const Threads *threads, TermId id)
{
    Term term = term_get(threads, id);
    return term_span(threads, term.kind == TERM_LOAD ? term.left : 0, 0);
}

/* In a thread, the facts seldom know such a member, so they allow both orders. */
static bool is_sorted(const Threads *threads, const State *state, TermId lock)
{
    TermId owner = term_root(threads, lock);
    STATE_EACH(token, state, TOKEN_AT_MOST) {
        TermId low = term_root(threads, loaded_from(threads, token->address).base);
        TermId high = term_root(threads, loaded_from(threads, token->value).base);
        if (low && high && (low == owner || high == owner))
            return true;
    }
    return false;
}

static bool is_surely_lowered(const State *state, const Token *token)
{
    return token->kind == TOKEN_LOWERED &&
           state_has(state, (Token){TOKEN_LOCKED, token->value, .place = token->place});
}

static void record_nestings(Threads *threads, const State *state, Lock lock, Token hold, bool waits)
{
    uint32_t id = interner_add(&threads->tokens, &hold);
    Moment moment = state_moment(threads, state, hold.site);
    interner_add(&threads->nestings, &(Nesting){moment, id, .waits = waits});
    if (!depth_of(state, lock))
        map_put(&threads->spared, map_key(hold.site, state->entry), 1);
    VEC_EACH(outer, &state->tokens) {
        if (outer->kind != TOKEN_HOLD && !is_surely_lowered(state, outer))
            continue;
        Nesting nesting = {moment, id, interner_add(&threads->tokens, outer), .waits = waits};
        nesting.sure = locks_is_sure(state, outer);
        nesting.ascending = lies_below(threads, outer->place, lock.place)
                                ? RANKING_PLAIN
                                : ascends(threads, state, outer->address, lock.address);
        nesting.chosen = seems_chosen(threads, state, outer->address, lock.address);
        nesting.sorted =
            is_sorted(threads, state, outer->address) && is_sorted(threads, state, lock.address);
        nesting.entry = is_hold_of(outer, lock) ? state->entry : 0;
        if (is_hold_of(outer, lock))
            nesting.same = ANSWER_ALWAYS;
        else if (!nesting.ascending && places_overlap(threads, outer->place, lock.place) &&
                 !ascends(threads, state, lock.address, outer->address))
            nesting.same = ANSWER_MAYBE;
        interner_add(&threads->nestings, &nesting);
    }
}

void locks_await_child(Threads *threads, const State *state, IrValue site, const Token *child)
{
    Token joined = {TOKEN_CHILD, .site = site, .thread = child->thread,
                    .doubtful = child->doubtful};
    if (paths_showing(threads->paths))
        record_nestings(threads, state, (Lock){0}, joined, true);
}

static void take(Threads *threads, State *state, IrValue site, Lock lock, Mode mode, bool waits)
{
    uint32_t depth = depth_of(state, lock) + 1;
    depth = MIN(depth, MOST_DEPTH);
    Token hold = {
        TOKEN_HOLD, lock.address, lock.cell,      lock.place,
        site,       mode,         .depth = depth, .doubtful = bitmap_has(&threads->guarded, site)};
    if (paths_showing(threads->paths))
        record_nestings(threads, state, lock, hold, waits);
    state_add(state, hold);
    state_add(state, (Token){TOKEN_LOCKED, lock.address, .mode = mode, .depth = depth});
    if (lock.cell)
        state_add(state, (Token){TOKEN_LOCKED, lock.cell, .mode = mode, .depth = depth});
}

void locks_presume(Threads *threads, State *state, IrValue call, EventKind first)
{
    Event event = event_of_call(threads, call, first, EVENT_TRY_READ_LOCK);
    if (!event.kind)
        return;
    Lock lock = lock_at(threads, state, (Point){.inst = call}, event.address);
    bool shared = event.kind == EVENT_READ_LOCK || event.kind == EVENT_TRY_READ_LOCK;
    if (!depth_of(state, lock))
        state_add(state, (Token){TOKEN_HOLD, lock.address, lock.cell, lock.place, call,
                                 shared ? MODE_SHARED : MODE_ALONE, .depth = 1, .doubtful = true});
}

bool locks_may_refuse(Threads *threads, const State *state, Point call, Event event)
{
    PlaceId lock = place_of_operand(threads, call, event.address, 1);
    STATE_EACH(hold, state, TOKEN_HOLD)
        if (places_overlap(threads, hold->place, lock))
            return lock_types_may_check(threads, lock);
    return false;
}

/* ---- Releasing ---- */

static void unlock_names(State *state, Lock lock, uint32_t depth)
{
    STATE_EACH(token, state, TOKEN_LOCKED)
        if (is_named(token->address, lock) && token->depth >= depth)
            token_drop(token);
}

/* Other holds of a call that took this lock may be the same, under a name from another path. */
static void doubt_twins(State *state, const Token *hold)
{
    STATE_EACH(other, state, TOKEN_HOLD)
        if (other->site == hold->site && other->place == hold->place && other->depth == hold->depth)
            other->doubtful = true;
}

static void release(Threads *threads, State *state, Lock lock)
{
    uint32_t depth = depth_of(state, lock);
    STATE_EACH(hold, state, TOKEN_HOLD) {
        Lock held = {hold->address, hold->value, hold->place};
        if (is_hold_of(hold, lock) && hold->depth >= depth) {
            unlock_names(state, held, depth);
            token_drop(hold);
            doubt_twins(state, hold);
        } else if (!is_hold_of(hold, lock) && places_overlap(threads, hold->place, lock.place) &&
                   !(depth && depth_of(state, held))) {
            unlock_names(state, held, 0);
            hold->doubtful = true;
        }
    }
    unlock_names(state, lock, depth);
}

void locks_hand_over(Threads *threads, State *state, Point call)
{
    const IrInst *inst = ir_inst(threads->program, call.inst);
    for (uint32_t i = 1; i < inst->operands.count; i++)
        if (ir_inst(threads->program, ir_operand(threads->program, inst, i))->class == IR_POINTER)
            release(threads, state,
                    (Lock){.place = place_of_operand(threads, call, i, SIZE_UNKNOWN)});
}

/* An error-checking mutex does not count how often it is taken, so the first unlock frees it. */
static void release_at_once(State *state, Lock lock)
{
    unlock_names(state, lock, 0);
    STATE_EACH(hold, state, TOKEN_HOLD) {
        if (!is_hold_of(hold, lock))
            continue;
        unlock_names(state, (Lock){hold->address, hold->value, hold->place}, 0);
        hold->doubtful = true;
    }
}

/* Some programs use a mutex as a signal, which another thread than its holder gives. */
static void unlock(Threads *threads, State *state, Lock lock)
{
    bool held = false;
    STATE_EACH(hold, state, TOKEN_HOLD)
        held |= places_overlap(threads, hold->place, lock.place);
    bool sees_all = !facts_is_entry(threads->facts, state->function) ||
                    facts_calling(threads->facts, state->function).first;
    if (!held && paths_showing(threads->paths) && sees_all)
        vec_push(&threads->given, lock.place);
    release(threads, state, lock);
    if (depth_of(state, lock) && lock_types_may_check(threads, lock.place))
        release_at_once(state, lock);
}

/* The lock is taken again while all others are still held. */
static void wait_on(Threads *threads, const State *state, IrValue site, Lock lock)
{
    if (!paths_showing(threads->paths))
        return;
    State without = state_copy(state);
    release(threads, &without, lock);
    take(threads, &without, site, lock, MODE_ALONE, true);
    vec_free(&without.tokens);
}

/* ---- Semaphores ---- */

/* To lower one again is no fault: code that is not seen may raise it. */
static void lower(Threads *threads, State *state, IrValue site, Lock lock)
{
    Token locked = {TOKEN_LOCKED, lock.cell, .place = lock.place};
    Token lowered = {TOKEN_LOWERED, lock.cell, lock.cell, lock.place, .site = site};
    if (paths_showing(threads->paths) && !state_has(state, locked))
        record_nestings(threads, state, lock, lowered, true);
    state_add(state, locked);
    state_add(state, lowered);
}

/* A semaphore is a lock if it starts at one or less, and only those who have lowered it raise it.
 */
static void use_semaphore(Threads *threads, State *state, Point point, Event event)
{
    Lock lock = lock_at(threads, state, point, event.address);
    Token locked = {TOKEN_LOCKED, lock.cell, .place = lock.place};
    bool counts = event.kind == EVENT_POST && !state_has(state, locked);
    if (event.kind == EVENT_MAKE_SEMAPHORE) {
        Fact count = facts_value(threads->facts, point, event.value);
        counts = !count.exists || !count.has_number || number_signed(&count.number).low < 0 ||
                 number_signed(&count.number).high > 1;
    }
    if (event.kind == EVENT_POST)
        bitmap_add(&threads->posts, point.inst);
    if (counts && paths_showing(threads->paths))
        vec_push(&threads->counting, lock.place);
    VEC_EACH(token, &state->tokens)
        if (event.kind == EVENT_POST &&
            (token->kind == TOKEN_LOCKED || token->kind == TOKEN_LOWERED) &&
            places_overlap(threads, token->place, lock.place))
            token_drop(token);
    if (event.kind == EVENT_AWAIT && lock.cell)
        lower(threads, state, point.inst, lock);
    if (event.kind != EVENT_MAKE_SEMAPHORE && lock.place)
        state_add(state, (Token){event.kind == EVENT_POST ? TOKEN_ANNOUNCED : TOKEN_OBSERVED,
                                 .place = lock.place, .depth = event.kind});
}

/* ---- Events ---- */

/* What runs once has its control alone, and whoever has been past it shares that for ever. */
static Token once_token(Threads *threads, const State *state, Point point, Event event, Mode mode)
{
    TermId cell = lock_at(threads, state, point, event.address).cell;
    return (Token){cell ? TOKEN_LOCKED : TOKEN_DROPPED, cell, .mode = mode};
}

void locks_run_once(Threads *threads, State *state, const PathCall *call, bool begin)
{
    Event event = event_find(threads, call->point.inst, call->model, EVENT_ONCE, EVENT_ONCE);
    if (!event.kind)
        return;
    Token alone = once_token(threads, state, call->point, event, MODE_ALONE);
    STATE_EACH(token, state, TOKEN_LOCKED)
        if (token->address == alone.address && token->mode == MODE_ALONE)
            token_drop(token);
    if (begin)
        state_add(state, alone);
}

void locks_event(Threads *threads, State *state, Point point, Event event)
{
    if (event.kind >= EVENT_MAKE_LOCK && event.kind <= EVENT_LOCK_FLAGS) {
        /* A lock is made free, as by a child that inherited it from before a fork. */
        if (event.kind == EVENT_MAKE_LOCK)
            release(threads, state, lock_at(threads, state, point, event.address));
        lock_types_event(threads, state, point, event);
        return;
    }
    Lock lock = lock_at(threads, state, point, event.address);
    bool shared = event.kind == EVENT_READ_LOCK || event.kind == EVENT_TRY_READ_LOCK;
    if (event.kind > EVENT_ONCE)
        use_semaphore(threads, state, point, event);
    else if (event.kind == EVENT_ONCE)
        state_add(state, once_token(threads, state, point, event, MODE_SHARED));
    else if (event.kind == EVENT_UNLOCK)
        unlock(threads, state, lock);
    else if (event.kind == EVENT_WAIT)
        wait_on(threads, state, point.inst, lock);
    else
        take(threads, state, point.inst, lock, shared ? MODE_SHARED : MODE_ALONE,
             event.kind <= EVENT_READ_LOCK);
}

/* ---- Guards ---- */

static bool is_cell(const Threads *threads, TermId term)
{
    return term_get(threads, term_span(threads, term, 0).base).kind == TERM_OBJECT;
}

/* Zero unless the two are elements of fixed arrays, with one index. */
static Guard striped_guard(Threads *threads, Span lock, Span data, Mode mode)
{
    Term x = term_get(threads, lock.base);
    Term y = term_get(threads, data.base);
    if (x.kind != TERM_INDEX || y.kind != TERM_INDEX || x.right != y.right ||
        !is_cell(threads, x.left) || !is_cell(threads, y.left) || data.low < 0 ||
        data.high > y.number)
        return (Guard){0};
    return (Guard){x.left, y.left, (int32_t)lock.low, y.number, x.number, .mode = mode};
}

static void add_relative(Threads *threads, const Token *locked, TermId address, int64_t size,
                         IdVec *guards)
{
    Span lock = term_span(threads, locked->address, 0);
    Span data = term_span(threads, address, size);
    for (bool more = data.base; more; more = span_widen(threads, &data)) {
        Guard guard = striped_guard(threads, lock, data, locked->mode);
        if (data.base == lock.base)
            guard = (Guard){.distance = (int32_t)(lock.low - data.low),
                            .size = (int32_t)(data.high - data.low),
                            .mode = locked->mode};
        if (guard.size)
            vec_push(guards, interner_add(&threads->guards, &guard));
    }
}

IdSet locks_guards(Threads *threads, const State *state, TermId address, TermId cell, int64_t size)
{
    IdVec guards = {0};
    STATE_EACH(token, state, TOKEN_LOCKED) {
        if (is_cell(threads, token->address))
            vec_push(&guards,
                     interner_add(&threads->guards, &(Guard){token->address, .mode = token->mode,
                                                             .semaphore = token->place}));
        if (token->place)
            continue;
        add_relative(threads, token, address, size, &guards);
        add_relative(threads, token, cell, size, &guards);
    }
    IdSet set = idset_from(threads->sets, &guards);
    vec_free(&guards);
    return set;
}

/* A lock that others than its holder release keeps nobody out. */
static bool may_be_given(Threads *threads, Guard guard)
{
    VEC_EACH(given, &threads->given) {
        TermId cell = place_cell(threads, *given);
        if (!*given || (cell && !guard.size && cell != guard.lock))
            continue;
        ObjectId object = term_get(threads, term_span(threads, guard.lock, 0).base).detail;
        const TargetSet *targets = place_get(threads, *given).targets;
        if (!guard.lock || targets->unknown || target_set_find(targets, object).count)
            return true;
    }
    return false;
}

bool locks_exclude(Threads *threads, IdSet a, IdSet b)
{
    IDSET_EACH(id, threads->sets, a) {
        Guard guard = *(const Guard *)interner_get(&threads->guards, id.id);
        if (places_overlap_any(threads, guard.semaphore, &threads->counting) ||
            may_be_given(threads, guard))
            continue;
        if (guard.mode == MODE_ALONE && idset_has(threads->sets, b, id.id))
            return true;
        guard.mode = guard.mode == MODE_ALONE ? MODE_SHARED : MODE_ALONE;
        if (idset_has(threads->sets, b, interner_find(&threads->guards, &guard)))
            return true;
    }
    return false;
}
