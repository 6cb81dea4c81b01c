/* Rules that depend on what a set lacks, and so can be applied only at a fixpoint.
 *
 * They only add places. The solver runs again after them, until none adds any more. */
#include "points/analysis.h"

static bool is_address(const Points *points, Region region)
{
    return region < CLOUD_END || object_of(points, region);
}

static IdSet regions_of(Points *points, Pointer pointer)
{
    Solver *solver = points->solver;
    IdSet places = solver_places(solver, pointer);
    uint32_t known = map_get(&points->regions, places);
    if (known)
        return known - 1;
    IdVec regions = {0};
    IDSET_EACH(place, points->sets, places) {
        Region region = solver_place(solver, place.id).object;
        if (is_address(points, region))
            vec_push(&regions, region);
    }
    IdSet result = idset_from(points->sets, &regions);
    vec_free(&regions);
    map_put(&points->regions, places, result + 1);
    return result;
}

/* A number of no known origin may be the address of anything exposed. */
static bool complete_cast(Points *points, LateStep late)
{
    Pointer result = pointer_in(points, late.instance, late.step.to);
    if (regions_of(points, result))
        return false;
    solver_seed(points->solver, result.node, idset_of(points->sets, CLOUD_EXPOSED), late.step.inst);
    return true;
}

/* A pointer that is read where only numbers were written was put together from them. */
static bool complete_pun(Points *points, LateStep late)
{
    Pointer result = pointer_in(points, late.instance, late.step.to);
    uint32_t tokens = idset_low_bits(points->sets, solver_places(points->solver, result));
    return (tokens >> TOKEN_NUMBER & 1) && complete_cast(points, late);
}

/* ---- Pointers that are moved from one object to another ----
 *
 * C forbids p + (new - old) across objects, but programs do it after moving a buffer. Within one
 * expression we always follow it. Through memory and calls, the distance travels as a token, which
 * is made only where the two addresses are evidently in different objects. */

static bool may_share_object(Points *points, IdSet a, IdSet b)
{
    uint32_t first = idset_low_bits(points->sets, a) | idset_low_bits(points->sets, b);
    return a && b && ((first & ((1U << CLOUD_END) - 1)) || idset_intersect(points->sets, a, b));
}

/* The result leaves its object for that of `to` if it is in the object of `from`. */
static bool relocate(Points *points, LateStep late, Pointer to, Pointer from)
{
    Pointer result = pointer_in(points, late.instance, late.step.to);
    IdSet base = regions_of(points, result);
    if (!may_share_object(points, base, regions_of(points, from)))
        return false;
    IdVec places = {0};
    uint32_t clouds = idset_low_bits(points->sets, base);
    IDSET_EACH(region, points->sets, idset_minus(points->sets, regions_of(points, to), base))
        if (region.id < CLOUD_END || !solver_covers(points->solver, clouds, region.id))
            vec_push(&places, solver_place_id(points->solver, place_anywhere(region.id)));
    IdSet added = idset_from(points->sets, &places);
    vec_free(&places);
    solver_seed(points->solver, result.node, added, late.step.inst);
    if (added)
        bitmap_add(&points->relocating, late.step.inst);
    return added;
}

static Pointer side_of(const Points *points, InstanceId instance, IrValue difference, bool right)
{
    IrValue side = ir_operand(points->program, ir_inst(points->program, difference), right);
    return pointer_in(points, instance, points->values[side]);
}

/* A base that is in no object is null, so the index is the address. */
static bool index_from_null(Points *points, LateStep late)
{
    Pointer index = pointer_in(points, late.instance, late.step.from);
    if (!regions_of(points, index) || ir_inst(points->program, late.step.inst)->number != 1)
        return false;
    solver_copy(points->solver, node_in(points, late.instance, late.step.to.node),
                pointer_moved(points, index, MOVE_ANYWHERE, 0), late.step.inst);
    bitmap_add(&points->relocating, late.step.inst);
    return true;
}

