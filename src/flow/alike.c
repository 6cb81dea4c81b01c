/* What earlier computations on the same operands show about a result: a repeated `flags & 4` is
 * what it was found to be, and `a < b` decides `a == b` and the sign of `a - b`.
 *
 * The earlier one dominates the later, so its latest result is from the same operands. */
#include "flow/symbols.h"

enum {
    MOST_TESTS_BACK = 6
};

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

/* `result` is what the operands alone give. Where the two disagree no run gets here, so it stays.
 */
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
