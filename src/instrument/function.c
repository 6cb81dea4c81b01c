/* Adds the hooks for a function's frame, slots, accesses and calls. */
#include "instrument/body.h"

#include <stddef.h>

static uint32_t record_size(ProfileSiteKind kind)
{
    switch (kind) {
    case PROFILE_SITE_ACCESS:
    case PROFILE_SITE_CALL:
        return sizeof(ProfileAccess);
    case PROFILE_SITE_VALUE:
        return sizeof(ProfileRange);
    case PROFILE_SITE_SAMPLE:
        return sizeof(ProfileSample);
    default:
        return sizeof(uint64_t);
    }
}

uint32_t body_add_site(ProbedBody *body, ProfileSiteKind kind, uint32_t id, uint32_t other)
{
    ProfileSite site = {kind, id, other, body->size};
    vec_push(kind == PROFILE_SITE_OUTCOME ? &body->outcomes : &body->sites, site);
    body->size += record_size(kind);
    if (kind == PROFILE_SITE_ACCESS || kind == PROFILE_SITE_CALL)
        body_add_site(body, PROFILE_SITE_OUTCOME, id, other);
    return site.at;
}

LLVMValueRef body_record_at(ProbedBody *body, LLVMValueRef at)
{
    return LLVMBuildGEP2(body->unit->builder, body->unit->byte, body->records, &at, 1, "");
}

LLVMValueRef body_record(ProbedBody *body, ProfileSiteKind kind, uint32_t id, uint32_t other)
{
    return body_record_at(body, probed_word(body->unit, body_add_site(body, kind, id, other)));
}

static bool must_be_tail_call(LLVMValueRef inst)
{
    return inst && LLVMIsACallInst(inst) && LLVMGetTailCallKind(inst) == LLVMTailCallKindMustTail;
}

bool body_move_after(ProbedBody *body, LLVMValueRef inst)
{
    if (LLVMIsATerminatorInst(inst) || must_be_tail_call(inst))
        return false;
    do
        inst = LLVMGetNextInstruction(inst);
    while (LLVMIsAPHINode(inst) || LLVMIsALandingPadInst(inst));
    LLVMPositionBuilderBefore(body->unit->builder, inst);
    return true;
}

static bool calls_intrinsic(LLVMValueRef inst, const char *prefix)
{
    size_t length = 0;
    return LLVMIsAIntrinsicInst(inst) &&
           g_str_has_prefix(LLVMGetValueName2(LLVMGetCalledValue(inst), &length), prefix);
}

static LLVMValueRef as_word(const ProbedBody *body, LLVMValueRef number)
{
    return LLVMBuildIntCast2(body->unit->builder, number, body->unit->word, false, "");
}

static uint32_t add_memo(ProbedBody *body)
{
    body->size += sizeof(uint64_t);
    return body->size - sizeof(uint64_t);
}

/* ---- Slots ---- */

static void add_slot(ProbedBody *body, IrValue id, LLVMValueRef address, LLVMValueRef size)
{
    LLVMValueRef memo = body_record_at(body, probed_word(body->unit, add_memo(body)));
    HOOK(body->unit, "slot", body->frame, address, size, probed_word(body->unit, id), memo);
}

static void instrument_slot(ProbedBody *body, IrValue id, LLVMValueRef source)
{
    if (!LLVMIsAAllocaInst(source) || !body_move_after(body, source))
        return;
    LLVMValueRef each = probed_word(body->unit, ir_inst(body->program, id)->number);
    LLVMValueRef count = as_word(body, LLVMGetOperand(source, 0));
    add_slot(body, id, source, LLVMBuildMul(body->unit->builder, count, each, ""));
}

/* ---- Accesses ---- */

