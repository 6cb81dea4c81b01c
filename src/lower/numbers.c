/* The intrinsics on numbers, written out in plain instructions where the IR has them. */
#include "lower/numbers.h"

#include <math.h>

IrValue lower_expect(Body *body, LLVMValueRef call)
{
    IrValue value = operand_of(body, call, 0);
    int64_t expected = 0;
    if (!constant_number(LLVMGetOperand(call, 1), &expected))
        return value;
    IrValue result = emit(body, IR_EXPECT, shape_at(body, value), value);
    inst_at(body, result)->number = expected;
    return result;
}

/* Each test names the result, so that a branch on it narrows the result. */
static IrValue emit_overflow(Body *body, IrValue wrapped, bool is_signed)
{
    IrOp op = inst_at(body, wrapped)->op;
    IrValue left = draft_operands(&body->draft, wrapped)[0];
    IrValue right = draft_operands(&body->draft, wrapped)[1];
    Shape shape = shape_at(body, left);
    if (op == IR_MUL || shape.bits <= 32) {
        Shape wide = {IR_INT, 2 * shape.bits};
        left = emit_resize(body, left, wide.bits, is_signed);
        right = emit_resize(body, right, wide.bits, is_signed);
        IrValue exact = emit(body, op, wide, left, right);
        return emit_compare(body, IR_NE, emit_resize(body, wrapped, wide.bits, is_signed), exact);
    }
    if (!is_signed)
        return emit_compare(body, op == IR_ADD ? IR_ULT : IR_UGT, wrapped, left);
    /* The result moves against the sign of `right` exactly if it wraps. */
    const IrInst *amount = inst_at(body, right);
    if (amount->op == IR_CONST)
        return emit_compare(body, (op == IR_ADD) == (amount->number >= 0) ? IR_SLT : IR_SGT,
                            wrapped, left);
    IrValue moved = emit_compare(body, op == IR_ADD ? IR_SLT : IR_SGT, wrapped, left);
    IrValue negative = emit_compare(body, IR_SLT, right, emit_leaf(body, IR_CONST, shape, 0));
    return emit(body, IR_XOR, TRUTH, moved, negative);
}

IrValue lower_checked(Body *body, LLVMValueRef call, IrOp op, bool is_signed)
{
    IrValue left = operand_of(body, call, 0);
    IrValue right = operand_of(body, call, 1);
    IrValue wrapped = emit(body, op, shape_at(body, left), left, right);
    return emit_pair(body, call, wrapped, emit_overflow(body, wrapped, is_signed));
}

IrValue lower_extreme(Body *body, LLVMValueRef call, IrRelation relation)
{
    IrValue left = operand_of(body, call, 0);
    IrValue right = operand_of(body, call, 1);
    IrValue left_wins = emit_compare(body, relation, left, right);
    return emit(body, IR_SELECT, shape_at(body, left), left_wins, left, right);
}

/* The negation overflows only for the one input on which abs does, so its flag holds even where
 * it is not selected. */
IrValue lower_absolute(Body *body, LLVMValueRef call)
{
    IrValue value = operand_of(body, call, 0);
    Shape shape = shape_at(body, value);
    IrValue zero = emit_leaf(body, IR_CONST, shape, 0);
    IrValue negated = emit(body, IR_SUB, shape, zero, value);
    inst_at(body, negated)->flags = LLVMIsNull(last_argument(call)) ? 0 : IR_SIGNED;
    IrValue negative = emit_compare(body, IR_SLT, value, zero);
    return emit(body, IR_SELECT, shape, negative, negated, value);
}

/* Some number below `limit` that depends on the value. */
static IrValue emit_count(Body *body, IrValue value, uint32_t limit)
{
    Shape shape = shape_at(body, value);
    IrValue count = emit(body, IR_OPAQUE, shape, value);
    if (shape.bits < 2 || shape.bits > 64)
        return count;
    return emit(body, IR_UREM, shape, count, emit_leaf(body, IR_CONST, shape, limit));
}

IrValue lower_ones(Body *body, LLVMValueRef call)
{
    IrValue value = operand_of(body, call, 0);
    return emit_count(body, value, shape_at(body, value).bits + 1);
}

/* For zero, `__builtin_ctz` and its kin may give anything. */
IrValue lower_zeros(Body *body, LLVMValueRef call)
{
    IrValue value = operand_of(body, call, 0);
    Shape shape = shape_at(body, value);
    if (LLVMIsNull(last_argument(call)))
        return emit_count(body, value, shape.bits + 1);
    IrValue some = emit_compare(body, IR_NE, value, emit_leaf(body, IR_CONST, shape, 0));
    IrValue count = emit_count(body, value, shape.bits);
    return emit(body, IR_SELECT, shape, some, count, emit(body, IR_OPAQUE, shape, value));
}

/* Subtracting from zero, unlike negating, turns both zeros into the positive one. */
IrValue emit_magnitude(Body *body, IrValue value)
{
    Shape shape = shape_at(body, value);
    IrValue zero = emit_leaf(body, IR_CONST, shape, 0);
    IrValue negated = emit(body, IR_FSUB, shape, zero, value);
    IrValue positive = emit(body, IR_FCOMPARE, TRUTH, value, zero);
    inst_at(body, positive)->detail = IR_GREATER;
    return emit(body, IR_SELECT, shape, positive, value, negated);
}

/* Clang makes this of every `a * b + c`. */
IrValue lower_multiply_add(Body *body, LLVMValueRef call)
{
    IrValue left = operand_of(body, call, 0);
    IrValue right = operand_of(body, call, 1);
    IrValue addend = operand_of(body, call, 2);
    IrValue product = emit(body, IR_FMUL, shape_at(body, left), left, right);
    inst_at(body, product)->flags = IR_FUSED;
    return emit(body, IR_FADD, shape_at(body, left), product, addend);
}

IrValue lower_math(Body *body, LLVMValueRef call, MathFunction function)
{
    uint32_t mark = body->operands.count;
    push_operands_of(body, call, LLVMGetNumArgOperands(call));
    IrValue result = emit_pushed(body, IR_OPAQUE, shape_of(body, call), mark);
    inst_at(body, result)->detail = function;
    return result;
}

/* `isnan`, `isinf` and `isfinite` compare the magnitude with infinity. The masks are those of
 * llvm.is.fpclass in the language reference. */
IrValue lower_float_class(Body *body, LLVMValueRef call)
{
    enum {
        NANS = 0x003,
        INFINITIES = 0x204,
        FINITE = 0x1F8
    };
    int64_t mask = 0;
    constant_number(last_argument(call), &mask);
    IrValue value = operand_of(body, call, 0);
    if ((mask != NANS && mask != INFINITIES && mask != FINITE) || shape_at(body, value).bits > 64)
        return lower_math(body, call, MATH_NONE);
    union {
        double real;
        int64_t bits;
    } infinity = {INFINITY};
    IrValue magnitude = emit_magnitude(body, value);
    IrValue limit = emit_leaf(body, IR_CONST, shape_at(body, value), infinity.bits);
    IrValue test = emit(body, IR_FCOMPARE, TRUTH, magnitude, limit);
    inst_at(body, test)->detail = mask == NANS ? IR_UNORDERED : mask == FINITE ? IR_LESS : IR_EQUAL;
    return test;
}
