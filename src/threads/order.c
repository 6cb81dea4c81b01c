/* Which threads can run at the same time, by where they are started and joined.
 *
 * Two threads overlap if one of them, or an ancestor of it, is started while the other may be
 * running. A thread also overlaps its own descendants, but only at the moments that have them. */
#include "threads/analysis.h"

static bool grow(Threads *threads, IdSet *set, IdSet more)
{
    IdSet before = *set;
    *set = idset_union(threads->sets, before, more);
    return *set != before;
}

static bool grow_company(Threads *threads, Company *company, Company more)
{
    bool grew = grow(threads, &company->all, more.all);
    return grow(threads, &company->plain, more.plain) || grew;
}

bool order_is_at(const Threads *threads, ThreadId thread, Moment moment)
{
    return !moment.function || moment.function == thread_get(threads, thread).function;
}

/* Of a child, only its family is known, and not which of them are running now. */
Company order_company(Threads *threads, IdSet children)
{
    Company company = {0};
    IDSET_EACH(id, threads->sets, children) {
        Token child = token_get(threads, id.id);
        const Order *order = &threads->orders[child.thread];
        grow_company(threads, &company,
                     child.kind == TOKEN_STARTED
                         ? order->left
                         : (Company){order->family, child.doubtful ? 0 : order->family});
    }
    return company;
}

static bool settle(Threads *threads, ThreadId thread)
{
    Order *order = &threads->orders[thread];
    bool grew = grow(threads, &order->family, idset_of(threads->sets, thread));
    RECORDS_EACH(Start, start, &threads->starts)
        if (order_is_at(threads, thread, start->moment))
            grew |= grow(threads, &order->family, threads->orders[start->thread].family);
    RECORDS_EACH(End, end, &threads->ends)
        if (!end->exits && order_is_at(threads, thread, end->moment))
            grew |=
                grow_company(threads, &order->left, order_company(threads, end->moment.children));
    return grew;
}

/* `keyed` of the others have another key than `apart`, which is one of the family. */
static void overlap(Threads *threads, IdSet family, Company others, ThreadId apart, IdSet keyed)
{
    IDSET_EACH(a, threads->sets, family) {
        IDSET_EACH(b, threads->sets, others.all) {
            bool plain = idset_has(threads->sets, others.plain, b.id);
            bool clash = a.id != apart || !idset_has(threads->sets, keyed, b.id);
            const ThreadId pair[] = {a.id, b.id};
            for (int i = 0; i < 2; i++) {
                Order *order = &threads->orders[pair[i]];
                IdSet other = idset_of(threads->sets, pair[1 - i]);
                grow_company(threads, &order->beside, (Company){other, plain ? other : 0});
                grow(threads, &order->clash, clash ? other : 0);
            }
        }
    }
}

/* The running children that were all started in earlier rounds of this thread's loop. */
static IdSet earlier_children(Threads *threads, const Start *start)
{
    IrValue counter = thread_get(threads, start->thread).counter;
    IdSet earlier = 0;
    IdSet others = 0;
    IDSET_EACH(id, threads->sets, start->moment.children) {
        Token child = token_get(threads, id.id);
        const Order *order = &threads->orders[child.thread];
        IdSet itself = idset_of(threads->sets, child.thread);
        if (child.kind == TOKEN_STARTED)
            grow(threads, &others, order->left.all);
        else if (counter && child.counter == counter && child.earlier)
            grow(threads, &earlier, itself);
        else
            grow(threads, &others, order->family);
    }
    return idset_minus(threads->sets, earlier, others);
}

/* A destructor runs in whichever thread calls exit, beside all that have not ended. */
static void overlap_exits(Threads *threads, ThreadId destructor)
{
    IdSet all = idset_minus(threads->sets, idset_from(threads->sets, &threads->running),
                            threads->orders[destructor].family);
    RECORDS_EACH(End, end, &threads->ends) {
        bool in_entry =
            end->moment.function && facts_is_entry(threads->facts, end->moment.function);
        if (end->exits)
            overlap(threads, threads->orders[destructor].family,
                    in_entry ? order_company(threads, end->moment.children) : (Company){all, 0}, 0,
                    0);
    }
}

/* Entries are called one at a time and in any order, so what one leaves running meets the others.
 */
static void overlap_entries(Threads *threads, ThreadId entry)
{
    const IrSymbol *symbol =
        ir_symbol(threads->program,
                  ir_function(threads->program, thread_get(threads, entry).function)->symbol);
    if (symbol->flags & IR_SYMBOL_DESTRUCTOR)
        overlap_exits(threads, entry);
    bool first = facts_calling(threads->facts, thread_get(threads, entry).function).first;
    VEC_EACH(other, &threads->running)
        if (!thread_get(threads, *other).site && !(symbol->flags & IR_SYMBOL_CONSTRUCTOR) &&
            !(first && *other == entry))
            overlap(threads, threads->orders[entry].family,
                    (Company){threads->orders[*other].left.all, 0}, 0, 0);
}

void order_find(Threads *threads)
{
    threads->orders = g_new0(Order, threads->threads.count + 1);
    RECORDS_EACH(Start, start, &threads->starts)
        vec_push(&threads->running, start->thread);
    ids_sort_unique(&threads->running);
    for (bool grew = true; grew;) {
        grew = false;
        VEC_EACH(thread, &threads->running)
            grew |= settle(threads, *thread);
    }
    RECORDS_EACH(Start, start, &threads->starts) {
        Company company = order_company(threads, start->moment.children);
        company.plain = start->moment.merged ? 0 : company.plain;
        overlap(threads, threads->orders[start->thread].family, company, start->thread,
                earlier_children(threads, start));
    }
    VEC_EACH(thread, &threads->running)
        if (!thread_get(threads, *thread).site)
            overlap_entries(threads, *thread);
}

Risk order_among(const Threads *threads, Company company, ThreadId thread)
{
    if (idset_has(threads->sets, company.plain, thread))
        return RISK_PLAIN;
    return idset_has(threads->sets, company.all, thread) ? RISK_VAGUE : RISK_NONE;
}

Party order_party(const Threads *threads, ThreadId id, IrValue site)
{
    Thread thread = thread_get(threads, id);
    return (Party){site, thread.function, thread.site};
}
