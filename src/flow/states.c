/* Merges, compares and forgets memories and states. An area's *entry* is a global's content or the
 * ID of a clone's Allocation. */
#include "flow/symbols.h"

enum {
    MOST_FORGETTINGS = 1000000 /* That are remembered. Old ones are seldom repeated. */
};

typedef struct {
    Flow *flow;
    const Widening *widening;
    IdSet objects;
    Memory memories[2]; /* Those that are being merged. */
} Job;

static const Allocation *allocation_of(const Flow *flow, uint32_t entry)
{
    return entry ? interner_get(&flow->allocations, entry) : NULL;
}

/* Valid until the next allocation is made. */
const Allocation *states_allocation(const Flow *flow, Memory memory, AreaId clone)
{
    return allocation_of(flow, idmap_get(&flow->maps, memory.clones, clone));
}

uint32_t states_get(const Flow *flow, Memory memory, AreaId area)
{
    return idmap_get(&flow->maps, area_is_clone(flow, area) ? memory.clones : memory.globals, area);
}

ContentId states_content(const Flow *flow, Memory memory, AreaId area)
{
    if (!area_is_clone(flow, area))
        return states_get(flow, memory, area);
    const Allocation *allocation = states_allocation(flow, memory, area);
    return allocation ? allocation->content : 0;
}

static uint32_t global_entry(ContentId content)
{
    return content <= CONTENT_ANY_OR_UNSET ? 0 : content;
}

Memory states_put(Flow *flow, Memory memory, AreaId area, uint32_t entry)
{
    flow->steps++;
    if (area_is_clone(flow, area))
        memory.clones = idmap_put(&flow->maps, memory.clones, area, entry);
    else
        memory.globals = idmap_put(&flow->maps, memory.globals, area, global_entry(entry));
    return memory;
}

static ContentId merge_contents(const Job *job, ContentId a, int64_t a_size, ContentId b,
                                int64_t b_size)
{
    Values *values = job->flow->values;
    ContentId merged = content_merge(values, a, b, job->widening);
    bool noted = content_get(values, a)->notes | content_get(values, b)->notes;
    if (a == b || !(noted || (job->flow->spare_work && merged != a && merged != b)))
        return merged;
    Side sides[] = {{a, job->memories[0], a_size}, {b, job->memories[1], b_size}};
    return notes_merge(job->flow, merged, sides, job->widening);
}

static uint32_t merge_globals(void *context, uint32_t a, uint32_t b)
{
    const Job *job = context;
    job->flow->steps++;
    return global_entry(merge_contents(job, a, CONTENT_END, b, CONTENT_END));
}

static uint32_t merge_allocations(void *context, uint32_t a, uint32_t b)
{
    const Job *job = context;
    Allocation both = *allocation_of(job->flow, a);
    Allocation other = *allocation_of(job->flow, b);
    job->flow->steps++;
    both.content = merge_contents(job, both.content, both.size.low, other.content, other.size.low);
    both.extent = value_merge(job->flow->values, both.extent, other.extent, job->widening);
    both.ended = MAX(both.ended, other.ended);
    both.flags |= other.flags;
    both.size = job->widening ? range_widen(both.size, other.size, job->widening, 0, POINTEE_FAR)
                              : range_join(both.size, other.size);
    return interner_add(&job->flow->allocations, &both);
}

static uint32_t merge_known(void *context, uint32_t a, uint32_t b)
{
    const Job *job = context;
    job->flow->steps++;
    return value_join(job->flow->values, a, b);
}

static uint32_t merge_entry(Job *job, AreaId area, uint32_t a, uint32_t b)
{
    if (a == b || !a || !b)
        return a == b || area_is_clone(job->flow, area) ? MAX(a, b) : 0;
    return area_is_clone(job->flow, area) ? merge_allocations(job, a, b) : merge_globals(job, a, b);
}

/* The entry of a clone that also has the instances of `added`. */
uint32_t states_add_instances(Flow *flow, Memory memory, AreaId clone, uint32_t added)
{
    return merge_entry(&(Job){flow, .memories = {memory, memory}}, clone,
                       states_get(flow, memory, clone), added);
}

