/* Makes clones, and renames them when a call returns or a loop goes round.
 *
 * A clone that did not exist when the call or loop began is *fresh*. Only what was written since
 * can point to it, so renaming it there renames it everywhere. That keeps an activation's names
 * free of its callers, and lets the newest block of a loop be updated strongly. */
#include "flow/engine.h"

enum {
    MOST_RETURNED_NAMES = 48
};

typedef struct {
    Flow *flow;
    Memory before;
    Map names;   /* From a fresh clone to its new name. */
    IdVec found; /* The fresh clones that something points to. */
} Sweep;

/* The first of `count` variants that is not in use, or else the old one. */
static AreaId free_name(Flow *flow, Memory memory, CloneName name, uint32_t count)
{
    for (name.variant = 0; name.variant < count; name.variant++)
        if (!states_get(flow, memory, areas_clone(flow, name)))
            return areas_clone(flow, name);
    name.variant = VARIANT_OLD;
    return areas_clone(flow, name);
}

/* Adds instances to a clone, which may have some already. */
static void add_instances(Frame *frame, State *state, AreaId clone, Allocation allocation)
{
    Flow *flow = frame->flow;
    uint32_t old = states_get(flow, state->memory, clone);
    if (old)
        allocation.flags |= ALLOCATION_MANY;
    if (allocation.flags & ALLOCATION_MANY)
        bitmap_add(&flow->ever_many, clone);
    uint32_t added = interner_add(&flow->allocations, &allocation);
    state->memory =
        states_put(flow, state->memory, clone, states_merge_entry(flow, clone, old, added, NULL));
    state->written = flow_with(flow, state->written, clone);
    frame->activation->touched = flow_with(flow, frame->activation->touched, clone);
}

ValueId clones_allocate(Frame *frame, IrValue site, Range size, ContentId content)
{
    Flow *flow = frame->flow;
    AreaId clone = free_name(flow, frame->state.memory, (CloneName){.site = site}, CLONE_VARIANTS);
    if (!clone)
        return value_of_pointer(flow->values, VALUE_ELSEWHERE, NULL, 0);
    if (size.high < CONTENT_END)
        content = content_fill(flow->values, content, (uint32_t)size.high, CONTENT_END, VALUE_ANY);
    /* A slot that is sized at run time ends with its scope, and the next may get its address. */
    const IrInst *inst = ir_inst(flow->program, site);
    uint32_t flags = inst->op == IR_SLOT && inst->operands.count ? ALLOCATION_MAY_BE_FREED : 0;
    add_instances(frame, &frame->state, clone, (Allocation){content, flags, size});
    Pointee start = pointee_at(clone, range_of(0));
    return value_of_pointer(flow->values, 0, &start, 1);
}

static bool is_fresh(const Sweep *sweep, AreaId area)
{
    return area_is_clone(sweep->flow, area) && !states_get(sweep->flow, sweep->before, area);
}

static AreaId find(void *context, AreaId area)
{
    Sweep *sweep = context;
    if (!map_get(&sweep->names, area) && is_fresh(sweep, area) &&
        areas_name(sweep->flow, area).variant != VARIANT_DEAD) {
        map_put(&sweep->names, area, area);
        vec_push(&sweep->found, area);
    }
    return area;
}

static AreaId new_name(void *context, AreaId area)
{
    AreaId name = map_get(&((Sweep *)context)->names, area);
    return name ? name : area;
}

static void search_area(Sweep *sweep, Memory memory, AreaId area)
{
    ContentId content = states_content(sweep->flow, memory, area);
    if (content)
        content_renamed(sweep->flow->values, content, &(Renaming){find, sweep});
}

static void drop(Flow *flow, State *state, IdVec *clones)
{
    VEC_EACH(clone, clones)
        state->memory = states_put(flow, state->memory, *clone, 0);
    state->written = idset_minus(flow->sets, state->written, idset_from(flow->sets, clones));
}

/* Drops the fresh clones that nothing points to. The program may still reach them by ways that are
 * not tracked, but those read as unknown. */
