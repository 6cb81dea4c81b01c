/* What follows where one value takes part in a computation twice, which ranges alone cannot show.
 * A square is not negative. A number that moves part of the way to another, as in
 * `level += (input - level) / 8`, stays between the two. */
#include "flow/symbols.h"

#include <float.h>

/* The integer that a float was made from, as it was before C promoted it; zero if there is none. */
static IrValue integer_behind(const Flow *flow, const IrInst *conversion, bool *is_signed)
{
    *is_signed = conversion->op == IR_SIGNED_TO_FLOAT;
    if (!*is_signed && conversion->op != IR_UNSIGNED_TO_FLOAT)
        return 0;
    const IrInst *source = flow_operand_inst(flow, conversion, 0);
    if (source->op != IR_ZEXT && (source->op != IR_SEXT || !*is_signed))
        return flow_operand(flow, conversion, 0);
    *is_signed = source->op == IR_SEXT;
    return flow_operand(flow, source, 0);
}

/* Recurses once for each conversion. */
static bool are_same(const Flow *flow, IrValue a, IrValue b)
{
    const IrInst *first = ir_inst(flow->program, a);
    const IrInst *second = ir_inst(flow->program, b);
    bool is_signed[2];
    IrValue integers[] = {integer_behind(flow, first, &is_signed[0]),
                          integer_behind(flow, second, &is_signed[1])};
    if (integers[0] && integers[1] && first->bits == second->bits && is_signed[0] == is_signed[1])
        return are_same(flow, integers[0], integers[1]);
    if (first->op == second->op && first->op >= IR_TRUNC && first->op <= IR_FLOAT_RESIZE &&
        first->class == second->class && first->bits == second->bits)
        return are_same(flow, flow_operand(flow, first, 0), flow_operand(flow, second, 0));
    IrValue origin = map_get(&flow->earlier, a);
    IrValue other = map_get(&flow->earlier, b);
    return (origin ? origin : a) == (other ? other : b);
}

/* The difference of which a value is a part with no other sign, or zero; null if there is none. */
static const IrInst *whole_of(const Frame *frame, const IrInst *part)
{
    const Flow *flow = frame->flow;
    if (part->op != IR_SDIV && part->op != IR_ASHR)
        return NULL;
    const IrInst *whole = flow_operand_inst(flow, part, 0);
    if (whole->op != IR_SUB || whole->block != frame->block || part->block != frame->block)
        return NULL;
    Quantity by = quantity_of_number(flow, frame_operand(frame, part, 1), part->bits, true);
    return (part->op == IR_SDIV ? by.low > 0 : by.low >= 0 && by.high < part->bits) ? whole : NULL;
}

static ValueId narrow_blend(Frame *frame, const IrInst *inst, ValueId result)
{
    Flow *flow = frame->flow;
    const IrInst *whole = whole_of(frame, flow_operand_inst(flow, inst, 1));
    uint32_t own = inst->op == IR_ADD;
    if (!whole || !are_same(flow, flow_operand(flow, inst, 0), flow_operand(flow, whole, own)))
        return result;
    Quantity from = quantity_of_number(flow, frame_operand(frame, inst, 0), inst->bits, true);
    Quantity to = quantity_of_number(flow, frame_operand(frame, whole, !own), inst->bits, true);
    Quantity between = quantity_between(MIN(from.low, to.low), MAX(from.high, to.high));
    if ((between.high - between.low) >> (inst->bits - 1))
        return result;
    loops_note_threshold(frame, (int64_t)to.low);
    loops_note_threshold(frame, (int64_t)to.high);
    return quantity_onto(flow, &between, result, inst->bits);
}

/* The difference that a float is a small enough multiple of; null if there is none. Rounding the
 * difference and then the product cannot make up for the last hundredth. */
static const IrInst *real_whole_of(const Frame *frame, const IrInst *part)
{
    const Flow *flow = frame->flow;
    for (uint32_t side = 0; side < (part->op == IR_FMUL ? 2 : part->op == IR_FDIV); side++) {
        const IrInst *whole = flow_operand_inst(flow, part, side);
        if (whole->op != IR_FSUB || whole->block != frame->block || part->block != frame->block)
            continue;
        Real by = value_real(flow->values, frame_operand(frame, part, !side), part->bits);
        if (!by.nan && (part->op == IR_FMUL ? by.low >= 0 && by.high <= 0.99 : by.low >= 1.01))
            return whole;
    }
    return NULL;
}

static ValueId narrow_real_blend(Frame *frame, const IrInst *inst, ValueId result)
{
    Flow *flow = frame->flow;
    for (uint32_t side = 0; side < 2; side++) {
        const IrInst *whole = real_whole_of(frame, flow_operand_inst(flow, inst, !side));
        if (!whole || !are_same(flow, flow_operand(flow, inst, side), flow_operand(flow, whole, 1)))
            continue;
        Real between =
            real_join(value_real(flow->values, frame_operand(frame, inst, side), inst->bits),
                      value_real(flow->values, frame_operand(frame, whole, 0), inst->bits));
        Real own = value_real(flow->values, result, inst->bits);
        if (!between.nan && between.high - between.low < FLT_MAX / 2)
            return value_of_real(flow->values, real_meet(own, real_flushed(between)));
    }
    return result;
}

static ValueId narrow_square(Frame *frame, const IrInst *inst, ValueId result)
{
    Flow *flow = frame->flow;
    if (!are_same(flow, flow_operand(flow, inst, 0), flow_operand(flow, inst, 1)))
        return result;
    if (inst->class == IR_FLOAT) {
        Real root =
            real_magnitude(value_real(flow->values, frame_operand(frame, inst, 0), inst->bits));
        return value_of_real(flow->values, real_apply(REAL_MUL, root, root));
    }
    Quantity root = quantity_of_number(flow, frame_operand(frame, inst, 0), inst->bits, true);
    Wide most = MAX(-root.low, root.high);
    Quantity square = quantity_between(0, most * most);
    return square.high >> (inst->bits - 1) ? result
                                           : quantity_onto(flow, &square, result, inst->bits);
}

/* `result` is what the operands alone give. Where the two disagree no run gets here, so it stays.
 */
ValueId identities_narrow(Frame *frame, const IrInst *inst, ValueId result)
{
    const Value *value = flow_value(frame->flow, result);
    bool known = inst->class == IR_INT ? inst->bits <= 64 : reals_are_known(inst);
    if (!known || value->count || value->flags)
        return result;
    ValueId narrowed = 0;
    if (inst->op == IR_ADD || inst->op == IR_SUB)
        narrowed = narrow_blend(frame, inst, result);
    else if (inst->op == IR_FADD)
        narrowed = narrow_real_blend(frame, inst, result);
    else if (inst->op == IR_MUL || inst->op == IR_FMUL)
        narrowed = narrow_square(frame, inst, result);
    return narrowed ? narrowed : result;
}
