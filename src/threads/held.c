/* Finds the locks that stay held.
 *
 * A function may return with a lock on purpose. It is a leak if the thread then ends with it, or if
 * the function returns with it on some paths only and nothing releases it afterwards. */
#include "threads/analysis.h"

static void note(Threads *threads, HeldLocks *all, Token hold, Moment moment, Risk risk,
                 bool retaken)
{
    if (risk && (hold.doubtful || moment.merged))
        risk = RISK_VAGUE;
    VEC_EACH(held, all)
        if (held->site == hold.site && risk > held->risk)
            *held = (HeldLock){risk,
                               hold.site,
                               place_bytes(threads, hold.place),
                               map_get(&threads->uneven, hold.site),
                               moment.site,
                               retaken};
}

/* A thread that leaves by a jump may still run handlers that release the lock. */
static Risk risk_at_end(Threads *threads, const End *end, Token hold)
{
    IrFunctionId uneven = map_get(&threads->uneven, hold.site);
    bool started = false;
    VEC_EACH(thread, &threads->running)
        started |= thread_get(threads, *thread).site && order_is_at(threads, *thread, end->moment);
    if (end->exits) {
        bool waits = event_of_call(threads, hold.site, EVENT_LOCK, EVENT_READ_LOCK).kind;
        return uneven && waits ? RISK_PLAIN : RISK_NONE;
    }
    if (ir_inst(threads->program, end->moment.site)->op == IR_CALL && threads->jumps)
        return RISK_VAGUE;
    return started || uneven ? RISK_PLAIN : RISK_NONE;
}

HeldLocks threads_held_locks(Threads *threads)
{
    HeldLocks all = {0};
    VEC_EACH(site, &threads->lock_sites)
        vec_push(&all, (HeldLock){threads->settled ? RISK_NONE : RISK_VAGUE, .site = *site});
    RECORDS_EACH(End, end, &threads->ends) {
        IDSET_EACH(id, threads->sets, end->holds) {
            Token hold = token_get(threads, id.id);
            note(threads, &all, hold, end->moment, risk_at_end(threads, end, hold), false);
        }
    }
    RECORDS_EACH(Nesting, nesting, &threads->nestings) {
        if (nesting->same != ANSWER_ALWAYS)
            continue;
        Token hold = token_get(threads, nesting->outer);
        if (map_get(&threads->uneven, hold.site))
            note(threads, &all, hold, nesting->moment, RISK_PLAIN, true);
    }
    return all;
}
