/* Finds the starts whose threads may be detached. Joining such a thread fails at once, so it orders
 * nothing. */
#include "threads/analysis.h"

#include "ir/values.h"

/* Where any of the call's arguments points. */
static bool is_given(Threads *threads, IrValue call, PlaceId place)
{
    const IrInst *inst = ir_inst(threads->program, call);
    for (uint32_t i = 1; i < inst->operands.count; i++)
        if (ir_inst(threads->program, ir_operand(threads->program, inst, i))->class == IR_POINTER &&
            places_overlap(threads, place_of_operand(threads, (Point){.inst = call}, i, 1), place))
            return true;
    return false;
}

static bool sets_for(Threads *threads, IrValue call, Event event, IrValue start)
{
    Fact state = facts_value(threads->facts, (Point){.inst = call}, event.value);
    int64_t number;
    bool joinable = state.has_number && number_constant(&state.number, &number) && !number;
    return !joinable &&
           is_given(threads, start,
                    place_of_operand(threads, (Point){.inst = call}, event.address, 1));
}

static bool begins_in(Threads *threads, IrValue start, IrFunctionId function)
{
    const TargetSet *begun = facts_callbacks(threads->facts, start);
    for (uint32_t i = 0; i < begun->count; i++) {
        const Object *object = facts_object(threads->facts, target_set_at(begun, i).object);
        if (ir_symbol(threads->program, object->symbol)->function == function)
            return true;
    }
    return false;
}

static bool has_callers(Threads *threads, IrFunctionId function)
{
    VEC_EACH(context, facts_contexts(threads->facts, function))
        VEC_EACH(caller, facts_callers(threads->facts, *context))
            if (caller->site &&
                !event_of_call(threads, caller->site, EVENT_START, EVENT_START).kind)
                return true;
    return false;
}

/* A handle is traced if it is the thread's own, or is read where only starts put theirs. */
static bool may_be_handle_of(Threads *threads, IrValue value, IrValue start)
{
    const IrProgram *program = threads->program;
    value = ir_strip(program, value);
    IrFunctionId function = ir_function_of(program, value);
    if (ir_inst(program, value)->op == IR_CALL &&
        event_of_call(threads, value, EVENT_SELF, EVENT_SELF).kind)
        return has_callers(threads, function) || begins_in(threads, start, function);
    if (ir_inst(program, value)->op != IR_LOAD)
        return true;
    PlaceId read = place_of_operand(threads, (Point){.inst = value}, 0, 1);
    return is_given(threads, start, read) ||
           !places_overlap_any(threads, read, &threads->handles) ||
           places_overlap_any(threads, read, &threads->assigned);
}

void detached_find(Threads *threads)
{
    IdVec calls = survey_calls(threads, EVENT_DETACH);
    VEC_EACH(call, &calls) {
        Event event = event_of_call(threads, *call, EVENT_DETACH, EVENT_DETACH);
        VEC_EACH(start, &threads->start_sites)
            if (event.value &&
                (event.address
                     ? sets_for(threads, *call, event, *start)
                     : may_be_handle_of(threads, code_operand(threads->program, *call, event.value),
                                        *start)))
                bitmap_add(&threads->detached, *start);
    }
    vec_free(&calls);
}
