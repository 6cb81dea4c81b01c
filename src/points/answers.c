/* Reads the solver's sets as targets in the user's objects. */
#include "points/analysis.h"

#include "base/arith.h"

enum {
    FEWEST_SHARED_TARGETS = 64
};

static bool passes(const Points *points, Place place, PointsFilter filter)
{
    const Object *object = points_object(points, object_of(points, place.object));
    int64_t first;
    int64_t last;
    if (filter == POINTS_ANY || filter == POINTS_CALL || object->kind == OBJECT_DEVICE)
        return true;
    return object->kind != OBJECT_FUNCTION && !(filter == POINTS_WRITE && object->read_only) &&
           place_starts(place, (uint32_t)MIN(object->size, PLACE_FAR), &first, &last);
}

static Target target_of(const Points *points, Place place, PointsFilter filter)
{
    ObjectId id = object_of(points, place.object);
    if (points_object(points, id)->kind == OBJECT_FUNCTION)
        return target_at(id, 0);
    if (!place.stride)
        return target_at(id, place.offset);
    Target target = {id, place.stride, (uint32_t)place.offset, OFFSET_MIN, OFFSET_MAX};
    if (place.low > -PLACE_FAR)
        target.low = round_up_to(place.low, place.offset, place.stride);
    /* A pointer may be one past the end of its array, but an access may not. */
    if (place.high < PLACE_FAR)
        target.high =
            round_down_to(place.high - (filter != POINTS_ANY), place.offset, place.stride);
    return target.low == target.high ? target_at(id, target.low) : target;
}

static void add_target(const Points *points, Targets *targets, Place place, PointsFilter filter)
{
    if (!object_of(points, place.object) || !passes(points, place, filter))
        return;
    Target target = target_of(points, place, filter);
    if (target.low <= target.high)
        vec_push(targets, target);
}

/* The members of a mask of clouds, except for those that "unknown" stands for. */
static const TargetSet *cloud_targets(Points *points, uint32_t clouds, PointsFilter filter)
{
    const TargetSet **known = &points->cloud_targets[clouds][filter];
    if (*known)
        return *known;
    Targets targets = {0};
    for (uint32_t cloud = CLOUD_EXPOSED; cloud < CLOUD_END; cloud++)
        if (clouds >> cloud & 1)
            VEC_EACH(member, solver_cloud_members(points->solver, cloud))
                if (!solver_covers(points->solver, clouds & 1U << CLOUD_UNKNOWN, *member))
                    add_target(points, &targets, place_anywhere(*member), filter);
    *known = target_sets_add(points->target_sets, &targets, NULL, false);
    vec_free(&targets);
    return *known;
}

const TargetSet *answers_for_places(Points *points, IdSet places, PointsFilter filter)
{
    uint32_t known = map_get(&points->answers, map_key(filter, places));
    if (known)
        return target_sets_get(points->target_sets, known);
    Solver *solver = points->solver;
    uint32_t clouds = solver_clouds_within(solver, idset_low_bits(points->sets, places));
    bool unknown = clouds >> CLOUD_UNKNOWN & 1;
    Targets targets = {0};
    IDSET_EACH(place, points->sets, places) {
        Region region = solver_place(solver, place.id).object;
        if (!unknown || filter == POINTS_CALL ||
            !solver_covers(solver, 1U << CLOUD_UNKNOWN, region))
            add_target(points, &targets, solver_place(solver, place.id), filter);
    }
    const TargetSet *rest = filter == POINTS_CALL ? NULL : cloud_targets(points, clouds, filter);
    if (rest && rest->count < FEWEST_SHARED_TARGETS) {
        target_set_list(rest, NULL, &targets);
        rest = NULL;
    }
    const TargetSet *set = target_sets_add(points->target_sets, &targets, rest, unknown);
    vec_free(&targets);
    map_put(&points->answers, map_key(filter, places), set->id);
    return set;
}

/* Zero if no write can go there. */
ObjectId answers_written_object(const Points *points, PlaceId id)
{
    Place place = id ? solver_place(points->solver, id) : (Place){0};
    ObjectId object = object_of(points, place.object);
    return object && passes(points, place, POINTS_WRITE) ? object : 0;
}

