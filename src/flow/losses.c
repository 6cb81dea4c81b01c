/* Heap blocks that may be leaked: those that were dropped while still owed, and those that remain
 * where the analysis stops following them. What a process still holds when it exits is no leak. */
#include "flow/engine.h"

/* The clone may be zero for a block that got no name at all. */
void losses_note(Frame *frame, Trail trail, IrValue site, AreaId clone, uint32_t flags)
{
    if (frame->flow->options.thorough && (flags & ALLOCATION_OWED))
        vec_push(&frame->activation->losses, (Dropped){site, clone, flags, trail});
}

static bool has_flag(Frame *frame, AreaId area, uint32_t flag)
{
    const Allocation *allocation =
        area_is_clone(frame->flow, area) ? memory_allocation(frame, area) : NULL;
    return allocation && (allocation->flags & flag);
}

static void flag_owed(Frame *frame, AreaId area, uint32_t flags)
{
    if (!has_flag(frame, area, ALLOCATION_OWED))
        return;
    Allocation allocation = *memory_allocation(frame, area);
    allocation.flags |= flags;
    memory_put_allocation(frame, area, allocation);
}

/* A block with this content is freed. Its links that may be null are those of a list or a tree. */
void losses_see_free(Frame *frame, ContentId id)
{
    Flow *flow = frame->flow;
    const Content *content = content_get(flow->values, id);
    for (uint32_t i = 0; flow->options.thorough && i < content->count; i++) {
        const Value *link = flow_value(flow, content->pieces[i].value);
        for (uint32_t j = 0; (link->flags & VALUE_NULL) && j < link->count; j++)
            flag_owed(frame, (AreaId)link->pointees[j].block, ALLOCATION_ORPHANED);
    }
}

/* A tree is freed from its leaves, so there its end is met before any free. */
static bool is_being_freed(Frame *frame, AreaId node)
{
    Flow *flow = frame->flow;
    IrFunctionId function = frame->activation->function;
    return has_flag(frame, node, ALLOCATION_ORPHANED) ||
           (area_is_clone(flow, node) && points_is_recursive(flow->points, function) &&
            idset_meets(flow->sets, areas_objects(flow, node),
                        areas_changed_by(flow, function, true)));
}

/* A list that is being freed has come to its end, so what seems to be left of it may not exist. */
static void doubt_rest(Frame *frame, AreaId node)
{
    Flow *flow = frame->flow;
    IdVec open = {0};
    vec_push(&open, node);
    while (open.count) {
        AreaId area = vec_pop(&open);
        if (!has_flag(frame, area, ALLOCATION_OWED) || has_flag(frame, area, ALLOCATION_UNTRACED))
            continue;
        flag_owed(frame, area, ALLOCATION_UNTRACED);
        const Content *content = content_get(flow->values, memory_allocation(frame, area)->content);
        for (uint32_t i = 0; i < content->count; i++) {
            const Value *link = flow_value(flow, content->pieces[i].value);
            for (uint32_t j = 0; j < link->count; j++)
                vec_push(&open, (AreaId)link->pointees[j].block);
        }
    }
    vec_free(&open);
}

/* A test has shown that a pointer is null. If paths were merged before, its block may never have
 * been made on this one, so that losing it says nothing. The pointer of a walk through a list has
 * many blocks, or one that stands for many, and those are there all the same. */
void losses_see_null(Frame *frame, ValueId pointer)
{
    const Value *value = flow_value(frame->flow, pointer);
    for (uint32_t i = 0; frame->flow->options.thorough && i < value->count; i++) {
        AreaId area = (AreaId)value->pointees[i].block;
        if (is_being_freed(frame, area))
            doubt_rest(frame, area);
        else if ((value->count == 1 || !budget_is_exact(frame->flow)) &&
                 area_is_clone(frame->flow, area) && memory_is_single(frame, area))
            flag_owed(frame, area, ALLOCATION_UNTRACED);
    }
}

static bool is_open_handle(const Flow *flow, const State *state, AreaId area)
{
    const Allocation *allocation =
        handles_protocol(flow, area) ? states_allocation(flow, state->memory, area) : NULL;
    return allocation &&
           (allocation->flags & (ALLOCATION_OWED | ALLOCATION_ABANDONED)) == ALLOCATION_OWED;
}

static void flag(Flow *flow, State *state, AreaId clone, uint32_t flags)
{
    Allocation allocation = *states_allocation(flow, state->memory, clone);
    allocation.flags |= flags;
    state->memory =
        states_put(flow, state->memory, clone, interner_add(&flow->allocations, &allocation));
}

