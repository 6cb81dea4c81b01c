/* Which objects a call of each function may read and write, summed bottom-up over the call graph.
 */
#include "points/summaries.h"

#include "base/components.h"

void effects_free(Summaries *summaries)
{
    if (!summaries)
        return;
    for (uint32_t i = 0; i < summaries->count; i++)
        vec_free(&summaries->callees[i]);
    g_free(summaries->callees);
    g_free(summaries->touched);
    map_free(&summaries->by_call);
    map_free(&summaries->library_reads);
    map_free(&summaries->call_uses[0]);
    map_free(&summaries->call_uses[1]);
    vec_free(&summaries->recursive);
    vec_free(&summaries->waits);
    vec_free(&summaries->waiting_calls);
    vec_free(&summaries->written_objects);
    vec_free(&summaries->runs_concurrently);
    g_free(summaries);
}

static void touch(Points *points, uint32_t vertex, IdSet places, unsigned how)
{
    IdVec *parts = &points->summaries->parts[vertex][how];
    IdSet whole = solver_whole_objects(points->solver, places);
    if (!parts->count || vec_last(parts) != whole)
        vec_push(parts, whole);
}

static void touch_operand(Points *points, IrValue value, uint32_t index, bool write)
{
    IrValue address = ir_operand(points->program, ir_inst(points->program, value), index);
    touch(points, ir_function_of(points->program, value), answers_places(points, address), write);
}

/* A volatile read of anything but a local may be how the program learns that hardware is done. */
bool points_waits(const Points *points, IrValue value)
{
    const IrProgram *program = points->program;
    const IrInst *inst = ir_inst(program, value);
    if (inst->op == IR_CALL)
        return bitmap_has(&points->summaries->waiting_calls, value);
    bool polls = inst->op == IR_LOAD && (inst->flags & IR_VOLATILE) &&
                 ir_inst(program, ir_operand(program, inst, 0))->op != IR_SLOT;
    return polls || inst->op == IR_ASM || inst->op == IR_FENCE ||
           (inst->op >= IR_LOAD && inst->op < IR_CALL && (inst->flags & IR_ATOMIC));
}

static void add_instruction(Points *points, IrValue value)
{
    const IrInst *inst = ir_inst(points->program, value);
    IrOp op = inst->op;
    bool updates = op == IR_EXCHANGE || op == IR_CAS || op == IR_VA_ARG;
    if (op == IR_LOAD || updates)
        touch_operand(points, value, 0, false);
    if (op == IR_STORE || op == IR_COPY || op == IR_FILL || op == IR_VA_START || updates)
        touch_operand(points, value, 0, true);
    if (op == IR_COPY)
        touch_operand(points, value, 1, false);
    if (points_waits(points, value))
        bitmap_add(&points->summaries->waits, ir_function_of(points->program, value));
    if (op == IR_ASM && !(inst->flags & IR_BLANK))
        vec_push(&points->summaries->callees[ir_function_of(points->program, value)],
                 points->summaries->outside);
}

static uint32_t caller_of(const Points *points, const Call *call)
{
    const Summaries *summaries = points->summaries;
    if (call->timing != MODEL_NOW)
        return is_concurrent(call) ? summaries->concurrent : summaries->queue;
    return call->inst ? ir_function_of(points->program, call->inst) : summaries->outside;
}

uint32_t effects_callee(const Points *points, CallEdge edge)
{
    if (edge.callee == CLOUD_UNKNOWN)
        return points->summaries->outside;
    const Object *callee = points_object(points, object_of(points, edge.callee));
    const Model *model = calls_model(points, callee);
    if (model)
        return model->flags & MODEL_RUNS_CALLBACKS ? points->summaries->queue : 0;
    return ir_symbol(points->program, callee->symbol)->function;
}

bool effects_edge_waits(const Points *points, CallEdge edge)
{
    const Model *model =
        edge.callee == CLOUD_UNKNOWN
            ? NULL
            : calls_model(points, points_object(points, object_of(points, edge.callee)));
    return (model && (model->flags & MODEL_SYNCHRONIZES)) ||
           bitmap_has(&points->summaries->waits, effects_callee(points, edge));
}

/* Unknown code that was handed a function may start a thread with it, or make it a handler. */
static bool may_interrupt(const Points *points, IrFunctionId function, const Bitmap *taken)
{
    return points->functions[function].handler ||
           ((points->calls_unknown || !points->hosted) &&
            bitmap_has(taken, ir_function(points->program, function)->symbol));
}

