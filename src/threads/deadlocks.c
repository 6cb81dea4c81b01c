/* Looks for cycles of threads that each hold a lock and wait for the next one's.
 *
 * A cycle is ruled out if two of its threads cannot be there at once, or if all its steps lead to
 * higher addresses. The search recurses no deeper than the longest cycle. */
#include "threads/analysis.h"

enum {
    MOST_LINKS = 600,
    MOST_STEPS = 20000 /* For each nesting that a cycle may start with. */
};

/* A nesting as one thread has it. A thread's life counts as a lock that it holds from start to end,
 * and that a join waits for; the token of such a lock has a `thread`. */
typedef struct {
    const Nesting *nesting;
    ThreadId thread;
    Company company;
    Token outer, inner;
} Link;

typedef struct {
    Threads *threads;
    VEC(Link) links;
    const Link *path[THREADS_LONGEST_CYCLE];
    uint32_t steps;
    Deadlock found;
} Search;

/* Whether taking one waits while the other is held. A writer may come between two readers. */
static Risk conflict(Threads *threads, const Token *a, const Token *b)
{
    if (a->mode == MODE_ALONE || b->mode == MODE_ALONE)
        return RISK_SURE;
    return lock_types_may_prefer_writers(threads, a->place) ? RISK_VAGUE : RISK_NONE;
}

static bool is_librarys(Threads *threads, const Token *hold)
{
    return hold->site &&
           event_of_call(threads, hold->site, EVENT_LIBRARY_LOCK, EVENT_LIBRARY_LOCK).kind;
}

static Risk waits_for_itself(Threads *threads, const Link *link)
{
    const Nesting *nesting = link->nesting;
    /* Any call of the library may wait for its lock, so others' ways to it are not known. */
    if (is_librarys(threads, &link->outer))
        return threads->start_sites.count && nesting->same != ANSWER_ALWAYS ? RISK_VAGUE
                                                                            : RISK_NONE;
    Risk blocks =
        nesting->same == ANSWER_NEVER ? RISK_NONE : conflict(threads, &link->outer, &link->inner);
    if (blocks != RISK_SURE)
        return blocks;
    bool spared = map_get(&threads->spared, map_key(link->inner.site, nesting->entry));
    Risk held = nesting->sure && !spared ? RISK_SURE : RISK_PLAIN;
    if (nesting->same == ANSWER_MAYBE || link->outer.doubtful || link->inner.doubtful ||
        nesting->moment.merged || places_overlap_any(threads, link->inner.place, &threads->given))
        held = RISK_VAGUE;
    Risk hangs = lock_types_risk(threads, link->inner.place);
    return MIN(held, hangs);
}

/* ---- Cycles ---- */

static Risk together(Threads *threads, const Link *a, const Link *b)
{
    if (locks_exclude(threads, a->nesting->moment.guards, b->nesting->moment.guards))
        return RISK_NONE;
    Risk beside = order_among(threads, threads->orders[a->thread].beside, b->thread);
    Risk below = order_among(threads, a->company, b->thread);
    Risk above = order_among(threads, b->company, a->thread);
    return MAX(beside, MAX(below, above));
}

static bool leads_to(Threads *threads, const Link *from, const Link *to)
{
    if (from->inner.thread || to->outer.thread)
        return from->inner.thread == to->outer.thread;
    return conflict(threads, &from->inner, &to->outer) &&
           places_overlap(threads, from->inner.place, to->outer.place);
}

static bool is_named(const Threads *threads, PlaceId lock)
{
    if (!lock)
        return false;
    const TargetSet *targets = place_get(threads, lock).targets;
    for (uint32_t i = 0; i < targets->count; i++)
        if (!shape_is_single(threads, target_set_at(targets, i).object))
            return false;
    return !targets->unknown;
}

static bool is_plain(const Threads *threads, const Link *link)
{
    if (link->outer.doubtful || link->inner.doubtful || link->nesting->moment.merged ||
        link->nesting->sorted)
        return false;
    if (link->outer.thread || link->inner.thread)
        return (link->outer.thread || link->outer.value) &&
               (link->inner.thread || link->inner.value);
    return (link->outer.value && link->inner.value) ||
           (!link->nesting->chosen && is_named(threads, link->outer.place) &&
            is_named(threads, link->inner.place));
}

static Wait wait_of(const Threads *threads, const Link *link)
{
    return (Wait){order_party(threads, link->thread, link->inner.site), link->outer.site,
                  place_bytes(threads, link->outer.place), place_bytes(threads, link->inner.place),
                  link->inner.thread ? thread_get(threads, link->inner.thread).function : 0};
}

static void note(Search *search, uint32_t length, Risk risk)
{
    if (risk <= search->found.risk)
        return;
    search->found = (Deadlock){risk, .length = length};
    for (uint32_t i = 0; i < length; i++)
        search->found.cycle[i] = wait_of(search->threads, search->path[i]);
}

static bool all_ascend(const Search *search, uint32_t length)
{
    for (uint32_t i = 0; i < length; i++)
        if (!search->path[i]->nesting->ascending ||
            search->path[i]->nesting->ascending != search->path[0]->nesting->ascending)
            return false;
    return true;
}

