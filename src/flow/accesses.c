/* The instructions that read or write memory. */
#include "flow/engine.h"

enum {
    UNMAPPED_BYTES = 4096
};

/* The pointer that an address is a member or nearby element of. */
static IrValue base_of(const Frame *frame, IrValue address)
{
    const Flow *flow = frame->flow;
    for (int64_t distance = 0;;) {
        const IrInst *inst = ir_inst(flow->program, address);
        if (inst->op != IR_OFFSET || inst->number < 0 ||
            inst->number >= UNMAPPED_BYTES - distance || !refine_sees_operands(frame, inst))
            return address;
        distance += inst->number;
        address = flow_operand(flow, inst, 0);
    }
}

/* An access is valid only with a pointer that was set, and under an operating system only with
 * one into some memory. */
static bool survives(Frame *frame, IrValue address)
{
    Flow *flow = frame->flow;
    IrValue base = base_of(frame, address);
    ValueId pointer = frame_value(frame, base);
    uint32_t flags = value_pointer_flags(flow->values, pointer);
    if (!flow->hosted || !(flags & (VALUE_NULL | VALUE_STRAY)))
        return pointer != VALUE_NEVER_SET;
    const Value *value = flow_value(flow, pointer);
    pointer = value_of_pointer(flow->values, flags & ~(VALUE_NULL | VALUE_STRAY), value->pointees,
                               value->count);
    if (pointer && bitmap_has(&flow->lasting, base))
        refine_set(frame, base, pointer);
    return pointer && pointer != VALUE_NEVER_SET;
}

/* The pointer to write through. If it lists no targets, this has forgotten those that it has. */
static ValueId destination(Frame *frame, const IrInst *inst, ValueId pointer)
{
    Flow *flow = frame->flow;
    IrValue address = flow_operand(flow, inst, 0);
    bool scatters = ir_inst(flow->program, address)->class != IR_POINTER;
    if (!scatters && !(value_pointer_flags(flow->values, pointer) & VALUE_ELSEWHERE))
        return pointer;
    memory_forget(frame, points_targets(flow->points, address, POINTS_WRITE));
    return VALUE_ANY;
}

static ValueId load(Frame *frame, IrValue value, const IrInst *inst, ValueId pointer)
{
    ValueId loaded =
        inst->flags & IR_PARTIAL || !inst->bits
            ? VALUE_ANY
            : memory_load(frame, pointer, ir_size(inst), evaluate_kind(inst->class), inst->flags);
    return evaluate_as(frame->flow, loaded, value);
}

static void store(Frame *frame, const IrInst *inst, const ValueId *operands, bool certain)
{
    uint32_t last = inst->operands.count - 1;
    const IrInst *stored = ir_inst(frame->flow->program, flow_operand(frame->flow, inst, last));
    bool computed = inst->op == IR_EXCHANGE && inst->detail != IR_ASSIGN;
    ValueId value =
        computed || stored->bits % 8 || inst->flags & IR_PARTIAL ? VALUE_ANY : operands[last];
    memory_store(frame, destination(frame, inst, operands[0]), ir_size(stored), value,
                 certain && !(inst->flags & IR_PARTIAL));
}

static ValueId copy_or_fill(Frame *frame, const IrInst *inst, const ValueId *operands)
{
    Flow *flow = frame->flow;
    uint32_t bits = ir_inst(flow->program, flow_operand(flow, inst, 2))->bits;
    Number sizes = value_number(flow->values, operands[2], MIN(bits, 64));
    Progression size = number_unsigned(&sizes);
    bool copies = inst->op == IR_COPY;
    if (size.low && !(survives(frame, flow_operand(flow, inst, 0)) &&
                      (!copies || survives(frame, flow_operand(flow, inst, 1)))))
        return 0;
    uint64_t least = (uint64_t)MIN(size.low, CONTENT_END / 2);
    ValueId byte = copies ? VALUE_ANY_OR_UNSET : value_as(flow->values, operands[1], KIND_INT, 8);
    ValueId start =
        copies && least ? memory_load(frame, operands[1], least, KIND_BYTES, inst->flags) : byte;
    ValueId to = size.high ? destination(frame, inst, operands[0]) : VALUE_ANY;
    if (size.high > least)
        memory_scribble(frame, to, (uint64_t)MIN(size.high, POINTEE_FAR), byte);
    memory_store(frame, to, least, start, true);
    return VALUE_ANY;
}

/* A volatile read of anything but a local may be how the program learns that hardware is done. */
static bool polls(const Flow *flow, const IrInst *load)
{
    return (load->flags & IR_VOLATILE) &&
           ir_inst(flow->program, flow_operand(flow, load, 0))->op != IR_SLOT;
}

static void let_others_run(Frame *frame, const IrInst *inst)
{
    Points *points = frame->flow->points;
    bool barrier = inst->op != IR_ASM || (inst->flags & IR_BLANK);
    /* A barrier is where the program expects to see what hardware or unknown threads wrote. */
    memory_forget(frame, barrier ? points_escaped(points) : points_unknown_effects(points));
}

static void reset(Frame *frame, ValueId slot)
{
    const Value *address = flow_value(frame->flow, slot);
    if (address->count != 1 || !area_is_clone(frame->flow, (AreaId)address->pointees[0].block))
        return;
    Range size = memory_size(frame, (AreaId)address->pointees[0].block);
    memory_store(frame, slot, (uint64_t)size.low, VALUE_NEVER_SET, true);
}

/* Zero if the instruction never completes. */
ValueId accesses_run(Frame *frame, IrValue value, const ValueId *operands)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    IrOp op = inst->op;
    bool plain = op == IR_LOAD || op == IR_STORE || op == IR_EXCHANGE || op == IR_CAS;
    if (plain && !(inst->flags & IR_PARTIAL) && !survives(frame, flow_operand(flow, inst, 0)))
        return 0;
    if (op == IR_COPY || op == IR_FILL)
        return copy_or_fill(frame, inst, operands);
    ValueId result = plain && op != IR_STORE ? load(frame, value, inst, operands[0])
                                             : evaluate_as(flow, VALUE_ANY, value);
    if (plain && op != IR_LOAD)
        store(frame, inst, operands, op != IR_CAS);
    else if (op == IR_LIVE || op == IR_DEAD)
        reset(frame, operands[0]);
    else if (op == IR_VA_START)
        memory_store(frame, destination(frame, inst, operands[0]), (uint64_t)inst->number,
                     VALUE_ANY, true);
    else if (op == IR_VA_ARG)
        memory_scribble(frame, destination(frame, inst, operands[0]), 0, VALUE_ANY);
    if (op == IR_ASM || op == IR_FENCE || (inst->flags & IR_ATOMIC) ||
        (op == IR_LOAD && polls(flow, inst)))
        let_others_run(frame, inst);
    return result;
}