static void collect(Sweep *sweep, State *state, const ValueId *roots, uint32_t root_count)
{
    Flow *flow = sweep->flow;
    bool any_fresh = false;
    IDSET_EACH(area, flow->sets, state->written)
        any_fresh = any_fresh || is_fresh(sweep, area.id);
    if (!any_fresh)
        return;
    for (uint32_t i = 0; i < root_count; i++)
        value_renamed(flow->values, roots[i], &(Renaming){find, sweep});
    IDSET_EACH(area, flow->sets, state->written)
        if (!is_fresh(sweep, area.id))
            search_area(sweep, state->memory, area.id);
    for (uint32_t i = 0; i < sweep->found.count; i++)
        search_area(sweep, state->memory, sweep->found.items[i]);
    IdVec lost = {0};
    IDSET_EACH(area, flow->sets, state->written)
        if (is_fresh(sweep, area.id) && !map_get(&sweep->names, area.id))
            vec_push(&lost, area.id);
    drop(flow, state, &lost);
    vec_free(&lost);
    flow->steps += idset_size(flow->sets, state->written);
}

static void release(Sweep *sweep)
{
    map_free(&sweep->names);
    vec_free(&sweep->found);
}

static Allocation renamed_allocation(Sweep *sweep, Memory memory, AreaId clone)
{
    Allocation allocation = *states_allocation(sweep->flow, memory, clone);
    allocation.content =
        content_renamed(sweep->flow->values, allocation.content, &(Renaming){new_name, sweep});
    return allocation;
}

static uint32_t renamed_entry(Sweep *sweep, Memory memory, AreaId area)
{
    uint32_t entry = states_get(sweep->flow, memory, area);
    if (!entry || !sweep->names.count)
        return entry;
    if (!area_is_clone(sweep->flow, area))
        return content_renamed(sweep->flow->values, entry, &(Renaming){new_name, sweep});
    Allocation allocation = renamed_allocation(sweep, memory, area);
    return interner_add(&sweep->flow->allocations, &allocation);
}

/* Brings what `from` wrote into `to`, under the new names. */
static void transfer(Frame *frame, Sweep *sweep, State from, State *to)
{
    Flow *flow = frame->flow;
    IdSet moved = idset_from(flow->sets, &sweep->found);
    IdSet staying = idset_minus(flow->sets, from.written, moved);
    IDSET_EACH(area, flow->sets, staying)
        to->memory =
            states_put(flow, to->memory, area.id, renamed_entry(sweep, from.memory, area.id));
    to->written = idset_union(flow->sets, to->written, staying);
    frame->activation->touched = idset_union(flow->sets, frame->activation->touched, staying);
    IDSET_EACH(area, flow->sets, moved)
        if (states_get(flow, from.memory, area.id))
            add_instances(frame, to, new_name(sweep, area.id),
                          renamed_allocation(sweep, from.memory, area.id));
}

/* At a loop's head: the clones that the loop has made join the old ones of their kind. */
void clones_age(Frame *frame, Memory before, Arrival *arrival, uint32_t phi_count)
{
    Flow *flow = frame->flow;
    Sweep sweep = {flow, .before = before};
    collect(&sweep, &arrival->state, arrival->phis, phi_count);
    State from = arrival->state;
    VEC_EACH(clone, &sweep.found)
        map_put(&sweep.names, *clone, free_name(flow, before, areas_name(flow, *clone), 0));
    drop(flow, &arrival->state, &sweep.found);
    if (sweep.found.count)
        transfer(frame, &sweep, from, &arrival->state);
    for (uint32_t i = 0; sweep.found.count && i < phi_count; i++)
        arrival->phis[i] =
            value_renamed(flow->values, arrival->phis[i], &(Renaming){new_name, &sweep});
    release(&sweep);
}

/* The next call reuses the names of the slots, perhaps at other addresses, so the pointers that
 * are left dangling get a name of their own. */
