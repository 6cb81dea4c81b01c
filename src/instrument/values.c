/* Records the ranges of integers, and samples parameters and results.
 *
 * Casts and comparisons are left out: their results follow from their operands and the edges. */
#include "instrument/body.h"

/* Pairs grow with the square, so only this many parameters are compared. */
#define COMPARED_PARAMETERS 8

static bool is_number(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) <= 64;
}

static bool is_sampled(const ProbedBody *body, LLVMValueRef value)
{
    return is_number(value) || LLVMTypeOf(value) == body->unit->pointer;
}

static LLVMValueRef widen(const ProbedBody *body, LLVMValueRef value)
{
    Probed *unit = body->unit;
    return is_number(value) ? LLVMBuildIntCast2(unit->builder, value, unit->word, true, "") : value;
}

static void add_value(ProbedBody *body, IrValue id, LLVMValueRef value)
{
    LLVMValueRef record = body_record(body, PROFILE_SITE_VALUE, id, 0);
    LLVMValueRef wide = widen(body, value);
    HOOK(body->unit, "value", record, wide);
}

/* A function may return in several places, which share their records. */
static LLVMValueRef shared_record(ProbedBody *body, ProfileSiteKind kind, uint32_t id,
                                  uint32_t other)
{
    if (!id)
        VEC_EACH(site, &body->sites)
            if (site->kind == kind && site->id == id && site->other == other)
                return body_record_at(body, probed_word(body->unit, site->at));
    return body_record(body, kind, id, other);
}

/* Samples `value`, and compares it with the first `earlier` parameters. */
static void add_sample(ProbedBody *body, IrValue id, LLVMValueRef value, uint32_t earlier)
{
    LLVMValueRef wide = widen(body, value);
    LLVMValueRef record = shared_record(body, PROFILE_SITE_SAMPLE, id, 0);
    HOOK(body->unit, "sample", record, wide);
    for (uint32_t i = 0; i < MIN(earlier, COMPARED_PARAMETERS); i++) {
        LLVMValueRef parameter = LLVMGetParam(body->function, i);
        if (LLVMTypeOf(parameter) != LLVMTypeOf(value))
            continue;
        LLVMValueRef other = widen(body, parameter);
        record = shared_record(body, PROFILE_SITE_ORDER, id, body->ir->insts.first + i);
        HOOK(body->unit, "order", record, wide, other);
    }
}

void values_enter(ProbedBody *body)
{
    for (uint32_t i = 0; i < body->ir->parameter_count; i++) {
        LLVMValueRef parameter = LLVMGetParam(body->function, i);
        if (is_number(parameter))
            add_value(body, body->ir->insts.first + i, parameter);
        if (is_sampled(body, parameter))
            add_sample(body, body->ir->insts.first + i, parameter, i < COMPARED_PARAMETERS ? i : 0);
    }
}

void values_leave(ProbedBody *body, LLVMValueRef result)
{
    if (result && is_sampled(body, result))
        add_sample(body, 0, result, body->ir->parameter_count);
    else
        add_sample(body, 0, probed_word(body->unit, 0), 0);
}

/* One LLVM instruction may lower to several of ours; this picks the one with its meaning. */
static LLVMValueRef value_of(const IrInst *inst, LLVMValueRef source)
{
    switch (inst->op) {
    case IR_STORE:
    case IR_ASSIGN:
        return LLVMIsAStoreInst(source) ? LLVMGetOperand(source, 0) : NULL;
    case IR_LOAD:
        return LLVMIsALoadInst(source);
    case IR_EXCHANGE:
        return LLVMIsAAtomicRMWInst(source);
    case IR_PHI:
        return LLVMIsAPHINode(source);
    case IR_SELECT:
        return LLVMIsASelectInst(source);
    case IR_CALL:
        return LLVMIsAIntrinsicInst(source) ? NULL : source;
    default:
        /* Operands that are constant expressions come first, with the same origin. */
        return inst->op >= IR_ADD && inst->op <= IR_XOR && inst[1].origin != inst->origin
                   ? LLVMIsABinaryOperator(source)
                   : NULL;
    }
}

void values_instrument(ProbedBody *body, IrValue id, LLVMValueRef source)
{
    const IrInst *inst = ir_inst(body->program, id);
    const IrInst *shape =
        inst->op == IR_STORE ? ir_inst(body->program, ir_operand(body->program, inst, 1)) : inst;
    LLVMValueRef value = value_of(inst, source);
    /* The copies of a block each see only some of its values. */
    if (!value || !is_number(value) || shape->class != IR_INT ||
        shape->bits != LLVMGetIntTypeWidth(LLVMTypeOf(value)) ||
        body->copies[ir_block(body->program, inst->block)->origin] != 1)
        return;
    /* What is recorded is the machine's result, even after an overflow. */
    if (inst->op == IR_ADD || inst->op == IR_SUB || inst->op == IR_MUL || inst->op == IR_SHL)
        LLVMSetNSW(source, false);
    if (body_move_after(body, source))
        add_value(body, id, value);
}
