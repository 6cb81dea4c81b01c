/* The results of instructions that touch no memory. */
#include "flow/symbols.h"

#include <string.h>

enum {
    LEAST_CONTAINER_OFFSET = 4
};

G_STATIC_ASSERT(IR_XOR - IR_ADD == NUMBER_XOR && IR_SHL - IR_ADD == NUMBER_SHL);
G_STATIC_ASSERT((int)IR_UGE == NUMBER_UGE && (int)IR_ULT == NUMBER_ULT);
G_STATIC_ASSERT(IR_FDIV - IR_FADD == REAL_DIV && (int)IR_LESS == REAL_LESS);

ValueKind evaluate_kind(IrClass class)
{
    static const ValueKind kinds[] = {[IR_VOID] = KIND_ANY,
                                      [IR_INT] = KIND_INT,
                                      [IR_POINTER] = KIND_POINTER,
                                      [IR_FLOAT] = KIND_FLOAT,
                                      [IR_BYTES] = KIND_BYTES};
    return kinds[class];
}

/* The value as the result of an instruction that did not compute it, such as a load or a call. */
ValueId evaluate_as(Flow *flow, ValueId value, IrValue inst)
{
    const IrInst *result = ir_inst(flow->program, inst);
    if (result->class == IR_VOID)
        return VALUE_ANY;
    value = value_as(flow->values, value, evaluate_kind(result->class), result->bits);
    return result->class == IR_POINTER ? pointers_narrow(flow, inst, value) : value;
}

static bool is_number(const IrInst *inst)
{
    return inst->class == IR_INT && inst->bits <= 64;
}

static ValueId constant(Flow *flow, IrValue value, const IrInst *inst)
{
    double real;
    memcpy(&real, &inst->number, sizeof real);
    if (inst->class == IR_FLOAT && inst->number)
        return reals_are_known(inst) ? value_of_real(flow->values, real_of(inst->bits, real))
                                     : VALUE_ANY;
    if (inst->class == IR_BYTES) {
        ContentId zeros =
            content_fill(flow->values, CONTENT_ANY, 0, ir_size(inst), VALUE_ZERO_BYTE);
        return value_of_content(flow->values, zeros, ir_size(inst));
    }
    ValueId number = value_of_constant(flow->values, inst->bits, inst->number);
    if (inst->class != IR_POINTER || !inst->number)
        return value_as(flow->values, number, evaluate_kind(inst->class), inst->bits);
    const TargetSet *device = points_targets(flow->points, value, POINTS_ANY);
    uint32_t flags = inst->number == -1 ? VALUE_MINUS_ONE : VALUE_STRAY;
    return value_join(flow->values, value_of_pointer(flow->values, flags, NULL, 0),
                      device->count ? pointers_from_targets(flow, device) : 0);
}

static ValueId leaf(Flow *flow, IrValue value, const IrInst *inst)
{
    if (!flow->fixed[value])
        flow->fixed[value] = inst->op == IR_CONST ? constant(flow, value, inst)
                                                  : globals_address(flow, inst->detail, 0);
    return flow->fixed[value];
}

static ValueId slot(Frame *frame, IrValue value, const IrInst *inst, const ValueId *operands)
{
    Flow *flow = frame->flow;
    Quantity size = quantity_between(inst->number, inst->number);
    if (inst->operands.count) {
        Quantity zero = quantity_between(0, 0);
        Quantity count = quantity_of_number(flow, operands[0],
                                            MIN(flow_operand_inst(flow, inst, 0)->bits, 64), false);
        size = quantity_sum(frame, &zero, &count, inst->number);
    }
    size.low = CLAMP(size.low, 0, POINTEE_FAR);
    size.high = MIN(size.high, POINTEE_FAR);
    if (!inst->operands.count && !flow->fixed[value])
        flow->fixed[value] = quantity_value(flow, &size, 64);
    return clones_allocate(
        frame, value, inst->operands.count ? quantity_value(flow, &size, 64) : flow->fixed[value],
        CONTENT_NEVER_SET);
}

