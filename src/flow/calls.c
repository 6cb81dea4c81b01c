/* Finds what a call can enter, and joins what each of those does. */
#include "flow/hazards.h"

enum {
    MOST_CALLEES = 16 /* A call that may enter more is left to the base analysis. */
};

void calls_record(Frame *frame, IrValue site, ObjectId callee, ContextId context)
{
    vec_push(&frame->activation->calls,
             (CallRecord){site, callee, context, frame->visit, UINT32_MAX});
    if (!context)
        frame->flow->functions[flow_body(frame->flow, callee)].needs_open = true;
}

/* Leaves the call to the base analysis. The callee is analysed later, for any input. */
ValueId calls_cut(Frame *frame, IrValue site, ObjectId callee)
{
    calls_record(frame, site, callee, 0);
    memory_forget_call(frame, flow_body(frame->flow, callee));
    if (points_waits(frame->flow->points, site))
        memory_forget(frame, points_unknown_effects(frame->flow->points));
    return VALUE_ANY;
}

/* The objects that an instruction may write, and those that it may free. */
static IdSet changed_by(Flow *flow, IrValue value)
{
    const IrInst *inst = ir_inst(flow->program, value);
    if (inst->op < IR_LOAD || inst->op > IR_CALL)
        return 0;
    /* Any of these may be where other code gets to run. */
    bool waits =
        inst->op == IR_FENCE || inst->op >= IR_ASM || (inst->flags & (IR_VOLATILE | IR_ATOMIC));
    IdSet changed = waits ? areas_in(flow, points_unknown_effects(flow->points)) : 0;
    if (inst->op == IR_CALL)
        changed =
            idset_union(flow->sets, changed,
                        areas_in(flow, points_call_effects(flow->points, value, CALL_EFFECTS_ALL)));
    changed = idset_union(flow->sets, changed, areas_as_freed(flow, changed));
    /* What a scope's end does to a slot is undone by jumping back into it. */
    if (inst->op != IR_LOAD && inst->op != IR_FENCE && inst->op != IR_DEAD && inst->op < IR_ASM)
        changed =
            idset_union(flow->sets, changed,
                        areas_in(flow, points_targets(flow->points, flow_operand(flow, inst, 0),
                                                      POINTS_WRITE)));
    return changed;
}

/* By the call itself, and by all that can follow it in its function. */
static IdSet changed_from(const Frame *frame, IrValue site)
{
    Flow *flow = frame->flow;
    const Plan *plan = frame->plan;
    const BlockPlan *own = plan_block(plan, ir_inst(flow->program, site)->block);
    uint32_t from = own->position;
    for (LoopId id = own->loop; id; id = plan->loops.items[id].parent)
        from = plan->loops.items[id].start;
    IdSet changed = 0;
    for (uint32_t at = from; at < plan->order.count; at++)
        IR_EACH(value, ir_block(flow->program, plan->order.items[at])->insts)
            if (at > from || own->loop || value >= site)
                changed = idset_union(flow->sets, changed, changed_by(flow, value));
    return changed;
}

/* Control may come back to this call after any of what follows it has run. */
void calls_return_again(Frame *frame, IrValue site)
{
    Flow *flow = frame->flow;
    if (!map_get(&flow->changed_after, site))
        map_put(&flow->changed_after, site, changed_from(frame, site) + 1);
    states_forget(flow, &frame->state, map_get(&flow->changed_after, site) - 1);
    handles_forget(frame);
}

static ValueId call_unknown(Frame *frame, IrValue site, ObjectId callee)
{
    calls_record(frame, site, callee, 0);
    handles_forget(frame);
    memory_forget(frame, points_unknown_effects(frame->flow->points));
    return VALUE_ANY;
}

/* Once an argument does not fit its parameter, the later ones may be in other registers. */
static ValueId call_body(Frame *frame, IrValue site, ObjectId callee, const ValueId *operands)
{
    const IrProgram *program = frame->flow->program;
    const IrInst *call = ir_inst(program, site);
    const IrFunction *function = ir_function(program, flow_body(frame->flow, callee));
    g_autofree ValueId *arguments = g_new(ValueId, function->parameter_count + 1);
    bool fits = true;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const IrInst *wanted = ir_inst(program, ir_parameter(function, i));
        const IrInst *given =
            ir_inst(program, i + 1 < call->operands.count ? ir_operand(program, call, i + 1) : 0);
        fits = fits && given->class == wanted->class && given->bits == wanted->bits;
        arguments[i] = fits ? operands[i + 1] : VALUE_ANY;
    }
    if (function->result_class != call->class || function->result_bits != call->bits)
        frame->alternatives = NULL;
    ValueId result = contexts_call(frame, site, callee, arguments);
    return result && function->result_class != call->class ? VALUE_ANY : result;
}

