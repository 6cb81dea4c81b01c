/* Turns the checks of clang's sanitizers into marks.
 *
 * A check splits its block: a branch leads to a side block, which calls a handler and comes back.
 * Clang tags every instruction of it `nosanitize`. Walking past those, and across the split, shows
 * the function as it is without checks. The handler's arguments say what was checked. */
#include "lower/body.h"

#include <string.h>

/* The members of a handler's first argument. */
enum {
    DATA_PLACE,
    DATA_FIRST_TYPE,
    DATA_SECOND_TYPE,
    DATA_FIELD_BITS = 4,
};

/* ---- The walk ---- */

bool markers_own(const Body *body, LLVMValueRef inst)
{
    return map_get(&body->check_parts, address_key(inst));
}

static bool is_tagged(const Body *body, LLVMValueRef inst)
{
    return LLVMGetMetadata(inst, body->unit->no_sanitize) != NULL;
}

/* Null unless the block calls one of the handlers that we asked for. */
static LLVMValueRef handler_in(const Body *body, LLVMBasicBlockRef block)
{
    LLVMValueRef call = LLVMGetPreviousInstruction(LLVMGetLastInstruction(block));
    bool is_ours = LLVMIsACallInst(call) &&
                   map_get(&body->unit->hidden, address_key(LLVMGetCalledValue(call)));
    return is_ours ? call : NULL;
}

/* Null if the branch only guards a part of the check. */
static LLVMValueRef handler_call(const Body *body, LLVMValueRef branch)
{
    return handler_in(body, LLVMGetSuccessor(branch, 1));
}

static bool is_side_block(const Body *body, LLVMBasicBlockRef block)
{
    LLVMValueRef end = LLVMGetLastInstruction(block);
    return LLVMIsABranchInst(end) && !LLVMIsConditional(end) && is_tagged(body, end) &&
           (handler_in(body, block) || g_str_has_prefix(LLVMGetBasicBlockName(block), "check"));
}

/* -ftrapv tags its arithmetic too, so the tag alone does not tell. A slot has none; it passes a
 * value that is too wide for a handler's argument. */
static bool serves_check(const Body *body, LLVMValueRef inst)
{
    LLVMUseRef use = LLVMGetFirstUse(inst);
    if (!is_tagged(body, inst) && !(use && LLVMIsAAllocaInst(inst)))
        return false;
    if (LLVMIsABranchInst(inst))
        return LLVMIsConditional(inst) && (is_side_block(body, LLVMGetSuccessor(inst, 0)) ||
                                           is_side_block(body, LLVMGetSuccessor(inst, 1)));
    for (; use; use = LLVMGetNextUse(use))
        if (!markers_own(body, LLVMGetUser(use)))
            return false;
    return !LLVMIsACallInst(inst) && !LLVMIsATerminatorInst(inst);
}

void markers_find(Body *body)
{
    LLVMBasicBlockRef block = body->unit->warnings ? LLVMGetLastBasicBlock(body->function) : NULL;
    for (; block; block = LLVMGetPreviousBasicBlock(block)) {
        bool aside = is_side_block(body, block);
        LLVMValueRef inst = LLVMGetLastInstruction(block);
        for (; inst; inst = LLVMGetPreviousInstruction(inst))
            if (aside || serves_check(body, inst))
                map_put(&body->check_parts, address_key(inst), true);
    }
}

LLVMValueRef markers_next(const Body *body, LLVMValueRef inst)
{
    LLVMValueRef next = LLVMGetNextInstruction(inst);
    if (next || !markers_own(body, inst))
        return next;
    return LLVMGetFirstInstruction(LLVMGetSuccessor(inst, handler_call(body, inst) ? 0 : 1));
}

/* ---- What a handler is told ---- */

static LLVMValueRef data_of(LLVMValueRef call, unsigned member)
{
    return LLVMGetAggregateElement(LLVMGetInitializer(LLVMGetOperand(call, 0)), member);
}

static uint32_t small_member(LLVMValueRef constant, unsigned index)
{
    return (uint32_t)LLVMConstIntGetZExtValue(LLVMGetAggregateElement(constant, index));
}

typedef struct {
    uint32_t bits;
    bool is_signed;
} Integer;

