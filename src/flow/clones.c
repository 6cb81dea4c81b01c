/* Makes clones, and renames them when a call returns or a loop goes round.
 *
 * A clone that did not exist when the call or loop began is *fresh*. Only what was written since
 * can point to it, so renaming it there renames it everywhere. That keeps an activation's names
 * free of its callers, and lets the newest block of a loop be updated strongly. */
#include "flow/engine.h"

enum {
    MOST_RETURNED_NAMES = 48
};

/* The new name of a symbol for which none was left. */
static const AreaId NO_NAME = UINT32_MAX;

typedef struct {
    Flow *flow;
    Memory before;
    Map names;   /* From a fresh clone to its new name. */
    IdVec found; /* The fresh clones that something points to. */
    bool keeps_symbols;
    bool returns;       /* `before` is a callee's input. */
    bool may_be_unmade; /* What nothing points to may be from an allocation that failed. */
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
    if (old) {
        allocation.flags |= ALLOCATION_MANY;
        state->disturbed = flow_with(flow, state->disturbed, clone);
    }
    if (allocation.flags & ALLOCATION_MANY)
        bitmap_add(&flow->ever_many, clone);
    uint32_t added = interner_add(&flow->allocations, &allocation);
    state->memory = states_put(flow, state->memory, clone,
                               states_add_instances(flow, state->memory, clone, added));
    state->written = flow_with(flow, state->written, clone);
    frame->activation->touched = flow_with(flow, frame->activation->touched, clone);
}

/* `size` is a number of 64 bits, of at most POINTEE_FAR. */
ValueId clones_allocate(Frame *frame, IrValue site, ValueId size, ContentId content)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, site);
    uint32_t flags = ALLOCATION_MAY_BE_LIVE | ALLOCATION_NULL_INSIDE;
    if (inst->op == IR_SLOT && inst->operands.count)
        flags |= ALLOCATION_MAY_BE_REUSED;
    if (inst->op == IR_CALL && flow->options.thorough)
        flags |= ALLOCATION_OWED;
    AreaId clone =
        free_name(flow, frame->state.memory, (CloneName){.site = site}, budget_variants(flow));
    if (!clone) {
        losses_note(frame, frame->state.trail, site, 0, flags | ALLOCATION_UNTRACED);
        return value_of_pointer(flow->values, VALUE_ELSEWHERE, NULL, 0);
    }
    Number number = value_number(flow->values, size, 64);
    Range sizes = range_clip(number_signed(&number), 0, POINTEE_FAR);
    if (sizes.high < CONTENT_END)
        content = content_fill(flow->values, content, (uint32_t)sizes.high, CONTENT_END, VALUE_ANY);
    bool symbolic = flow_value(flow, size)->bounds && !range_is_constant(sizes);
    add_instances(frame, &frame->state, clone,
                  (Allocation){content, flags, sizes, symbolic ? size : VALUE_ANY, 0});
    Pointee start = pointee_at(clone, range_of(0));
    return value_of_pointer(flow->values, 0, &start, 1);
}

/* A name that the memory does not use yet; zero if none is left. */
AreaId clones_new_symbol(Flow *flow, Memory memory, IrValue site, uint32_t index)
{
    AreaId symbol =
        free_name(flow, memory, (CloneName){site, .symbol = index + 1}, budget_variants(flow));
    return states_get(flow, memory, symbol) ? 0 : symbol;
}

