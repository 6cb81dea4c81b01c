/* Instructions and calls on floats and doubles. Those on wider types give any value. */
#include "flow/engine.h"

ValueId reals_compute(Flow *flow, const IrInst *inst, const ValueId *operands)
{
    const IrInst *first = flow_operand_inst(flow, inst, 0);
    if (!reals_are_known(first) ||
        (!reals_are_known(inst) && (inst->class != IR_INT || inst->bits > 64)))
        return VALUE_ANY;
    Real a = value_real(flow->values, operands[0], first->bits);
    Real b = value_real(flow->values, operands[inst->operands.count - 1], first->bits);
    if (inst->op == IR_FCOMPARE)
        return evaluate_truth(flow, real_outcomes(a, b) & inst->detail,
                              real_outcomes(a, b) & ~inst->detail);
    if (inst->class == IR_INT) {
        Number number = real_to_number(a, inst->op == IR_FLOAT_TO_SIGNED, inst->bits);
        return value_of_number(flow->values, &number);
    }
    Real result = inst->op == IR_FNEG           ? real_negate(a)
                  : inst->op == IR_FLOAT_RESIZE ? real_resize(a, inst->bits)
                                                : real_apply((RealOp)(inst->op - IR_FADD), a, b);
    return value_of_real(flow->values, result);
}

/* Of an intrinsic or a call, whose arguments start at operand `first`. An integer result is the
 * rounded one of `lround` and its kin. */
static ValueId apply_math(Flow *flow, const IrInst *inst, MathFunction function, uint32_t first,
                          const ValueId *arguments)
{
    uint32_t count = function < MATH_FMIN ? 1 : 2;
    if (inst->operands.count != first + count)
        return VALUE_ANY;
    const IrInst *x = flow_operand_inst(flow, inst, first);
    const IrInst *y = flow_operand_inst(flow, inst, first + count - 1);
    if (!reals_are_known(x) || !reals_are_known(y) || x->bits != y->bits)
        return VALUE_ANY;
    Real result = real_math(function, value_real(flow->values, arguments[0], x->bits),
                            value_real(flow->values, arguments[count - 1], x->bits));
    if (inst->class != IR_INT || inst->bits > 64 ||
        (function != MATH_ROUND && function != MATH_RINT))
        return reals_are_known(inst) && inst->bits == x->bits ? value_of_real(flow->values, result)
                                                              : VALUE_ANY;
    Number number = real_to_number(result, true, inst->bits);
    return value_of_number(flow->values, &number);
}

void reals_start(Flow *flow)
{
    VEC_EACH(symbol, &flow->program->symbols)
        if (symbol->function && symbol->linkage != IR_STATIC)
            flow->defines_math[math_variant(ir_text(flow->program, symbol->link_name)).function] =
                true;
}

/* The compiler may turn an intrinsic into a call by name, which then finds the program's own. */
ValueId reals_intrinsic(Flow *flow, const IrInst *inst, const ValueId *operands)
{
    return flow->defines_math[inst->detail] ? VALUE_ANY
                                            : apply_math(flow, inst, inst->detail, 0, operands);
}

/* A cast or a wrong declaration lets a call pass or expect other types than the library's function
 * has. The width of a long double is not known here. */
static bool fits(const Flow *flow, const IrInst *call, MathVariant variant)
{
    return call->operands.count > 1 && variant.suffix != 'l' &&
           flow_operand_inst(flow, call, 1)->bits == (variant.suffix ? 32 : 64) &&
           variant.gives_integer == (call->class == IR_INT);
}

/* The callee's model says what it computes. */
ValueId reals_call(Flow *flow, const IrInst *call, ObjectId callee, const ValueId *arguments)
{
    const IrSymbol *symbol = ir_symbol(flow->program, points_object(flow->points, callee)->symbol);
    MathVariant variant = math_variant(ir_text(flow->program, symbol->link_name));
    if (variant.function && !fits(flow, call, variant))
        return VALUE_ANY;
    return apply_math(flow, call, points_model(flow->points, callee)->computes, 1, arguments);
}

/* Whether a choice is `x > 0 ? x : 0 - x`, which is never below zero. */
bool reals_is_magnitude(const Flow *flow, const IrInst *choice)
{
    const IrInst *test = flow_operand_inst(flow, choice, 0);
    IrValue own = flow_operand(flow, choice, 1);
    return reals_are_known(choice) && evaluate_magnitude_of(flow, choice) == own &&
           test->op == IR_FCOMPARE && test->detail == IR_GREATER &&
           flow_operand(flow, test, 0) == own && flow_operand_inst(flow, test, 1)->op == IR_CONST &&
           !flow_operand_inst(flow, test, 1)->number;
}