static ValueId step(Flow *flow, ValueId pointer, int64_t bytes, bool bytewise)
{
    return pointers_move(flow, pointer, (Progression){bytes, bytes, 0},
                         bytewise && bytes <= -LEAST_CONTAINER_OFFSET);
}

static ValueId offset(Flow *flow, const IrInst *inst, ValueId pointer)
{
    if (inst->flags & IR_STEP)
        return step(flow, pointer, inst->number, inst->flags & IR_BYTEWISE);
    return pointers_member(flow, pointer, inst->number, inst->detail);
}

/* Nothing is known of an address, or of the distance between two blocks, not even its sign. */
static bool may_be_distance(const Number *index, int64_t scale)
{
    Progression bytes = range_product(number_signed(index), range_of(scale));
    return bytes.low <= INT32_MIN / 2 && bytes.high >= INT32_MAX / 2;
}

static ValueId index_by(Flow *flow, IrValue value, const IrInst *inst, const ValueId *operands)
{
    const IrInst *index = flow_operand_inst(flow, inst, 1);
    /* Null plus an address is that address. */
    if (inst->number == 1 && flow_value(flow, operands[1])->count &&
        !flow_value(flow, operands[0])->count &&
        value_pointer_flags(flow->values, operands[0]) == VALUE_NULL)
        return operands[1];
    if (!is_number(index) ||
        (inst->number == 1 && ir_is_null(flow->program, flow_operand(flow, inst, 0))))
        return pointers_narrow(flow, value, VALUE_ANY);
    Number number = value_number(flow->values, operands[1], index->bits);
    if (may_be_distance(&number, inst->number) && points_relocates(flow->points, value))
        return pointers_narrow(flow, value, VALUE_ANY);
    int64_t constant;
    bool bytewise = inst->flags & IR_BYTEWISE;
    if (inst->number == 1 && number_constant(&number, &constant))
        return step(flow, operands[0], constant, bytewise);
    bool back = bytewise && ir_is_negation(flow->program, flow_operand(flow, inst, 1));
    return pointers_index(flow, operands[0], &number, inst->number, back);
}

/* By how much an operation with a small number changes an address. Empty if it is not small. */
static Progression change_by(IrOp op, Range other)
{
    bool small = other.low >= INT32_MIN / 4 && other.high <= INT32_MAX / 4;
    if (small && (op == IR_ADD || op == IR_SUB))
        return range_product(other, range_of(op == IR_ADD ? 1 : -1));
    if (small && op == IR_AND && other.high < 0)
        return (Progression){other.low + 1, 0, 1};
    if (small && (op == IR_OR || op == IR_XOR) && other.low >= 0)
        return (Progression){op == IR_OR ? 0 : -other.high, other.high, 1};
    return range_progression(RANGE_EMPTY);
}

/* An address that was cast to an integer stays a pointer when it is moved, tagged or aligned. */
static ValueId address_arithmetic(Frame *frame, const IrInst *inst, const ValueId *operands)
{
    Flow *flow = frame->flow;
    if (inst->op == IR_SUB && flow_value(flow, operands[1])->count)
        return pointers_difference(frame, operands[0], operands[1]);
    Number other = value_number(flow->values, operands[1], inst->bits);
    Progression bytes = change_by(inst->op, number_signed(&other));
    if (bytes.low > bytes.high)
        return 0;
    /* Arithmetic on integers knows no arrays, and null is a number like any other. */
    const Value *address = flow_value(flow, operands[0]);
    Pointee moved[MOST_POINTEES];
    for (uint32_t i = 0; i < address->count; i++)
        moved[i] = pointee_moved(
            pointee_at((AreaId)address->pointees[i].block, address->pointees[i].offsets), bytes,
            false);
    uint32_t flags = address->flags ? address->flags | VALUE_NULL | VALUE_STRAY : 0;
    return value_of_pointer(flow->values, flags, moved, address->count);
}

