/* Enters functions, gives wrappers an instance for each call, and runs their steps. */
#include "points/analysis.h"

enum {
    MOST_CLONES_PER_CALL = 4,
    MOST_BOUND_STEPS = 200
};

static InstanceId add_instance(Points *points, IrFunctionId function, CallId call, uint32_t depth)
{
    FunctionState *state = &points->functions[function];
    Node first = solver_add_nodes(points->solver, state->private_nodes);
    InstanceId id = points->instances.count;
    vec_push(&points->instances, (Instance){function, call, first, depth});
    vec_push(&state->instances, id);
    vec_push(&points->unbuilt, id);
    points->clone_budget -= ir_function(points->program, function)->insts.count;
    return id;
}

static bool is_recursive(const Points *points, IrFunctionId function, const Call *call)
{
    const Instance *instance = &points->instances.items[call->instance];
    while (instance->function != function && instance->call)
        instance = &points->instances.items[points->calls.items[instance->call].instance];
    return instance->function == function;
}

/* Recursion goes to the shared instance, so that an object's chain of calls is always the start of
 * the real call string. So do calls that come through a library. */
InstanceId instances_enter(Points *points, IrFunctionId function, CallId id)
{
    FunctionState *state = &points->functions[function];
    if (!state->reached) {
        state->reached = true;
        translate_function(points, function);
    }
    if (!state->wrapper)
        return 0;
    Call *call = &points->calls.items[id];
    uint32_t depth = points->instances.items[call->instance].depth + 1;
    if (call->inst && !call->nesting && !is_recursive(points, function, call)) {
        if (points->clone_budget > 0 && depth <= MOST_CLONE_DEPTH &&
            call->clones++ < MOST_CLONES_PER_CALL)
            return add_instance(points, function, id, depth);
        state->merged = true;
    }
    if (!state->shared)
        state->shared = add_instance(points, function, 0, 0);
    return state->shared;
}

static void seed_address(Points *points, Node to, Region region, Origin origin)
{
    PlaceId start = solver_place_id(points->solver, place_at(region, 0));
    solver_seed(points->solver, to, idset_of(points->sets, start), origin);
}

void instances_run_step(Points *points, InstanceId instance, Step step)
{
    Solver *solver = points->solver;
    Pointer to = pointer_in(points, instance, step.to);
    Pointer from = pointer_in(points, instance, step.from);
    switch (step.kind) {
    case STEP_COPY:
        solver_copy(solver, to.node, from, step.inst);
        break;
    case STEP_LOAD:
        solver_load(solver, to.node, from, step.size, step.inst);
        break;
    case STEP_STORE:
        solver_store(solver, to, step.size, from.node, step.inst);
        break;
    case STEP_STORE_VOLATILE:
        solver_store_volatile(solver, to, step.size, from.node, step.inst);
        break;
    case STEP_COPY_MEMORY:
        solver_copy_memory(solver, to, from, step.size, step.inst);
        break;
    case STEP_SLOT:
        seed_address(points, to.node, objects_slot(points, step.inst), 0);
        break;
    case STEP_VARARGS:
        seed_address(points, to.node,
                     objects_varargs(points, ir_function_of(points->program, step.inst)), 0);
        break;
    case STEP_CALL:
        calls_add_instruction(points, instance, step.inst);
        break;
    case STEP_CAST:
    case STEP_PUN:
    case STEP_DIFFERENCE:
    case STEP_INDEX:
        vec_push(&points->late_steps, (LateStep){step, instance, false});
        break;
    }
}

void instances_build(Points *points)
{
    while (points->unbuilt.count || points->unlinked.count || points->uninitialized.count) {
        /* In order of arrival, so that a budget runs out on the deepest calls. */
        for (uint32_t i = 0; i < points->unlinked.count; i++)
            calls_link(points, points->unlinked.items[i].call, points->unlinked.items[i].callee);
        points->unlinked.count = 0;
        for (uint32_t i = 0; i < points->unbuilt.count; i++) {
            InstanceId id = points->unbuilt.items[i];
            VEC_EACH(step, &points->functions[points->instances.items[id].function].steps)
                instances_run_step(points, id, *step);
        }
        points->unbuilt.count = 0;
        while (points->uninitialized.count)
            objects_initialize(points, vec_pop(&points->uninitialized));
    }
}

/* ---- Sizes of blocks ---- */

typedef struct {
    const Points *points;
    unsigned steps;
} Bounder;

static bool largest(Bounder *bounder, InstanceId instance, IrValue value, uint64_t *bound);

static bool largest_argument(Bounder *bounder, InstanceId instance, uint32_t index, uint64_t *bound)
{
    CallId call = bounder->points->instances.items[instance].call;
    IrValue argument = call ? calls_argument(bounder->points, call, index).value : 0;
    return argument &&
           largest(bounder, bounder->points->calls.items[call].instance, argument, bound);
}

static bool combine(const IrInst *inst, uint64_t *bound, uint64_t next)
{
    if (inst->op == IR_ADD)
        *bound += next;
    else if (inst->op == IR_MUL)
        *bound *= next;
    else
        *bound = MAX(*bound, next);
    return *bound < PLACE_FAR;
}

/* Bounds stay below PLACE_FAR and fit their type, so no step can wrap. */
static bool largest(Bounder *bounder, InstanceId instance, IrValue value, uint64_t *bound)
{
    const IrProgram *program = bounder->points->program;
    const IrInst *inst = ir_inst(program, ir_strip(program, value));
    if (++bounder->steps > MOST_BOUND_STEPS || inst->class != IR_INT || inst->bits < 32)
        return false;
    if (inst->op == IR_CONST) {
        *bound = (uint64_t)inst->number;
        return *bound < PLACE_FAR;
    }
    if (inst->op == IR_PARAM)
        return largest_argument(bounder, instance, (uint32_t)inst->number, bound);
    if (inst->op == IR_ZEXT || inst->op == IR_SEXT || inst->op == IR_TRUNC || inst->op == IR_AND)
        return largest(bounder, instance, ir_operand(program, inst, 0), bound);
    if (inst->op != IR_ADD && inst->op != IR_MUL && inst->op != IR_PHI && inst->op != IR_SELECT)
        return false;
    *bound = inst->op == IR_MUL;
    for (uint32_t i = inst->op == IR_SELECT; i < inst->operands.count; i++) {
        uint64_t next;
        if (!largest(bounder, instance, ir_operand(program, inst, i), &next) ||
            !combine(inst, bound, next))
            return false;
    }
    return true;
}

bool instances_largest(const Points *points, InstanceId instance, IrValue value, uint64_t *bound)
{
    return value && largest(&(Bounder){points, 0}, instance, value, bound);
}
