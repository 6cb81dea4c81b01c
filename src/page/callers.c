/* Splits the calls of a function by their last sites, breadth first, for as long as the groups stay
 * few. Splitting loses no call, so the groups cover all but those of the sites left out at first.
 */
#include "page/builder.h"

enum {
    MOST_GROUPS = 8,
    MOST_SITES = 5,
};

/* The contexts in which the calls of `sites` are made. */
static IdVec outer_contexts(Facts *facts, IrFunctionId function, const IdVec *sites)
{
    IdVec contexts = facts_contexts_via(facts, function, sites->items, sites->count);
    VEC_EACH(site, sites) {
        IdVec outer = {0};
        VEC_EACH(context, &contexts)
            VEC_EACH(caller, facts_callers(facts, *context))
                if (caller->site == *site && caller->context)
                    vec_push(&outer, caller->context);
        ids_sort_unique(&outer);
        vec_free(&contexts);
        contexts = outer;
    }
    return contexts;
}

static IdVec next_sites(Facts *facts, IrFunctionId function, const IdVec *sites)
{
    IdVec contexts = outer_contexts(facts, function, sites);
    IdVec next = {0};
    VEC_EACH(context, &contexts) {
        if (!facts_callers(facts, *context)->count)
            vec_push(&next, 0);
        VEC_EACH(caller, facts_callers(facts, *context))
            vec_push(&next, caller->site);
    }
    ids_sort_unique(&next);
    vec_free(&contexts);
    return next;
}

static CallGroup extended(const IdVec *sites, IrValue site)
{
    CallGroup group = {0};
    VEC_EACH(inner, sites)
        vec_push(&group.sites, *inner);
    vec_push(&group.sites, site);
    return group;
}

static void split_once(Facts *facts, IrFunctionId function, CallGroups *groups)
{
    CallGroups split = {.more = groups->more};
    for (uint32_t i = 0; i < groups->groups.count; i++) {
        IdVec *sites = &groups->groups.items[i].sites;
        IdVec next =
            sites->count && !vec_last(sites) ? (IdVec){0} : next_sites(facts, function, sites);
        uint32_t room = MOST_GROUPS - split.groups.count - (groups->groups.count - i - 1);
        if (!sites->count && next.count > room) {
            split.more = next.count - room;
            next.count = room;
        }
        if (next.count && next.count <= room) {
            VEC_EACH(site, &next)
                vec_push(&split.groups, extended(sites, *site));
            vec_free(sites);
        } else {
            vec_push(&split.groups, groups->groups.items[i]);
        }
        vec_free(&next);
    }
    vec_free(&groups->groups);
    *groups = split;
}

CallGroups callers_group(Facts *facts, IrFunctionId function)
{
    CallGroups groups = {0};
    if (!facts_contexts(facts, function)->count)
        return groups;
    vec_push(&groups.groups, (CallGroup){0});
    for (int i = 0; i < MOST_SITES; i++)
        split_once(facts, function, &groups);
    VEC_EACH(group, &groups.groups)
        group->contexts =
            facts_contexts_via(facts, function, group->sites.items, group->sites.count);
    return groups;
}

/* Each call is [file, line, function], or null from outside. */
json_t *callers_json(const IrProgram *program, const CallGroups *groups)
{
    json_t *all = json_array();
    VEC_EACH(group, &groups->groups) {
        json_t *calls = json_array();
        VEC_EACH(site, &group->sites) {
            json_t *call = *site ? builder_place(ir_inst(program, *site)->position) : json_null();
            if (*site)
                json_array_append_new(call, json_integer(ir_function_of(program, *site)));
            json_array_append_new(calls, call);
        }
        json_array_append_new(all, calls);
    }
    return json_pack("{so sI}", "callers", all, "more_callers", (json_int_t)groups->more);
}

void callers_clear(CallGroups *groups)
{
    VEC_EACH(group, &groups->groups) {
        vec_free(&group->sites);
        vec_free(&group->contexts);
    }
    vec_free(&groups->groups);
}