/* Replaces whatever the clone was. */
void clones_put(Frame *frame, AreaId clone, Allocation allocation)
{
    Flow *flow = frame->flow;
    frame->state.memory =
        states_put(flow, frame->state.memory, clone, interner_add(&flow->allocations, &allocation));
    frame->state.written = flow_with(flow, frame->state.written, clone);
    frame->activation->touched = flow_with(flow, frame->activation->touched, clone);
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

static void release(Sweep *sweep)
{
    map_free(&sweep->names);
    vec_free(&sweep->found);
}

static AreaId new_name(void *context, AreaId area)
{
    AreaId name = map_get(&((Sweep *)context)->names, area);
    return name == NO_NAME ? 0 : name ? name : area;
}

static void search_area(Sweep *sweep, Memory memory, AreaId area)
{
    ContentId content = states_content(sweep->flow, memory, area);
    Renaming finding = {find, .context = sweep};
    if (content)
        content_renamed(sweep->flow->values, content, &finding);
    if (content && area_is_clone(sweep->flow, area))
        value_renamed(sweep->flow->values, states_allocation(sweep->flow, memory, area)->extent,
                      &finding);
}

static void drop(Flow *flow, State *state, IdVec *clones)
{
    VEC_EACH(clone, clones)
        state->memory = states_put(flow, state->memory, *clone, 0);
    state->written = idset_minus(flow->sets, state->written, idset_from(flow->sets, clones));
}

void clones_forget_symbol(Frame *frame, AreaId symbol)
{
    drop(frame->flow, &frame->state, &(IdVec){&symbol, 1, 1});
}

/* Whether memory that was forgotten may be the program's own, and so hold its pointers. */
static bool hides_pointers(const Flow *flow, IdSet forgotten)
{
    IDSET_EACH(object, flow->sets, forgotten)
        if (object.id < flow->first_clone &&
            points_object(flow->points, object.id)->kind < OBJECT_LIBRARY)
            return true;
    return false;
}

static void note_loss(Frame *frame, const Sweep *sweep, const State *state, AreaId clone,
                      bool listed)
{
    Flow *flow = frame->flow;
    const Allocation *allocation = states_allocation(flow, state->memory, clone);
    if (!allocation || !(allocation->flags & ALLOCATION_OWED) ||
        (area_is_symbol(flow, clone) && !handles_may_be(flow, allocation->extent, false, 64)))
        return;
    const Object *object = areas_object(flow, clone);
    bool vague = sweep->may_be_unmade || object->escaped || object->racy ||
                 hides_pointers(flow, state->forgotten) ||
                 (listed && !(allocation->flags & ALLOCATION_MANY));
    losses_note(frame, state->trail, areas_name(flow, clone).site, clone,
                allocation->flags | (vague ? ALLOCATION_UNTRACED : 0));
}

/* A block that one of many others points to may have been freed along with that one, on a path
 * that the analysis cannot tell from this. */
static void note_losses(Frame *frame, const Sweep *sweep, const State *state, const IdVec *lost)
{
    Flow *flow = frame->flow;
    Sweep listed = {flow, .before = sweep->before};
    for (uint32_t i = 0; flow->options.thorough && i < lost->count; i++) {
        const Allocation *allocation = states_allocation(flow, state->memory, lost->items[i]);
        if (allocation && (allocation->flags & ALLOCATION_MANY))
            search_area(&listed, state->memory, lost->items[i]);
    }
    VEC_EACH(clone, lost)
        note_loss(frame, sweep, state, *clone, map_get(&listed.names, *clone));
    release(&listed);
}

/* The fresh clones that nothing points to. */
static IdVec find_unused(Sweep *sweep, const State *state, const ValueId *roots,
                         uint32_t root_count)
{
    Flow *flow = sweep->flow;
    IdVec unused = {0};
    bool any_fresh = false;
    IDSET_EACH(area, flow->sets, state->written)
        any_fresh = any_fresh || is_fresh(sweep, area.id);
    if (!any_fresh)
        return unused;
    for (uint32_t i = 0; i < root_count; i++)
        value_renamed(flow->values, roots[i], &(Renaming){find, .context = sweep});
    IDSET_EACH(area, flow->sets, state->written)
        if (!is_fresh(sweep, area.id))
            search_area(sweep, state->memory, area.id);
        else if (sweep->keeps_symbols && area_is_symbol(flow, area.id))
            find(sweep, area.id);
    for (uint32_t i = 0; i < sweep->found.count; i++)
        search_area(sweep, state->memory, sweep->found.items[i]);
    IDSET_EACH(area, flow->sets, state->written)
        if (is_fresh(sweep, area.id) && !map_get(&sweep->names, area.id))
            vec_push(&unused, area.id);
    flow->steps += idset_size(flow->sets, state->written) - unused.count;
    return unused;
}

/* Drops those. The program may still reach them by ways that are not tracked, but these read as
 * unknown. */
static void collect(Frame *frame, Sweep *sweep, State *state, const ValueId *roots,
                    uint32_t root_count)
{
    IdVec lost = find_unused(sweep, state, roots, root_count);
    if (!lost.count)
        return;
    note_losses(frame, sweep, state, &lost);
    drop(sweep->flow, state, &lost);
    vec_free(&lost);
}

static Allocation renamed_allocation(Flow *flow, const Renaming *renaming, Memory memory,
                                     AreaId clone)
{
    Allocation allocation = *states_allocation(flow, memory, clone);
    allocation.content = content_renamed(flow->values, allocation.content, renaming);
    allocation.extent = value_renamed(flow->values, allocation.extent, renaming);
    return allocation;
}

static uint32_t entry_after(Flow *flow, const Renaming *renaming, Memory memory, AreaId area)
{
    if (!area_is_clone(flow, area))
        return content_renamed(flow->values, states_get(flow, memory, area), renaming);
    Allocation allocation = renamed_allocation(flow, renaming, memory, area);
    return interner_add(&flow->allocations, &allocation);
}

static uint32_t renamed_entry(Sweep *sweep, Memory memory, AreaId area)
{
    uint32_t entry = states_get(sweep->flow, memory, area);
    return entry && sweep->names.count
               ? entry_after(sweep->flow, &(Renaming){new_name, .context = sweep}, memory, area)
               : entry;
}

/* Renames symbols in all that the function has written. */
void clones_rebase(Frame *frame, const Renaming *renaming)
{
    Flow *flow = frame->flow;
    Memory *memory = &frame->state.memory;
    IDSET_EACH(area, flow->sets, frame->state.written) {
        ContentId content = states_content(flow, *memory, area.id);
        if (content &&
            (content_has_bounds(flow->values, content) ||
             (area_is_clone(flow, area.id) &&
              flow_value(flow, states_allocation(flow, *memory, area.id)->extent)->bounds)))
            *memory =
                states_put(flow, *memory, area.id, entry_after(flow, renaming, *memory, area.id));
    }
    flow->steps += idset_size(flow->sets, frame->state.written) / VALUES_PER_STEP;
}

/* Two symbols cannot share a name, so the second goes. */
static AreaId claim(Flow *flow, Memory *taken, AreaId name)
{
    if (area_is_symbol(flow, name) && states_get(flow, *taken, name))
        return NO_NAME;
    *taken = states_put(flow, *taken, name, 1);
    return name;
}

/* A callee that was analysed for a wider input knows less than its caller about what it left as it
 * was: whether a block is live, how large it is, and which of its bytes were set. The entries are
 * what the callee left, what the caller had, and what the callee was given. */
static uint32_t undisturbed(Flow *flow, uint32_t entry, uint32_t own, uint32_t assumed)
{
    enum {
        LIFETIME = ALLOCATION_MAY_BE_FREED | ALLOCATION_MAY_BE_LIVE | ALLOCATION_OWED |
                   ALLOCATION_FREED_VAGUELY | ALLOCATION_MANY
    };
    if (!entry || !own || !assumed || own == assumed)
        return entry;
    Allocation allocation = *(const Allocation *)interner_get(&flow->allocations, entry);
    Allocation before = *(const Allocation *)interner_get(&flow->allocations, own);
    /* A handle takes the callee's state. Any other symbol is still the caller's number. */
    if (before.flags >> ALLOCATION_STATE_SHIFT)
        return entry;
    if (!(before.flags & (ALLOCATION_MAY_BE_LIVE | ALLOCATION_MAY_BE_FREED)))
        return own;
    ContentId set = content_set_like(flow->values, allocation.content, before.content);
    before.content =
        content_with_notes(flow->values, set, content_notes(flow->values, allocation.content));
    before.flags = (before.flags & LIFETIME) | (allocation.flags & ~LIFETIME);
    return interner_add(&flow->allocations, &before);
}

/* Brings what `from` wrote into `to`, under the new names. */
static void transfer(Frame *frame, Sweep *sweep, State from, State *to)
{
    Flow *flow = frame->flow;
    IdSet moved = idset_from(flow->sets, &sweep->found);
    IdSet staying = idset_minus(flow->sets, from.written, moved);
    IDSET_EACH(area, flow->sets, staying) {
        uint32_t entry = renamed_entry(sweep, from.memory, area.id);
        if (sweep->returns && flow->options.thorough && area_is_clone(flow, area.id) &&
            !idset_has(flow->sets, from.disturbed, area.id))
            entry = undisturbed(flow, entry, states_get(flow, to->memory, area.id),
                                states_get(flow, sweep->before, area.id));
        to->memory = states_put(flow, to->memory, area.id, entry);
    }
    to->disturbed = idset_union(flow->sets, to->disturbed,
                                idset_intersect(flow->sets, from.disturbed, staying));
    to->written = idset_union(flow->sets, to->written, staying);
    frame->activation->touched = idset_union(flow->sets, frame->activation->touched, staying);
    Renaming renaming = {new_name, .context = sweep};
    IDSET_EACH(area, flow->sets, moved) {
        const Allocation *allocation = states_allocation(flow, from.memory, area.id);
        if (allocation && new_name(sweep, area.id))
            add_instances(frame, to, new_name(sweep, area.id),
                          renamed_allocation(flow, &renaming, from.memory, area.id));
        else if (allocation)
            losses_note(frame, to->trail, areas_name(flow, area.id).site, area.id,
                        allocation->flags | ALLOCATION_UNTRACED);
    }
}

/* At a loop's head: the clones that the loop has made join the old ones of their kind. */
void clones_age(Frame *frame, Memory before, Arrival *arrival, uint32_t phi_count)
{
    Flow *flow = frame->flow;
    Sweep sweep = {flow, .before = before};
    collect(frame, &sweep, &arrival->state, arrival->phis, phi_count);
    State from = arrival->state;
    Memory taken = before;
    VEC_EACH(clone, &sweep.found)
        map_put(&sweep.names, *clone,
                claim(flow, &taken, free_name(flow, before, areas_name(flow, *clone), 0)));
    drop(flow, &arrival->state, &sweep.found);
    if (sweep.found.count)
        transfer(frame, &sweep, from, &arrival->state);
    for (uint32_t i = 0; sweep.found.count && i < phi_count; i++)
        arrival->phis[i] =
            value_renamed(flow->values, arrival->phis[i], &(Renaming){new_name, .context = &sweep});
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
            value_renamed(flow->values, outcome->result, &(Renaming){new_name, .context = &sweep});
    }
    release(&sweep);
}

