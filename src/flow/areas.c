/* Names of clones, and the base analysis's objects that they stand for.
 *
 * A clone's chain and an object's `via` are both the start of the real call string, so an instance
 * can belong to both only if one of the two begins with the other. */
#include "flow/engine.h"

enum {
    MOST_CHAIN_SITES = 12
};

/* The upper half of a key in `object_sets`. Zero is for a set of targets. */
enum {
    KEY_FREED = 1,
    KEY_CHANGES,
    KEY_SPLIT
};

typedef struct {
    ChainId inner;
    IrValue site;
} Link;

void areas_start(Flow *flow)
{
    flow->first_clone = points_object_count(flow->points);
    flow->clone_names = INTERNER_OF(CloneName);
    flow->chains = INTERNER_OF(Link);
    flow->allocations = INTERNER_OF(Allocation);
    IdVec *by_site = g_new0(IdVec, flow->program->insts.count);
    for (ObjectId id = 1; id < flow->first_clone; id++)
        vec_push(&by_site[points_object(flow->points, id)->site], id);
    for (IrValue site = 0; site < flow->program->insts.count; site++) {
        if (site && by_site[site].count)
            map_put(&flow->chain_objects, map_key(site, 0), idset_from(flow->sets, &by_site[site]));
        vec_free(&by_site[site]);
    }
    g_free(by_site);
}

ChainId areas_chain(Flow *flow, ChainId inner, IrValue site)
{
    return interner_add(&flow->chains, &(Link){inner, site});
}

/* Zero if the base analysis made no object there. */
AreaId areas_clone(Flow *flow, CloneName name)
{
    IdSet objects = name.symbol ? 0 : map_get(&flow->chain_objects, map_key(name.site, name.chain));
    if (!objects && !name.symbol)
        return 0;
    uint32_t index = interner_add(&flow->clone_names, &name) - 1;
    AreaId clone = flow->first_clone + index;
    if (index == flow->clone_objects.count) {
        vec_push(&flow->clone_objects, objects);
        if (areas_object(flow, clone)->kind == OBJECT_STACK)
            bitmap_add(&flow->stack_clones, clone);
    }
    return clone;
}

CloneName areas_name(const Flow *flow, AreaId clone)
{
    return *(const CloneName *)interner_get(&flow->clone_names, clone - flow->first_clone + 1);
}

static IrValue via_at(const Flow *flow, ObjectId id, uint32_t index)
{
    const Object *object = points_object(flow->points, id);
    return index < object->via_count ? object->via[index] : 0;
}

/* The objects of a set whose `via` has this site at `index`; with no site, those that end before.
 * A wrapper has as many objects as callers, so a set is sorted out once for all sites. */
static IdSet objects_at(Flow *flow, IdSet objects, uint32_t index, IrValue site)
{
    uint32_t split = map_get(&flow->object_sets, map_key(KEY_SPLIT + index, objects));
    if (!split) {
        split = flow->object_sets.count + 1;
        map_put(&flow->object_sets, map_key(KEY_SPLIT + index, objects), split);
        Map places = {0};
        VEC(IdVec) groups = {0};
        IDSET_EACH(id, flow->sets, objects) {
            IrValue next = via_at(flow, id.id, index);
            if (!map_get(&places, next)) {
                vec_push(&groups, (IdVec){0});
                map_put(&places, next, groups.count);
            }
            vec_push(&groups.items[map_get(&places, next) - 1], id.id);
        }
        VEC_EACH(group, &groups) {
            uint64_t key = map_key(split, via_at(flow, group->items[0], index));
            map_put(&flow->split_objects, key, idset_from(flow->sets, group));
            vec_free(group);
        }
        vec_free(&groups);
        map_free(&places);
    }
    return map_get(&flow->split_objects, map_key(split, site));
}

static IdSet objects_via(Flow *flow, IdSet objects, uint32_t index, IrValue site)
{
    IdSet ended = objects_at(flow, objects, index, 0);
    IdSet kept = idset_union(flow->sets, ended, objects_at(flow, objects, index, site));
    return kept ? kept : objects;
}

