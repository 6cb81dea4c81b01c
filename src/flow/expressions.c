/* Evaluates a user's expression in each logged state of a point, and compares pointers there. */
#include "flow/engine.h"

/* A frame that is only read, in the state of one visit. */
typedef struct {
    Frame frame;
    Activation scratch;
    const VisitCursor *visit;
} Reader;

static void start_reader(Reader *reader, Flow *flow, const VisitCursor *visit)
{
    IrFunctionId function = ir_function_of(flow->program, visit->point.inst);
    *reader =
        (Reader){{flow, .asking = true, .concurrent = points_is_concurrent(flow->points, function)},
                 .visit = visit};
    reader->frame.activation = &reader->scratch;
    if (flow->options.keep_states)
        reader->frame.state =
            (State){true, {visit->entry[1], visit->entry[2]}, .known = visit->entry[3]};
}

static bool dominates(const IrProgram *program, IrValue value, IrValue point)
{
    IrBlockId above = ir_inst(program, value)->block;
    IrBlockId block = ir_inst(program, point)->block;
    if (block == above)
        return value < point;
    while (block > above)
        block = ir_block(program, block)->dominator;
    return block == above;
}

/* A value from an earlier trip of a loop may name clones that have aged since. */
static ValueId without_clones(Flow *flow, ValueId id)
{
    const Value *value = flow_value(flow, id);
    if (value->kind == KIND_BYTES)
        return value->flags & VALUE_UNSET ? VALUE_ANY_OR_UNSET : VALUE_ANY;
    if (!value->count || !area_is_clone(flow, (AreaId)value->pointees[value->count - 1].block))
        return id;
    return value_of_pointer(flow->values, value->flags | VALUE_ELSEWHERE, NULL, 0);
}

/* Whether the visit of the value's block that was logged last is the one that led here. */
static bool latest_is_current(const Flow *flow, IrValue value, IrValue point)
{
    const Plan *plan = flow->functions[ir_function_of(flow->program, value)].plan;
    IrBlockId defining = ir_inst(flow->program, value)->block;
    IrBlockId here = ir_inst(flow->program, point)->block;
    const BlockPlan *block = plan_block(plan, defining);
    bool repeats = block->threaded || plan->loops.items[block->loop].flat ||
                   (block->status_call && value >= block->status_call);
    /* A state carries its own result of a block that ran for several, but not into such a loop. */
    VEC_EACH(loop, &plan->loops)
        repeats |= flow->options.thorough && loop->side_entry;
    return defining == here || (!repeats && plan_contains(plan, block->loop, here));
}

static ValueId read_value(Reader *reader, IrValue value)
{
    Flow *flow = reader->frame.flow;
    bool current = dominates(flow->program, value, reader->visit->point.inst);
    ValueId all = idmap_get(&flow->maps, reader->frame.state.known, ir_strip(flow->program, value));
    if (current && all)
        return all;
    all = 0;
    ContextId context = reader->visit->context;
    Point definition = {value, .contexts = &(IdVec){&context, 1, 1}};
    bool latest = current && latest_is_current(flow, value, reader->visit->point.inst);
    VISITS_EACH(visit, flow, definition) {
        if (latest && visit.entry > reader->visit->entry)
            break;
        all = value_join(flow->values, latest ? 0 : all, visits_operand(&visit, FACT_RESULT));
    }
    return current || !all ? all : without_clones(flow, all);
}

static ValueId evaluate(Reader *reader, const Expression *expression);

