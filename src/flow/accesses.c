/* The instructions that read or write memory. */
#include "flow/hazards.h"

enum {
    UNMAPPED_BYTES = 4096
};

static bool adds_address(const Frame *frame, const IrInst *index)
{
    ValueId added = frame_operand(frame, index, 1);
    return ir_is_null(frame->flow->program, flow_operand(frame->flow, index, 0)) ||
           (added && index->number == 1 && flow_value(frame->flow, added)->count);
}

/* The pointer that an address is a member or nearby element of. Indexing never leads from null to
 * memory, unless the base analysis found it to. */
IrValue accesses_base(const Frame *frame, IrValue address)
{
    const Flow *flow = frame->flow;
    for (int64_t distance = 0;;) {
        const IrInst *inst = ir_inst(flow->program, address);
        bool member =
            inst->op == IR_OFFSET && inst->number >= 0 && inst->number < UNMAPPED_BYTES - distance;
        bool element = inst->op == IR_INDEX && flow->options.thorough &&
                       !points_relocates(flow->points, address) && !adds_address(frame, inst);
        if (!(member || element) || !refine_sees_operands(frame, inst))
            return address;
        distance += member ? inst->number : 0;
        address = flow_operand(flow, inst, 0);
    }
}

/* An access is valid only with a pointer that was set, and under an operating system only with
 * one into some memory. */
static bool survives(Frame *frame, IrValue address)
{
    Flow *flow = frame->flow;
    IrValue base = accesses_base(frame, address);
    ValueId pointer = frame_value(frame, base);
    uint32_t flags = value_pointer_flags(flow->values, pointer);
    if (!flow->hosted || !(flags & (VALUE_NULL | VALUE_STRAY)))
        return pointer != VALUE_NEVER_SET;
    pointer = value_with_flags(flow->values, pointer, flags & ~(VALUE_NULL | VALUE_STRAY));
    if (pointer && bitmap_has(&flow->lasting, base))
        refine_set(frame, base, pointer);
    if (pointer && flow->earlier.count && map_get(&flow->earlier, base))
        refine_set(frame, map_get(&flow->earlier, base), pointer);
    return pointer && pointer != VALUE_NEVER_SET;
}

/* Whether it is to a named variable, and may leave it. */
static bool may_leave_variable(const Flow *flow, IrValue address, const Quantity *bytes)
{
    const IrInst *inst = ir_inst(flow->program, address);
    Wide offset = 0;
    bool indexed = bytes->low < bytes->high;
    for (; inst->op == IR_OFFSET || inst->op == IR_INDEX; inst = flow_operand_inst(flow, inst, 0)) {
        indexed |= inst->op == IR_INDEX;
        offset += inst->number;
    }
    if (inst->op != IR_SLOT && inst->op != IR_ADDRESS)
        return false;
    Wide size =
        inst->op == IR_SLOT ? (Wide)inst->number : ir_symbol(flow->program, inst->detail)->size;
    return indexed || offset < 0 || (offset + bytes->high > size && (size || offset));
}

/* What the compiler accesses for ends of its own, such as variadic arguments, is not judged. */
static void judge(Frame *frame, IrValue value, Use use)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    IrValue address = flow_operand(flow, inst, use.operand);
    bool through_pointer = inst->flags & (use.operand ? IR_ACCESS_FROM : IR_ACCESS);
    if (!flow->options.thorough || !use.bytes.high || (inst->flags & IR_PARTIAL))
        return;
    use.sure = use.bytes.low;
    if (through_pointer) {
        hazards_of_null(frame, &use, address);
        use.freed = refine_is_freed(frame, accesses_base(frame, address));
        if (bitmap_has(&flow->shown_live, value))
            hazards_add(frame, &use, (Hazard){.kind = HAZARD_DANGLING});
        else
            hazards_of_lifetime(frame, &use);
        if (use.sure)
            memory_learn_live(frame, use.pointer);
    }
    if (bitmap_has(&flow->shown_inside, value))
        hazards_add(frame, &use, (Hazard){.kind = HAZARD_OUTSIDE});
    else if (through_pointer || use.amount || may_leave_variable(flow, address, &use.bytes))
        hazards_of_bounds(frame, &use);
}