/* The name under which the caller at `site` knows a clone that its callee made. */
CloneName areas_returned(Flow *flow, CloneName name, IrValue site)
{
    uint32_t length = 0;
    for (ChainId at = name.chain; at; length++) {
        const Link *link = interner_get(&flow->chains, at);
        name.closed |= link->site == site;
        at = link->inner;
    }
    name.closed |= !site || length >= MIN(flow->options.depth, MOST_CHAIN_SITES);
    if (name.closed)
        return name;
    IdSet objects = map_get(&flow->chain_objects, map_key(name.site, name.chain));
    name.chain = areas_chain(flow, name.chain, site);
    uint64_t key = map_key(name.site, name.chain);
    if (!name.symbol && !map_get(&flow->chain_objects, key))
        map_put(&flow->chain_objects, key, objects_via(flow, objects, length, site));
    return name;
}

IdSet areas_objects(const Flow *flow, AreaId area)
{
    return area_is_clone(flow, area) ? flow->clone_objects.items[area - flow->first_clone]
                                     : idset_of(flow->sets, area);
}

/* For a clone, one of its objects; they are all of one kind. Zero for a symbol. */
ObjectId areas_object_id(const Flow *flow, AreaId area)
{
    if (!area_is_clone(flow, area))
        return area;
    IdCursor first = idset_cursor(flow->sets, areas_objects(flow, area));
    return idset_next(&first) ? first.id : 0;
}

const Object *areas_object(const Flow *flow, AreaId area)
{
    return points_object(flow->points, areas_object_id(flow, area));
}

/* The calls that a clone has been returned from, innermost first, for the caller to free. */
IdVec areas_via(const Flow *flow, AreaId clone)
{
    IdVec via = {0};
    for (ChainId at = areas_name(flow, clone).chain; at;) {
        const Link *link = interner_get(&flow->chains, at);
        vec_push(&via, link->site);
        at = link->inner;
    }
    for (uint32_t i = 0; i < via.count / 2; i++) {
        IrValue outer = via.items[i];
        via.items[i] = via.items[via.count - 1 - i];
        via.items[via.count - 1 - i] = outer;
    }
    return via;
}

/* Recurses for a set's rest, which has none itself. */
IdSet areas_in(Flow *flow, const TargetSet *set)
{
    uint32_t known = map_get(&flow->object_sets, set->id);
    if (known)
        return known - 1;
    IdVec own = {0};
    for (uint32_t i = 0; i < set->own_count; i++)
        vec_push(&own, set->own[i].object);
    IdSet objects = idset_from(flow->sets, &own);
    vec_free(&own);
    if (set->rest)
        objects = idset_union(flow->sets, objects, areas_in(flow, set->rest));
    if (set->unknown)
        objects = idset_union(flow->sets, objects, areas_in(flow, points_escaped(flow->points)));
    map_put(&flow->object_sets, set->id, objects + 1);
    return objects;
}

/* The objects that a call of the function may write, or else free. */
IdSet areas_changed_by(Flow *flow, IrFunctionId function, bool by_freeing)
{
    PointsChanges changes = points_changes(flow->points, function, by_freeing);
    uint32_t known = map_get(&flow->object_sets, map_key(KEY_CHANGES, changes));
    if (known)
        return known - 1;
    Bitmap listed = {0};
    IdSet rest = areas_in(flow, points_list_changes(flow->points, changes, &listed));
    IdSet objects = idset_union(flow->sets, rest, idset_from_bitmap(flow->sets, &listed));
    vec_free(&listed);
    map_put(&flow->object_sets, map_key(KEY_CHANGES, changes), objects + 1);
    return objects;
}

/* The IDs by which State.forgotten says that these objects may have been freed. */
IdSet areas_as_freed(Flow *flow, IdSet objects)
{
    IdSet freed = map_get(&flow->object_sets, map_key(KEY_FREED, objects));
    if (freed || !objects)
        return freed ? freed - 1 : 0;
    IdVec ids = {0};
    IDSET_EACH(object, flow->sets, objects)
        if (points_object(flow->points, object.id)->freed)
            vec_push(&ids, flow->first_clone + object.id);
    freed = idset_from(flow->sets, &ids);
    vec_free(&ids);
    map_put(&flow->object_sets, map_key(KEY_FREED, objects), freed + 1);
    return freed;
}

/* Whether two areas may have an instance in common. */
bool areas_may_overlap(const Flow *flow, AreaId a, AreaId b)
{
    if (area_is_clone(flow, a) == area_is_clone(flow, b))
        return a == b;
    return idset_has(flow->sets, areas_objects(flow, MAX(a, b)), MIN(a, b));
}