/* The values at the end of `block` that code from `position` on may use. */
static IdVec needed_values(Frame *frame, IrBlockId block, uint32_t position)
{
    Flow *flow = frame->flow;
    const Plan *plan = frame->plan;
    IdVec values = {0};
    IR_EACH(value, plan->function->insts) {
        bool needed = *frame_slot(frame, plan->last_uses, value) >= position ||
                      ir_inst(flow->program, value)->op == IR_SLOT;
        if (needed && plan_dominates(plan, ir_inst(flow->program, value)->block, block) &&
            frame_value(frame, value) > VALUE_ZERO_BYTE)
            vec_push(&values, frame_value(frame, value));
    }
    flow->steps += plan->function->insts.count / VALUES_PER_STEP;
    return values;
}

/* Where an allocation has failed, its block must not exist: it would spoil, as never set, what the
 * other path writes into it. */
void clones_drop_unused(Frame *frame, IrBlockId next)
{
    const Plan *plan = frame->plan;
    IdVec roots = needed_values(
        frame, frame->block,
        MIN(plan_block(plan, next)->position, plan_block(plan, frame->block)->position + 1));
    Sweep sweep = {frame->flow, .before = frame->activation->input, .keeps_symbols = true,
                   .may_be_unmade = true};
    collect(frame, &sweep, &frame->state, roots.items, roots.count);
    release(&sweep);
    vec_free(&roots);
}

