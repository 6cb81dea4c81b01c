/* The intrinsics on numbers. Each takes scalars only, and returns the call's result. */
#ifndef WHITHER_LOWER_NUMBERS_H
#define WHITHER_LOWER_NUMBERS_H

#include "base/math.h"
#include "lower/body.h"

static inline LLVMValueRef last_argument(LLVMValueRef call)
{
    return LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 1);
}

IrValue lower_expect(Body *body, LLVMValueRef call);
IrValue lower_checked(Body *body, LLVMValueRef call, IrOp op, bool is_signed);
IrValue lower_extreme(Body *body, LLVMValueRef call, IrRelation relation);
IrValue lower_absolute(Body *body, LLVMValueRef call);
IrValue lower_ones(Body *body, LLVMValueRef call);
IrValue lower_zeros(Body *body, LLVMValueRef call);
IrValue emit_magnitude(Body *body, IrValue value);
IrValue lower_multiply_add(Body *body, LLVMValueRef call);
IrValue lower_math(Body *body, LLVMValueRef call, MathFunction function);
IrValue lower_float_class(Body *body, LLVMValueRef call);

#endif