static ValueId call_one(Frame *frame, IrValue site, ObjectId callee, const ValueId *operands)
{
    Flow *flow = frame->flow;
    if (callee && flow_body(flow, callee))
        return call_body(frame, site, callee, operands);
    if (!callee || !points_model(flow->points, callee))
        return call_unknown(frame, site, callee);
    calls_record(frame, site, callee, 0);
    return modelled_call(frame, site, callee, operands + 1);
}

/* Appends the functions that a call through `pointer` enters; zero stands for unknown code. */
void calls_find_callees(Flow *flow, IrValue site, ValueId pointer, IdVec *callees)
{
    const TargetSet *base = points_callees(flow->points, site, false);
    const Value *value = flow_value(flow, pointer);
    uint32_t before = callees->count;
    bool all = value_pointer_flags(flow->values, pointer) & VALUE_ELSEWHERE;
    for (uint32_t i = 0; all && i < base->count; i++)
        vec_push(callees, target_set_at(base, i).object);
    bool unknown = all;
    for (uint32_t i = 0; i < value->count; i++) {
        AreaId area = (AreaId)value->pointees[i].block;
        bool escaped =
            areas_object(flow, area)->kind == OBJECT_FUNCTION && areas_object(flow, area)->escaped;
        if (target_set_find(base, area).count || (base->unknown && escaped))
            vec_push(callees, area);
        else
            unknown = true;
    }
    /* Where the base analysis lost the callee, or null is an address, the run need not end. */
    bool lost = callees->count == before && (all || value->count || !flow->hosted);
    if ((unknown && base->unknown) || lost)
        vec_push(callees, 0);
}

/* The base analysis has summed up what all the callees do. */
static ValueId call_all_at_once(Frame *frame, IrValue site, const IdVec *callees)
{
    VEC_EACH(callee, callees)
        calls_record(frame, site, *callee, 0);
    memory_forget(frame, points_call_effects(frame->flow->points, site, CALL_EFFECTS_ALL));
    handles_forget(frame);
    frame->flow->steps += callees->count / 8;
    return VALUE_ANY;
}

static ValueId call_each(Frame *frame, IrValue site, const IdVec *callees, const ValueId *operands)
{
    Flow *flow = frame->flow;
    State before = frame->state;
    State after = {0};
    ValueId all = 0;
    VEC_EACH(callee, callees) {
        frame->state = before;
        ValueId result = call_one(frame, site, *callee, operands);
        if (result) {
            after = states_merge(flow, after, frame->state, NULL);
            all = value_join(flow->values, all, evaluate_as(flow, result, site));
        }
    }
    frame->state = after;
    return all;
}

/* Zero if the call never returns. */
ValueId calls_run(Frame *frame, IrValue site, const ValueId *operands)
{
    Flow *flow = frame->flow;
    const IrInst *call = ir_inst(flow->program, site);
    IdVec callees = {0};
    calls_find_callees(flow, site, operands[0], &callees);
    bool modelled =
        callees.count == 1 && callees.items[0] && points_model(flow->points, callees.items[0]);
    bool twice = (call->flags & IR_RETURNS_TWICE) && !modelled;
    if (callees.count != 1 || twice)
        frame->alternatives = NULL;
    ValueId result = callees.count > MOST_CALLEES
                         ? evaluate_as(flow, call_all_at_once(frame, site, &callees), site)
                         : call_each(frame, site, &callees, operands);
    for (uint32_t i = 0; callees.count > 1 && i < frame->hazards.count; i++)
        frame->hazards.items[i].fails = ANSWER_MAYBE;
    vec_free(&callees);
    if (flow->options.thorough && !ir_direct_callee(flow->program, call))
        hazards_of_null(frame, &(Use){operands[0], .sure = true}, 0);
    if (!result || !twice)
        return result;
    calls_return_again(frame, site);
    return evaluate_as(flow, VALUE_ANY, site);
}
