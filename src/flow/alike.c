/* What earlier computations on the same operands show about a result: a repeated `flags & 4` is
 * what it was found to be, and `a < b` decides `a == b` and the sign of `a - b`.
 *
 * The earlier one dominates the later, so its latest result is from the same operands. */
#include "flow/symbols.h"

enum {
    MOST_TESTS_BACK = 6
};

/* ---- Finding the earlier ones ---- */

typedef struct {
    Flow *flow;
    Plan *plan;
    const uint32_t *numbers;
    Map latest; /* From a computation's number, or the key of a compared pair, to the last one. */
} Linker;

static uint32_t number_given(const Linker *linker, IrValue value)
{
    return linker->numbers[value - linker->plan->function->insts.first];
}

/* The last one under a key that is sure to have run before `value`, in the same trips. */
static IrValue find_earlier(const Linker *linker, uint64_t key, IrValue value)
{
    const Flow *flow = linker->flow;
    IrBlockId here = ir_inst(flow->program, value)->block;
    IrValue at = map_get(&linker->latest, key);
    IrOp op = ir_inst(flow->program, at)->op;
    for (; at && ir_inst(flow->program, at)->op == op; at = map_get(&flow->alike, at)) {
        IrBlockId block = ir_inst(flow->program, at)->block;
        if (plan_dominates(linker->plan, block, here) &&
            plan_contains(linker->plan, plan_block(linker->plan, block)->loop, here))
            return at;
    }
    return 0;
}

/* The same whichever operand comes first. No number is zero, so no such key is a number. */
static uint64_t key_of_operands(const Linker *linker, IrValue value)
{
    Flow *flow = linker->flow;
    uint32_t a = number_given(linker, flow_operand(flow, ir_inst(flow->program, value), 0));
    uint32_t b = number_given(linker, flow_operand(flow, ir_inst(flow->program, value), 1));
    if (a > b)
        bitmap_add(&flow->reversed, value);
    return map_key(MAX(a, b), MIN(a, b));
}

static void link_to_earlier(Linker *linker, IrValue value)
{
    Flow *flow = linker->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    if (inst->op < IR_ADD || inst->op > IR_COMPARE || inst->class != IR_INT || inst->bits > 64)
        return;
    uint64_t key =
        inst->op == IR_COMPARE ? key_of_operands(linker, value) : number_given(linker, value);
    IrValue earlier =
        inst->op == IR_SUB ? find_earlier(linker, key_of_operands(linker, value), value) : 0;
    earlier = earlier ? earlier : find_earlier(linker, key, value);
    map_put(&linker->latest, key, value);
    if (!earlier)
        return;
    map_put(&flow->alike, value, earlier);
    flow_keep_for_later(flow, linker->plan, earlier);
}

/* Where a loop is entered at several places, a state may be from any earlier pass. */
static bool has_side_entries(const Plan *plan)
{
    VEC_EACH(loop, &plan->loops)
        if (loop->side_entry)
            return true;
    return false;
}

/* `numbers` are by instruction, and equal only for equal values. */
void alike_find(Flow *flow, Plan *plan, const uint32_t *numbers)
{
    if (!budget_is_small(flow) || has_side_entries(plan))
        return;
    Linker linker = {flow, plan, .numbers = numbers};
    VEC_EACH(block, &plan->order)
        IR_EACH(value, ir_block(flow->program, *block)->insts)
            link_to_earlier(&linker, value);
    map_free(&linker.latest);
}

/* ---- What they show ---- */

typedef struct {
    Orders as_signed, as_unsigned;
} Ordering;

/* Of the two readings, one only tells the other whether the numbers are equal. */
static void add_relation(Ordering *ordering, Relation relation)
{
    Orders own = relation_orders(relation);
    Orders other = own == ORDER_EQUAL ? own : (own & ORDER_EQUAL) | ORDER_LESS | ORDER_GREATER;
    ordering->as_signed &= relation < NUMBER_ULT ? own : other;
    ordering->as_unsigned &= relation < NUMBER_ULT ? other : own;
}

/* Of the operands of a comparison or a difference. */
static Ordering ordering_of(const Frame *frame, IrValue value)
{
    const Flow *flow = frame->flow;
    Ordering ordering = {ORDER_ANY, ORDER_ANY};
    IrValue test = map_get(&flow->alike, value);
    for (unsigned i = 0; test && i < MOST_TESTS_BACK; i++, test = map_get(&flow->alike, test)) {
        int64_t holds;
        if (!frame_value(frame, test) ||
            !value_constant(flow->values, frame_value(frame, test), &holds))
            continue;
        Relation relation = (Relation)ir_inst(flow->program, test)->detail;
        relation = holds ? relation : relation_negated(relation);
        bool reversed = bitmap_has(&flow->reversed, test) != bitmap_has(&flow->reversed, value);
        add_relation(&ordering, reversed ? relation_swapped(relation) : relation);
    }
    return ordering;
}

static ValueId narrow_comparison(Frame *frame, IrValue value, ValueId result)
{
    Relation relation = (Relation)ir_inst(frame->flow->program, value)->detail;
    Ordering ordering = ordering_of(frame, value);
    Orders possible = relation < NUMBER_ULT ? ordering.as_signed : ordering.as_unsigned;
    Orders holding = possible & relation_orders(relation);
    return result != VALUE_ANY || (holding && holding != possible)
               ? result
               : value_of_constant(frame->flow->values, 1, holding != 0);
}

/* A difference that wraps has the wrong sign, but is still zero only for equal numbers. */
static ValueId narrow_difference(Frame *frame, IrValue value, const ValueId *operands,
                                 ValueId result)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    Orders orders = ordering_of(frame, value).as_signed;
    Quantity a = quantity_of(flow, operands[0], inst->bits, true);
    Quantity b = quantity_of(flow, operands[1], inst->bits, true);
    Quantity type = quantity_of(flow, VALUE_ANY, inst->bits, true);
    ValueId zero = value_of_constant(flow->values, inst->bits, 0);
    if (!(orders & ORDER_EQUAL))
        result = evaluate_assume(frame, inst, result, NUMBER_NE, zero);
    if (result && !(orders & ORDER_LESS) && a.high - b.low <= type.high)
        result = evaluate_assume(frame, inst, result, NUMBER_SGE, zero);
    if (result && !(orders & ORDER_GREATER) && a.low - b.high >= type.low)
        result = evaluate_assume(frame, inst, result, NUMBER_SLE, zero);
    return result;
}

static bool is_plain_number(const Flow *flow, ValueId id)
{
    return id && !flow_value(flow, id)->flags &&
           (id == VALUE_ANY || flow_value(flow, id)->kind == KIND_INT);
}

/* `result` is what the operands alone give. If the two disagree no run gets here, so it stays. */
ValueId alike_narrow(Frame *frame, IrValue value, const ValueId *operands, ValueId result)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    IrValue earlier = map_get(&flow->alike, value);
    if (!earlier || !is_plain_number(flow, result))
        return result;
    if (inst->op == IR_COMPARE)
        return narrow_comparison(frame, value, result);
    ValueId narrowed = 0;
    if (ir_inst(flow->program, earlier)->op == inst->op) {
        ValueId known = frame_value(frame, earlier);
        if (is_plain_number(flow, known))
            narrowed = evaluate_assume(frame, inst, result, NUMBER_EQ, known);
    } else if (is_plain_number(flow, operands[0]) && is_plain_number(flow, operands[1])) {
        narrowed = narrow_difference(frame, value, operands, result);
    }
    return narrowed ? narrowed : result;
}
