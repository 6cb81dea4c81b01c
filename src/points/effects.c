/* Which objects a call of each function may read and write, summed bottom-up over the call graph.
 *
 * Two extra vertices stand for unknown code, which may call whatever escaped, and for the library's
 * queue of callbacks. Handlers and threads belong to no call, so they are in no caller's sum. */
#include "points/analysis.h"

#include "base/components.h"

struct Summaries {
    uint32_t count, outside, queue;
    IdVec *callees;
    IdSet (*touched)[2]; /* Read and written: places that mean "anywhere in the object". */
};

void effects_free(Summaries *summaries)
{
    if (!summaries)
        return;
    for (uint32_t i = 0; i < summaries->count; i++)
        vec_free(&summaries->callees[i]);
    g_free(summaries->callees);
    g_free(summaries->touched);
    g_free(summaries);
}

static void touch(Points *points, uint32_t vertex, IdSet places, bool write)
{
    IdSet *touched = &points->summaries->touched[vertex][write];
    *touched = idset_union(points->sets, *touched, solver_whole_objects(points->solver, places));
}

static void touch_operand(Points *points, IrValue value, uint32_t index, bool write)
{
    IrValue address = ir_operand(points->program, ir_inst(points->program, value), index);
    touch(points, ir_function_of(points->program, value), answers_places(points, address), write);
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
    if (op == IR_ASM && !(inst->flags & IR_BLANK) && inst->operands.count)
        vec_push(&points->summaries->callees[ir_function_of(points->program, value)],
                 points->summaries->outside);
}

static uint32_t caller_of(const Points *points, const Call *call)
{
    return call->inst ? ir_function_of(points->program, call->inst) : points->summaries->outside;
}

static void add_call_edge(Points *points, CallEdge edge)
{
    Summaries *summaries = points->summaries;
    const Call *call = &points->calls.items[edge.call];
    bool from_loader = !call->inst && !call->nesting && edge.call != points->outside;
    if (from_loader || call->timing == MODEL_THREAD || call->timing == MODEL_SIGNAL)
        return;
    IdVec *callees =
        &summaries
             ->callees[call->timing == MODEL_LATER ? summaries->queue : caller_of(points, call)];
    if (edge.callee == CLOUD_UNKNOWN) {
        vec_push(callees, summaries->outside);
        return;
    }
    const Object *callee = points_object(points, object_of(points, edge.callee));
    const Model *model = calls_model(points, callee);
    if (model && (model->flags & MODEL_RUNS_CALLBACKS))
        vec_push(callees, summaries->queue);
    else if (!model)
        vec_push(callees, ir_symbol(points->program, callee->symbol)->function);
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

static void sum_component(Points *points, const uint32_t *members, uint32_t count)
{
    Summaries *summaries = points->summaries;
    bool recursive = count > 1 || members[0] >= summaries->outside;
    VEC_EACH(callee, &summaries->callees[members[0]])
        recursive |= *callee == members[0];
    IdSet frame = recursive ? 0 : own_frame(points, members[0]);
    for (unsigned write = 0; write < 2; write++) {
        IdSet sum = 0;
        for (uint32_t i = 0; i < count; i++) {
            sum = idset_union(points->sets, sum, summaries->touched[members[i]][write]);
            VEC_EACH(callee, &summaries->callees[members[i]])
                sum = idset_union(points->sets, sum, summaries->touched[*callee][write]);
        }
        for (uint32_t i = 0; i < count; i++)
            summaries->touched[members[i]][write] = idset_minus(points->sets, sum, frame);
    }
}

static void summarize(Points *points)
{
    uint32_t functions = points->program->functions.count;
    Summaries *summaries = points->summaries = g_new0(Summaries, 1);
    *summaries = (Summaries){functions + 2, functions, functions + 1, g_new0(IdVec, functions + 2),
                             g_malloc0_n(functions + 2, sizeof *summaries->touched)};
    touch(points, summaries->outside, idset_of(points->sets, CLOUD_UNKNOWN), false);
    touch(points, summaries->outside, idset_of(points->sets, CLOUD_UNKNOWN), true);
    vec_push(&summaries->callees[summaries->outside], summaries->queue);
    for (IrFunctionId function = 1; function < functions; function++)
        if (points->functions[function].reached)
            IR_EACH(value, ir_function(points->program, function)->insts)
                add_instruction(points, value);
    VEC_EACH(effect, &points->effects)
        touch(points, caller_of(points, &points->calls.items[effect->call]),
              solver_places(points->solver, effect->address), effect->write);
    VEC_EACH(edge, &points->call_edges)
        add_call_edge(points, *edge);
    for (uint32_t i = 0; i < summaries->count; i++)
        ids_sort_unique(&summaries->callees[i]);
    Components order = components_find(summaries, summaries->count, callees_of);
    for (uint32_t i = 0; i < order.count; i++)
        sum_component(points, order.members.items + order.starts.items[i],
                      order.starts.items[i + 1] - order.starts.items[i]);
    components_free(&order);
}

const TargetSet *points_effects(Points *points, IrFunctionId function, bool write)
{
    if (!points->summaries)
        summarize(points);
    return answers_for_places(points, points->summaries->touched[function][write],
                              write ? POINTS_WRITE : POINTS_READ);
}