/* Whether the address is a constant distance into a variable that the source names. */
static bool is_fixed(const IrProgram *program, const IrInst *inst, uint32_t operand)
{
    const IrInst *pointer = ir_inst(program, ir_operand(program, inst, operand));
    while (pointer->op == IR_OFFSET && !(inst->flags & (operand ? IR_ACCESS_FROM : IR_ACCESS)))
        pointer = ir_inst(program, ir_operand(program, pointer, 0));
    return pointer->op == IR_SLOT || pointer->op == IR_ADDRESS;
}

static void add_access(ProbedBody *body, IrValue id, uint32_t operand, LLVMValueRef address,
                       LLVMValueRef size)
{
    if ((is_fixed(body->program, ir_inst(body->program, id), operand) && LLVMIsConstant(size)) ||
        LLVMTypeOf(address) != body->unit->pointer)
        return;
    LLVMValueRef record = body_record(body, PROFILE_SITE_ACCESS, id, operand);
    HOOK(body->unit, "access", record, address, size);
}

static LLVMValueRef size_of_value(const ProbedBody *body, LLVMValueRef value)
{
    return probed_word(body->unit, probed_size(body->unit, LLVMTypeOf(value)));
}

/* A struct that is passed in memory is read by the call. Our IR reads it just before, and passes
 * the result, or the slot that it was copied to. */
static void instrument_argument(ProbedBody *body, IrValue id, LLVMValueRef source)
{
    const IrProgram *program = body->program;
    const IrInst *read = ir_inst(program, id);
    const IrInst *call = read;
    while (call->op != IR_CALL && call->op < IR_JUMP)
        call++;
    if (call->op != IR_CALL || call->origin != read->origin)
        return;
    bool copies = read->op == IR_COPY;
    IrValue passed = copies ? ir_operand(program, read, 0) : id;
    uint64_t size = copies ? (uint64_t)ir_inst(program, passed)->number : ir_size(read);
    for (uint32_t i = 1; i < call->operands.count; i++)
        if (ir_operand(program, call, i) == passed)
            add_access(body, id, copies, LLVMGetOperand(source, i - 1),
                       probed_word(body->unit, size));
}

static void instrument_access(ProbedBody *body, IrValue id, LLVMValueRef source)
{
    LLVMPositionBuilderBefore(body->unit->builder, source);
    LLVMValueRef first = LLVMGetOperand(source, 0);
    bool copies = ir_inst(body->program, id)->op == IR_COPY;
    if (LLVMIsALoadInst(source)) {
        add_access(body, id, 0, first, size_of_value(body, source));
    } else if (LLVMIsAStoreInst(source)) {
        add_access(body, id, 0, LLVMGetOperand(source, 1), size_of_value(body, first));
    } else if (LLVMIsAAtomicRMWInst(source) || LLVMIsAAtomicCmpXchgInst(source)) {
        add_access(body, id, 0, first, size_of_value(body, LLVMGetOperand(source, 1)));
    } else if (LLVMIsAMemIntrinsic(source) || calls_intrinsic(source, "llvm.va_copy")) {
        const IrInst *inst = ir_inst(body->program, id);
        LLVMValueRef size =
            LLVMIsAMemIntrinsic(source)
                ? as_word(body, LLVMGetOperand(source, 2))
                : probed_word(body->unit,
                              ir_inst(body->program, ir_operand(body->program, inst, 2))->number);
        add_access(body, id, 0, first, size);
        if (copies)
            add_access(body, id, 1, LLVMGetOperand(source, 1), size);
    } else if (!LLVMIsAIntrinsicInst(source)) {
        instrument_argument(body, id, source);
    }
}

/* ---- Calls ---- */

static void set_in_frame(ProbedBody *body, size_t offset, LLVMValueRef value)
{
    Probed *unit = body->unit;
    LLVMValueRef at = probed_word(unit, offset);
    LLVMBuildStore(unit->builder, value,
                   LLVMBuildGEP2(unit->builder, unit->byte, body->frame, &at, 1, ""));
}