static ValueId arithmetic(Frame *frame, const IrInst *inst, const ValueId *operands)
{
    Flow *flow = frame->flow;
    bool adds = inst->op == IR_ADD || inst->op == IR_SUB;
    if (!is_number(inst) || (adds && MIN(operands[0], operands[1]) <= VALUE_NEVER_SET))
        return VALUE_ANY;
    ValueId address =
        flow_value(flow, operands[0])->count ? address_arithmetic(frame, inst, operands) : 0;
    if (address)
        return address;
    Number a = value_number(flow->values, operands[0], inst->bits);
    Number b = value_number(flow->values, operands[1], inst->bits);
    bool divides = inst->op >= IR_SDIV && inst->op <= IR_UREM;
    if (divides && !flow->division_traps && number_has(&b, 0))
        return VALUE_ANY;
    Number result = number_apply((NumberOp)(inst->op - IR_ADD), &a, &b);
    return value_of_number(flow->values, &result);
}

static ValueId assume_plainly(Frame *frame, const IrInst *side, ValueId a, Relation relation,
                              ValueId b)
{
    Flow *flow = frame->flow;
    if (side->class == IR_POINTER || flow_value(flow, a)->count)
        return pointers_assume(frame, a, relation, b);
    if (!is_number(side))
        return a;
    Number own = value_number(flow->values, a, side->bits);
    Number other = value_number(flow->values, b, side->bits);
    Number kept = number_assume(&own, relation, &other);
    return number_equal(&kept, &own) ? a : value_of_number(flow->values, &kept);
}

/* `kept` is what is left of `a` if holes are ignored. */
static ValueId with_holes(Flow *flow, uint32_t bits, ValueId a, Relation relation, ValueId b,
                          ValueId kept)
{
    const Value *own = flow_value(flow, a);
    const Value *other = flow_value(flow, b);
    int64_t constant;
    if ((own->flags | other->flags) & VALUE_UNSET)
        return kept;
    kept = value_with_holes(flow->values, kept, bits, own->bits == bits ? own->holes : 0);
    if (other->bits != bits)
        return kept;
    if (relation == NUMBER_NE && value_constant(flow->values, b, &constant))
        return value_without(flow->values, kept, bits, constant);
    return relation == NUMBER_EQ ? value_with_holes(flow->values, kept, bits, other->holes) : kept;
}

/* Keeps at least those values of `a` that stand in the relation to some value of `b`. Both have
 * the type of `side`. */
ValueId evaluate_assume(Frame *frame, const IrInst *side, ValueId a, Relation relation, ValueId b)
{
    ValueId kept = assume_plainly(frame, side, a, relation, b);
    bool bounded = symbols_in(frame->flow, a) || symbols_in(frame->flow, b);
    if (bounded && side->bits <= 64)
        kept = symbols_assume(frame, side->bits, a, relation, b, kept);
    return frame->flow->spare_work && is_number(side)
               ? with_holes(frame->flow, side->bits, a, relation, b, kept)
               : kept;
}

ValueId evaluate_truth(Flow *flow, bool may_hold, bool may_fail)
{
    return may_hold == may_fail ? VALUE_ANY : value_of_constant(flow->values, 1, may_hold);
}

static ValueId compare(Frame *frame, const IrInst *inst, const ValueId *operands)
{
    Flow *flow = frame->flow;
    const IrInst *side = flow_operand_inst(flow, inst, 0);
    Relation relation = (Relation)inst->detail;
    if (inst->class != IR_INT)
        return VALUE_ANY;
    if (flow_operand(flow, inst, 0) == flow_operand(flow, inst, 1)) {
        Number zero = number_of(1, 0);
        Number same = number_assume(&zero, relation, &zero);
        return value_of_constant(flow->values, 1, !number_is_empty(&same));
    }
    return evaluate_truth(
        flow, evaluate_assume(frame, side, operands[0], relation, operands[1]),
        evaluate_assume(frame, side, operands[0], relation_negated(relation), operands[1]));
}