static void add_call_edges(Points *points)
{
    Summaries *summaries = points->summaries;
    Bitmap taken = ir_mentioned_symbols(points->program, true);
    VEC_EACH(edge, &points->call_edges) {
        const Call *call = &points->calls.items[edge->call];
        uint32_t callee = effects_callee(points, *edge);
        bool from_loader = !call->inst && !call->nesting && edge->call != points->outside;
        if (effects_edge_waits(points, *edge))
            bitmap_add(&summaries->waits, caller_of(points, call));
        /* A reset handler calls main once, and nothing else runs beside it. */
        if (!callee || from_loader || (!points->hosted && callee == points->main))
            continue;
        vec_push(&summaries->callees[caller_of(points, call)], callee);
        if (edge->call == points->outside && callee < summaries->outside &&
            may_interrupt(points, callee, &taken))
            vec_push(&summaries->callees[summaries->concurrent], callee);
    }
    vec_free(&taken);
}

static const IdVec *callees_of(void *summaries, uint32_t vertex)
{
    return &((Summaries *)summaries)->callees[vertex];
}

/* Once a function that is not recursive returns, what it did to its own frame is gone. */
static IdSet own_frame(Points *points, IrFunctionId function)
{
    IdSet frame = 0;
    IR_EACH(value, ir_function(points->program, function)->insts)
        if (ir_inst(points->program, value)->op == IR_SLOT)
            frame = idset_union(points->sets, frame, answers_places(points, value));
    return solver_whole_objects(points->solver, frame);
}

static void sum_waits(Summaries *summaries, const uint32_t *members, uint32_t count)
{
    bool waits = false;
    for (uint32_t i = 0; i < count; i++) {
        waits |= bitmap_has(&summaries->waits, members[i]);
        VEC_EACH(callee, &summaries->callees[members[i]])
            waits |= bitmap_has(&summaries->waits, *callee);
    }
    for (uint32_t i = 0; waits && i < count; i++)
        bitmap_add(&summaries->waits, members[i]);
}

static void sum_component(Points *points, const uint32_t *members, uint32_t count)
{
    Summaries *summaries = points->summaries;
    sum_waits(summaries, members, count);
    bool recursive = count > 1 || members[0] >= summaries->outside;
    VEC_EACH(callee, &summaries->callees[members[0]])
        recursive |= *callee == members[0];
    IdSet frame = recursive ? 0 : own_frame(points, members[0]);
    for (uint32_t i = 0; recursive && i < count; i++)
        bitmap_add(&summaries->recursive, members[i]);
    for (unsigned how = 0; how < TOUCH_COUNT; how++) {
        IdVec parts = {0};
        for (uint32_t i = 0; i < count; i++) {
            vec_push(&parts, summaries->touched[members[i]][how]);
            VEC_EACH(callee, &summaries->callees[members[i]])
                vec_push(&parts, summaries->touched[*callee][how]);
        }
        VEC_EACH(part, &parts)
            if (idset_meets(points->sets, frame, *part))
                *part = idset_minus(points->sets, *part, frame);
        IdSet sum = idset_union_all(points->sets, &parts);
        for (uint32_t i = 0; i < count; i++)
            summaries->touched[members[i]][how] = sum;
        vec_free(&parts);
    }
}

IdSet effects_whole_object(Points *points, ObjectId object)
{
    IdVec places = {0};
    VEC_EACH(region, &points->objects.items[object].regions)
        vec_push(&places, solver_place_id(points->solver, place_anywhere(*region)));
    IdSet set = idset_from(points->sets, &places);
    vec_free(&places);
    return set;
}

/* Zero unless the object is a block that a call in the program allocates. */
IrValue effects_allocating_call(const Points *points, ObjectId id)
{
    const Object *object = points_object(points, id);
    return object->kind == OBJECT_HEAP ? object->site : 0;
}

static void join_parts(Points *points)
{
    Summaries *summaries = points->summaries;
    for (uint32_t vertex = 0; vertex < summaries->count; vertex++) {
        for (unsigned how = 0; how < TOUCH_COUNT; how++) {
            IdVec *parts = &summaries->parts[vertex][how];
            summaries->touched[vertex][how] = idset_union_all(points->sets, parts);
            vec_free(parts);
        }
    }
    g_clear_pointer(&summaries->parts, g_free);
}

static IdSet touched_by_any(Points *points, unsigned how)
{
    IdVec parts = {0};
    for (uint32_t i = 0; i < points->summaries->count; i++)
        vec_push(&parts, points->summaries->touched[i][how]);
    IdSet all = idset_union_all(points->sets, &parts);
    vec_free(&parts);
    return all;
}

