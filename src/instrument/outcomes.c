/* Records whether arithmetic passes or fails, just before it runs, and which null pointers a
 * library was given in a call that never returned.
 *
 * A bit is set only where C leaves no doubt, so some executions set none. */
#include "instrument/body.h"

#include <math.h>

#define WATCHED_ARGUMENTS 32

static LLVMValueRef choose(ProbedBody *body, LLVMValueRef condition, uint64_t bits,
                           LLVMValueRef otherwise)
{
    return LLVMBuildSelect(body->unit->builder, condition, probed_word(body->unit, bits), otherwise,
                           "");
}

static LLVMValueRef is(ProbedBody *body, LLVMValueRef value, LLVMIntPredicate relation,
                       uint64_t number)
{
    return LLVMBuildICmp(body->unit->builder, relation, value,
                         LLVMConstInt(LLVMTypeOf(value), number, true), "");
}

static LLVMValueRef passed(const ProbedBody *body)
{
    return probed_word(body->unit, PROFILE_PASSED);
}

static LLVMValueRef division(ProbedBody *body, const IrInst *inst, LLVMValueRef left,
                             LLVMValueRef right)
{
    LLVMValueRef outcome = passed(body);
    if (inst->op == IR_SDIV || inst->op == IR_SREM)
        outcome = choose(body,
                         LLVMBuildAnd(body->unit->builder,
                                      is(body, left, LLVMIntEQ, UINT64_MAX << (inst->bits - 1)),
                                      is(body, right, LLVMIntEQ, UINT64_MAX), ""),
                         PROFILE_OVERFLOW, outcome);
    return choose(body, is(body, right, LLVMIntEQ, 0), PROFILE_ZERO_DIVISOR, outcome);
}

static LLVMValueRef sum(ProbedBody *body, const IrInst *inst, LLVMValueRef left, LLVMValueRef right)
{
    Probed *unit = body->unit;
    static const char *const names[] = {[IR_ADD] = "add", [IR_SUB] = "sub", [IR_MUL] = "mul"};
    g_autofree char *name =
        g_strdup_printf("llvm.s%s.with.overflow.i%u", names[inst->op], inst->bits);
    LLVMTypeRef parts[] = {LLVMTypeOf(left), LLVMInt1TypeInContext(unit->context)};
    LLVMValueRef both =
        probed_call(unit, name, LLVMStructTypeInContext(unit->context, parts, 2, false),
                    (LLVMValueRef[]){left, right}, 2);
    return choose(body, LLVMBuildExtractValue(unit->builder, both, 1, ""), PROFILE_OVERFLOW,
                  passed(body));
}

/* LLVM's code does not say whether a left shift is signed, so one that reaches the sign sets no
 * bit. */
static LLVMValueRef shift(ProbedBody *body, const IrInst *inst, LLVMValueRef value,
                          LLVMValueRef count)
{
    LLVMBuilderRef builder = body->unit->builder;
    LLVMValueRef outcome = passed(body);
    if (inst->op == IR_SHL) {
        LLVMValueRef room = LLVMBuildSub(
            builder, LLVMConstInt(LLVMTypeOf(count), inst->bits - 1, false), count, "");
        outcome = choose(body, is(body, LLVMBuildLShr(builder, value, room, ""), LLVMIntNE, 0), 0,
                         outcome);
    }
    return choose(body, is(body, count, LLVMIntUGE, inst->bits), PROFILE_BAD_COUNT, outcome);
}

static LLVMValueRef is_real(ProbedBody *body, LLVMValueRef value, LLVMRealPredicate relation,
                            double number)
{
    return LLVMBuildFCmp(body->unit->builder, relation, value,
                         LLVMConstReal(LLVMTypeOf(value), number), "");
}

/* One less than the lowest integer may be no float, so it is left out of both. */
static LLVMValueRef conversion(ProbedBody *body, const IrInst *inst, LLVMValueRef value)
{
    bool is_signed = inst->op == IR_FLOAT_TO_SIGNED;
    double end = ldexp(1, (int)inst->bits - is_signed);
    double lowest = is_signed ? -end : 0;
    LLVMValueRef outcome = choose(body, is_real(body, value, LLVMRealOLT, lowest), 0, passed(body));
    outcome = choose(body, is_real(body, value, LLVMRealOLT, lowest - 1), PROFILE_NO_FIT, outcome);
    return choose(body, is_real(body, value, LLVMRealUGE, end), PROFILE_NO_FIT, outcome);
}

