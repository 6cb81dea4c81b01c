/* The areas that can be reached from a pointer along any chain of pointers. Where the state does
 * not say what an area holds, the base analysis does. Area zero stands for unknown memory. */
#include "flow/engine.h"

typedef struct {
    Frame *frame;
    Bitmap seen;
    IdVec found;
} Search;

static void find(Search *search, AreaId area)
{
    if (bitmap_has(&search->seen, area))
        return;
    bitmap_add(&search->seen, area);
    vec_push(&search->found, area);
}

static void find_targets(Search *search, const TargetSet *set)
{
    Flow *flow = search->frame->flow;
    IDSET_EACH(object, flow->sets, areas_in(flow, set))
        find(search, object.id);
    if (set->unknown)
        find(search, 0);
}

/* False if the value may hold pointers that it does not list. */
static bool find_pointees(Search *search, ValueId id)
{
    const Values *values = search->frame->flow->values;
    const Value *value = value_get(values, id);
    int64_t constant;
    for (uint32_t i = 0; i < value->count; i++)
        find(search, (AreaId)value->pointees[i].block);
    if (value->kind == KIND_POINTER)
        return !(value->flags & VALUE_ELSEWHERE);
    return value->kind == KIND_NONE || value->kind == KIND_IMAGE ||
           value_constant(values, id, &constant);
}

static void search_area(Search *search, AreaId area)
{
    Flow *flow = search->frame->flow;
    ContentId id = memory_content(search->frame, area, 0);
    const Content *content = id ? content_get(flow->values, id) : NULL;
    int64_t size = memory_size(search->frame, area).high;
    bool listed = content;
    for (uint32_t i = 0; content && i < content->count && (!i || content->pieces[i - 1].end < size);
         i++)
        listed &= find_pointees(search, content->pieces[i].value);
    IDSET_EACH(object, flow->sets, listed ? 0 : areas_objects(flow, area)) {
        g_autoptr(GArray) held = points_contents(flow->points, object.id);
        for (guint i = 0; i < held->len; i++)
            find_targets(search, g_array_index(held, HeldPointers, i).targets);
    }
}

static IdSet finish(Search *search)
{
    IdSet areas = idset_from(search->frame->flow->sets, &search->found);
    vec_free(&search->seen);
    vec_free(&search->found);
    return areas;
}

IdSet reach_from(Frame *frame, ValueId pointer, const TargetSet *base)
{
    Search search = {.frame = frame};
    if (!find_pointees(&search, pointer))
        find_targets(&search, base);
    for (uint32_t i = 0; i < search.found.count; i++)
        if (search.found.items[i])
            search_area(&search, search.found.items[i]);
    return finish(&search);
}

static void find_sure_target(Search *search, ValueId id)
{
    Flow *flow = search->frame->flow;
    const Value *value = id ? flow_value(flow, id) : NULL;
    if (value && value->count == 1 && !value->flags &&
        idset_has(flow->sets, search->frame->state.written, (AreaId)value->pointees[0].block))
        find(search, (AreaId)value->pointees[0].block);
}

/* Only a value that is still to be used is kept up to date in every state. */
static void find_in_operands(Search *search, IrBlockId head, IrBlockId block)
{
    Frame *frame = search->frame;
    const IrProgram *program = frame->flow->program;
    IR_EACH(value, ir_block(program, block)->insts) {
        const IrInst *user = ir_inst(program, value);
        for (uint32_t i = 0; user->op != IR_PHI && i < user->operands.count; i++) {
            IrBlockId home = ir_inst(program, flow_operand(frame->flow, user, i))->block;
            if (home != head && home != block && plan_dominates(frame->plan, home, head))
                find_sure_target(search, frame_operand(frame, user, i));
        }
    }
}

/* Of the areas that the function has written, those that exist on every path to a loop's head: the
 * globals, and where pointers that have no other choice lead from them or from the SSA values. */
IdSet reach_surely(Frame *frame, IrBlockId head, const ValueId *phis)
{
    Flow *flow = frame->flow;
    const Plan *plan = frame->plan;
    Search search = {.frame = frame};
    IDSET_EACH(area, flow->sets, frame->state.written)
        if (!area_is_clone(flow, area.id))
            find(&search, area.id);
    for (uint32_t i = 0; i < plan_block(plan, head)->phi_count; i++)
        find_sure_target(&search, phis[i]);
    for (uint32_t at = plan_block(plan, head)->position; at < plan->order.count; at++)
        find_in_operands(&search, head, plan->order.items[at]);
    flow->steps += plan->function->insts.count / VALUES_PER_STEP;
    for (uint32_t i = 0; i < search.found.count; i++) {
        ContentId id = memory_content(frame, search.found.items[i], 0);
        for (uint32_t j = 0; id && j < content_get(flow->values, id)->count; j++)
            find_sure_target(&search, content_get(flow->values, id)->pieces[j].value);
    }
    return finish(&search);
}

static bool covers_some(const Flow *flow, IdSet objects, IdSet areas)
{
    IDSET_EACH(area, flow->sets, areas) {
        if (!area.id || !areas_object(flow, area.id)->read_only) {
            if (idset_has(flow->sets, objects, area.id) ||
                idset_intersect(flow->sets, objects, areas_objects(flow, area.id)))
                return true;
        }
    }
    return false;
}

/* Code and constants do not count, since sharing them is harmless. */
bool reach_overlaps(const Flow *flow, IdSet a, IdSet b)
{
    return covers_some(flow, a, b) || covers_some(flow, b, a);
}