/* Notes the handles that the program has let go of, so that no merge raises doubts about them. */
void losses_see_edge(Frame *frame, IrBlockId from, IrBlockId to)
{
    Flow *flow = frame->flow;
    if (!flow->options.thorough || !flow->acquisitions.count || !budget_is_exact(flow) ||
        ir_block(flow->program, to)->predecessors.count < 2)
        return;
    bool any = false;
    IDSET_EACH(area, flow->sets, frame->state.written)
        any = any || (is_open_handle(flow, &frame->state, area.id) &&
                      !states_get(flow, frame->activation->input, area.id));
    IdVec unused = any ? clones_unused_after(frame, from, to) : (IdVec){0};
    VEC_EACH(clone, &unused)
        if (is_open_handle(flow, &frame->state, *clone))
            flag(flow, &frame->state, *clone, ALLOCATION_ABANDONED);
    vec_free(&unused);
}

/* Before `state` is merged with `other`. A value that is a handle on only one of the paths will not
 * tell that it is. */
void losses_see_merge(Flow *flow, State *state, const State *other)
{
    if (!flow->options.thorough || !flow->acquisitions.count)
        return;
    IDSET_EACH(area, flow->sets, idset_minus(flow->sets, state->written, other->written))
        if (is_open_handle(flow, state, area.id) && !states_get(flow, other->memory, area.id))
            flag(flow, state, area.id, ALLOCATION_UNTRACED);
}

static void add_loss(Flow *flow, ContextId context, Dropped dropped)
{
    IdVec visits = {0};
    graph_follow(flow, context, dropped.trail, &visits);
    bool vague = dropped.flags & (ALLOCATION_UNTRACED | ALLOCATION_FREED_VAGUELY);
    Loss loss = {dropped.clone ? areas_object_id(flow, dropped.clone) : 0,
                 dropped.site,
                 dropped.clone ? areas_via(flow, dropped.clone) : (IdVec){0},
                 visits.count ? visits.items[0] : flow_activation(flow, context)->visits.first,
                 vague || (dropped.flags & ALLOCATION_MAY_BE_FREED) ? ANSWER_MAYBE : ANSWER_ALWAYS,
                 vague,
                 handles_protocol(flow, dropped.clone)};
    if (loss.protocol && (dropped.flags >> ALLOCATION_STATE_SHIFT & loss.protocol->final))
        loss.fails = ANSWER_MAYBE;
    vec_push(&flow->losses, loss);
    vec_free(&visits);
}

typedef struct {
    Flow *flow;
    Memory memory;
    Bitmap held;
    IdVec waiting;
} Holding;

static void hold(Holding *holding, ValueId id)
{
    const Value *value = flow_value(holding->flow, id);
    AreaId area = value->count == 1 && !value->flags ? (AreaId)value->pointees[0].block : 0;
    if (handles_of(holding->flow, id) && !value->flags)
        bitmap_add(&holding->held, handles_of(holding->flow, id));
    if (!area_is_clone(holding->flow, area) || bitmap_has(&holding->held, area))
        return;
    const Allocation *allocation = states_allocation(holding->flow, holding->memory, area);
    if (allocation && !(allocation->flags & (ALLOCATION_MANY | ALLOCATION_MAY_BE_FREED))) {
        bitmap_add(&holding->held, area);
        vec_push(&holding->waiting, area);
    }
}

/* The single blocks that a global surely leads to. */
static Bitmap surely_held(Flow *flow, State state)
{
    Holding holding = {flow, .memory = state.memory};
    IDSET_EACH(area, flow->sets, state.written)
        if (!area_is_clone(flow, area.id))
            vec_push(&holding.waiting, area.id);
    while (holding.waiting.count) {
        ContentId id = states_content(flow, state.memory, vec_pop(&holding.waiting));
        const Content *content = id ? content_get(flow->values, id) : NULL;
        for (uint32_t i = 0; content && i < content->count; i++)
            hold(&holding, content->pieces[i].value);
    }
    vec_free(&holding.waiting);
    return holding.held;
}

/* `last` says that the program ends here. Otherwise the caller does not see these blocks. */
static void add_remaining(Flow *flow, ContextId context, State state, bool last)
{
    Bitmap held = last ? surely_held(flow, state) : (Bitmap){0};
    IDSET_EACH(area, flow->sets, state.written) {
        const Allocation *allocation =
            area_is_clone(flow, area.id) ? states_allocation(flow, state.memory, area.id) : NULL;
        if (allocation && (allocation->flags & ALLOCATION_OWED) && !bitmap_has(&held, area.id))
            add_loss(flow, context,
                     (Dropped){areas_name(flow, area.id).site, area.id,
                               allocation->flags | ALLOCATION_UNTRACED, state.trail});
    }
    vec_free(&held);
}

const Losses *flow_losses(Flow *flow)
{
    for (ContextId context = 1; !flow->has_losses && context < flow->activations->len; context++) {
        const Activation *activation = flow_activation(flow, context);
        if (!activation->kept)
            continue;
        VEC_EACH(dropped, &activation->losses)
            add_loss(flow, context, *dropped);
        bool last =
            activation->function == points_main(flow->points) && activation->depth != DEPTH_BASE;
        if (last || activation->depth == DEPTH_BASE)
            VEC_EACH(outcome, &activation->outcomes)
                add_remaining(flow, context, outcome->state, last);
    }
    flow->has_losses = true;
    return &flow->losses;
}
