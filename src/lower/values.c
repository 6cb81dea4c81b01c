/* Emits instructions at the place at hand, and finds or makes the value of each operand. */
#include "lower/body.h"

#include <string.h>

IrValue emit_list(Body *body, IrOp op, Shape shape, const IrValue *operands, uint32_t count)
{
    IrInst inst = body->here;
    inst.op = op;
    inst.class = shape.class;
    inst.bits = shape.bits;
    return draft_add(&body->draft, inst, operands, count);
}

IrValue emit_pushed(Body *body, IrOp op, Shape shape, uint32_t mark)
{
    uint32_t count = body->operands.count - mark;
    body->operands.count = mark;
    return emit_list(body, op, shape, count ? body->operands.items + mark : NULL, count);
}

void push_operand(Body *body, IrValue value)
{
    vec_push(&body->operands, value);
}

void push_operands_of(Body *body, LLVMValueRef user, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (shape_of(body, LLVMGetOperand(user, i)).class != IR_VOID)
            push_operand(body, operand_of(body, user, i));
}

static IrInst leaf_inst(const Body *body, IrOp op, Shape shape)
{
    return (IrInst){.op = op, .class = shape.class, .bits = shape.bits, .position = body->start};
}

static int64_t sign_extend(int64_t number, uint32_t bits)
{
    if (bits == 0 || bits >= 64)
        return number;
    return (int64_t)((uint64_t)number << (64 - bits)) >> (64 - bits);
}

IrValue emit_leaf(Body *body, IrOp op, Shape shape, int64_t number)
{
    IrInst inst = leaf_inst(body, op, shape);
    bool is_integer = op == IR_CONST && shape.class != IR_FLOAT;
    inst.number = is_integer ? sign_extend(number, shape.bits) : number;
    return draft_leaf(&body->draft, inst);
}

IrValue emit_address(Body *body, IrSymbolId symbol)
{
    IrInst inst = leaf_inst(body, IR_ADDRESS, word_shape(body, IR_POINTER));
    inst.detail = symbol;
    return draft_leaf(&body->draft, inst);
}

IrValue emit_insert(Body *body, IrValue whole, IrValue part, uint64_t offset)
{
    IrValue result = emit(body, IR_INSERT, shape_at(body, whole), whole, part);
    inst_at(body, result)->number = (int64_t)offset;
    return result;
}

IrValue emit_resize(Body *body, IrValue integer, uint32_t bits, bool is_signed)
{
    const IrInst *inst = inst_at(body, integer);
    Shape shape = {IR_INT, bits};
    if (inst->bits == bits)
        return integer;
    bool narrows = bits < inst->bits;
    if (inst->op == IR_CONST && (narrows || is_signed || inst->number >= 0))
        return emit_leaf(body, IR_CONST, shape, inst->number);
    if (inst->op == IR_CONST && inst->bits < 64)
        return emit_leaf(body, IR_CONST, shape, inst->number & (INT64_MAX >> (63 - inst->bits)));
    if (narrows)
        return emit(body, IR_TRUNC, shape, integer);
    return emit(body, is_signed ? IR_SEXT : IR_ZEXT, shape, integer);
}

IrValue emit_to_int(Body *body, IrValue pointer)
{
    return emit(body, IR_TO_INT, word_shape(body, IR_INT), pointer);
}

IrValue emit_to_pointer(Body *body, IrValue integer)
{
    Shape shape = word_shape(body, IR_POINTER);
    IrValue word = emit_resize(body, integer, shape.bits, false);
    if (inst_at(body, word)->op == IR_CONST)
        return emit_leaf(body, IR_CONST, shape, inst_at(body, word)->number);
    return emit(body, IR_TO_POINTER, shape, word);
}

IrValue emit_compare(Body *body, IrRelation relation, IrValue left, IrValue right)
{
    IrValue result = emit(body, IR_COMPARE, TRUTH, left, right);
    inst_at(body, result)->detail = relation;
    return result;
}

static bool is_only_taken_apart(LLVMValueRef inst)
{
    for (LLVMUseRef use = LLVMGetFirstUse(inst); use; use = LLVMGetNextUse(use))
        if (!LLVMIsAExtractValueInst(LLVMGetUser(use)))
            return false;
    return true;
}