/* A type is a kind, twice the logarithm of its width plus its sign, and a name. */
static Integer integer_type(LLVMValueRef call, unsigned member)
{
    uint32_t info = small_member(LLVMGetInitializer(data_of(call, member)), 1);
    return (Integer){1U << MIN(info >> 1, 31), info & 1};
}

/* Undoes the widening to a word, or the detour through memory. */
static LLVMValueRef argument(const Body *body, LLVMValueRef call, unsigned index)
{
    LLVMValueRef value = LLVMGetOperand(call, index);
    if (!LLVMIsAInstruction(value) || !markers_own(body, value))
        return value;
    LLVMValueRef inner = LLVMGetOperand(value, 0);
    return LLVMIsAAllocaInst(inner) ? LLVMGetOperand(LLVMGetPreviousInstruction(value), 0) : inner;
}

/* Zero unless it is an integer that the function itself has. */
static IrValue integer_argument(Body *body, LLVMValueRef call, unsigned index, Integer type)
{
    LLVMValueRef value = argument(body, call, index);
    if (!LLVMIsAConstantInt(value))
        return find_value(body, value).value;
    return emit_resize(body, lower_value(body, value).value, type.bits, type.is_signed);
}

static bool is_known(LLVMValueRef condition, bool truth)
{
    return LLVMIsAConstantInt(condition) && LLVMIsNull(condition) != truth;
}

/* ---- Marks ---- */

void emit_mark(Body *body, IrMark mark, const IrValue *operands, uint32_t count)
{
    IrValue value = emit_list(body, IR_MARK, NO_RESULT, operands, count);
    inst_at(body, value)->detail = mark;
    inst_at(body, value)->origin = 0;
}

static void mark_integer(Body *body, IrMark mark, IrValue integer, bool is_signed, int64_t number)
{
    if (!integer)
        return;
    emit_mark(body, mark, &integer, 1);
    IrInst *inst = &vec_last(&body->draft.insts).inst;
    inst->flags = is_signed ? IR_SIGNED : 0;
    inst->number = number;
}

static void mark_conversion(Body *body, LLVMValueRef call, LLVMValueRef passes)
{
    if (is_known(passes, true))
        return;
    Integer from = integer_type(call, DATA_FIRST_TYPE);
    Integer to = integer_type(call, DATA_SECOND_TYPE);
    LLVMValueRef result = argument(body, call, 2);
    int64_t bits = (int64_t)LLVMConstIntGetZExtValue(data_of(call, DATA_FIELD_BITS));
    if (!bits) /* The type's own width is rounded up for _BitInt. */
        bits = LLVMIsConstant(result) ? to.bits : shape_of(body, result).bits;
    mark_integer(body, IR_MARK_CONVERSION, integer_argument(body, call, 1, from), from.is_signed,
                 to.is_signed ? -bits : bits);
}

/* Where the comparison was folded, only the name of the array's type still has its length. */
static int64_t length_in_name(LLVMValueRef call)
{
    LLVMValueRef type = LLVMGetInitializer(data_of(call, DATA_FIRST_TYPE));
    size_t size = 0;
    const char *name = LLVMGetAsString(LLVMGetAggregateElement(type, 2), &size);
    const char *spelt_out = strstr(name, "(aka '");
    const char *bracket = strchr(spelt_out ? spelt_out : name, '[');
    return bracket ? g_ascii_strtoll(bracket + 1, NULL, 10) : 0;
}

/* An array of variable length gets no mark; its object's size bounds it. */
static void mark_index(Body *body, LLVMValueRef call, LLVMValueRef passes)
{
    int64_t limit = 0;
    bool past_end = false;
    if (is_known(passes, false))
        limit = length_in_name(call);
    else if (LLVMIsAICmpInst(passes) && constant_number(LLVMGetOperand(passes, 1), &limit))
        past_end = LLVMGetICmpPredicate(passes) == LLVMIntULE;
    else
        return;
    Integer type = integer_type(call, DATA_SECOND_TYPE);
    IrValue index = integer_argument(body, call, 1, type);
    mark_integer(body, IR_MARK_INDEX, index, type.is_signed, limit + past_end);
    if (index && past_end)
        vec_last(&body->draft.insts).inst.flags |= IR_STEP;
}