static bool switches_stacks(const IrProgram *program, IrSymbolId callee)
{
    const IrSymbol *symbol = ir_symbol(program, callee);
    const char *name = ir_text(program, symbol->link_name);
    return !symbol->function &&
           (g_str_equal(name, "swapcontext") || g_str_equal(name, "setcontext"));
}

static void instrument_call(ProbedBody *body, IrValue id, LLVMValueRef source)
{
    Probed *unit = body->unit;
    const IrInst *call = ir_inst(body->program, id);
    IrSymbolId direct = ir_direct_callee(body->program, call);
    if (!LLVMIsAIntrinsicInst(source)) {
        LLVMValueRef callee = LLVMGetCalledValue(source);
        LLVMPositionBuilderBefore(unit->builder, source);
        if (!direct) {
            LLVMValueRef record = body_record(body, PROFILE_SITE_CALL, id, 0);
            HOOK(unit, "access", record, callee, probed_word(unit, 1));
        }
        set_in_frame(body, offsetof(HookFrame, call), probed_half(unit, id));
        set_in_frame(body, offsetof(HookFrame, memo), probed_half(unit, add_memo(body)));
        set_in_frame(body, offsetof(HookFrame, callee), callee);
        if (switches_stacks(body->program, direct))
            HOOK(unit, "suspend", body->frame);
        if (direct && !ir_symbol(body->program, direct)->function)
            outcomes_instrument_call(body, id, source);
    }
    /* A library may catch a longjmp out of a callback, and then return. */
    bool may_skip_frames =
        !ir_symbol(body->program, direct)->function || (call->flags & IR_RETURNS_TWICE);
    if (may_skip_frames && body_move_after(body, source))
        HOOK(unit, "resume", body->frame);
}

static void instrument_return(ProbedBody *body, LLVMValueRef source)
{
    LLVMValueRef last = LLVMGetPreviousInstruction(source);
    bool is_tail = must_be_tail_call(last);
    LLVMPositionBuilderBefore(body->unit->builder, is_tail ? last : source);
    if (is_tail) {
        HOOK(body->unit, "replace", body->frame);
        return;
    }
    values_leave(body, LLVMGetNumOperands(source) ? LLVMGetOperand(source, 0) : NULL);
    HOOK(body->unit, "leave", body->frame);
}

/* ---- The function ---- */

static void instrument_inst(ProbedBody *body, IrValue id, LLVMValueRef source)
{
    switch (ir_inst(body->program, id)->op) {
    case IR_SLOT:
        instrument_slot(body, id, source);
        break;
    case IR_LOAD:
    case IR_STORE:
    case IR_COPY:
    case IR_FILL:
    case IR_EXCHANGE:
    case IR_CAS:
        instrument_access(body, id, source);
        break;
    case IR_CALL:
        instrument_call(body, id, source);
        break;
    case IR_VA_START:
        if (body_move_after(body, source))
            HOOK(body->unit, "varargs", body->frame, LLVMGetOperand(source, 0),
                 probed_word(body->unit, body->ir->symbol));
        break;
    default:
        outcomes_instrument(body, id, source);
        break;
    }
}

static void instrument_insts(ProbedBody *body)
{
    /* Values come first, so that a hook that is put right after a call runs before theirs. */
    for (int pass = 0; pass < 2; pass++) {
        IR_EACH(id, body->ir->insts) {
            const IrInst *inst = ir_inst(body->program, id);
            if (!inst->origin || inst->origin >= body->insts.count || (inst->flags & IR_BY_VALUE))
                continue;
            (pass ? instrument_inst : values_instrument)(body, id, body->insts.items[inst->origin]);
        }
    }
    for (uint32_t origin = 1; origin < body->insts.count; origin++) {
        LLVMValueRef source = body->insts.items[origin];
        if (LLVMIsAReturnInst(source))
            instrument_return(body, source);
        else if (calls_intrinsic(source, "llvm.stackrestore") && body_move_after(body, source))
            HOOK(body->unit, "restore", body->frame, LLVMGetOperand(source, 0));
    }
}

