/* A number that moves part of the way to another, as in `level += (input - level) / 8`, stays
 * between the two. Ranges alone would let such a filter drift without end. */
#include "flow/symbols.h"

/* Recurses once for each conversion. */
static bool are_same(const Flow *flow, IrValue a, IrValue b)
{
    const IrInst *first = ir_inst(flow->program, a);
    const IrInst *second = ir_inst(flow->program, b);
    if (first->op == second->op && (first->op == IR_ZEXT || first->op == IR_SEXT) &&
        first->bits == second->bits)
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
    const IrInst *whole = ir_inst(flow->program, flow_operand(flow, part, 0));
    if (whole->op != IR_SUB || whole->block != frame->block || part->block != frame->block)
        return NULL;
    Quantity by = quantity_of_number(flow, frame_operand(frame, part, 1), part->bits, true);
    return (part->op == IR_SDIV ? by.low > 0 : by.low >= 0 && by.high < part->bits) ? whole : NULL;
}

/* `result` is what the operands of the sum or difference alone give. */
ValueId blends_narrow(Frame *frame, const IrInst *inst, ValueId result)
{
    Flow *flow = frame->flow;
    const Value *value = flow_value(flow, result);
    if (inst->class != IR_INT || inst->bits > 64 || value->count || value->flags)
        return result;
    const IrInst *whole = whole_of(frame, ir_inst(flow->program, flow_operand(flow, inst, 1)));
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
    ValueId narrowed = quantity_onto(flow, &between, result, inst->bits);
    return narrowed ? narrowed : result;
}
