/* Records the ranges of integers, and samples parameters and results.
 *
 * What is computed and not stored is left out, as are constants: they follow from the rest. */
#include "instrument/body.h"

#include <stddef.h>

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

/* Gives `id` a record that is kept up anyway. */
static void share_range(ProbedBody *body, IrValue id, uint32_t at)
{
    vec_push(&body->sites, (ProfileSite){PROFILE_SITE_VALUE, id, 0, at});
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
        IrValue id = body->ir->insts.first + i;
        if (is_number(parameter)) {
            uint32_t at = body->size + offsetof(ProfileSample, range);
            map_put(&body->ranges, (uintptr_t)parameter, at);
            share_range(body, id, at);
        }
        if (is_sampled(body, parameter))
            add_sample(body, id, parameter, i < COMPARED_PARAMETERS ? i : 0);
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
        return NULL;
    }
}

/* The record of the value that a store writes, if the two always run together. */
static uint32_t range_of_stored(const ProbedBody *body, const IrInst *store, LLVMValueRef value)
{
    bool together =
        LLVMIsAArgument(value)
            ? store->block == body->ir->blocks.first && store->origin < body->first_call
            : value == body->insts.items[store->origin - 1] && !LLVMIsATerminatorInst(value);
    return together ? map_get(&body->ranges, (uintptr_t)value) : 0;
}

void values_instrument(ProbedBody *body, IrValue id, LLVMValueRef source)
{
    const IrInst *inst = ir_inst(body->program, id);
    const IrInst *shape =
        inst->op == IR_STORE ? ir_inst(body->program, ir_operand(body->program, inst, 1)) : inst;
    LLVMValueRef value = value_of(inst, source);
    /* The copies of a block each see only some of its values. */
    if (!value || LLVMIsConstant(value) || !is_number(value) || shape->class != IR_INT ||
        shape->bits != LLVMGetIntTypeWidth(LLVMTypeOf(value)) ||
        body->copies[ir_block(body->program, inst->block)->origin] != 1)
        return;
    uint32_t at = value == source ? 0 : range_of_stored(body, inst, value);
    if (at) {
        share_range(body, id, at);
    } else if (body_move_after(body, source)) {
        at = body_add_site(body, PROFILE_SITE_VALUE, id, 0);
        map_put(&body->ranges, (uintptr_t)source, at);
        LLVMValueRef record = body_record_at(body, probed_word(body->unit, at));
        LLVMValueRef wide = widen(body, value);
        HOOK(body->unit, "value", record, wide);
    }
}
