/* Finds what the walks have to look at, so that they can pass over all else. */
#include "threads/analysis.h"

#include "ir/values.h"
#include "paths/callbacks.h"

typedef struct {
    Threads *threads;
    IdVec waiting; /* Naming values whose sources are yet to be marked. */
} Survey;

static const Model *model_at(const Threads *threads, const TargetSet *callees, uint32_t index)
{
    return facts_model(threads->facts, target_set_at(callees, index).object);
}

static IrFunctionId body_at(const Threads *threads, const TargetSet *callees, uint32_t index)
{
    const Object *callee = facts_object(threads->facts, target_set_at(callees, index).object);
    return ir_symbol(threads->program, callee->symbol)->function;
}

/* A timer that only sends a signal is handed no function. */
static bool starts_threads(Threads *threads, IrValue site)
{
    Event start = event_of_call(threads, site, EVENT_START, EVENT_START);
    return start.kind && (start.address || facts_callbacks(threads->facts, site)->count);
}

void survey_sites(Threads *threads)
{
    const IrProgram *program = threads->program;
    for (IrValue site = 1; site < program->insts.count; site++) {
        const IrInst *inst = ir_inst(program, site);
        threads->jumps |= (inst->flags & IR_RETURNS_TWICE) != 0;
        if (inst->op != IR_CALL || ir_symbol(program, ir_direct_callee(program, inst))->function)
            continue;
        threads->has_channel |=
            event_of_call(threads, site, EVENT_CHANNEL, EVENT_CHANNEL).kind != 0;
        if (starts_threads(threads, site))
            vec_push(&threads->start_sites, site);
        if (event_of_call(threads, site, EVENT_LOCK, EVENT_TRY_READ_LOCK).kind)
            vec_push(&threads->lock_sites, site);
    }
}

IdVec survey_calls(Threads *threads, EventKind kind)
{
    const IrProgram *program = threads->program;
    IdVec calls = {0};
    for (IrValue site = 1; site < program->insts.count; site++) {
        const IrInst *inst = ir_inst(program, site);
        if (inst->op == IR_CALL && !ir_symbol(program, ir_direct_callee(program, inst))->function &&
            event_of_call(threads, site, kind, kind).kind)
            vec_push(&calls, site);
    }
    return calls;
}

void survey_posts(Threads *threads)
{
    for (IrValue site = 1; site < threads->program->insts.count; site++) {
        if (ir_inst(threads->program, site)->op != IR_CALL || bitmap_has(&threads->posts, site))
            continue;
        Event post = event_of_call(threads, site, EVENT_POST, EVENT_POST);
        if (post.kind)
            vec_push(&threads->counting,
                     place_of_operand(threads, (Point){.inst = site}, post.address, 1));
    }
}

/* ---- Memory ---- */

/* In any context; for a call, of the libraries and unknown code that it may enter. */
static Touches all_touches(Threads *threads, IrValue inst)
{
    Point point = {.inst = inst};
    if (ir_inst(threads->program, inst)->op != IR_CALL)
        return touches_of_inst(threads, point);
    const TargetSet *callees = facts_callees(threads->facts, point);
    Touches all = callees->unknown ? touches_of_call(threads, point, NULL) : (Touches){0};
    for (uint32_t i = 0; i < callees->count; i++) {
        if (body_at(threads, callees, i))
            continue;
        Touches more = touches_of_call(threads, point, model_at(threads, callees, i));
        VEC_EACH(touch, &more)
            vec_push(&all, *touch);
        vec_free(&more);
    }
    return all;
}

static bool writes_zeros(const IrProgram *program, IrValue write)
{
    IrOp op = ir_inst(program, write)->op;
    IrValue value = op == IR_STORE || op == IR_FILL ? code_operand(program, write, 1) : 0;
    const IrInst *stored = ir_inst(program, ir_strip(program, value));
    return stored->op == IR_CONST && !stored->number;
}

static void add_objects(const Threads *threads, PlaceId place, Bitmap *objects)
{
    const TargetSet *targets = place ? place_get(threads, place).targets : NULL;
    for (uint32_t i = 0; targets && i < targets->count; i++)
        bitmap_add(objects, target_set_at(targets, i).object);
}

