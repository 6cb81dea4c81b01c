/* The normal form: by object, then offset, without any target that another covers. */
#include "points/targets.h"

#include "base/arena.h"
#include "base/arith.h"
#include "base/map.h"

#include <stdlib.h>

struct TargetSets {
    Arena arena;
    GHashTable *known;
    GPtrArray *by_id;
};

static guint hash_set(gconstpointer key)
{
    const TargetSet *set = key;
    uint64_t hash = map_key(set->rest ? set->rest->id : 0, set->unknown);
    for (const Target *target = set->own; target < set->own + set->own_count; target++)
        hash = hash_mix(hash, map_key(target->object, target->stride) + (uint64_t)target->low);
    return (guint)hash;
}

static int compare_targets(const void *left, const void *right)
{
    const Target *a = left;
    const Target *b = right;
    if (a->object != b->object)
        return a->object < b->object ? -1 : 1;
    if (a->low != b->low)
        return a->low < b->low ? -1 : 1;
    if (a->high != b->high)
        return a->high > b->high ? -1 : 1;
    if (a->stride != b->stride)
        return a->stride < b->stride ? -1 : 1;
    return (a->phase > b->phase) - (a->phase < b->phase);
}

static gboolean equal_sets(gconstpointer left, gconstpointer right)
{
    const TargetSet *a = left;
    const TargetSet *b = right;
    if (a->count != b->count || a->rest != b->rest || a->unknown != b->unknown)
        return false;
    for (uint32_t i = 0; i < a->own_count; i++)
        if (compare_targets(&a->own[i], &b->own[i]))
            return false;
    return true;
}

TargetSets *target_sets_new(void)
{
    TargetSets *sets = g_new0(TargetSets, 1);
    sets->known = g_hash_table_new(hash_set, equal_sets);
    sets->by_id = g_ptr_array_new();
    g_ptr_array_add(sets->by_id, NULL);
    return sets;
}

void target_sets_free(TargetSets *sets)
{
    g_hash_table_unref(sets->known);
    g_ptr_array_unref(sets->by_id);
    arena_free(&sets->arena);
    g_free(sets);
}

bool target_has_offset(Target target, int64_t offset)
{
    return target.low <= offset && offset <= target.high &&
           (!target.stride || floor_mod(offset, target.stride) == target.phase);
}

static bool covers(Target wide, Target narrow)
{
    if (!narrow.stride)
        return target_has_offset(wide, narrow.low);
    return wide.stride && wide.low <= narrow.low && narrow.high <= wide.high &&
           narrow.stride % wide.stride == 0 && narrow.phase % wide.stride == wide.phase;
}

bool target_offsets_meet(Target a, Target b)
{
    if (!a.stride || !b.stride)
        return a.stride ? target_has_offset(a, b.low) : target_has_offset(b, a.low);
    return MAX(a.low, b.low) <= MIN(a.high, b.high) &&
           ((int64_t)a.phase - b.phase) % (int64_t)gcd(a.stride, b.stride) == 0;
}

/* In this order a target can only be covered by one before it. Returns the number of objects. */
static uint32_t drop_covered(Targets *targets)
{
    uint32_t kept = 0;
    uint32_t objects = 0;
    uint32_t object_start = 0;
    VEC_EACH(target, targets) {
        if (!kept || targets->items[kept - 1].object != target->object) {
            object_start = kept;
            objects++;
        }
        bool covered = false;
        for (uint32_t i = object_start; !covered && i < kept; i++)
            covered = covers(targets->items[i], *target);
        if (!covered)
            targets->items[kept++] = *target;
    }
    targets->count = kept;
    return objects;
}

static void drop_those_in(Targets *targets, const TargetSet *rest)
{
    uint32_t kept = 0;
    VEC_EACH(target, targets)
        if (!target_set_find(rest, target->object).count)
            targets->items[kept++] = *target;
    targets->count = kept;
}

const TargetSet *target_sets_add(TargetSets *sets, Targets *targets, const TargetSet *rest,
                                 bool unknown)
{
    if (rest)
        drop_those_in(targets, rest);
    if (targets->count > 1)
        qsort(targets->items, targets->count, sizeof(Target), compare_targets);
    TargetSet set = {sets->by_id->len, targets->items, .rest = rest, .unknown = unknown};
    set.object_count = drop_covered(targets) + (rest ? rest->object_count : 0);
    set.own_count = targets->count;
    set.count = targets->count + (rest ? rest->count : 0);
    TargetSet *stored = g_hash_table_lookup(sets->known, &set);
    if (!stored) {
        set.own = arena_copy(&sets->arena, set.own, set.own_count * sizeof(Target));
        stored = arena_copy(&sets->arena, &set, sizeof set);
        g_hash_table_add(sets->known, stored);
        g_ptr_array_add(sets->by_id, stored);
    }
    return stored;
}

const TargetSet *target_sets_get(const TargetSets *sets, uint32_t id)
{
    return sets->by_id->pdata[id];
}

void target_set_list(const TargetSet *set, const TargetSet *known, Targets *targets)
{
    for (uint32_t i = 0; i < (set->rest == known ? set->own_count : set->count); i++)
        vec_push(targets, target_set_at(set, i));
}

static IrRange find_own(const TargetSet *set, ObjectId object)
{
    IrRange found = {0, 0};
    for (uint32_t high = set->own_count; found.first < high;) {
        uint32_t middle = found.first + (high - found.first) / 2;
        if (set->own[middle].object < object)
            found.first = middle + 1;
        else
            high = middle;
    }
    while (found.first + found.count < set->own_count &&
           set->own[found.first + found.count].object == object)
        found.count++;
    return found;
}

IrRange target_set_find(const TargetSet *set, ObjectId object)
{
    IrRange found = find_own(set, object);
    if (found.count || !set->rest)
        return found;
    found = find_own(set->rest, object);
    return (IrRange){set->own_count + found.first, found.count};
}