static ValueId from_number(Flow *flow, const IrInst *inst, ValueId operand)
{
    const IrInst *first = flow_operand_inst(flow, inst, 0);
    if (!is_number(first))
        return VALUE_ANY;
    Number number = value_number(flow->values, operand, first->bits);
    if (reals_are_known(inst))
        return value_of_real(flow->values,
                             real_from_number(&number, inst->op == IR_SIGNED_TO_FLOAT, inst->bits));
    if (!is_number(inst))
        return VALUE_ANY;
    number = number_resize(&number, inst->bits, inst->op != IR_ZEXT);
    return value_of_number(flow->values, &number);
}

/* One arm of a choice, knowing its condition: this is what makes minima and abs exact. */
static ValueId arm(Frame *frame, const IrInst *choice, uint32_t index, ValueId value)
{
    Flow *flow = frame->flow;
    const IrInst *test = flow_operand_inst(flow, choice, 0);
    if (test->op != IR_COMPARE || test->block != choice->block || !is_number(choice))
        return value;
    IrValue own = flow_operand(flow, choice, index);
    bool negated = ir_is_negation(flow->program, own) && ir_inst(flow->program, own)->op == IR_SUB;
    IrValue tested = negated ? flow_operand(flow, ir_inst(flow->program, own), 1) : own;
    Relation relation =
        index == 1 ? (Relation)test->detail : relation_negated((Relation)test->detail);
    for (uint32_t side = 0; side < 2; side++, relation = relation_swapped(relation)) {
        if (flow_operand(flow, test, side) != tested)
            continue;
        value = evaluate_assume(frame, choice, frame_value(frame, tested), relation,
                                frame_operand(frame, test, !side));
        ValueId operands[] = {value_of_constant(flow->values, choice->bits, 0), value};
        return value && negated ? arithmetic(frame, ir_inst(flow->program, own), operands) : value;
    }
    return value;
}

/* The operand of which a choice is the magnitude, as the compiler writes `abs`; zero for none. */
IrValue evaluate_magnitude_of(const Flow *flow, const IrInst *choice)
{
    for (uint32_t side = 1; choice->op == IR_SELECT && side <= 2; side++) {
        const IrInst *negated = flow_operand_inst(flow, choice, side);
        IrValue other = flow_operand(flow, choice, 3 - side);
        if ((negated->op == IR_SUB || negated->op == IR_FSUB) && negated->block == choice->block &&
            flow_operand_inst(flow, negated, 0)->op == IR_CONST &&
            !flow_operand_inst(flow, negated, 0)->number && flow_operand(flow, negated, 1) == other)
            return other;
    }
    return 0;
}

static ValueId choose(Frame *frame, const IrInst *inst, const ValueId *operands)
{
    Flow *flow = frame->flow;
    int64_t condition;
    if (flow_operand_inst(flow, inst, 0)->class != IR_INT)
        return VALUE_ANY;
    if (reals_is_magnitude(flow, inst)) {
        Real real = value_real(flow->values, operands[1], inst->bits);
        return value_of_real(flow->values, real_magnitude(real));
    }
    if (value_constant(flow->values, operands[0], &condition)) {
        uint32_t taken = condition ? 1 : 2;
        ValueId narrowed = arm(frame, inst, taken, operands[taken]);
        return narrowed ? narrowed : operands[taken];
    }
    ValueId first = arm(frame, inst, 1, operands[1]);
    return value_join(flow->values, first, arm(frame, inst, 2, operands[2]));
}

static ValueId part_of(Flow *flow, IrValue value, const IrInst *inst, const ValueId *operands)
{
    Values *values = flow->values;
    const IrInst *whole = flow_operand_inst(flow, inst, 0);
    const IrInst *part = inst->op == IR_INSERT ? flow_operand_inst(flow, inst, 1) : inst;
    uint32_t start = (uint32_t)inst->number;
    if (whole->bits % 8 || !part->bits || start + ir_size(part) > ir_size(whole))
        return evaluate_as(flow, VALUE_ANY, value);
    ContentId content = content_fill(values, CONTENT_ANY, 0, ir_size(whole), operands[0]);
    if (inst->op == IR_EXTRACT)
        return evaluate_as(flow,
                           content_read(values, content, range_of(start), ir_size(inst),
                                        evaluate_kind(inst->class)),
                           value);
    content = content_fill(values, content, start, start + ir_size(part),
                           part->bits % 8 ? VALUE_ANY : operands[1]);
    return value_of_content(values, content, ir_size(whole));
}