Memory states_merge_memory(Flow *flow, Memory a, Memory b, const Widening *widening)
{
    Job job = {flow, widening, .memories = {a, b}};
    return (Memory){
        idmap_merge(&flow->maps, a.globals, b.globals, &(IdMerge){merge_globals, &job, false}),
        idmap_merge(&flow->maps, a.clones, b.clones, &(IdMerge){merge_allocations, &job, true}),
    };
}

/* `next`, but merged with `old` in the given areas. */
Memory states_merge_areas(Flow *flow, Memory old, Memory next, IdSet areas,
                          const Widening *widening)
{
    Job job = {flow, widening, .memories = {old, next}};
    IDSET_EACH(area, flow->sets, areas) {
        uint32_t entry = merge_entry(&job, area.id, states_get(flow, old, area.id),
                                     states_get(flow, next, area.id));
        next = states_put(flow, next, area.id, entry);
    }
    return next;
}

/* Whether `wide` equals, or else covers, `narrow` in the given areas. */
bool states_agree(Flow *flow, Memory wide, Memory narrow, IdSet areas, bool exactly)
{
    if (memory_equal(wide, narrow))
        return true;
    IDSET_EACH(area, flow->sets, areas) {
        uint32_t a = states_get(flow, wide, area.id);
        uint32_t b = states_get(flow, narrow, area.id);
        flow->steps++;
        if (a != b &&
            (exactly || merge_entry(&(Job){flow, .memories = {wide, narrow}}, area.id, a, b) != a))
            return false;
    }
    return true;
}

State states_merge(Flow *flow, State a, State b, const Widening *widening)
{
    if (!a.live || !b.live)
        return a.live ? a : b;
    losses_see_merge(flow, &a, &b);
    losses_see_merge(flow, &b, &a);
    Job job = {.flow = flow};
    return (State){
        .live = true,
        .memory = states_merge_memory(flow, a.memory, b.memory, widening),
        .known = idmap_merge(&flow->maps, a.known, b.known, &(IdMerge){merge_known, &job, false}),
        .written = idset_union(flow->sets, a.written, b.written),
        .forgotten = idset_union(flow->sets, a.forgotten, b.forgotten),
        .disturbed = idset_union(flow->sets, a.disturbed, b.disturbed),
        .trail = a.trail == b.trail ? a.trail : graph_fork(flow, a.trail, b.trail),
        .strand = a.strand,
    };
}

/* Bytes that were set stay set, whatever is written over them. */
static uint32_t forget_entry(void *context, AreaId area, uint32_t entry)
{
    const Job *job = context;
    Flow *flow = job->flow;
    flow->steps++;
    if (!area_is_clone(flow, area))
        return idset_has(flow->sets, job->objects, area) ? 0 : entry;
    IdSet own = areas_objects(flow, area);
    bool written = idset_meets(flow->sets, own, job->objects);
    bool freed = allocation_of(flow, entry)->flags >> ALLOCATION_STATE_SHIFT
                     ? idset_has(flow->sets, job->objects, handles_mark(flow))
                     : idset_meets(flow->sets, areas_as_freed(flow, own), job->objects);
    if (!written && !freed)
        return entry;
    Allocation allocation = *allocation_of(flow, entry);
    if (written)
        allocation.content = content_forgotten(flow->values, allocation.content);
    allocation.flags |=
        (written ? ALLOCATION_NULL_INSIDE : 0) | (freed ? ALLOCATION_MAY_BE_FREED : 0);
    if (flow->options.thorough)
        allocation.flags |=
            (written ? ALLOCATION_BLURRED : 0) | (freed ? ALLOCATION_FREED_VAGUELY : 0);
    return interner_add(&flow->allocations, &allocation);
}

void states_forget(Flow *flow, State *state, IdSet objects)
{
    if (!objects)
        return;
    if (flow->forgettings.count > MOST_FORGETTINGS)
        map_free(&flow->forgettings);
    Job job = {.flow = flow, .objects = objects};
    IdChange change = {forget_entry, &job, &flow->forgettings, objects};
    state->memory.globals = idmap_change(&flow->maps, state->memory.globals, &change);
    state->memory.clones = idmap_change(&flow->maps, state->memory.clones, &change);
    state->forgotten = idset_union(flow->sets, state->forgotten, objects);
}