static ValueId compute(Reader *reader, const Expression *expression)
{
    Flow *flow = reader->frame.flow;
    const Expression *operands[] = {expression->left, expression->right};
    Number numbers[2];
    uint32_t flags = 0;
    for (unsigned i = 0; i < (expression->kind == EXPRESSION_EXTEND ? 1 : 2); i++) {
        ValueId value = evaluate(reader, operands[i]);
        if (!value)
            return 0;
        flags |= flow_value(flow, value)->flags;
        numbers[i] = value_number(flow->values, value, MIN(operands[i]->bits, 64));
    }
    if (flags & VALUE_UNSET)
        return VALUE_ANY_OR_UNSET;
    if (expression->bits > 64 || expression->left->bits > 64)
        return VALUE_ANY;
    Number result = expression->kind == EXPRESSION_EXTEND
                        ? number_resize(&numbers[0], expression->bits, expression->number)
                        : number_apply((NumberOp)expression->number, &numbers[0], &numbers[1]);
    return number_is_empty(&result) ? 0 : value_of_number(flow->values, &result);
}

/* With an operating system, nothing lies at or near null. */
static bool points_nowhere(const Flow *flow, ValueId pointer)
{
    return flow->hosted && !flow_value(flow, pointer)->count &&
           !(value_pointer_flags(flow->values, pointer) & (VALUE_ELSEWHERE | VALUE_UNSET));
}

static ValueId through_pointer(Reader *reader, const Expression *expression)
{
    Flow *flow = reader->frame.flow;
    ValueId pointer = evaluate(reader, expression->left);
    if (!pointer)
        return 0;
    if (expression->kind == EXPRESSION_MEMBER)
        return pointers_member(flow, pointer, expression->number, expression->extent);
    if (expression->kind == EXPRESSION_INDEX) {
        ValueId count = evaluate(reader, expression->right);
        if (!count)
            return 0;
        Number index = value_number(flow->values, count, expression->right->bits);
        return pointers_index(flow, pointer, &index, expression->number, false);
    }
    if (points_nowhere(flow, pointer))
        return 0;
    ValueKind kind = evaluate_kind(expression->class);
    ValueId loaded = memory_load(&reader->frame, pointer, (expression->bits + 7) / 8, kind,
                                 (uint32_t)expression->number);
    return value_as(flow->values, loaded, kind, expression->bits);
}

static ValueId evaluate(Reader *reader, const Expression *expression)
{
    Flow *flow = reader->frame.flow;
    ValueId all = 0;
    switch (expression->kind) {
    case EXPRESSION_OPERAND:
        return visits_operand(reader->visit, (uint32_t)expression->number);
    case EXPRESSION_VALUE:
        VEC_EACH(value, &expression->values)
            all = value_join(flow->values, all,
                             *value ? read_value(reader, *value) : VALUE_NEVER_SET);
        return all;
    case EXPRESSION_CONSTANT:
        all = value_of_constant(flow->values, expression->bits, expression->number);
        return value_as(flow->values, all, evaluate_kind(expression->class), expression->bits);
    case EXPRESSION_SYMBOL:
        return globals_address(flow, (IrSymbolId)expression->number, 0);
    case EXPRESSION_EXTEND:
    case EXPRESSION_APPLY:
        return compute(reader, expression);
    default:
        return through_pointer(reader, expression);
    }
}

Fact flow_evaluate(Flow *flow, Point point, const Expression *expression)
{
    IdVec values = {0};
    VISITS_EACH(visit, flow, point) {
        Reader reader;
        start_reader(&reader, flow, &visit);
        ValueId value = evaluate(&reader, expression);
        if (value)
            vec_push(&values, value);
    }
    ids_sort_unique(&values);
    const TargetSet *base = expression->class == IR_POINTER
                                ? points_evaluate(flow->points, point.inst, expression)
                                : NULL;
    Fact fact = visits_fact(flow, &values, expression->class, expression->bits, base);
    vec_free(&values);
    return fact;
}

/* ---- Two pointers ---- */

typedef struct {
    const Expression *expression;
    const TargetSet *base;
    ValueId value;
} Side;

static bool pointees_meet(Flow *flow, Pointee a, Pointee b)
{
    AreaId x = (AreaId)a.block;
    AreaId y = (AreaId)b.block;
    if (areas_may_overlap(flow, x, y))
        return !range_is_empty(range_meet(a.offsets, b.offsets));
    return !area_is_clone(flow, MAX(x, y)) && points_may_share_storage(flow->points, x, y);
}

