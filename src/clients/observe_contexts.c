/* One recorded string stands for several of the analysis's: a run cannot tell the copies of a call
 * apart, nor a call of unknown code from one that enters an escaped function. */
#include "clients/observe_contexts.h"

typedef struct {
    Facts *facts;
    const Profile *profile;
    IrFunctionId function;
    const CallString *string;
    IrValue sites[PROFILE_HEAP_DEPTH + 1];
    IdVec found;
} Search;

static void add_contexts(Search *search, uint32_t count, bool from_outside)
{
    search->sites[count] = 0;
    IdVec some =
        facts_contexts_via(search->facts, search->function, search->sites, count + from_outside);
    VEC_EACH(context, &some)
        vec_push(&search->found, *context);
    vec_free(&some);
}

static bool may_call_unknown(const Search *search, IrValue call)
{
    const IrProgram *program = search->profile->program;
    return !ir_direct_callee(program, ir_inst(program, call)) &&
           facts_callees(search->facts, (Point){call, NULL})->unknown;
}

/* Recurses once for each call of the string. */
static void choose_site(Search *search, uint32_t index)
{
    const CallString *string = search->string;
    if (index == string->count) {
        add_contexts(search, index,
                     string->cut != PROFILE_CUT_DEPTH && string->cut != PROFILE_CUT_ANY);
        return;
    }
    IrValue copy = string->calls[index];
    do {
        if (may_call_unknown(search, copy))
            add_contexts(search, index, true);
        search->sites[index] = copy;
        choose_site(search, index + 1);
        copy = search->profile->next_inst[copy];
    } while (copy != string->calls[index]);
}

IdVec observed_contexts(Facts *facts, const Profile *profile, IrFunctionId function,
                        CallStringId string)
{
    Search search = {facts, profile, function, .string = profile_string(profile, string)};
    choose_site(&search, 0);
    ids_sort_unique(&search.found);
    return search.found;
}