/* False unless both are constants, so that clang folded the operation. */
static bool folded_operands(Body *body, LLVMValueRef call, unsigned right_type, IrValue operands[2])
{
    if (!LLVMIsAConstantInt(argument(body, call, 1)) ||
        !LLVMIsAConstantInt(argument(body, call, 2)))
        return false;
    operands[0] = integer_argument(body, call, 1, integer_type(call, DATA_FIRST_TYPE));
    operands[1] = integer_argument(body, call, 2, integer_type(call, right_type));
    return inst_at(body, operands[0])->op == IR_CONST && inst_at(body, operands[1])->op == IR_CONST;
}

/* Of divisions of constants, clang checks only those by zero and those that overflow. */
static void mark_division(Body *body, LLVMValueRef call, LLVMValueRef passes)
{
    IrValue operands[2];
    bool folded = folded_operands(body, call, DATA_FIRST_TYPE, operands);
    if (is_known(passes, false) && LLVMIsConstant(argument(body, call, 1)))
        emit_mark(body, IR_MARK_DIVISION, operands, folded ? 2 : 0);
    else if (folded && inst_at(body, operands[1])->number == -1)
        emit_mark(body, IR_MARK_OVERFLOW, operands, 2);
}

static bool shift_fails(const IrInst *base, const IrInst *count, bool is_signed)
{
    if ((uint64_t)count->number >= base->bits)
        return true;
    uint32_t room = base->bits - 1 - (uint32_t)count->number;
    return is_signed && (base->number < 0 || (room < 63 && base->number >> room));
}

static void mark_shift(Body *body, LLVMValueRef call, LLVMValueRef next)
{
    bool is_signed = body->checks_shifted_bits;
    body->checks_shifted_bits = false;
    IrValue operands[2];
    if (!folded_operands(body, call, DATA_SECOND_TYPE, operands))
        body->signed_shift = is_signed ? next : NULL;
    else if (shift_fails(inst_at(body, operands[0]), inst_at(body, operands[1]), is_signed))
        emit_mark(body, IR_MARK_SHIFT, operands, 2);
}

void markers_lower(Body *body, LLVMValueRef branch)
{
    LLVMValueRef call = handler_call(body, branch);
    if (!call) {
        body->checks_shifted_bits = true;
        return;
    }
    LLVMValueRef place = data_of(call, DATA_PLACE);
    if (small_member(place, 1)) {
        body->here.position.line = small_member(place, 1);
        body->here.position.column = small_member(place, 2);
    }
    body->here.origin = 0;
    const char *handler = value_name(LLVMGetCalledValue(call));
    LLVMValueRef passes = LLVMGetCondition(branch);
    if (g_str_has_suffix(handler, "implicit_conversion"))
        mark_conversion(body, call, passes);
    else if (g_str_has_suffix(handler, "shift_out_of_bounds"))
        mark_shift(body, call, markers_next(body, branch));
    else if (g_str_has_suffix(handler, "out_of_bounds"))
        mark_index(body, call, passes);
    else if (g_str_has_suffix(handler, "divrem_overflow"))
        mark_division(body, call, passes);
    else if (g_str_has_suffix(handler, "float_cast_overflow") && is_known(passes, false))
        emit_mark(body, IR_MARK_NARROWING, NULL, 0);
}

/* To check `c++` on a narrow integer, clang computes it in an int. The result comes from the narrow
 * addition that it emits otherwise, which leaves the wide one to the mark. */
IrValue markers_narrow_step(Body *body, LLVMValueRef truncation)
{
    LLVMValueRef sum = LLVMGetOperand(truncation, 0);
    int64_t step = 0;
    if (!body->unit->warnings || !LLVMIsAInstruction(sum) ||
        LLVMGetInstructionOpcode(sum) != LLVMAdd ||
        !(g_str_has_prefix(value_name(sum), "inc") || g_str_has_prefix(value_name(sum), "dec")) ||
        !constant_number(LLVMGetOperand(sum, 1), &step))
        return 0;
    LLVMValueRef wide = LLVMGetOperand(sum, 0);
    if (!(LLVMIsASExtInst(wide) || LLVMIsAZExtInst(wide)) ||
        LLVMTypeOf(LLVMGetOperand(wide, 0)) != LLVMTypeOf(truncation))
        return 0;
    Shape shape = shape_of(body, truncation);
    IrValue narrow = operand_of(body, wide, 0);
    IrValue amount = emit_leaf(body, IR_CONST, shape, step);
    return emit(body, IR_ADD, shape, narrow, amount);
}