static bool complete_index(Points *points, LateStep late)
{
    IrValue index = ir_operand(points->program, ir_inst(points->program, late.step.inst), 1);
    bool negated;
    IrValue local = ir_word_difference(points->program, index, &negated);
    if (!regions_of(points, pointer_in(points, late.instance, late.step.to)))
        return index_from_null(points, late);
    if (local)
        return relocate(points, late, side_of(points, late.instance, local, negated),
                        side_of(points, late.instance, local, !negated));
    bool grew = false;
    VEC_EACH(distance, &points->distances) {
        Pointer carried = pointer_in(points, late.instance, (Pointer){late.step.from.node, 0});
        if (solver_may_reach(points->solver, solver_places(points->solver, carried),
                             distance->token))
            grew |= relocate(points, late, distance->to, distance->from);
    }
    return grew;
}

/* Whether one side of a difference is the result of the very call that allocates its block. */
static bool is_just_allocated(Points *points, IrValue difference, bool right, IdSet regions)
{
    const IrProgram *program = points->program;
    IrValue cast = ir_strip(program, ir_operand(program, ir_inst(program, difference), right));
    IrValue source = ir_strip(program, ir_operand(program, ir_inst(program, cast), 0));
    IDSET_EACH(region, points->sets, ir_inst(program, source)->op == IR_CALL ? regions : 0) {
        const Object *object = points_object(points, object_of(points, region.id));
        bool made_here = object->site == source;
        for (uint32_t i = 0; i < object->via_count; i++)
            made_here |= object->via[i] == source;
        if (made_here)
            return true;
    }
    return false;
}

static bool complete_difference(Points *points, LateStep *late)
{
    IrValue inst = late->step.inst;
    Pointer left = side_of(points, late->instance, inst, false);
    Pointer right = side_of(points, late->instance, inst, true);
    IdSet a = regions_of(points, left);
    IdSet b = regions_of(points, right);
    if (late->done || !a || !b || a == b)
        return false;
    if (may_share_object(points, a, b) && !is_just_allocated(points, inst, false, a) &&
        !is_just_allocated(points, inst, true, b))
        return false;
    late->done = true;
    Region token = solver_add_object(points->solver, 0, SOLVER_FLAT | SOLVER_READ_ONLY);
    vec_push(&points->distances, (Distance){token, left, right});
    vec_push(&points->distances, (Distance){token, right, left});
    solver_copy(points->solver, node_in(points, late->instance, late->step.to.node),
                (Pointer){objects_address_node(points, token, inst), 0}, inst);
    return true;
}

/* A call that reaches no function but some memory runs code that was made or loaded there. */
static bool complete_call(Points *points, CallId id)
{
    Call *call = &points->calls.items[id];
    if (call->reaches_code || call->nesting || !regions_of(points, (Pointer){call->callee, 0}))
        return false;
    call->reaches_code = true;
    calls_link_unknown(points, id);
    return true;
}

/* A call with only implausible targets shows that the program gets away with one of them. */
static bool link_rejected(Points *points)
{
    bool grew = false;
    for (uint32_t i = 0; i < points->rejected.count; i++) {
        CallEdge edge = points->rejected.items[i];
        const Call *call = &points->calls.items[edge.call];
        if (!edge.callee || call->linked || call->instance)
            continue;
        points->rejected.items[i].callee = 0;
        calls_link_function(points, edge.call, edge.callee);
        grew = true;
    }
    return grew;
}

bool late_apply(Points *points)
{
    bool grew = false;
    VEC_EACH(late, &points->late_steps)
        if (late->step.kind == STEP_CAST)
            grew |= complete_cast(points, *late);
        else if (late->step.kind == STEP_PUN)
            grew |= complete_pun(points, *late);
    /* Each rule waits for those before it, so that it judges sets that are as full as can be. */
    if (grew)
        return true;
    VEC_EACH(late, &points->late_steps) {
        if (late->step.kind == STEP_DIFFERENCE)
            grew |= complete_difference(points, late);
        else if (late->step.kind == STEP_INDEX)
            grew |= complete_index(points, *late);
    }
    if (grew)
        return true;
    for (CallId id = 1; id < points->calls.count; id++)
        grew |= complete_call(points, id);
    return grew || link_rejected(points);
}
