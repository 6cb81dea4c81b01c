/* Reads facts out of the logs: the join of what each visit of an instruction computed, within what
 * the base analysis allows. */
#include "flow/engine.h"

#include "base/arith.h"

#include <stdlib.h>

static int compare_ids(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static bool is_asked(Point point, ContextId context)
{
    return !point.contexts ||
           (point.contexts->count && bsearch(&context, point.contexts->items, point.contexts->count,
                                             sizeof context, compare_ids));
}

/* Visits ascend by context, so a question about one context need not pass those of all others. */
static uint32_t first_visit(const IdVec *visits, VisitId least)
{
    uint32_t low = 0;
    for (uint32_t high = visits->count; low < high;) {
        uint32_t middle = low + ((high - low) / 2);
        if (visits->items[middle] < least)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* False if the visit does not get to the cursor's instruction. */
static bool move_to(VisitCursor *cursor, VisitId id)
{
    const Flow *flow = cursor->flow;
    const Visit *visit = &flow->visits.items[id];
    const Activation *activation = flow_activation(flow, visit->context);
    const Plan *plan = flow->functions[activation->function].plan;
    cursor->context = visit->context;
    cursor->visit = id;
    cursor->entry = activation->log.items + visit->start +
                    plan->log_offsets[cursor->point.inst - plan->function->insts.first];
    return cursor->point.inst <= visit->last;
}

bool visits_next(VisitCursor *cursor)
{
    const Flow *flow = cursor->flow;
    if (cursor->point.visit)
        return !cursor->next++ && move_to(cursor, cursor->point.visit);
    const IdVec *visits = &flow->block_visits[ir_inst(flow->program, cursor->point.inst)->block];
    const IdVec *asked = cursor->point.contexts;
    if (asked && asked->count && !cursor->next)
        cursor->next = first_visit(visits, flow_activation(flow, asked->items[0])->visits.first);
    while (cursor->next < visits->count) {
        VisitId id = visits->items[cursor->next++];
        ContextId context = flow->visits.items[id].context;
        if (asked && (!asked->count || context > vec_last(asked)))
            return false;
        if (is_asked(cursor->point, context) && move_to(cursor, id))
            return true;
    }
    return false;
}

ValueId visits_operand(const VisitCursor *cursor, uint32_t operand)
{
    if (operand == FACT_RESULT)
        return cursor->entry[0];
    return cursor->entry[1 + (cursor->flow->options.keep_states ? LOG_STATE : 0) + operand];
}

uint32_t visits_hazards(const VisitCursor *cursor)
{
    const IrInst *inst = ir_inst(cursor->flow->program, cursor->point.inst);
    bool judged = cursor->flow->options.thorough && inst->op >= IR_LOAD && inst->op <= IR_CALL;
    return judged ? visits_operand(cursor, inst->operands.count) : 0;
}

bool flow_reachable(const Flow *flow, Point point)
{
    return visits_next(&(VisitCursor){flow, .point = point});
}

static void add_target(Targets *targets, ObjectId object, Range offsets)
{
    if (range_is_empty(offsets))
        return;
    Target target = target_at(object, offsets.low);
    if (offsets.stride) {
        target.stride = offsets.stride > UINT32_MAX ? 1 : (uint32_t)offsets.stride;
        target.phase = (uint32_t)floor_mod(offsets.low, target.stride);
        target.low = offsets.low < -POINTEE_FAR / 4 ? OFFSET_MIN : offsets.low;
        target.high = offsets.high > POINTEE_FAR / 4 ? OFFSET_MAX : offsets.high;
    }
    vec_push(targets, target);
}

static void add_pointee(Flow *flow, Targets *targets, Pointee pointee, const TargetSet *base)
{
    Range offsets = pointee.offsets;
    if (!range_is_constant(offsets))
        offsets = range_clip(offsets, pointee.floor == INT32_MIN ? -POINTEE_FAR : pointee.floor,
                             pointee.ceiling == INT32_MAX ? POINTEE_FAR : pointee.ceiling);
    IDSET_EACH(object, flow->sets, areas_objects(flow, (AreaId)pointee.block)) {
        if (base->unknown && points_object(flow->points, object.id)->escaped)
            add_target(targets, object.id, offsets);
        IR_EACH(at, target_set_find(base, object.id))
            add_target(targets, object.id,
                       range_meet(offsets, pointers_offsets(target_set_at(base, at))));
    }
}

const TargetSet *visits_targets(Flow *flow, const IdVec *pointers, const TargetSet *base)
{
    Map places = {0};
    VEC(Pointee) pointees = {0};
    uint32_t flags = 0;
    VEC_EACH(pointer, pointers) {
        const Value *value = flow_value(flow, *pointer);
        flags |= value_pointer_flags(flow->values, *pointer);
        for (const Pointee *at = value->pointees; at < value->pointees + value->count; at++) {
            uint32_t known = map_get(&places, at->block);
            if (known) {
                pointees.items[known - 1] = pointee_merge(pointees.items[known - 1], *at, NULL);
            } else {
                vec_push(&pointees, *at);
                map_put(&places, at->block, pointees.count);
            }
        }
    }
    Targets targets = {0};
    VEC_EACH(pointee, &pointees)
        if (!(flags & VALUE_ELSEWHERE))
            add_pointee(flow, &targets, *pointee, base);
    /* Without an operating system, a pointer that is in no block may be at a device. */
    for (uint32_t i = 0; !flow->hosted && (flags & (VALUE_NULL | VALUE_STRAY)) && i < base->count;
         i++) {
        const Object *object = points_object(flow->points, target_set_at(base, i).object);
        if (object->kind == OBJECT_DEVICE && (!object->fixed || !object->address))
            vec_push(&targets, target_set_at(base, i));
    }
    const TargetSet *set =
        flags & VALUE_ELSEWHERE ? base : target_sets_add(flow->target_sets, &targets, NULL, false);
    vec_free(&targets);
    vec_free(&pointees);
    map_free(&places);
    return set;
}

static Answer answer_of(bool sometimes, bool sometimes_not)
{
    return !sometimes ? ANSWER_NEVER : sometimes_not ? ANSWER_MAYBE : ANSWER_ALWAYS;
}

static Answer is_null(const Flow *flow, const IdVec *pointers)
{
    bool null = false;
    bool other = false;
    VEC_EACH(pointer, pointers) {
        uint32_t flags = value_pointer_flags(flow->values, *pointer);
        null |= (flags & (VALUE_NULL | VALUE_UNSET)) != 0;
        other |= flags != VALUE_NULL || flow_value(flow, *pointer)->count;
    }
    return answer_of(null, other);
}

/* `base` is what the base analysis says of a pointer. */
Fact visits_fact(Flow *flow, const IdVec *values, IrClass class, uint32_t bits,
                 const TargetSet *base)
{
    Fact fact = {.exists = values->count > 0};
    fact.has_number = class == IR_INT && bits <= 64;
    fact.has_real = class == IR_FLOAT && (bits == 32 || bits == 64);
    fact.number = number_empty(fact.has_number ? bits : 1);
    bool set = false;
    bool unset = false;
    VEC_EACH(id, values) {
        set |= *id != VALUE_NEVER_SET;
        unset |= flow_value(flow, *id)->flags & VALUE_UNSET;
        if (fact.has_number) {
            Number number = value_number(flow->values, *id, bits);
            fact.number = number_join(&fact.number, &number);
        } else if (fact.has_real) {
            Real real = value_real(flow->values, *id, bits);
            fact.real = id == values->items ? real : real_join(fact.real, real);
        }
    }
    fact.initialized = answer_of(set, unset);
    if (base) {
        fact.targets = visits_targets(flow, values, base);
        fact.null = is_null(flow, values);
        VEC_EACH(id, values)
            fact.stray |= (value_pointer_flags(flow->values, *id) & VALUE_STRAY) != 0;
    }
    return fact;
}

Fact flow_fact(Flow *flow, Point point, uint32_t operand, PointsFilter filter)
{
    const IrProgram *program = flow->program;
    IrValue value = operand == FACT_RESULT
                        ? point.inst
                        : ir_operand(program, ir_inst(program, point.inst), operand);
    const IrInst *inst = ir_inst(program, value);
    IdVec values = {0};
    VISITS_EACH(visit, flow, point) {
        ValueId id = visits_operand(&visit, operand);
        if (id && (!values.count || vec_last(&values) != id))
            vec_push(&values, id);
    }
    ids_sort_unique(&values);
    bool is_address = inst->class == IR_POINTER || filter != POINTS_ANY;
    Fact fact = visits_fact(flow, &values, inst->class, inst->bits,
                            is_address ? points_targets(flow->points, value, filter) : NULL);
    vec_free(&values);
    return fact;
}

const TargetSet *flow_callees(Flow *flow, Point point)
{
    const TargetSet *base = points_callees(flow->points, point.inst, false);
    IdVec entered = {0};
    ValueId previous = 0;
    VISITS_EACH(visit, flow, point) {
        if (visits_operand(&visit, 0) != previous)
            calls_find_callees(flow, point.inst, visits_operand(&visit, 0), &entered);
        previous = visits_operand(&visit, 0);
    }
    ids_sort_unique(&entered);
    Targets targets = {0};
    VEC_EACH(callee, &entered)
        if (*callee)
            vec_push(&targets, target_at(*callee, 0));
    bool unknown = base->unknown && targets.count < entered.count;
    const TargetSet *set = target_sets_add(flow->target_sets, &targets, NULL, unknown);
    vec_free(&targets);
    vec_free(&entered);
    return set;
}