static IdVec nodes_of(const Points *points, IrValue value)
{
    IdVec nodes = {0};
    Node node = points->values[value].node;
    const IdVec *instances = &points->functions[ir_function_of(points->program, value)].instances;
    for (uint32_t lane = 0; node && lane < lanes_of(points, value); lane++) {
        if (!(node & PRIVATE))
            vec_push(&nodes, node + lane);
        else
            VEC_EACH(instance, instances)
                vec_push(&nodes, node_in(points, *instance, node) + lane);
    }
    return nodes;
}

IdSet answers_places(Points *points, IrValue value)
{
    Pointer pointer = points->values[value];
    if (!(pointer.node & PRIVATE) && lanes_of(points, value) == 1)
        return solver_places(points->solver, pointer);
    IdVec nodes = nodes_of(points, value);
    VEC_EACH(node, &nodes)
        *node = solver_places(points->solver, (Pointer){*node, 0});
    IdSet places = idset_union_all(points->sets, &nodes);
    vec_free(&nodes);
    return solver_moved(points->solver, places, pointer.path);
}

const TargetSet *points_targets(Points *points, IrValue value, PointsFilter filter)
{
    /* Without an operating system, an access at a plain null is one to address zero. */
    Pointer zero = {map_get(&points->device_nodes, 0), 0};
    bool at_zero = filter != POINTS_ANY && ir_is_null(points->program, value);
    IdSet places = at_zero ? solver_places(points->solver, zero) : answers_places(points, value);
    return answers_for_places(points, places, filter);
}

/* A call that may reach any escaped function need name none. It names the likely ones. */
static bool is_worth_naming(const Points *points, CallEdge edge)
{
    return edge.callee == CLOUD_UNKNOWN ||
           !map_get(&points->linked, map_key(edge.call, CLOUD_UNKNOWN)) ||
           !solver_covers(points->solver, 1U << CLOUD_UNKNOWN, edge.callee) ||
           calls_fits_exactly(points, edge.call, edge.callee);
}

void answers_index_calls(Points *points)
{
    VEC_EACH(edge, &points->call_edges) {
        if (!is_worth_naming(points, *edge))
            continue;
        const Call *call = &points->calls.items[edge->call];
        uint64_t key = map_key(call->inst, call->nesting != 0);
        PlaceId place = solver_place_id(points->solver, place_at(edge->callee, 0));
        IdSet callees = idset_union(points->sets, map_get(&points->callees, key),
                                    idset_of(points->sets, place));
        map_put(&points->callees, key, callees);
    }
}

const TargetSet *points_callees(Points *points, IrValue call, bool callbacks)
{
    IdSet places = map_get(&points->callees, map_key(call, callbacks));
    return answers_for_places(points, places, POINTS_CALL);
}

typedef struct {
    Points *points;
    ObjectId object;
    GArray *held;
} Collector;

static void collect_cell(void *context, Span span, IdSet places)
{
    Collector *collector = context;
    int64_t word = collector->points->word;
    HeldPointers held = {target_at(collector->object, span.first * word),
                         answers_for_places(collector->points, places, POINTS_ANY)};
    if (span.stride) {
        held.where.stride = span.stride * (uint32_t)word;
        held.where.phase = (uint32_t)(held.where.low % held.where.stride);
        held.where.high = span.last * word >= PLACE_FAR / 2 ? OFFSET_MAX : span.last * word;
    }
    if (held.targets->count || held.targets->unknown)
        g_array_append_val(collector->held, held);
}

GArray *points_contents(Points *points, ObjectId object)
{
    Collector collector = {points, object, g_array_new(false, false, sizeof(HeldPointers))};
    VEC_EACH(region, &points->objects.items[object].regions)
        solver_each_cell(points->solver, *region, collect_cell, &collector);
    return collector.held;
}

GArray *points_why(Points *points, IrValue value, ObjectId object)
{
    IdVec nodes = nodes_of(points, value);
    IdVec origins = {0};
    const IdVec *regions = &points->objects.items[object].regions;
    if (!object)
        solver_explain(points->solver, &nodes, CLOUD_UNKNOWN, &origins);
    for (uint32_t i = 0; i < regions->count && !origins.count; i++)
        solver_explain(points->solver, &nodes, regions->items[i], &origins);
    GArray *steps = g_array_new(false, false, sizeof(WhyStep));
    uint32_t inst_count = points->program->insts.count;
    VEC_EACH(origin, &origins) {
        WhyStep step = *origin < inst_count ? (WhyStep){.inst = *origin}
                                            : (WhyStep){.initializer = *origin - inst_count};
        g_array_append_val(steps, step);
    }
    vec_free(&nodes);
    vec_free(&origins);
    return steps;
}