/* Without the states, a clone is known to be single only if it never was anything else. */
static bool is_single(Reader *reader, AreaId area)
{
    const Flow *flow = reader->frame.flow;
    if (area_is_clone(flow, area) && !flow->options.keep_states)
        return !bitmap_has(&flow->ever_many, area);
    return memory_is_single(&reader->frame, area);
}

static Alias compare(Reader *reader, Side sides[2])
{
    Flow *flow = reader->frame.flow;
    const TargetSet *targets[2];
    uint32_t flags = 0;
    for (unsigned i = 0; i < 2; i++) {
        targets[i] = visits_targets(flow, &(IdVec){&sides[i].value, 1, 1}, sides[i].base);
        flags |= value_pointer_flags(flow->values, sides[i].value);
    }
    if (!points_sets_meet(flow->points, targets[0], targets[1]))
        return ALIAS_NO;
    const Value *a = flow_value(flow, sides[0].value);
    const Value *b = flow_value(flow, sides[1].value);
    if (a->count == 1 && b->count == 1 && !flags && a->pointees[0].block == b->pointees[0].block &&
        range_is_constant(range_join(a->pointees[0].offsets, b->pointees[0].offsets)) &&
        is_single(reader, (AreaId)a->pointees[0].block))
        return ALIAS_MUST;
    bool meet = (flags & VALUE_ELSEWHERE) || !a->count || !b->count;
    for (uint32_t i = 0; i < a->count; i++)
        for (uint32_t j = 0; j < b->count; j++)
            meet = meet || pointees_meet(flow, a->pointees[i], b->pointees[j]);
    return meet ? ALIAS_MAY : ALIAS_NO;
}

static bool evaluate_sides(Reader *reader, Side sides[2])
{
    for (unsigned i = 0; i < 2; i++)
        sides[i].value = evaluate(reader, sides[i].expression);
    return sides[0].value && sides[1].value;
}

Alias flow_alias(Flow *flow, Point point, const Expression *first, const Expression *second)
{
    Side sides[] = {{first, .base = points_evaluate(flow->points, point.inst, first)},
                    {second, .base = points_evaluate(flow->points, point.inst, second)}};
    bool marks = points_may_be_mark(flow->points, point.inst, first) &&
                 points_may_be_mark(flow->points, point.inst, second);
    uint32_t seen = 0;
    VISITS_EACH(visit, flow, point) {
        Reader reader;
        start_reader(&reader, flow, &visit);
        if (!evaluate_sides(&reader, sides))
            continue;
        Alias alias = compare(&reader, sides);
        uint32_t common = value_pointer_flags(flow->values, sides[0].value) &
                          value_pointer_flags(flow->values, sides[1].value);
        seen |= 1U << (alias == ALIAS_NO && marks && (common & VALUE_STRAY) ? ALIAS_MAY : alias);
    }
    return seen == 1U << ALIAS_MUST ? ALIAS_MUST : seen > 1U << ALIAS_NO ? ALIAS_MAY : ALIAS_NO;
}

bool flow_disjoint(Flow *flow, Point point, const Expression *first, const Expression *second)
{
    Side sides[] = {{first, .base = points_evaluate(flow->points, point.inst, first)},
                    {second, .base = points_evaluate(flow->points, point.inst, second)}};
    bool disjoint = true;
    VISITS_EACH(visit, flow, point) {
        Reader reader;
        start_reader(&reader, flow, &visit);
        if (!disjoint || !evaluate_sides(&reader, sides))
            continue;
        IdSet a = reach_from(&reader.frame, sides[0].value, sides[0].base);
        disjoint =
            !reach_overlaps(flow, a, reach_from(&reader.frame, sides[1].value, sides[1].base));
    }
    return disjoint;
}