static void add_direct_effects(Points *points)
{
    Summaries *summaries = points->summaries;
    summaries->parts = g_malloc0_n(summaries->count, sizeof *summaries->parts);
    touch(points, summaries->outside, idset_of(points->sets, CLOUD_UNKNOWN), false);
    touch(points, summaries->outside, idset_of(points->sets, CLOUD_UNKNOWN), true);
    touch(points, summaries->outside, idset_of(points->sets, CLOUD_UNKNOWN), TOUCH_FREE);
    for (IrFunctionId function = 1; function < summaries->outside; function++)
        if (points->functions[function].reached)
            IR_EACH(value, ir_function(points->program, function)->insts)
                add_instruction(points, value);
    VEC_EACH(effect, &points->effects) {
        uint32_t caller = caller_of(points, &points->calls.items[effect->call]);
        touch(points, caller, solver_places(points->solver, effect->address), effect->write);
        if (effect->frees)
            touch(points, caller, solver_places(points->solver, effect->address), TOUCH_FREE);
    }
    for (ObjectId id = 1; id < points->objects.count; id++)
        if (effects_allocating_call(points, id))
            touch(points, ir_function_of(points->program, effects_allocating_call(points, id)),
                  effects_whole_object(points, id), TOUCH_ALLOCATE);
    join_parts(points);
    summaries->written = touched_by_any(points, true);
    summaries->freed = touched_by_any(points, TOUCH_FREE);
}

static void mark_freed(Points *points)
{
    const TargetSet *freed = answers_for_places(points, points->summaries->freed, POINTS_WRITE);
    for (uint32_t i = 0; i < freed->count; i++)
        points->objects.items[target_set_at(freed, i).object].object.freed = true;
    for (ObjectId id = 1; id < points->objects.count; id++) {
        Object *object = &points->objects.items[id].object;
        object->freed = object->kind == OBJECT_HEAP && (object->freed || object->escaped);
    }
}

void points_summarize(Points *points)
{
    if (points->summaries)
        return;
    uint32_t functions = points->program->functions.count;
    uint32_t count = functions + 3;
    Summaries *summaries = points->summaries = g_new0(Summaries, 1);
    *summaries = (Summaries){count,
                             functions,
                             functions + 1,
                             functions + 2,
                             g_new0(IdVec, count),
                             .touched = g_malloc0_n(count, sizeof *summaries->touched)};
    vec_push(&summaries->callees[summaries->outside], summaries->queue);
    add_direct_effects(points);
    add_call_edges(points);
    for (uint32_t i = 0; i < summaries->count; i++)
        ids_sort_unique(&summaries->callees[i]);
    Components order = components_find(summaries, summaries->count, callees_of);
    for (uint32_t i = 0; i < order.count; i++)
        sum_component(points, order.members.items + order.starts.items[i],
                      order.starts.items[i + 1] - order.starts.items[i]);
    components_free(&order);
    call_effects_sum(points);
    sharing_find(points);
    mark_freed(points);
}

const TargetSet *points_effects(Points *points, IrFunctionId function, bool write)
{
    points_summarize(points);
    return answers_for_places(points, points->summaries->touched[function][write],
                              write ? POINTS_WRITE : POINTS_READ);
}

const TargetSet *points_frees(Points *points, IrFunctionId function)
{
    return answers_for_places(points, points->summaries->touched[function][TOUCH_FREE],
                              POINTS_WRITE);
}

const TargetSet *points_background_frees(Points *points)
{
    return points_frees(points, points->summaries->concurrent);
}

PointsChanges points_changes(const Points *points, IrFunctionId function, bool by_freeing)
{
    return points->summaries->touched[function][by_freeing ? TOUCH_FREE : true];
}

const TargetSet *points_list_changes(Points *points, PointsChanges changes, Bitmap *objects)
{
    IdVec *written = &points->summaries->written_objects;
    IdSet clouds = 0;
    IDSET_EACH(place, points->sets, changes) {
        while (written->count <= place.id)
            vec_push(written, answers_written_object(points, written->count));
        if (place.id < CLOUD_END)
            clouds = idset_union(points->sets, clouds, idset_of(points->sets, place.id));
        else if (written->items[place.id])
            bitmap_add(objects, written->items[place.id]);
    }
    return answers_for_places(points, clouds, POINTS_WRITE);
}

const TargetSet *points_unknown_effects(Points *points)
{
    return points_effects(points, points->summaries->outside, true);
}

bool points_is_recursive(const Points *points, IrFunctionId function)
{
    return bitmap_has(&points->summaries->recursive, function);
}

const TargetSet *points_background_reads(Points *points)
{
    const Summaries *summaries = points->summaries;
    return answers_for_places(points,
                              idset_union(points->sets, summaries->touched[summaries->queue][false],
                                          summaries->touched[summaries->concurrent][false]),
                              POINTS_READ);
}
