/* Clouds: single places that stand for many objects.
 *
 * A load through a cloud reads every word of every member, a store writes them all, and a call
 * reaches every member that is code. That is why a set with a cloud can drop its members' places.
 * Unknown code does all three to what escaped, whether or not the program does. */
#include "solver/graph.h"

static void add_first_objects(Solver *solver)
{
    for (uint32_t object = CLOUD_UNKNOWN; object < FIRST_OBJECT; object++) {
        solver_add_object(solver, 0, SOLVER_FLAT | (object == ANY_DEVICE ? SOLVER_DEVICE : 0));
        PlaceId place = solver_place_id(solver, place_anywhere(object));
        g_assert(place == object);
    }
}

/* Escaped and pooled objects soon all hold the same, so they share one node from the start.
 * Exposed ones may never be written through their cloud. */
static bool dissolves_members(uint32_t cloud)
{
    return cloud == CLOUD_UNKNOWN || cloud == CLOUD_POOL;
}

void clouds_create(Solver *solver)
{
    add_first_objects(solver);
    for (uint32_t cloud = CLOUD_UNKNOWN; cloud < CLOUD_END; cloud++)
        solver->clouds[cloud].entry = solver_add_nodes(solver, 1);
    for (uint32_t id = CLOUD_UNKNOWN; id < CLOUD_END; id++) {
        Cloud *cloud = &solver->clouds[id];
        cloud->accessed = dissolves_members(id);
        cloud->loaded = solver_add_nodes(solver, 1);
        cloud->stored = cloud->accessed ? cloud->loaded : solver_add_nodes(solver, 1);
    }
    Cloud *unknown = &solver->clouds[CLOUD_UNKNOWN];
    graph_add_edge(solver, unknown->loaded, unknown->entry, 0);
    solver_seed(solver, unknown->loaded, idset_of(solver->sets, CLOUD_UNKNOWN), 0);

    IdSet device = idset_of(solver->sets, ANY_DEVICE);
    IdSet number = idset_of(solver->sets, TOKEN_NUMBER);
    solver_seed(solver, solver->clouds[CLOUD_EXPOSED].entry, device, 0);
    solver_seed(solver, memory_whole(solver, ANY_DEVICE).written,
                idset_union(solver->sets, device, number), 0);
}

Node solver_cloud_entry(const Solver *solver, uint32_t cloud)
{
    return solver->clouds[cloud].entry;
}

static void connect_member(Solver *solver, uint32_t id, uint32_t object)
{
    const Cloud *cloud = &solver->clouds[id];
    uint32_t apart = SOLVER_READ_ONLY | SOLVER_CODE | SOLVER_DEVICE;
    if (dissolves_members(id) && object >= FIRST_OBJECT &&
        !(object_state(solver, object)->flags & apart)) {
        memory_dissolve(solver, object, cloud->loaded);
        return;
    }
    Cell cell = memory_whole(solver, object);
    graph_add_edge(solver, cell.read, cloud->loaded, 0);
    graph_add_edge(solver, cloud->stored, cell.written, 0);
}

/* Recurses at most once for each cloud. */
Cell clouds_access(Solver *solver, uint32_t id)
{
    Cloud *cloud = &solver->clouds[id];
    if (!cloud->accessed) {
        cloud->accessed = true;
        VEC_EACH(member, &cloud->members)
            connect_member(solver, id, *member);
    }
    return (Cell){cloud->stored, cloud->loaded, true};
}

static bool is_callable(const Solver *solver, uint32_t object)
{
    return is_cloud(object) ||
           (object_state(solver, object)->flags & (SOLVER_CODE | SOLVER_DEVICE));
}

/* Recurses at most once for each cloud. */
void clouds_call(Solver *solver, uint32_t call, uint32_t object)
{
    if (!is_callable(solver, object))
        return;
    if (!is_cloud(object) || object == CLOUD_UNKNOWN) {
        vec_push(&solver->calls, (Pending){call, object});
        return;
    }
    Cloud *cloud = &solver->clouds[object];
    if (bitmap_has(&cloud->has_call, call))
        return;
    bitmap_add(&cloud->has_call, call);
    vec_push(&cloud->calls, call);
    VEC_EACH(member, &cloud->callable)
        clouds_call(solver, call, *member);
}

