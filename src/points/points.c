/* Runs the base analysis from its roots to its fixpoint. */
#include "points/analysis.h"

#include "base/heap.h"

enum {
    LEAST_WORK = 250000,
    WORK_PER_INSTRUCTION = 4,
    BYTES_PER_INSTRUCTION = 400
};

static void on_call(void *context, CallId call, Region callee)
{
    calls_link(context, call, callee);
    instances_build(context);
}

static Points *start(const IrProgram *program, const Models *models, bool explain)
{
    heap_expect((size_t)BYTES_PER_INSTRUCTION * program->insts.count);
    Points *points = g_new0(Points, 1);
    points->program = program;
    points->models = models;
    points->word = program->pointer_size;
    points->explain = explain;
    points->hosted = ir_is_hosted(program);
    uint64_t budget = LEAST_WORK + (uint64_t)WORK_PER_INSTRUCTION * program->insts.count;

    points->solver = solver_new(
        &(SolverOptions){points->word, budget, explain, points->hosted, on_call, points});
    points->sets = solver_sets(points->solver);
    points->values = g_new0(Pointer, program->insts.count);
    points->functions = g_new0(FunctionState, program->functions.count);
    points->target_sets = target_sets_new();
    vec_push(&points->instances, (Instance){0});
    vec_push(&points->calls, (Call){0});
    ir_mark_uses(program, &points->uses);

    objects_start(points);
    wrappers_find(points);
    return points;
}

static void describe_object(Points *points, ObjectId id, uint32_t *pooled)
{
    ObjectRecord *record = &points->objects.items[id];
    bool merged = false;
    bool in_pool = false;
    VEC_EACH(region, &record->regions) {
        record->object.escaped |= solver_covers(points->solver, 1U << CLOUD_UNKNOWN, *region);
        record->object.exposed |= solver_covers(points->solver, 1U << CLOUD_EXPOSED, *region);
        in_pool |= solver_covers(points->solver, 1U << CLOUD_POOL, *region);
        merged |= solver_object_flags(points->solver, *region) & SOLVER_MERGED;
    }
    *pooled += in_pool;
    if (merged && !in_pool)
        vec_push(&points->assumptions, (Assumption){ASSUME_FIELDS_MERGED, .object = id});
}

static void describe(Points *points)
{
    uint32_t pooled = 0;
    for (ObjectId id = 1; id < points->objects.count; id++)
        describe_object(points, id, &pooled);
    if (pooled)
        vec_push(&points->assumptions, (Assumption){ASSUME_OBJECTS_POOLED, .count = pooled});
    for (IrFunctionId id = 1; id < points->program->functions.count; id++) {
        IrSymbolId symbol = ir_function(points->program, id)->symbol;
        if (points->functions[id].reached && points->functions[id].merged)
            vec_push(&points->assumptions, (Assumption){ASSUME_WRAPPER_MERGED, .symbol = symbol});
    }
}