/* The fresh clones that the frame's state will not use once it has gone along an edge. */
IdVec clones_unused_after(Frame *frame, IrBlockId from, IrBlockId to)
{
    IdVec roots = needed_values(frame, from, plan_block(frame->plan, to)->position);
    Sweep sweep = {frame->flow, .before = frame->activation->input};
    IdVec unused = find_unused(&sweep, &frame->state, roots.items, roots.count);
    release(&sweep);
    vec_free(&roots);
    return unused;
}

/* As a function returns: its frame is gone, and so are the blocks that it lost. */
void clones_leave(Frame *frame, Outcome *outcome)
{
    Sweep sweep = {frame->flow, .before = frame->activation->input};
    end_slots(frame->flow, sweep.before, outcome);
    collect(frame, &sweep, &outcome->state, &outcome->result, 1);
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
        name = too_many ? (CloneName){name.site, .closed = true, .symbol = name.symbol}
                        : areas_returned(flow, name, site);
        bool old = naming == NAMING_ONE || too_many || name.variant == VARIANT_OLD;
        AreaId chosen = free_name(flow, taken, name,
                                  old                    ? 0
                                  : naming == NAMING_FEW ? 2
                                                         : budget_variants(flow));
        map_put(&sweep->names, *clone, claim(flow, &taken, chosen));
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
    Sweep sweep = {flow, .before = input, .returns = true};
    Memory taken = frame->state.memory;
    IDSET_EACH(area, flow->sets, outcome.state.written) {
        if (is_fresh(&sweep, area.id))
            vec_push(&sweep.found, area.id);
        else if (area_is_clone(flow, area.id) && !states_get(flow, taken, area.id))
            taken = states_put(flow, taken, area.id, 1);
    }
    choose_names(&sweep, taken, site, naming);
    transfer(frame, &sweep, outcome.state, &frame->state);
    ValueId result =
        value_renamed(flow->values, outcome.result, &(Renaming){new_name, .context = &sweep});
    release(&sweep);
    return result;
}
