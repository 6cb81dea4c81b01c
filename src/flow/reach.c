/* The areas that can be reached from a pointer along any chain of pointers. Where the state does
 * not say what an area holds, the base analysis does. Area zero stands for unknown memory. */
#include "flow/engine.h"

typedef struct {
    Frame *frame;
    Bitmap seen;
    IdVec found;
} Search;

static void find(Search *search, AreaId area)
{
    if (bitmap_has(&search->seen, area))
        return;
    bitmap_add(&search->seen, area);
    vec_push(&search->found, area);
}

static void find_targets(Search *search, const TargetSet *set)
{
    Flow *flow = search->frame->flow;
    IDSET_EACH(object, flow->sets, areas_in(flow, set))
        find(search, object.id);
    if (set->unknown)
        find(search, 0);
}

/* False if the value may hold pointers that it does not list. */
static bool find_pointees(Search *search, ValueId id)
{
    const Values *values = search->frame->flow->values;
    const Value *value = value_get(values, id);
    int64_t constant;
    for (uint32_t i = 0; i < value->count; i++)
        find(search, (AreaId)value->pointees[i].block);
    if (value->kind == KIND_POINTER)
        return !(value->flags & VALUE_ELSEWHERE);
    return value->kind == KIND_NONE || value->kind == KIND_IMAGE ||
           value_constant(values, id, &constant);
}

static void search_area(Search *search, AreaId area)
{
    Flow *flow = search->frame->flow;
    ContentId id = memory_content(search->frame, area, 0);
    const Content *content = id ? content_get(flow->values, id) : NULL;
    int64_t size = memory_size(search->frame, area).high;
    bool listed = content;
    for (uint32_t i = 0; content && i < content->count && (!i || content->pieces[i - 1].end < size);
         i++)
        listed &= find_pointees(search, content->pieces[i].value);
    IDSET_EACH(object, flow->sets, listed ? 0 : areas_objects(flow, area)) {
        g_autoptr(GArray) held = points_contents(flow->points, object.id);
        for (guint i = 0; i < held->len; i++)
            find_targets(search, g_array_index(held, HeldPointers, i).targets);
    }
}

IdSet reach_from(Frame *frame, ValueId pointer, const TargetSet *base)
{
    Search search = {.frame = frame};
    if (!find_pointees(&search, pointer))
        find_targets(&search, base);
    for (uint32_t i = 0; i < search.found.count; i++)
        if (search.found.items[i])
            search_area(&search, search.found.items[i]);
    IdSet areas = idset_from(frame->flow->sets, &search.found);
    vec_free(&search.seen);
    vec_free(&search.found);
    return areas;
}

static bool covers_some(const Flow *flow, IdSet objects, IdSet areas)
{
    IDSET_EACH(area, flow->sets, areas) {
        if (!area.id || !areas_object(flow, area.id)->read_only) {
            if (idset_has(flow->sets, objects, area.id) ||
                idset_intersect(flow->sets, objects, areas_objects(flow, area.id)))
                return true;
        }
    }
    return false;
}

/* Code and constants do not count, since sharing them is harmless. */
bool reach_overlaps(const Flow *flow, IdSet a, IdSet b)
{
    return covers_some(flow, a, b) || covers_some(flow, b, a);
}