/* One LLVM instruction may lower to several of ours, and a vector to one for each lane. */
static bool is_same_operation(const IrInst *inst, LLVMValueRef source)
{
    static const LLVMOpcode opcodes[IR_OP_COUNT] = {
        [IR_ADD] = LLVMAdd,
        [IR_SUB] = LLVMSub,
        [IR_MUL] = LLVMMul,
        [IR_SDIV] = LLVMSDiv,
        [IR_UDIV] = LLVMUDiv,
        [IR_SREM] = LLVMSRem,
        [IR_UREM] = LLVMURem,
        [IR_SHL] = LLVMShl,
        [IR_LSHR] = LLVMLShr,
        [IR_ASHR] = LLVMAShr,
        [IR_FLOAT_TO_SIGNED] = LLVMFPToSI,
        [IR_FLOAT_TO_UNSIGNED] = LLVMFPToUI,
    };
    return LLVMGetInstructionOpcode(source) == opcodes[inst->op] && inst->bits <= 64 &&
           LLVMGetTypeKind(LLVMTypeOf(source)) == LLVMIntegerTypeKind;
}

/* Null for what cannot fail. */
static LLVMValueRef outcome_of(ProbedBody *body, const IrInst *inst, LLVMValueRef source)
{
    LLVMValueRef left = LLVMGetOperand(source, 0);
    if (inst->op >= IR_FLOAT_TO_SIGNED)
        return LLVMGetTypeKind(LLVMTypeOf(left)) == LLVMHalfTypeKind ? NULL
                                                                     : conversion(body, inst, left);
    LLVMValueRef right = LLVMGetOperand(source, 1);
    if (inst->op <= IR_MUL)
        return inst->flags & IR_SIGNED ? sum(body, inst, left, right) : NULL;
    return inst->op <= IR_UREM ? division(body, inst, left, right) : shift(body, inst, left, right);
}

void outcomes_instrument(ProbedBody *body, IrValue id, LLVMValueRef source)
{
    const IrInst *inst = ir_inst(body->program, id);
    LLVMBuilderRef builder = body->unit->builder;
    if (!is_same_operation(inst, source))
        return;
    LLVMPositionBuilderBefore(builder, source);
    LLVMValueRef outcome = outcome_of(body, inst, source);
    if (!outcome)
        return;
    LLVMValueRef record = body_record(body, PROFILE_SITE_OUTCOME, id, 0);
    LLVMValueRef earlier = LLVMBuildLoad2(builder, body->unit->word, record, "");
    LLVMBuildStore(builder, LLVMBuildOr(builder, earlier, outcome, ""), record);
}

void outcomes_instrument_call(ProbedBody *body, IrValue id, LLVMValueRef source)
{
    Probed *unit = body->unit;
    unsigned count = LLVMGetNumArgOperands(source);
    if (ir_inst(body->program, id)->operands.count != count + 1 || !body_move_after(body, source))
        return;
    LLVMPositionBuilderBefore(unit->builder, source);
    LLVMValueRef nulls = NULL;
    for (unsigned i = 0; i < MIN(count, WATCHED_ARGUMENTS); i++) {
        LLVMValueRef argument = LLVMGetOperand(source, i);
        if (LLVMTypeOf(argument) != unit->pointer || LLVMIsConstant(argument))
            continue;
        LLVMValueRef bit = choose(body, LLVMBuildIsNull(unit->builder, argument, ""),
                                  (uint64_t)PROFILE_NULL_ARGUMENT << i, probed_word(unit, 0));
        nulls = nulls ? LLVMBuildOr(unit->builder, nulls, bit, "") : bit;
    }
    if (!nulls)
        return;
    LLVMValueRef record = body_record(body, PROFILE_SITE_OUTCOME, id, 0);
    LLVMBuildStore(unit->builder, nulls, record);
    body_move_after(body, source);
    LLVMBuildStore(unit->builder, probed_word(unit, 0), record);
}