/* The pointer to write through. If it lists no targets, this has forgotten those that it has. */
static ValueId destination(Frame *frame, const IrInst *inst, ValueId pointer)
{
    Flow *flow = frame->flow;
    IrValue address = flow_operand(flow, inst, 0);
    bool scatters = ir_inst(flow->program, address)->class != IR_POINTER;
    if (!scatters && !(value_pointer_flags(flow->values, pointer) & VALUE_ELSEWHERE))
        return pointer;
    memory_overwrite(frame, points_targets(flow->points, address, POINTS_WRITE));
    return VALUE_ANY;
}

static ValueId load(Frame *frame, IrValue value, const IrInst *inst, ValueId pointer)
{
    ValueId loaded =
        inst->flags & IR_PARTIAL || !inst->bits
            ? VALUE_ANY
            : memory_load(frame, pointer, ir_size(inst), evaluate_kind(inst->class), inst->flags);
    if (!frame->flow->options.thorough)
        return evaluate_as(frame->flow, loaded, value);
    IrValue earlier = map_get(&frame->flow->earlier, value);
    loaded = evaluate_as(
        frame->flow, earlier && frame_value(frame, earlier) ? frame_value(frame, earlier) : loaded,
        value);
    if (loaded && inst->bits == 8 && symbols_in(frame->flow, pointer) &&
        budget_is_exact(frame->flow))
        refine_letter(frame, value, loaded);
    if (loaded && (flow_value(frame->flow, loaded)->flags & VALUE_UNSET))
        hazards_of_reading(
            frame,
            &(Use){pointer, .bytes = quantity_between(ir_size(inst), ir_size(inst)), .sure = true});
    return loaded;
}

/* What a load gives to later instructions. If only lost track makes it seem unset, it is doubted
 * once: as far as the checks go, the run ends at its first fault. */
ValueId accesses_trust(Frame *frame, IrValue value, ValueId loaded, uint32_t hazards)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    const Value *known = flow_value(flow, loaded);
    if (loaded == VALUE_NEVER_SET || known->kind == KIND_BYTES || inst->class == IR_BYTES ||
        bitmap_has(&flow->may_be_unset, value) || hazards_name_cause(flow, hazards, HAZARD_UNSET))
        return loaded;
    ValueId set = inst->class == IR_POINTER ? value_when_set(flow->values, loaded) : VALUE_ANY;
    if (inst->class == IR_POINTER)
        set = value_with_flags(flow->values, set,
                               value_pointer_flags(flow->values, set) | VALUE_NULL | VALUE_STRAY);
    if (map_get(&flow->earlier, value))
        refine_set(frame, map_get(&flow->earlier, value), set);
    if (!(inst->flags & (IR_VOLATILE | IR_ATOMIC)))
        memory_learn(frame, inst, inst->bits, set);
    return set;
}

/* Whether reading an unset number was the fault, so that what it is written to counts as set. But
 * a word that goes from a call or a caller into a variable may be how a struct arrives. */
static bool was_misread(const Flow *flow, const IrInst *store, const IrInst *stored, ValueId id)
{
    const Value *value = flow_value(flow, id);
    bool arrives = stored->op == IR_PARAM || stored->op == IR_CALL || stored->op == IR_EXTRACT;
    bool number =
        value->kind != KIND_BYTES && !value->count && stored->bits < flow->values->word * 8;
    return (value->flags & VALUE_UNSET) && number && (!arrives || (store->flags & IR_ACCESS));
}

static void store(Frame *frame, const IrInst *inst, const ValueId *operands, bool certain)
{
    uint32_t last = inst->operands.count - 1;
    const IrInst *stored = flow_operand_inst(frame->flow, inst, last);
    bool computed = inst->op == IR_EXCHANGE && inst->detail != IR_ASSIGN;
    ValueId value =
        computed || stored->bits % 8 || inst->flags & IR_PARTIAL ? VALUE_ANY : operands[last];
    if (frame->flow->options.thorough && was_misread(frame->flow, inst, stored, value))
        value = VALUE_ANY;
    memory_store(frame, destination(frame, inst, operands[0]), ir_size(stored), value,
                 certain && !(inst->flags & IR_PARTIAL));
}