static void end_slots(Flow *flow, Memory input, Outcome *outcome)
{
    Sweep sweep = {flow, .before = input};
    State *state = &outcome->state;
    IDSET_EACH(area, flow->sets, state->written) {
        if (!is_fresh(&sweep, area.id) || areas_object(flow, area.id)->kind != OBJECT_STACK)
            continue;
        CloneName dead = {areas_name(flow, area.id).site, .variant = VARIANT_DEAD};
        map_put(&sweep.names, area.id, areas_clone(flow, dead));
        vec_push(&sweep.found, area.id);
    }
    drop(flow, state, &sweep.found);
    if (sweep.names.count) {
        IDSET_EACH(area, flow->sets, state->written) {
            uint32_t entry = renamed_entry(&sweep, state->memory, area.id);
            if (entry != states_get(flow, state->memory, area.id))
                state->memory = states_put(flow, state->memory, area.id, entry);
        }
        outcome->result =
            value_renamed(flow->values, outcome->result, &(Renaming){new_name, &sweep});
    }
    release(&sweep);
}

/* Where an allocation has failed, its block must not exist: it would spoil, as never set, what the
 * other path writes into it. */
void clones_drop_unused(Frame *frame, IrBlockId next)
{
    Flow *flow = frame->flow;
    const Plan *plan = frame->plan;
    uint32_t position =
        MIN(plan_block(plan, next)->position, plan_block(plan, frame->block)->position + 1);
    IdVec roots = {0};
    IR_EACH(value, plan->function->insts) {
        bool needed = *frame_slot(frame, plan->last_uses, value) >= position ||
                      ir_inst(flow->program, value)->op == IR_SLOT;
        if (needed && plan_dominates(plan, ir_inst(flow->program, value)->block, frame->block) &&
            frame_value(frame, value) > VALUE_ZERO_BYTE)
            vec_push(&roots, frame_value(frame, value));
    }
    flow->steps += plan->function->insts.count / VALUES_PER_STEP;
    Sweep sweep = {flow, .before = frame->activation->input};
    collect(&sweep, &frame->state, roots.items, roots.count);
    release(&sweep);
    vec_free(&roots);
}

/* As a function returns: its frame is gone, and so are the blocks that it lost. */
void clones_leave(Flow *flow, Memory input, Outcome *outcome)
{
    Sweep sweep = {flow, .before = input};
    end_slots(flow, input, outcome);
    collect(&sweep, &outcome->state, &outcome->result, 1);
    release(&sweep);
}

static void choose_names(Sweep *sweep, Memory taken, IrValue site, Naming naming)
{
    Flow *flow = sweep->flow;
    bool too_many = sweep->found.count > MOST_RETURNED_NAMES;
    VEC_EACH(clone, &sweep->found) {
        CloneName name = areas_name(flow, *clone);
        name.closed |=
            naming == NAMING_FEW && idset_size(flow->sets, areas_objects(flow, *clone)) == 1;
        name = too_many ? (CloneName){name.site, .closed = true} : areas_returned(flow, name, site);
        bool old = naming == NAMING_ONE || too_many || name.variant == VARIANT_OLD;
        AreaId chosen = free_name(flow, taken, name,
                                  old                    ? 0
                                  : naming == NAMING_FEW ? 2
                                                         : CLONE_VARIANTS);
        map_put(&sweep->names, *clone, chosen);
        taken = states_put(flow, taken, chosen, 1);
    }
}

/* Does to the frame's state what a callee did that was given `input`. Returns its result. */
ValueId clones_return(Frame *frame, IrValue site, Memory input, Outcome outcome, Naming naming)
{
    Flow *flow = frame->flow;
    frame->state.live = outcome.state.live;
    if (!outcome.state.live)
        return 0;
    states_forget(flow, &frame->state, outcome.state.forgotten);
    Sweep sweep = {flow, .before = input};
    Memory taken = frame->state.memory;
    IDSET_EACH(area, flow->sets, outcome.state.written) {
        if (is_fresh(&sweep, area.id))
            vec_push(&sweep.found, area.id);
        else if (area_is_clone(flow, area.id) && !states_get(flow, taken, area.id))
            taken = states_put(flow, taken, area.id, 1);
    }
    choose_names(&sweep, taken, site, naming);
    transfer(frame, &sweep, outcome.state, &frame->state);
    ValueId result = value_renamed(flow->values, outcome.result, &(Renaming){new_name, &sweep});
    release(&sweep);
    return result;
}
