/* What each single call may read and write, from the sums of the functions that it enters. */
#include "points/summaries.h"

static void note_write(Points *points, const Call *call, CallEffects least, IdSet places)
{
    for (CallEffects kind = least; call->timing == MODEL_NOW && kind <= CALL_EFFECTS_ALL; kind++) {
        uint64_t key = map_key(call->inst, kind);
        IdSet all = idset_union(points->sets, map_get(&points->summaries->by_call, key), places);
        if (all)
            map_put(&points->summaries->by_call, key, all);
    }
}

static void note_read(Points *points, const Call *call, IdSet places)
{
    Map *reads = &points->summaries->library_reads;
    if (call->inst && places)
        map_put(reads, call->inst, idset_union(points->sets, map_get(reads, call->inst), places));
}

void call_effects_sum(Points *points)
{
    Summaries *summaries = points->summaries;
    VEC_EACH(effect, &points->effects) {
        const Call *call = &points->calls.items[effect->call];
        if (effect->write)
            note_write(points, call, call->nesting ? CALL_EFFECTS_CALLBACKS : CALL_EFFECTS_MODELS,
                       solver_whole_objects(points->solver,
                                            solver_places(points->solver, effect->address)));
        else
            note_read(points, call,
                      solver_whole_objects(points->solver,
                                           solver_places(points->solver, effect->address)));
    }
    VEC_EACH(edge, &points->call_edges) {
        const Call *call = &points->calls.items[edge->call];
        uint32_t callee = effects_callee(points, *edge);
        bool called_back = call->nesting || callee == summaries->queue;
        note_write(points, call, called_back ? CALL_EFFECTS_CALLBACKS : CALL_EFFECTS_ALL,
                   summaries->touched[callee][true]);
        if (call->timing == MODEL_NOW && effects_edge_waits(points, *edge))
            bitmap_add(&summaries->waiting_calls, call->inst);
        if (called_back || callee == summaries->outside)
            note_read(points, call, summaries->touched[callee][false]);
    }
}

const TargetSet *points_call_effects(Points *points, IrValue call, CallEffects kind)
{
    return answers_for_places(points, map_get(&points->summaries->by_call, map_key(call, kind)),
                              POINTS_WRITE);
}

static void note_use(Points *points, IrValue call, bool write, IdSet places)
{
    Map *uses = &points->summaries->call_uses[write];
    if (places)
        map_put(uses, call, idset_union(points->sets, map_get(uses, call), places));
}

static void sum_call_uses(Points *points)
{
    VEC_EACH(effect, &points->effects)
        if (points->calls.items[effect->call].timing == MODEL_NOW)
            note_use(points, points->calls.items[effect->call].inst, effect->write,
                     solver_whole_objects(points->solver,
                                          solver_places(points->solver, effect->address)));
    VEC_EACH(edge, &points->call_edges) {
        const Call *call = &points->calls.items[edge->call];
        for (unsigned how = 0; call->timing == MODEL_NOW && how < TOUCH_COUNT; how++)
            note_use(points, call->inst, how != TOUCH_READ,
                     points->summaries->touched[effects_callee(points, *edge)][how]);
    }
    for (ObjectId id = 1; id < points->objects.count; id++)
        if (effects_allocating_call(points, id))
            note_use(points, effects_allocating_call(points, id), true,
                     effects_whole_object(points, id));
}

const TargetSet *points_call_uses(Points *points, IrValue call, bool write)
{
    Summaries *summaries = points->summaries;
    if (!summaries->has_call_uses)
        sum_call_uses(points);
    summaries->has_call_uses = true;
    IdSet places = ir_inst(points->program, call)->op == IR_ASM
                       ? summaries->touched[summaries->outside][write]
                       : map_get(&summaries->call_uses[write], call);
    return answers_for_places(points, places, write ? POINTS_WRITE : POINTS_READ);
}

const TargetSet *points_library_reads(Points *points, IrValue call)
{
    return answers_for_places(points, map_get(&points->summaries->library_reads, call),
                              POINTS_READ);
}