static ValueId copy_or_fill(Frame *frame, IrValue value, const ValueId *operands)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    const IrInst *amount = flow_operand_inst(flow, inst, 2);
    Quantity size = quantity_of_number(flow, operands[2], MIN(amount->bits, 64), false);
    bool copies = inst->op == IR_COPY;
    for (uint32_t i = 0; i <= copies; i++)
        judge(frame, value,
              (Use){operands[i], i, amount->op == IR_CONST ? 0 : 2, size, .write = !i});
    if (size.low && !(survives(frame, flow_operand(flow, inst, 0)) &&
                      (!copies || survives(frame, flow_operand(flow, inst, 1)))))
        return 0;
    ValueId to = size.high ? destination(frame, inst, operands[0]) : VALUE_ANY;
    if (flow->hosted && flow_value(flow, to)->count)
        to = value_with_flags(flow->values, to, flow_value(flow, to)->flags & ~VALUE_NULL);
    if (copies)
        memory_copy(frame, value, to, operands[1], &size);
    else
        memory_write(frame, to, &size,
                     symbols_without(flow, value_as(flow->values, operands[1], KIND_INT, 8)), true,
                     false);
    return VALUE_ANY;
}

static void let_others_run(Frame *frame, const IrInst *inst)
{
    Points *points = frame->flow->points;
    bool barrier = inst->op != IR_ASM || (inst->flags & IR_BLANK);
    /* A barrier is where the program expects to see what hardware or unknown threads wrote. */
    memory_forget(frame, barrier ? points_escaped(points) : points_unknown_effects(points));
}

static void reset(Frame *frame, IrValue value, ValueId slot)
{
    const Value *address = flow_value(frame->flow, slot);
    if (address->count != 1 || !area_is_clone(frame->flow, (AreaId)address->pointees[0].block))
        return;
    Range size = memory_size(frame, (AreaId)address->pointees[0].block);
    memory_store(frame, slot, (uint64_t)size.low, VALUE_NEVER_SET, true);
    AreaId area = (AreaId)address->pointees[0].block;
    if (!frame->flow->options.thorough || !memory_is_single(frame, area))
        return;
    const IrInst *inst = ir_inst(frame->flow->program, value);
    Allocation allocation = *memory_allocation(frame, area);
    allocation.flags = ALLOCATION_NULL_INSIDE |
                       (inst->op == IR_LIVE ? ALLOCATION_MAY_BE_LIVE : ALLOCATION_MAY_BE_FREED);
    allocation.ended = inst->op == IR_LIVE ? 0 : flow_operand(frame->flow, inst, 0);
    clones_put(frame, area, allocation);
}

/* Zero if the instruction never completes. */
ValueId accesses_run(Frame *frame, IrValue value, const ValueId *operands)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    IrOp op = inst->op;
    bool plain = op == IR_LOAD || op == IR_STORE || op == IR_EXCHANGE || op == IR_CAS;
    if (plain && flow->options.thorough) {
        Wide size = ir_size(op == IR_STORE ? flow_operand_inst(flow, inst, 1) : inst);
        judge(frame, value,
              (Use){operands[0], .bytes = quantity_between(size, size), .write = op != IR_LOAD});
    }
    if (plain && !(inst->flags & IR_PARTIAL) && !survives(frame, flow_operand(flow, inst, 0)))
        return 0;
    if (op == IR_COPY || op == IR_FILL)
        return copy_or_fill(frame, value, operands);
    ValueId result = plain && op != IR_STORE ? load(frame, value, inst, operands[0])
                                             : evaluate_as(flow, VALUE_ANY, value);
    if (plain && op != IR_LOAD)
        store(frame, inst, operands, op != IR_CAS);
    else if (op == IR_LIVE || op == IR_DEAD)
        reset(frame, value, operands[0]);
    else if (op == IR_VA_START)
        memory_store(frame, destination(frame, inst, operands[0]), (uint64_t)inst->number,
                     VALUE_ANY, true);
    else if (op == IR_VA_ARG)
        memory_scribble(frame, destination(frame, inst, operands[0]), 0, VALUE_ANY);
    if (points_waits(flow->points, value))
        let_others_run(frame, inst);
    return result;
}
