/* Lists some of the call strings that lead to a group of contexts.
 *
 * They are the paths of a graph, so there may be exponentially many, or no end of them. Each branch
 * of the walk yields one, so the work is bounded by how many are listed and how long they get. */
#include "clients/ask_question.h"

enum {
    LENGTH_LIMIT = 64,
    COUNT_LIMIT = 1000
};

typedef struct {
    const Facts *facts;
    Outcome *outcome;
    uint32_t limit, repeats_left;
    IdVec sites;
    ContextId path[LENGTH_LIMIT];
} Walk;

static void add_string(Walk *walk, bool cut)
{
    Outcome *outcome = walk->outcome;
    VEC_EACH(known, &outcome->calls) {
        bool same = known->cut == cut && known->sites.count == walk->sites.count;
        for (uint32_t i = 0; same && i < known->sites.count; i++)
            same = known->sites.items[i] == walk->sites.items[i];
        if (same) {
            /* Trips of a loop repeat a string. They count, or the walk would have no bound. */
            outcome->more_calls |= !--walk->repeats_left;
            return;
        }
    }
    if (outcome->calls.count == walk->limit) {
        outcome->more_calls = true;
        return;
    }
    CallChain call = {.cut = cut};
    VEC_EACH(site, &walk->sites)
        vec_push(&call.sites, *site);
    vec_push(&outcome->calls, call);
}

static void walk_from(Walk *walk, ContextId context)
{
    bool cut = walk->sites.count == LENGTH_LIMIT;
    for (uint32_t i = 0; i < walk->sites.count; i++)
        cut |= walk->path[i] == context;
    const Callers *callers = facts_callers(walk->facts, context);
    if (cut || !callers->count) {
        add_string(walk, cut);
        return;
    }
    walk->path[walk->sites.count] = context;
    for (uint32_t i = 0; i < callers->count && !walk->outcome->more_calls; i++) {
        Caller caller = callers->items[i];
        if (!caller.site) {
            add_string(walk, false);
            continue;
        }
        vec_push(&walk->sites, caller.site);
        walk_from(walk, caller.context);
        walk->sites.count--;
    }
}

void ask_list_call_strings(const Report *report, Outcome *outcome)
{
    uint32_t limit = report->limit ? MIN(report->limit, COUNT_LIMIT) : COUNT_LIMIT;
    Walk walk = {report->facts, outcome, limit, .repeats_left = COUNT_LIMIT};
    VEC_EACH(context, &outcome->contexts)
        if (!outcome->more_calls)
            walk_from(&walk, *context);
    vec_free(&walk.sites);
}
