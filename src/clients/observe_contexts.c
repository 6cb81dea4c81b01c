/* One recorded string stands for several of the analysis's: a run cannot tell the copies of a call
 * apart, nor a call of unknown code from one that enters an escaped function. */
#include "clients/observe_contexts.h"

typedef struct {
    Facts *facts;
    const Profile *profile;
    const IdVec *outside;
    IrFunctionId function;
    const CallString *string;
    IrValue sites[PROFILE_HEAP_DEPTH + 1];
    IdVec found;
} Search;

static void add_contexts(Search *search, uint32_t count)
{
    IdVec some = facts_contexts_via(search->facts, search->function, search->sites, count);
    VEC_EACH(context, &some)
        vec_push(&search->found, *context);
    vec_free(&some);
}

static void add_from_outside(Search *search, uint32_t count)
{
    VEC_EACH(site, search->outside) {
        search->sites[count] = *site;
        add_contexts(search, count + 1);
    }
}

static bool may_call_unknown(const Search *search, IrValue call)
{
    const IrProgram *program = search->profile->program;
    return !ir_direct_callee(program, ir_inst(program, call)) &&
           facts_callees(search->facts, (Point){.inst = call})->unknown;
}

/* Recurses once for each call of the string. */
static void choose_site(Search *search, uint32_t index)
{
    const CallString *string = search->string;
    if (index == string->count) {
        if (string->cut == PROFILE_CUT_DEPTH || string->cut == PROFILE_CUT_ANY)
            add_contexts(search, index);
        else
            add_from_outside(search, index);
        return;
    }
    IrValue copy = string->calls[index];
    do {
        if (may_call_unknown(search, copy))
            add_from_outside(search, index);
        search->sites[index] = copy;
        choose_site(search, index + 1);
        copy = search->profile->next_inst[copy];
    } while (copy != string->calls[index]);
}

IdVec observed_contexts(Facts *facts, const Profile *profile, const IdVec *outside,
                        IrFunctionId function, CallStringId string)
{
    Search search = {facts, profile, outside, function, .string = profile_string(profile, string)};
    choose_site(&search, 0);
    ids_sort_unique(&search.found);
    return search.found;
}

IdVec observed_outside_sites(const IrProgram *program)
{
    IdVec sites = {0};
    vec_push(&sites, 0);
    for (IrValue value = 1; value < program->insts.count; value++)
        if (ir_inst(program, value)->op == IR_CALL && !ir_inst(program, value)->origin)
            vec_push(&sites, value);
    return sites;
}
