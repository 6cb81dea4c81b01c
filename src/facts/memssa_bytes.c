/* Whether two accesses may have a byte in common. */
#include "facts/memssa_graph.h"

#include "base/arith.h"
#include "points/targets.h"

enum {
    FEW_TARGETS = 8, /* Larger sets are compared by object, and the answer is kept. */
    TRAITS_KNOWN = 1 << 30
};

/* Allocating a block defines it, so a thread that does so counts as one that writes it. */
static bool is_racy(const Memssa *ssa, const Object *object)
{
    return object->racy || object->library_sets ||
           (object->kind == OBJECT_HEAP && object->site &&
            facts_calling(ssa->facts, ir_function_of(ssa->program, object->site)).concurrent);
}

static uint32_t traits_of_object(const Memssa *ssa, ObjectId id)
{
    static const uint32_t by_kind[] = {
        [OBJECT_GLOBAL] = HAS_GLOBAL,
        [OBJECT_VARARGS] = HAS_VARARGS,
        [OBJECT_LIBRARY] = HAS_LIBRARY | HAS_FOREIGN,
        [OBJECT_DEVICE] = HAS_DEVICE | HAS_FOREIGN,
    };
    const Object *object = facts_object(ssa->facts, id);
    return by_kind[object->kind] | (object->read_only ? 0 : HAS_WRITABLE) |
           (object->escaped ? HAS_FOREIGN : 0) | (is_racy(ssa, object) ? HAS_RACY : 0) |
           (object->shared && object->written ? HAS_SHARED_WRITTEN : 0);
}

uint32_t memssa_traits(Memssa *ssa, const TargetSet *set)
{
    while (ssa->traits.count <= set->id)
        vec_push(&ssa->traits, 0);
    if (ssa->traits.items[set->id])
        return ssa->traits.items[set->id];
    uint32_t traits = TRAITS_KNOWN | (set->unknown ? HAS_FOREIGN | HAS_WRITABLE : 0);
    for (uint32_t i = 0; i < set->count; i++)
        traits |= traits_of_object(ssa, target_set_at(set, i).object);
    for (ObjectId id = 1; set->unknown && id < facts_object_count(ssa->facts); id++)
        if (facts_object(ssa->facts, id)->escaped)
            traits |= traits_of_object(ssa, id);
    ssa->traits.items[set->id] = traits;
    return traits;
}

const Target *memssa_exact(const TargetSet *set)
{
    return set->count == 1 && set->own_count && !set->unknown && !set->own->stride ? set->own
                                                                                   : NULL;
}

static bool ends_before(Target a, uint64_t size, Target b)
{
    return size && a.high < b.low && (uint64_t)b.low - (uint64_t)a.high >= size;
}

static int64_t phase_of(Target target, int64_t period)
{
    return floor_mod(target.stride ? target.phase : target.low, period);
}

bool memssa_ranges_meet(Target a, uint64_t a_size, Target b, uint64_t b_size)
{
    if (ends_before(a, a_size, b) || ends_before(b, b_size, a))
        return false;
    int64_t period = (int64_t)gcd(a.stride, b.stride);
    if (!period || !a_size || !b_size)
        return true;
    uint64_t gap = (uint64_t)floor_mod(phase_of(b, period) - phase_of(a, period), period);
    return gap < a_size || (uint64_t)period - gap < b_size;
}

static bool targets_meet(Bytes few, Bytes many)
{
    for (uint32_t i = 0; i < few.targets->count; i++) {
        Target target = target_set_at(few.targets, i);
        IrRange others = target_set_find(many.targets, target.object);
        IR_EACH(at, others)
            if (memssa_ranges_meet(target, few.size, target_set_at(many.targets, at), many.size))
                return true;
    }
    return false;
}

/* Two names for library memory, or for devices, may be names for one thing. */
static bool may_share_storage(Memssa *ssa, const TargetSet *a, const TargetSet *b)
{
    uint32_t first = memssa_traits(ssa, a);
    uint32_t common = first & HAS_FOREIGN ? first & memssa_traits(ssa, b) : 0;
    return common & (a->unknown || b->unknown ? HAS_FOREIGN : HAS_LIBRARY | HAS_DEVICE);
}

bool memssa_bytes_meet(Memssa *ssa, Bytes a, Bytes b)
{
    if (!a.targets || !b.targets)
        return false;
    if (may_share_storage(ssa, a.targets, b.targets))
        return true;
    Bytes few = a.targets->count < b.targets->count ? a : b;
    Bytes many = a.targets->count < b.targets->count ? b : a;
    if (few.targets->count <= FEW_TARGETS)
        return targets_meet(few, many);
    uint64_t key = map_key(few.targets->id, many.targets->id);
    if (!map_get(&ssa->meetings, key))
        map_put(&ssa->meetings, key,
                1 + targets_meet((Bytes){few.targets, 0}, (Bytes){many.targets, 0}));
    return map_get(&ssa->meetings, key) > 1;
}