/* Returns the objects that the program writes, or hands to a library to be written. */
static Bitmap find_writes(Threads *threads)
{
    const IrProgram *program = threads->program;
    Bitmap objects = {0};
    for (IrValue inst = 1; inst < program->insts.count; inst++) {
        IrOp op = ir_inst(program, inst)->op;
        if (op < IR_STORE || !facts_reachable(threads->facts, inst))
            continue;
        Touches touches = all_touches(threads, inst);
        VEC_EACH(touch, &touches) {
            if ((touch->flags & (ACCESS_WRITES | ACCESS_VAGUE)) != ACCESS_WRITES)
                continue;
            add_objects(threads, touch->place, &objects);
            if (op != IR_CALL)
                vec_push(writes_zeros(program, inst) ? &threads->cleared : &threads->assigned,
                         touch->place);
        }
        vec_free(&touches);
    }
    ids_sort_unique(&threads->assigned);
    ids_sort_unique(&threads->cleared);
    return objects;
}

/* What only a library writes of its own memory, such as a FILE, is that library's to guard. */
static void contest(Threads *threads, const Bitmap *foreign, ObjectId id)
{
    const Object *object = facts_object(threads->facts, id);
    if (object->kind >= OBJECT_LIBRARY ? !bitmap_has(foreign, id)
                                       : !object->shared || !object->written)
        return;
    bitmap_add(&threads->contested, id);
    threads->exposes |= object->kind == OBJECT_HEAP && object->exposed;
}

/* Each thread has an errno of its own. */
static Bitmap without_own(Threads *threads, const Bitmap *objects)
{
    Bitmap own = {0};
    Bitmap rest = {0};
    IdVec calls = survey_calls(threads, EVENT_PER_THREAD);
    VEC_EACH(call, &calls)
        add_objects(threads, place_of_value(threads, *call), &own);
    for (ObjectId id = 1; id < facts_object_count(threads->facts); id++)
        if (bitmap_has(objects, id) && !bitmap_has(&own, id))
            bitmap_add(&rest, id);
    vec_free(&calls);
    vec_free(&own);
    return rest;
}

static void find_contested(Threads *threads, const Bitmap *changed, IdVec *written)
{
    Bitmap foreign = without_own(threads, changed);
    IdVec places = {0};
    for (IrFunctionId function = 1; function < threads->program->functions.count; function++) {
        if (!facts_calling(threads->facts, function).concurrent)
            continue;
        IR_EACH(inst, ir_function(threads->program, function)->insts) {
            Touches touches = all_touches(threads, inst);
            VEC_EACH(touch, &touches) {
                vec_push(&places, touch->place);
                if (touch->flags & ACCESS_WRITES)
                    vec_push(written, touch->place);
            }
            vec_free(&touches);
        }
    }
    ids_sort_unique(&places);
    ids_sort_unique(written);
    bool unknown = false;
    VEC_EACH(place, &places) {
        const TargetSet *targets = place_get(threads, *place).targets;
        unknown |= targets->unknown;
        for (uint32_t i = 0; i < targets->count; i++)
            contest(threads, &foreign, target_set_at(targets, i).object);
    }
    for (ObjectId id = 1; unknown && id < facts_object_count(threads->facts); id++)
        if (facts_object(threads->facts, id)->escaped)
            contest(threads, &foreign, id);
    vec_free(&foreign);
    vec_free(&places);
}

bool survey_is_contested(const Threads *threads, PlaceId place)
{
    const TargetSet *targets = place_get(threads, place).targets;
    for (uint32_t i = 0; i < targets->count; i++)
        if (bitmap_has(&threads->contested, target_set_at(targets, i).object))
            return true;
    return targets->unknown && threads->start_sites.count;
}

/* ---- Values ---- */

static void name(Survey *survey, IrValue value)
{
    if (bitmap_has(&survey->threads->naming, value))
        return;
    bitmap_add(&survey->threads->naming, value);
    vec_push(&survey->waiting, value);
}

static void name_operands(Survey *survey, IrValue value)
{
    const IrInst *inst = ir_inst(survey->threads->program, value);
    for (uint32_t i = 0; i < inst->operands.count; i++)
        name(survey, code_operand(survey->threads->program, value, i));
}

static void name_arguments(Survey *survey, IrValue parameter)
{
    Threads *threads = survey->threads;
    uint32_t operand = (uint32_t)ir_inst(threads->program, parameter)->number + 1;
    VEC_EACH(context, facts_contexts(threads->facts, ir_function_of(threads->program, parameter)))
        VEC_EACH(caller, facts_callers(threads->facts, *context))
            if (operand < ir_inst(threads->program, caller->site)->operands.count)
                name(survey, code_operand(threads->program, caller->site, operand));
}

