/* Compares the accesses of threads in pairs.
 *
 * A pair is no race if order, a common lock, atomicity or ownership rules it out. It is a plain
 * one only if both surely touch the same object and nothing hints at an order that is not followed.
 */
#include "threads/analysis.h"

enum {
    MOST_PAIRS = 40000000
};

/* An access as one thread makes it. */
typedef struct {
    const Access *access;
    ThreadId thread;
    Company company;
    PlaceId place;
    ArrayId keyed; /* It stays in the element of this that has the thread's key. */
} Act;

typedef VEC(Act) Acts;

typedef struct {
    Threads *threads;
    Acts acts;   /* By place. */
    Map by_site; /* One more than the index of its race. */
    Races races;
    IdSet *signalled; /* By thread: the places that it writes, or posts to. */
} Search;

static bool has(const Act *act, uint32_t flag)
{
    return act->access->flags & flag;
}

/* The facts of a thread's function hold for all arguments; this thread's own may say more. */
static Act make_act(Threads *threads, const Access *access, ThreadId id)
{
    Thread thread = thread_get(threads, id);
    Act act = {access, id, order_company(threads, access->moment.children), access->place, 0};
    if (access->key_at != KEY_NOWHERE && access->key_at == thread.key_at)
        act.keyed = access->array;
    if (!has(&act, ACCESS_NEAR_ARGUMENT) || !thread.argument)
        return act;
    act.place = place_add(threads, (Place){place_get(threads, thread.argument).targets, access->low,
                                           access->high - access->low});
    if (thread.array && thread.offset + access->low >= 0 &&
        thread.offset + access->high <=
            ((const Array *)interner_get(&threads->arrays, thread.array))->stride)
        act.keyed = thread.array;
    return act;
}

/* ---- Proofs ---- */

static bool is_in_own_block(const Threads *threads, const Act *act)
{
    return has(act, ACCESS_ARGUMENT) && thread_get(threads, act->thread).fresh;
}

static bool is_excluded(Threads *threads, const Act *a, const Act *b)
{
    uint32_t both = a->access->flags & b->access->flags;
    return (both & (ACCESS_ATOMIC | ACCESS_OWN)) || has(a, ACCESS_FRESH) || has(b, ACCESS_FRESH) ||
           (is_in_own_block(threads, a) && is_in_own_block(threads, b)) ||
           locks_exclude(threads, a->access->moment.guards, b->access->moment.guards);
}

static Risk meets_child(const Threads *threads, const Act *parent, const Act *child)
{
    bool apart = child->keyed && child->keyed == parent->access->array &&
                 idset_has(threads->sets, parent->access->apart, child->thread);
    return apart ? RISK_NONE : order_among(threads, parent->company, child->thread);
}

static Risk meet(const Threads *threads, const Act *a, const Act *b)
{
    const Order *order = &threads->orders[a->thread];
    TermId first = thread_get(threads, a->thread).fixed_key;
    TermId second = thread_get(threads, b->thread).fixed_key;
    bool differ =
        (first && second && first != second) || !idset_has(threads->sets, order->clash, b->thread);
    bool apart = a->keyed && a->keyed == b->keyed && differ;
    Risk beside = apart ? RISK_NONE : order_among(threads, order->beside, b->thread);
    Risk below = meets_child(threads, a, b);
    Risk above = meets_child(threads, b, a);
    return MAX(beside, MAX(below, above));
}

/* ---- Doubts ---- */

static bool has_hint(Threads *threads, const Act *act, TokenKind kind, PlaceId place)
{
    IDSET_EACH(id, threads->sets, act->access->hints) {
        Token token = token_get(threads, id.id);
        if (token.kind == kind && places_overlap(threads, token.place, place))
            return true;
    }
    return false;
}

static bool is_written_by(const Search *search, ThreadId thread, PlaceId place)
{
    IDSET_EACH(written, search->threads->sets, search->signalled[thread])
        if (places_overlap(search->threads, written.id, place))
            return true;
    return false;
}

static bool sends_later(const Search *search, const Act *act)
{
    Threads *threads = search->threads;
    uint32_t sent =
        interner_find(&threads->tokens, &(Token){TOKEN_ANNOUNCED, .depth = EVENT_CHANNEL});
    return bitmap_has(&threads->senders, thread_get(threads, act->thread).function) &&
           !idset_has(threads->sets, act->access->hints, sent);
}