static ValueId compute(Frame *frame, IrValue value, const ValueId *operands)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    switch ((IrOp)inst->op) {
    case IR_PARAM:
        return evaluate_as(flow, frame->activation->arguments[inst->number], value);
    case IR_CONST:
    case IR_ADDRESS:
        return leaf(flow, value, inst);
    case IR_UNDEF:
        return VALUE_NEVER_SET;
    case IR_SLOT:
        return slot(frame, value, inst, operands);
    case IR_ASSIGN:
    case IR_EXPECT:
        return operands[0];
    case IR_SELECT:
        return choose(frame, inst, operands);
    case IR_OFFSET:
        return inst->class == IR_POINTER ? offset(flow, inst, operands[0]) : VALUE_ANY;
    case IR_INDEX:
        return inst->class == IR_POINTER ? index_by(flow, value, inst, operands) : VALUE_ANY;
    case IR_COMPARE:
        return compare(frame, inst, operands);
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FDIV:
    case IR_FNEG:
    case IR_FCOMPARE:
    case IR_FLOAT_TO_SIGNED:
    case IR_FLOAT_TO_UNSIGNED:
    case IR_FLOAT_RESIZE:
        return reals_compute(flow, inst, operands);
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_SIGNED_TO_FLOAT:
    case IR_UNSIGNED_TO_FLOAT:
        return from_number(flow, inst, operands[0]);
    case IR_TO_INT:
    case IR_TO_POINTER:
    case IR_BITCAST:
        return evaluate_as(flow, operands[0], value);
    case IR_EXTRACT:
    case IR_INSERT:
        return part_of(flow, value, inst, operands);
    case IR_OPAQUE:
        return inst->detail ? reals_intrinsic(flow, inst, operands)
                            : evaluate_as(flow, VALUE_ANY, value);
    case IR_CALL:
        return calls_run(frame, value, operands);
    default:
        if (inst->op >= IR_ADD && inst->op <= IR_XOR)
            return arithmetic(frame, inst, operands);
        if (inst->op >= IR_LOAD && inst->op <= IR_ASM)
            return accesses_run(frame, value, operands);
        return evaluate_as(flow, VALUE_ANY, value);
    }
}

/* Comparing or subtracting pointers asks the state how many instances their areas have. */
static bool is_pure(const Flow *flow, const IrInst *inst, ValueId first, ValueId second)
{
    return (inst->op != IR_COMPARE && inst->op != IR_SUB) || !flow_value(flow, first)->count ||
           !flow_value(flow, second)->count;
}

/* For one that only computes. Most see the same operands again and again. */
ValueId evaluate_operation(Frame *frame, IrValue value, const ValueId *operands)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    ValueId second = operands[inst->operands.count - 1];
    if (flow->options.thorough && (symbols_in(flow, operands[0]) || symbols_in(flow, second)))
        return symbols_follow(frame, value, operands, compute(frame, value, operands));
    if (!is_pure(flow, inst, operands[0], second))
        return compute(frame, value, operands);
    Computation *last = &flow->computations[value];
    if (last->first != operands[0] || last->second != second)
        *last = (Computation){operands[0], second, compute(frame, value, operands)};
    return last->result;
}

/* Zero if the instruction never completes. */
ValueId evaluate_instruction(Frame *frame, IrValue value, const ValueId *operands)
{
    IrOp op = ir_inst(frame->flow->program, value)->op;
    return op >= IR_OFFSET && op <= IR_BITCAST ? evaluate_operation(frame, value, operands)
                                               : compute(frame, value, operands);
}