/* The operands of the function's instructions of one kind. */
static void name_all(Survey *survey, IrFunctionId function, IrOp op)
{
    const IrProgram *program = survey->threads->program;
    IR_EACH(block, ir_function(program, function)->blocks) {
        IrRange insts = ir_block(program, block)->insts;
        if (ir_inst(program, insts.first + insts.count - 1)->op == op)
            name_operands(survey, insts.first + insts.count - 1);
    }
}

static void name_sources(Survey *survey, IrValue value)
{
    Threads *threads = survey->threads;
    const IrInst *inst = ir_inst(threads->program, value);
    Count count = shape_counter(threads, value);
    if (count.test)
        name(survey, count.test);
    if (inst->op == IR_PARAM)
        name_arguments(survey, value);
    else if (inst->op != IR_CALL)
        name_operands(survey, value);
    else
        name_all(survey,
                 ir_symbol(threads->program, ir_direct_callee(threads->program, inst))->function,
                 IR_RETURN);
    PlaceId place = inst->op == IR_LOAD ? place_of_operand(threads, (Point){.inst = value}, 0,
                                                           (int32_t)ir_size(inst))
                                        : 0;
    if (!place)
        return;
    vec_push(&threads->named, place);
    bitmap_add(&threads->mattering, value);
}

/* ---- Instructions ---- */

static bool has_event(Threads *threads, IrValue inst)
{
    if (ir_inst(threads->program, inst)->op != IR_CALL)
        return false;
    const TargetSet *callees = facts_callees(threads->facts, (Point){.inst = inst});
    for (uint32_t i = 0; i < callees->count; i++) {
        const Model *model = model_at(threads, callees, i);
        if (event_find(threads, inst, model, EVENT_START, EVENT_ATOMIC).kind ||
            (callbacks_timings(model) & 1U << MODEL_THREAD))
            return true;
    }
    return false;
}

static void find_seeds(Survey *survey, IrFunctionId function)
{
    Threads *threads = survey->threads;
    bool any = false;
    IR_EACH(inst, ir_function(threads->program, function)->insts) {
        Touches touches = all_touches(threads, inst);
        bool seed = has_event(threads, inst);
        VEC_EACH(touch, &touches)
            seed |= survey_is_contested(threads, touch->place);
        vec_free(&touches);
        if (seed)
            name_operands(survey, inst);
        if (seed || (ir_inst(threads->program, inst)->op == IR_CALL &&
                     accesses_call_matters(threads, inst)))
            bitmap_add(&threads->mattering, inst);
        any |= seed;
    }
    if (any) {
        name_all(survey, function, IR_BRANCH);
        name_all(survey, function, IR_SWITCH);
    }
}

static void find_changes(Threads *threads, IrFunctionId function)
{
    IR_EACH(inst, ir_function(threads->program, function)->insts) {
        Touches touches = all_touches(threads, inst);
        VEC_EACH(touch, &touches)
            if (places_overlap_any(threads, touch->place, &threads->handles) ||
                ((touch->flags & ACCESS_WRITES) &&
                 places_overlap_any(threads, touch->place, &threads->named)))
                bitmap_add(&threads->mattering, inst);
        vec_free(&touches);
    }
}

void survey_memory(Threads *threads)
{
    uint32_t functions = threads->program->functions.count;
    Survey survey = {.threads = threads};
    IdVec written = {0};
    VEC_EACH(site, &threads->start_sites) {
        Event start = event_of_call(threads, *site, EVENT_START, EVENT_START);
        if (start.address)
            vec_push(&threads->handles,
                     place_of_operand(threads, (Point){.inst = *site}, start.address, 1));
    }
    Bitmap changed = find_writes(threads);
    if (threads->start_sites.count)
        find_contested(threads, &changed, &written);
    vec_free(&changed);
    for (IrFunctionId function = 1; function < functions; function++)
        if (facts_function_reachable(threads->facts, function))
            find_seeds(&survey, function);
    while (survey.waiting.count)
        name_sources(&survey, vec_pop(&survey.waiting));
    ids_sort_unique(&threads->named);
    VEC_EACH(place, &written)
        if (survey_is_contested(threads, *place) &&
            places_overlap_any(threads, *place, &threads->named))
            vec_push(&threads->changing, *place);
    for (IrFunctionId function = 1; function < functions; function++)
        if (facts_function_reachable(threads->facts, function))
            find_changes(threads, function);
    vec_free(&written);
    vec_free(&survey.waiting);
}