/* Whether `later` has waited for something that the other thread may do after `earlier`. */
static bool may_follow(const Search *search, const Act *later, const Act *earlier)
{
    Threads *threads = search->threads;
    IDSET_EACH(id, threads->sets, later->access->hints) {
        Token token = token_get(threads, id.id);
        if (token.kind != TOKEN_OBSERVED ||
            (token.depth == EVENT_CHANNEL && !sends_later(search, earlier)))
            continue;
        /* A block that counts its users is freed by the last of them. */
        if (places_overlap(threads, token.place, later->place)) {
            if (has(later, ACCESS_FREES))
                return true;
            continue;
        }
        if (token.depth == EVENT_BARRIER
                ? later->access->moment.site != earlier->access->moment.site
                : (token.depth || is_written_by(search, earlier->thread, token.place)) &&
                      !has_hint(threads, earlier, TOKEN_ANNOUNCED, token.place))
            return true;
    }
    return false;
}

/* Whether the two may hold one lock after all, or be where only one thread goes. */
static bool may_be_exclusive(Threads *threads, const Act *a, const Act *b)
{
    IDSET_EACH(x, threads->sets, a->access->hints) {
        Token first = token_get(threads, x.id);
        IDSET_EACH(y, threads->sets, b->access->hints) {
            Token second = token_get(threads, y.id);
            if (first.kind == TOKEN_ROLE && x.id == y.id)
                return true;
            if (first.kind == TOKEN_HOLD && second.kind == TOKEN_HOLD &&
                (first.mode == MODE_ALONE || second.mode == MODE_ALONE) &&
                (!first.value || !second.value || first.doubtful || second.doubtful) &&
                places_overlap(threads, locks_place_in(threads, &first, a->thread),
                               locks_place_in(threads, &second, b->thread)) &&
                !locks_are_private(threads, &first, a->thread, &second, b->thread))
                return true;
        }
    }
    return false;
}

static PlaceId known_part(Threads *threads, const Act *act)
{
    Place place = place_get(threads, act->place);
    place.size = place.size == SIZE_UNKNOWN && !has(act, ACCESS_FREES) ? 1 : place.size;
    return place_add(threads, place);
}

/* Whether the act's offsets are not just those of parts that threads may have shared out. */
static bool is_definite(const Threads *threads, const Act *act)
{
    bool in_member = has(act, ACCESS_NEAR_ARGUMENT) && !place_is_exact(threads, act->access->place);
    if (in_member &&
        place_get(threads, act->place).size != place_get(threads, act->access->place).size)
        return has(act, ACCESS_SWEEPS) && place_is_exact(threads, act->place);
    return place_is_exact(threads, act->place) || has(act, ACCESS_SWEEPS);
}

/* A thread that reads what others fill in cannot be keeping to a part of its own. */
static bool collects(const Threads *threads, const Act *reader, const Act *writer)
{
    return is_definite(threads, reader) && !has(reader, ACCESS_WRITES) &&
           ir_function_of(threads->program, reader->access->moment.site) !=
               ir_function_of(threads->program, writer->access->moment.site);
}

static bool share_a_slot(const Threads *threads, const Act *a, const Act *b)
{
    TermId key = thread_get(threads, a->thread).fixed_key;
    return key && key == thread_get(threads, b->thread).fixed_key && a->keyed &&
           a->keyed == b->keyed;
}

static bool is_plain(const Search *search, const Act *a, const Act *b)
{
    Threads *threads = search->threads;
    ObjectId object = place_object(threads, a->place);
    if (!object || object != place_object(threads, b->place) || !shape_is_single(threads, object) ||
        has(a, ACCESS_VAGUE) || has(b, ACCESS_VAGUE) || a->access->moment.merged ||
        b->access->moment.merged ||
        !places_overlap(threads, known_part(threads, a), known_part(threads, b)))
        return false;
    bool definite = (is_definite(threads, a) && is_definite(threads, b)) ||
                    share_a_slot(threads, a, b) || has(a, ACCESS_FREES) || has(b, ACCESS_FREES) ||
                    collects(threads, a, b) || collects(threads, b, a);
    return definite && !may_be_exclusive(threads, a, b) && !may_follow(search, a, b) &&
           !may_follow(search, b, a);
}

/* ---- The search ---- */

static void note(Search *search, const Act *own, const Act *other, Risk risk)
{
    Threads *threads = search->threads;
    IrValue site = own->access->moment.site;
    if (!map_get(&search->by_site, site)) {
        vec_push(&search->races, (Race){.own.site = site});
        map_put(&search->by_site, site, search->races.count);
    }
    Race *race = &search->races.items[map_get(&search->by_site, site) - 1];
    if (risk > race->risk)
        *race = (Race){risk,
                       order_party(threads, own->thread, site),
                       order_party(threads, other->thread, other->access->moment.site),
                       has(own, ACCESS_WRITES),
                       has(other, ACCESS_WRITES),
                       place_bytes(threads, own->place)};
}

/* A lock is no data. It counts only against the program's own writes at that very place. */
static bool spares_lock(const Threads *threads, const Act *lock, const Act *other)
{
    return has(lock, ACCESS_LOCKS) &&
           (has(other, ACCESS_VAGUE | ACCESS_FREES) || !place_object(threads, other->place));
}

