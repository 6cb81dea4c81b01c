/* A string that no unwanted context has as its start stays so when it is made longer, so the search
 * ends at the first call that only wanted ones have, and goes on to the entry by any way. */
#include "check/call_strings.h"

#include "check/code.h"

enum {
    MOST_CALLS = 32,
    MOST_CONTEXTS = 128,
    MOST_WORK = 200000,
};

typedef struct {
    Facts *facts;
    Links way; /* From the inside outward. */
    uint32_t work;
} Separation;

static bool has(const IdVec *ids, uint32_t id)
{
    uint32_t at = ids_lower_bound(ids, id);
    return at < ids->count && ids->items[at] == id;
}

static IdVec callers_at(Separation *separation, const IdVec *contexts, IrValue site)
{
    IdVec found = {0};
    VEC_EACH(context, contexts) {
        const Callers *callers = facts_callers(separation->facts, *context);
        separation->work += callers->count;
        VEC_EACH(caller, callers)
            if (caller->site == site)
                vec_push(&found, caller->context);
    }
    ids_sort_unique(&found);
    return found;
}

/* Whether the way, which has led out to `context`, can be made longer to leave all of `unwanted`.
 */
static bool separate(Separation *separation, ContextId context, const IdVec *unwanted)
{
    if (!unwanted->count)
        return true;
    if (has(unwanted, context) || separation->way.count == MOST_CALLS)
        return false;
    VEC_EACH(caller, facts_callers(separation->facts, context)) {
        if (!caller->site || separation->work > MOST_WORK)
            continue;
        IdVec outer = callers_at(separation, unwanted, caller->site);
        vec_push(&separation->way, (Link){context, *caller});
        bool found = separate(separation, caller->context, &outer);
        vec_free(&outer);
        if (found)
            return true;
        separation->way.count--;
    }
    return false;
}

ContextId call_strings_separate(Facts *facts, IdVec *wanted, IdVec *unwanted, IdVec *calls)
{
    ids_sort_unique(wanted);
    ids_sort_unique(unwanted);
    Separation separation = {.facts = facts};
    ContextId found = 0;
    for (uint32_t i = 0; i < wanted->count && !found; i++)
        found = separate(&separation, wanted->items[i], unwanted) ? wanted->items[i] : 0;
    VEC_EACH(link, &separation.way)
        vec_push(calls, link->caller.site);
    if (found)
        call_strings_example(
            facts, separation.way.count ? vec_last(&separation.way).caller.context : found,
            &(Links){0}, calls);
    vec_free(&separation.way);
    return found;
}

/* A context's first caller is the one by which it was found, so those lead to an entry. */
void call_strings_example(Facts *facts, ContextId context, const Links *preferred, IdVec *calls)
{
    while (context && calls->count < MOST_CALLS) {
        Caller caller = facts_callers(facts, context)->items[0];
        VEC_EACH(link, preferred)
            if (link->callee == context && link->caller.context != context)
                caller = link->caller;
        if (!caller.site)
            return;
        vec_push(calls, caller.site);
        context = caller.context;
    }
}

/* For each function that leads to one of the contexts within `most` calls, one more than the least
 * number of them. */
static Map distances_from(Facts *facts, const IdVec *contexts, uint32_t most, IdVec *functions)
{
    Map distances = {0};
    Map seen = {0};
    IdVec open = {0};
    VEC_EACH(context, contexts)
        code_open_once(&open, &seen, *context);
    for (uint32_t calls = 0, next = 0; calls <= most; calls++) {
        for (uint32_t end = MIN(open.count, MOST_CONTEXTS); next < end; next++) {
            IrFunctionId function = facts_context_function(facts, open.items[next]);
            if (!map_get(&distances, function)) {
                map_put(&distances, function, calls + 1);
                vec_push(functions, function);
            }
            const Callers *callers = facts_callers(facts, open.items[next]);
            for (uint32_t i = 0; i < MIN(callers->count, MOST_CONTEXTS); i++)
                if (callers->items[i].site)
                    code_open_once(&open, &seen, callers->items[i].context);
        }
    }
    map_free(&seen);
    vec_free(&open);
    return distances;
}

bool call_strings_meet(Facts *facts, IrValue call, ContextId context, uint32_t most)
{
    IdVec functions = {0};
    const IdVec *own = facts_contexts(facts, ir_function_of(facts_program(facts), call));
    Map from_call = distances_from(facts, own, most, &functions);
    functions.count = 0;
    Map from_context = distances_from(facts, &(IdVec){&context, 1, 1}, most, &functions);
    bool meet = false;
    VEC_EACH(function, &functions) {
        uint32_t distance = map_get(&from_call, *function);
        meet |= distance && distance + map_get(&from_context, *function) - 2 <= most;
    }
    map_free(&from_call);
    map_free(&from_context);
    vec_free(&functions);
    return meet;
}