IrValue emit_pair(Body *body, LLVMValueRef inst, IrValue first, IrValue second)
{
    if (is_only_taken_apart(inst)) {
        map_put(&body->second_results, address_key(inst), second);
        return first;
    }
    IrValue pair = emit_insert(body, emit_leaf(body, IR_CONST, shape_of(body, inst), 0), first, 0);
    return emit_insert(body, pair, second, unit_element_offset(body->unit, LLVMTypeOf(inst), 1));
}

void define_value(Body *body, LLVMValueRef value, Lowered lowered)
{
    map_put(&body->values, address_key(value), body->lowered.count);
    vec_push(&body->lowered, lowered);
}

/* ---- Constants ---- */

static IrValue refuse_value(Body *body, LLVMValueRef value, const char *reason)
{
    unit_refuse(body->unit, reason);
    return emit_leaf(body, IR_ANY, shape_of(body, value), 0);
}

static IrValue lower_number(Body *body, LLVMValueRef constant)
{
    Shape shape = shape_of(body, constant);
    int64_t number = 0;
    bool fits = constant_number(constant, &number);
    if (shape.class == IR_FLOAT) {
        LLVMBool rounded = false;
        double real = LLVMConstRealGetDouble(constant, &rounded);
        memcpy(&number, &real, sizeof number);
        fits = !rounded;
    }
    return fits ? emit_leaf(body, IR_CONST, shape, number) : emit_leaf(body, IR_ANY, shape, 0);
}

/* Undefined elements read as zero, which is one of the values that they may have. */
static IrValue lower_aggregate(Body *body, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (!unit_has_byte_elements(body->unit, type))
        return emit_leaf(body, IR_ANY, shape_of(body, constant), 0);
    IrValue whole = emit_leaf(body, IR_CONST, shape_of(body, constant), 0);
    for (int i = 0; i < LLVMGetNumOperands(constant); i++) {
        LLVMValueRef element = LLVMGetOperand(constant, i);
        if (!LLVMIsNull(element) && !LLVMIsUndef(element))
            whole = emit_insert(body, whole, lower_value(body, element).value,
                                unit_element_offset(body->unit, type, i));
    }
    return whole;
}

static Lowered lower_compound(Body *body, LLVMValueRef constant)
{
    if (body->depth == CONSTANT_DEPTH_LIMIT)
        return plain(refuse_value(body, constant, "a constant is nested too deeply"));
    body->depth++;
    Lowered result = LLVMIsAConstantExpr(constant)
                         ? lower_operation(body, constant, LLVMGetConstOpcode(constant))
                         : plain(lower_aggregate(body, constant));
    body->depth--;
    return result;
}

Lowered lower_value(Body *body, LLVMValueRef value)
{
    switch (LLVMGetValueKind(value)) {
    case LLVMInstructionValueKind:
    case LLVMArgumentValueKind: {
        Lowered known = find_value(body, value);
        return known.value ? known
                           : plain(refuse_value(body, value, "a value is used before it is set"));
    }
    case LLVMConstantIntValueKind:
    case LLVMConstantFPValueKind:
        return plain(lower_number(body, value));
    case LLVMConstantPointerNullValueKind:
    case LLVMConstantAggregateZeroValueKind:
        return plain(emit_leaf(body, IR_CONST, shape_of(body, value), 0));
    case LLVMPoisonValueValueKind: {
        /* A scalar is what a failing operation was folded to; an aggregate is still to be filled.
         */
        Shape shape = shape_of(body, value);
        return plain(emit_leaf(body, shape.class == IR_BYTES ? IR_UNDEF : IR_ANY, shape, 0));
    }
    case LLVMUndefValueValueKind:
        return plain(emit_leaf(body, IR_UNDEF, shape_of(body, value), 0));
    case LLVMBlockAddressValueKind:
    case LLVMConstantDataArrayValueKind:
    case LLVMConstantDataVectorValueKind:
        return plain(emit_leaf(body, IR_ANY, shape_of(body, value), 0));
    case LLVMConstantExprValueKind:
    case LLVMConstantArrayValueKind:
    case LLVMConstantStructValueKind:
    case LLVMConstantVectorValueKind:
        return lower_compound(body, value);
    case LLVMConstantPtrAuthValueKind: /* A signed pointer reaches what the plain one does. */
        return lower_value(body, LLVMGetOperand(value, 0));
    default:
        break;
    }
    IrSymbolId symbol = symbols_find(body->unit, value);
    if (!symbol)
        return plain(refuse_value(body, value, "it holds a kind of constant that C never needs"));
    return (Lowered){emit_address(body, symbol), BASE_VARIABLE};
}