/* Looks for a cycle of exactly `goal` links. Returns whether a longer one may exist. */
static bool extend(Search *search, uint32_t length, uint32_t goal, Risk risk)
{
    Threads *threads = search->threads;
    const Link *last = search->path[length - 1];
    if (length == goal) {
        if (leads_to(threads, last, search->path[0]) && !all_ascend(search, length))
            note(search, length, risk);
        return true;
    }
    bool longer = false;
    VEC_EACH(next, &search->links) {
        if (search->steps >= MOST_STEPS || next->nesting->same == ANSWER_ALWAYS ||
            !leads_to(threads, last, next))
            continue;
        search->steps++;
        Risk all = is_plain(threads, next) ? risk : RISK_VAGUE;
        for (uint32_t i = 0; i < length && all; i++) {
            Risk pair = together(threads, search->path[i], next);
            all = MIN(all, pair);
        }
        search->path[length] = next;
        longer |= all > search->found.risk && extend(search, length + 1, goal, all);
    }
    return longer;
}

/* Whether links lead back to this one at all, and other than only upwards. */
static bool may_close(Search *search, const Link *first)
{
    Bitmap seen = {0};
    VEC(const Link *) waiting = {0};
    bool closes = false;
    bool descends = !first->nesting->ascending;
    vec_push(&waiting, first);
    while (waiting.count) {
        const Link *link = vec_pop(&waiting);
        VEC_EACH(next, &search->links) {
            uint32_t index = (uint32_t)(next - search->links.items);
            if (bitmap_has(&seen, index) || next->nesting->same == ANSWER_ALWAYS ||
                !leads_to(search->threads, link, next))
                continue;
            bitmap_add(&seen, index);
            vec_push(&waiting, next);
            closes |= next == first;
            descends |= next->nesting->ascending != first->nesting->ascending;
        }
    }
    vec_free(&seen);
    vec_free(&waiting);
    return closes && descends;
}

static void search_from(Search *search, const Link *link)
{
    search->path[0] = link;
    search->steps = 0;
    note(search, 1, waits_for_itself(search->threads, link));
    Risk risk = is_plain(search->threads, link) ? RISK_PLAIN : RISK_VAGUE;
    if (risk <= search->found.risk || !may_close(search, link))
        return;
    uint32_t goal = 2;
    while (goal <= THREADS_LONGEST_CYCLE && extend(search, 1, goal, risk))
        goal++;
    if (goal > THREADS_LONGEST_CYCLE || search->steps >= MOST_STEPS)
        note(search, 1, RISK_VAGUE);
}

static Link make_link(Threads *threads, const Nesting *nesting, ThreadId thread)
{
    Link link = {nesting, thread, order_company(threads, nesting->moment.children),
                 nesting->outer ? token_get(threads, nesting->outer) : (Token){.thread = thread},
                 token_get(threads, nesting->hold)};
    if (link.inner.thread)
        link.company.plain = idset_union(threads->sets, link.company.plain,
                                         idset_of(threads->sets, link.inner.thread));
    link.outer.place = locks_place_in(threads, &link.outer, thread);
    link.inner.place = locks_place_in(threads, &link.inner, thread);
    return link;
}

static bool is_counting(Threads *threads, uint32_t hold)
{
    return hold && token_get(threads, hold).kind == TOKEN_LOWERED &&
           places_overlap_any(threads, token_get(threads, hold).place, &threads->counting);
}

static void list_links(Search *search)
{
    Threads *threads = search->threads;
    bool joins_with_lock = false;
    RECORDS_EACH(Nesting, nesting, &threads->nestings)
        joins_with_lock |= nesting->outer && token_get(threads, nesting->hold).thread;
    RECORDS_EACH(Nesting, nesting, &threads->nestings)
        VEC_EACH(thread, &threads->running)
            if (nesting->waits && (nesting->outer || joins_with_lock) &&
                !is_counting(threads, nesting->outer) && !is_counting(threads, nesting->hold) &&
                order_is_at(threads, *thread, nesting->moment))
                vec_push(&search->links, make_link(threads, nesting, *thread));
}

static int compare_links(const void *first, const void *second, void *unused)
{
    (void)unused;
    IrValue a = ((const Link *)first)->inner.site;
    IrValue b = ((const Link *)second)->inner.site;
    return (a > b) - (a < b);
}

Deadlocks threads_deadlocks(Threads *threads)
{
    Deadlocks deadlocks = {0};
    Search search = {.threads = threads};
    if (threads->settled)
        list_links(&search);
    if (!threads->settled || search.links.count > MOST_LINKS) {
        search.links.count = 0;
        VEC_EACH(site, &threads->lock_sites)
            vec_push(&deadlocks, (Deadlock){RISK_VAGUE, .cycle[0].party.site = *site});
    }
    vec_sort(&search.links, compare_links, NULL);
    VEC_EACH(link, &search.links) {
        if (link == search.links.items || link[-1].inner.site != link->inner.site) {
            search.found = (Deadlock){.cycle[0].party.site = link->inner.site};
            vec_push(&deadlocks, search.found);
        }
        search_from(&search, link);
        vec_last(&deadlocks) = search.found;
    }
    vec_free(&search.links);
    return deadlocks;
}
