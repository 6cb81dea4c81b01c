/* Which functions may run in a thread or handler, and which objects those can reach. */
#include "points/summaries.h"

typedef struct {
    Points *points;
    Map seen; /* Sets of places. */
    IdVec waiting;
} Search;

static void mark_concurrent(Summaries *summaries)
{
    IdVec waiting = {0};
    vec_push(&waiting, summaries->concurrent);
    while (waiting.count) {
        const IdVec *callees = &summaries->callees[vec_pop(&waiting)];
        VEC_EACH(callee, callees) {
            if (!bitmap_has(&summaries->runs_concurrently, *callee))
                vec_push(&waiting, *callee);
            bitmap_add(&summaries->runs_concurrently, *callee);
        }
    }
    vec_free(&waiting);
}

static Object *object_at(Points *points, const TargetSet *set, uint32_t index)
{
    return &points->objects.items[target_set_at(set, index).object].object;
}

static void share(Search *search, ObjectId id)
{
    Object *object = &search->points->objects.items[id].object;
    if (!object->shared)
        vec_push(&search->waiting, id);
    object->shared = true;
}

static void share_places(Search *search, IdSet places)
{
    Points *points = search->points;
    if (!places || map_get(&search->seen, places))
        return;
    map_put(&search->seen, places, 1);
    IDSET_EACH(place, points->sets, places) {
        Region region = solver_place(points->solver, place.id).object;
        share(search, object_of(points, region));
        if (region >= CLOUD_END || map_get(&search->seen, map_key(region, 0)))
            continue;
        map_put(&search->seen, map_key(region, 0), 1);
        for (ObjectId id = 1; id < points->objects.count; id++)
            VEC_EACH(part, &points->objects.items[id].regions)
                if (solver_covers(points->solver, 1U << region, *part))
                    share(search, id);
    }
}

static void share_cell(void *search, Span words, IdSet places)
{
    (void)words;
    share_places(search, places);
}

static void share_arguments(Search *search, CallId call)
{
    Points *points = search->points;
    for (uint32_t i = 0; i < points->calls.items[call].arguments.count; i++)
        share_places(search, solver_places(points->solver,
                                           (Pointer){calls_argument(points, call, i).node, 0}));
}

/* Another flow of control gets at memory by name, by its arguments, or by a number. */
static void mark_shared(Points *points)
{
    Summaries *summaries = points->summaries;
    Search search = {.points = points};
    for (ObjectId id = 1; id < points->objects.count; id++) {
        const Object *object = points_object(points, id);
        if (object->escaped || object->kind == OBJECT_GLOBAL || object->kind >= OBJECT_LIBRARY)
            share(&search, id);
    }
    for (CallId call = 1; call < points->calls.count; call++)
        if (is_concurrent(&points->calls.items[call]))
            share_arguments(&search, call);
    share_places(&search, solver_places(points->solver, (Pointer){points->published, 0}));
    for (unsigned write = 0; write < 2; write++)
        if (idset_has(points->sets, summaries->touched[summaries->concurrent][write],
                      CLOUD_EXPOSED))
            share_places(&search, idset_of(points->sets, CLOUD_EXPOSED));
    while (search.waiting.count) {
        const IdVec *regions = &points->objects.items[vec_pop(&search.waiting)].regions;
        VEC_EACH(region, regions)
            solver_each_cell(points->solver, *region, share_cell, &search);
    }
    map_free(&search.seen);
    vec_free(&search.waiting);
}

void sharing_find(Points *points)
{
    Summaries *summaries = points->summaries;
    const TargetSet *written = answers_for_places(points, summaries->written, POINTS_WRITE);
    const TargetSet *racy = points_effects(points, summaries->concurrent, true);
    mark_concurrent(summaries);
    if (racy->count || racy->unknown || summaries->runs_concurrently.count)
        mark_shared(points);
    for (uint32_t i = 0; i < written->count; i++)
        object_at(points, written, i)->written = true;
    for (uint32_t i = 0; i < racy->count; i++)
        object_at(points, racy, i)->racy = object_at(points, racy, i)->shared;
    Targets escaped = {0};
    for (ObjectId id = 1; id < points->objects.count; id++) {
        Object *object = &points->objects.items[id].object;
        if (!object->escaped)
            continue;
        object->written = !object->read_only;
        object->racy |= racy->unknown && object->written;
        vec_push(&escaped, (Target){id, 1, 0, OFFSET_MIN, OFFSET_MAX});
    }
    summaries->escaped = target_sets_add(points->target_sets, &escaped, NULL, false);
    vec_free(&escaped);
}

bool points_is_concurrent(const Points *points, IrFunctionId function)
{
    return bitmap_has(&points->summaries->runs_concurrently, function);
}

const TargetSet *points_escaped(const Points *points)
{
    return points->summaries->escaped;
}