void solver_call_escaped(Solver *solver, uint32_t call)
{
    Cloud *cloud = &solver->clouds[CLOUD_UNKNOWN];
    vec_push(&cloud->calls, call);
    VEC_EACH(member, &cloud->callable)
        clouds_call(solver, call, *member);
}

static void join(Solver *solver, uint32_t id, uint32_t object)
{
    Cloud *cloud = &solver->clouds[id];
    ObjectState *state = object_state(solver, object);
    state->clouds |= 1U << id;
    vec_push(&cloud->members, object);
    /* Clouds stay in sets, or two that joined each other would both vanish. Escaped functions stay
     * so that a call can name those that the program itself brings there. */
    if (!is_cloud(object) && !(id == CLOUD_UNKNOWN && (state->flags & SOLVER_CODE)))
        VEC_EACH(place, &state->places)
            idfilter_add(&cloud->covered, *place);
    if (cloud->accessed)
        connect_member(solver, id, object);
    if (!is_callable(solver, object))
        return;
    vec_push(&cloud->callable, object);
    for (uint32_t i = 0; i < cloud->calls.count; i++)
        clouds_call(solver, cloud->calls.items[i], object);
}

void clouds_join(Solver *solver, uint32_t cloud, IdSet places)
{
    uint64_t key = map_key(cloud, places);
    if (map_get(&solver->joined, key))
        return;
    map_put(&solver->joined, key, 1);
    IdSet uncovered = idset_without(solver->sets, places, &solver->clouds[cloud].covered);
    IDSET_EACH(place, solver->sets, uncovered) {
        uint32_t object = solver_place(solver, place.id).object;
        bool token = object >= CLOUD_END && object < ANY_DEVICE;
        if (object != cloud && !token && !(object_state(solver, object)->clouds >> cloud & 1))
            join(solver, cloud, object);
    }
}

static IdSet pool(Solver *solver, Node node, IdSet places)
{
    IdSet pooled = idset_without(solver->sets, places, &solver->unpooled);
    if (idset_size(solver->sets, pooled) <= solver->widest)
        return places;
    Node entry = solver->clouds[CLOUD_POOL].entry;
    graph_flow(solver, entry, pooled);
    graph_trace(solver, (Trace){node, entry, 0, 0});
    graph_trace(solver, (Trace){entry, node, 0, 0});
    return idset_union(solver->sets, idset_minus(solver->sets, places, pooled),
                       idset_of(solver->sets, CLOUD_POOL));
}

IdSet clouds_simplify(Solver *solver, Node node, IdSet places)
{
    uint32_t present = idset_low_bits(solver->sets, places);
    for (uint32_t cloud = CLOUD_UNKNOWN; cloud < CLOUD_END; cloud++)
        if (present >> cloud & 1)
            places = idset_without(solver->sets, places, &solver->clouds[cloud].covered);
    bool costly =
        idset_size(solver->sets, places) > solver->widest && node_state(solver, node)->accessed;
    return costly ? pool(solver, node, places) : places;
}

const IdVec *solver_cloud_members(const Solver *solver, uint32_t cloud)
{
    return &solver->clouds[cloud].members;
}

uint32_t solver_clouds_within(const Solver *solver, uint32_t clouds)
{
    for (uint32_t round = CLOUD_UNKNOWN; round < CLOUD_END; round++)
        for (uint32_t cloud = CLOUD_UNKNOWN; cloud < CLOUD_END; cloud++)
            if (object_state(solver, cloud)->clouds & clouds)
                clouds |= 1U << cloud;
    return clouds & ((1U << CLOUD_END) - 1);
}

bool solver_covers(const Solver *solver, uint32_t clouds, uint32_t object)
{
    return object_state(solver, object)->clouds & solver_clouds_within(solver, clouds);
}

bool solver_may_reach(const Solver *solver, IdSet places, uint32_t object)
{
    if (solver_covers(solver, idset_low_bits(solver->sets, places), object))
        return true;
    VEC_EACH(place, &object_state(solver, object)->places)
        if (idset_has(solver->sets, places, *place))
            return true;
    return false;
}