static void compare(Search *search, const Act *a, const Act *b)
{
    Threads *threads = search->threads;
    bool alone = a->thread == b->thread &&
                 !order_among(threads, threads->orders[a->thread].beside, a->thread);
    if (alone || (!has(a, ACCESS_WRITES) && !has(b, ACCESS_WRITES)) || spares_lock(threads, a, b) ||
        spares_lock(threads, b, a) || !places_overlap(threads, a->access->place, b->access->place))
        return;
    Risk risk = meet(threads, a, b);
    if (risk && is_excluded(threads, a, b))
        risk = RISK_NONE;
    if (risk == RISK_PLAIN && !is_plain(search, a, b))
        risk = RISK_VAGUE;
    note(search, a, b, risk);
    note(search, b, a, risk);
}

static int compare_places(const void *a, const void *b, void *unused)
{
    (void)unused;
    return (((const Act *)a)->place > ((const Act *)b)->place) -
           (((const Act *)a)->place < ((const Act *)b)->place);
}

static uint32_t end_of_place(const Acts *acts, uint32_t first)
{
    uint32_t end = first;
    while (end < acts->count && acts->items[end].place == acts->items[first].place)
        end++;
    return end;
}

/* False if the budget ran out. */
static bool compare_all(Search *search)
{
    const Act *acts = search->acts.items;
    IdVec starts = {0};
    for (uint32_t at = 0; at < search->acts.count; at = end_of_place(&search->acts, at))
        vec_push(&starts, at);
    vec_push(&starts, search->acts.count);
    uint64_t work = 0;
    for (const uint32_t *x = starts.items; x < &vec_last(&starts) && work < MOST_PAIRS; x++) {
        for (const uint32_t *y = x; y < &vec_last(&starts); y++) {
            bool overlap = places_overlap(search->threads, acts[*x].place, acts[*y].place);
            work += overlap ? (uint64_t)(x[1] - x[0]) * (y[1] - y[0]) : 8;
            for (uint32_t i = x[0]; overlap && work < MOST_PAIRS && i < x[1]; i++)
                for (uint32_t k = MAX(i, y[0]); k < y[1]; k++)
                    compare(search, &acts[i], &acts[k]);
        }
    }
    vec_free(&starts);
    return work < MOST_PAIRS;
}

static void list_acts(Search *search)
{
    Threads *threads = search->threads;
    RECORDS_EACH(Access, access, &threads->accesses) {
        VEC_EACH(thread, &threads->running) {
            if (!order_is_at(threads, *thread, access->moment))
                continue;
            Act act = make_act(threads, access, *thread);
            vec_push(&search->acts, act);
            if (has(&act, ACCESS_WRITES))
                search->signalled[*thread] = idset_union(threads->sets, search->signalled[*thread],
                                                         idset_of(threads->sets, act.place));
        }
    }
    vec_sort(&search->acts, compare_places, NULL);
}

/* Whether the key that is stored in the thread's argument stays as it is while the thread runs. */
static bool keeps_key(const Search *search, ThreadId id)
{
    Threads *threads = search->threads;
    Thread thread = thread_get(threads, id);
    if (!thread.argument)
        return false;
    Place key = {place_get(threads, thread.argument).targets, thread.key_at, sizeof(int32_t)};
    Act read = {&(Access){.flags = ACCESS_ARGUMENT}, id, .place = place_add(threads, key),
                thread.array};
    VEC_EACH(act, &search->acts)
        if (has(act, ACCESS_WRITES) && !has(act, ACCESS_FREES) && !has(act, ACCESS_FRESH) &&
            places_overlap(threads, act->place, read.place) &&
            (act->thread == id || (meet(threads, act, &read) && !is_excluded(threads, act, &read))))
            return false;
    return true;
}

static void drop_changing_keys(Search *search)
{
    VEC_EACH(id, &search->threads->running) {
        int32_t key_at = thread_get(search->threads, *id).key_at;
        if (key_at <= KEY_IS_ARGUMENT || keeps_key(search, *id))
            continue;
        VEC_EACH(act, &search->acts)
            if (act->thread == *id && act->access->key_at == key_at)
                act->keyed = 0;
    }
}

Races threads_races(Threads *threads)
{
    g_autofree IdSet *signalled = g_new0(IdSet, threads->threads.count + 1);
    Search search = {threads, .signalled = signalled};
    bool affordable = threads->settled &&
                      (uint64_t)threads->accesses.count * threads->running.count < MOST_PAIRS / 8;
    if (affordable) {
        list_acts(&search);
        drop_changing_keys(&search);
    }
    if (!affordable || !compare_all(&search)) {
        search.races.count = 0;
        VEC_EACH(site, &threads->start_sites)
            vec_push(&search.races, (Race){RISK_VAGUE, .own.site = *site});
    }
    vec_free(&search.acts);
    map_free(&search.by_site);
    return search.races;
}