/* Code generation must give the machine's result even after an overflow. */
static void allow_overflow(LLVMValueRef inst)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl)
        LLVMSetNSW(inst, false);
}

static void survey(ProbedBody *body)
{
    vec_push(&body->insts, NULL);
    vec_push(&body->blocks, NULL);
    LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(body->function);
    for (; block; block = LLVMGetNextBasicBlock(block)) {
        vec_push(&body->blocks, block);
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at;
             at = LLVMGetNextInstruction(at)) {
            vec_push(&body->insts, at);
            allow_overflow(at);
        }
    }
    body->first_call = body->insts.count;
    IR_EACH(id, body->ir->insts)
        if (ir_inst(body->program, id)->op == IR_CALL)
            body->first_call = MIN(body->first_call, ir_inst(body->program, id)->origin);
    body->copies = g_new0(uint32_t, body->blocks.count);
    IR_EACH(id, body->ir->blocks)
        if (ir_block(body->program, id)->origin < body->blocks.count)
            body->copies[ir_block(body->program, id)->origin]++;
}

/* Returns the call of the hook, whose first argument is still to be set. */
static LLVMValueRef add_prologue(ProbedBody *body)
{
    Probed *unit = body->unit;
    LLVMPositionBuilderBefore(unit->builder, body->insts.items[1]);
    LLVMValueRef level = probed_half(unit, 0);
    LLVMValueRef arguments[] = {
        LLVMConstNull(unit->pointer),
        probed_call(unit, "llvm.frameaddress.p0", unit->pointer, &level, 1),
    };
    body->frame = probed_call(unit, "whither_enter", unit->pointer, arguments, 2);
    body->records = LLVMBuildLoad2(unit->builder, unit->pointer, body->frame, "");
    IR_EACH(id, ir_block(body->program, body->ir->blocks.first)->insts) {
        const IrInst *inst = ir_inst(body->program, id);
        if (inst->op == IR_SLOT && (inst->flags & IR_BY_VALUE))
            add_slot(body, id, LLVMGetParam(body->function, inst->origin),
                     probed_word(unit, inst->number));
    }
    values_enter(body);
    return body->frame;
}

/* A HookFunction. */
static LLVMValueRef describe(const ProbedBody *body, IrFunctionId id)
{
    Probed *unit = body->unit;
    g_autoptr(GArray) all = g_array_new(true, true, sizeof(ProfileSite)); /* Ends with zeros. */
    g_array_append_vals(all, body->sites.items, body->sites.count);
    g_array_append_vals(all, body->outcomes.items, body->outcomes.count);
    LLVMValueRef sites =
        probed_global(unit, LLVMConstStringInContext2(unit->context, all->data,
                                                      (all->len + 1) * sizeof(ProfileSite), true));
    LLVMSetGlobalConstant(sites, true);
    LLVMValueRef fields[] = {
        body->function,
        sites,
        probed_half(unit, id),
        probed_half(unit, body->ir->symbol),
        probed_half(unit, body->sites.count),
        probed_half(unit, body->size),
        probed_half(unit, 0),
    };
    return probed_global(
        unit, LLVMConstStructInContext(unit->context, fields, G_N_ELEMENTS(fields), false));
}

void function_instrument(Probed *unit, LLVMValueRef function, IrFunctionId id)
{
    ProbedBody body = {
        .unit = unit,
        .program = unit->program,
        .ir = ir_function(unit->program, id),
        .function = function,
        .size = sizeof(uint64_t), /* Counts that nobody wants go to the first word. */
    };
    survey(&body);
    LLVMValueRef enter = add_prologue(&body);
    counts_instrument(&body, body.insts.items[1]);
    instrument_insts(&body);
    LLVMSetOperand(enter, 0, describe(&body, id));
    vec_free(&body.insts);
    vec_free(&body.blocks);
    vec_free(&body.sites);
    vec_free(&body.outcomes);
    map_free(&body.ranges);
    g_free(body.copies);
}