static void count(Points *points)
{
    SolverStats stats = solver_stats(points->solver);
    const Counter counters[] = {
        {"objects", points->objects.count - 1},
        {"wrapper instances", points->instances.count - 1},
        {"nodes", stats.nodes},
        {"edges", stats.edges},
        {"places", stats.places},
        {"cells", stats.cells},
        {"sets", stats.sets},
        {"cycle searches", stats.collapses},
        {"solver work", stats.work},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        vec_push(&points->counters, counters[i]);
}

/* A user may ask about a variable that no reachable code names. */
static void add_all_variables(Points *points)
{
    for (IrSymbolId id = 1; id < points->program->symbols.count; id++) {
        const IrSymbol *symbol = ir_symbol(points->program, id);
        if (symbol->type && symbol->linkage != IR_DECLARED &&
            !(symbol->flags & (IR_SYMBOL_FUNCTION | IR_SYMBOL_STRING | IR_SYMBOL_UNNAMED)))
            objects_symbol(points, id);
    }
}

Points *points_new(const IrProgram *program, const Models *models, char **entries, bool explain,
                   bool all_variables, GError **error)
{
    Points *points = start(program, models, explain);
    if (!roots_add(points, entries, error)) {
        points_free(points);
        return NULL;
    }
    if (all_variables)
        add_all_variables(points);
    do {
        instances_build(points);
        solver_run(points->solver);
    } while (late_apply(points));
    answers_index_calls(points);
    describe(points);
    count(points);
    return points;
}

void points_free(Points *points)
{
    for (IrFunctionId id = 0; id < points->program->functions.count; id++) {
        vec_free(&points->functions[id].steps);
        vec_free(&points->functions[id].instances);
    }
    VEC_EACH(record, &points->objects)
        vec_free(&record->regions);
    solver_free(points->solver);
    target_sets_free(points->target_sets);
    effects_free(points->summaries);
    arena_free(&points->arena);
    g_hash_table_unref(points->library_nodes);
    Map *maps[] = {&points->linked,  &points->object_ids, &points->device_nodes, &points->answers,
                   &points->callees, &points->regions,    &points->common_calls, &points->mentions};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    void *arrays[] = {
        points->values,

        points->uses.acted_on.items,
        points->uses.as_address.items,
        points->rejected.items,
        points->functions,
        points->instances.items,
        points->unbuilt.items,
        points->unlinked.items,
        points->calls.items,
        points->arguments.items,
        points->call_edges.items,
        points->effects.items,
        points->late_steps.items,
        points->objects.items,
        points->object_of.items,
        points->symbol_regions,
        points->symbol_nodes,
        points->counters.items,
        points->uninitialized.items,
        points->assumptions.items,
        points->distances.items,
        points->relocating.items,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    g_free(points);
}

uint32_t points_object_count(const Points *points)
{
    return points->objects.count;
}

const Object *points_object(const Points *points, ObjectId object)
{
    return &points->objects.items[object].object;
}

bool points_reachable(const Points *points, IrFunctionId function)
{
    return points->functions[function].reached;
}

bool points_is_entry(const Points *points, IrFunctionId function)
{
    return points->functions[function].entry;
}

const Assumptions *points_assumptions(const Points *points)
{
    return &points->assumptions;
}

const Counters *points_counters(const Points *points)
{
    return &points->counters;
}

TargetSets *points_target_sets(const Points *points)
{
    return points->target_sets;
}

ObjectId points_symbol_object(const Points *points, IrSymbolId symbol)
{
    return object_of(points, points->symbol_regions[symbol]);
}

const Model *points_model(const Points *points, ObjectId function)
{
    return calls_model(points, points_object(points, function));
}

IrFunctionId points_main(const Points *points)
{
    return points->main;
}

bool points_starts_midway(const Points *points)
{
    return points->starts_midway;
}

static bool mentions(const IrProgram *program, const char *const *names)
{
    for (IrSymbolId id = 1; id < program->symbols.count; id++)
        if (g_strv_contains(names, ir_text(program, ir_symbol(program, id)->link_name)))
            return true;
    return false;
}

bool points_may_call(Points *points, const char *const *names)
{
    if (!points->main || points->starts_midway || points->calls_unknown)
        return true;
    if (!map_get(&points->mentions, (uintptr_t)names))
        map_put(&points->mentions, (uintptr_t)names, 1 + mentions(points->program, names));
    return map_get(&points->mentions, (uintptr_t)names) > 1;
}

bool points_is_called_from_outside(const Points *points, IrFunctionId function)
{
    return points->functions[function].called_from_outside;
}

bool points_is_called_back(const Points *points, IrFunctionId function)
{
    return points->functions[function].called_back;
}

bool points_replaces_allocator(const Points *points)
{
    return points->own_blocks;
}

bool points_relocates(const Points *points, IrValue index)
{
    return bitmap_has(&points->relocating, index);
}
