/* Calls of functions and of inline assembly. */
#include "lower/body.h"
#include "lower/lower.h"

#include <string.h>

static bool is_blank(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!g_ascii_isspace(text[i]))
            return false;
    return true;
}

/* In LLVM's constraints, a star marks an operand in memory. */
static bool constrains_memory(LLVMValueRef assembly)
{
    size_t length = 0;
    const char *constraints = LLVMGetInlineAsmConstraintString(assembly, &length);
    return g_strstr_len(constraints, (gssize)length, "*") ||
           g_strstr_len(constraints, (gssize)length, "~{memory}");
}

static IrValue lower_assembly(Body *body, LLVMValueRef call, LLVMValueRef assembly)
{
    size_t length = 0;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    uint32_t mark = body->operands.count;
    push_operands_of(body, call, LLVMGetNumArgOperands(call));
    IdVec named = {0};
    symbols_named_by(body->unit, text, length, &named);
    VEC_EACH(symbol, &named)
        push_operand(body, emit_address(body, *symbol));
    vec_free(&named);

    IrValue result = emit_pushed(body, IR_ASM, shape_of(body, call), mark);
    IrInst *inst = inst_at(body, result);
    inst->detail = unit_text(body->unit, text, length);
    if (is_blank(text, length))
        inst->flags = IR_BLANK | (constrains_memory(assembly) ? IR_CLOBBERS : 0);
    else
        inst->flags = IR_CLOBBERS;
    return result;
}

static bool returns_twice(const Body *body, LLVMValueRef call, LLVMValueRef callee)
{
    /* With -fno-builtin, clang does not mark these. */
    static const char *const names[] = {"setjmp", "sigsetjmp", "vfork", "getcontext", NULL};
    unsigned kind = body->unit->attributes.returns_twice;
    if (LLVMGetCallSiteEnumAttribute(call, LLVMAttributeFunctionIndex, kind))
        return true;
    if (!LLVMIsAFunction(callee))
        return false;
    const char *name = value_name(callee);
    return LLVMGetEnumAttributeAtIndex(callee, LLVMAttributeFunctionIndex, kind) ||
           g_strv_contains(names, name + strspn(name, "_"));
}

/* For `f(*p)`, clang passes `p` and leaves the copy to the calling convention. Copying here as
 * well gives that read an instruction of its own. */
static IrValue copy_argument(Body *body, IrValue pointer, uint64_t size)
{
    IrBlockId block = body->here.block;
    body->here.block = DRAFT_ENTRY;
    IrValue slot = emit_slot(body, size, 0, 0);
    body->here.block = block;
    IrValue count = emit_leaf(body, IR_CONST, word_shape(body, IR_INT), (int64_t)size);
    IrValue copy = emit(body, IR_COPY, NO_RESULT, slot, pointer, count);
    inst_at(body, copy)->flags = IR_ACCESS_FROM;
    return slot;
}

static IrValue lower_argument(Body *body, LLVMValueRef call, unsigned index, bool variadic)
{
    Lowered argument = lower_value(body, LLVMGetOperand(call, index));
    LLVMAttributeRef by_value =
        LLVMGetCallSiteEnumAttribute(call, index + 1, body->unit->attributes.by_value);
    if (!by_value || (!variadic && !access_flag(argument)))
        return argument.value;
    LLVMTypeRef type = LLVMGetTypeAttributeValue(by_value);
    if (!variadic)
        return copy_argument(body, argument.value, unit_size_of(body->unit, type));

    /* No parameter copies a struct in the variadic part, so its bytes are the argument. */
    Shape shape = {IR_BYTES, unit_shape_of(body->unit, type).bits};
    IrValue load = emit(body, IR_LOAD, shape, argument.value);
    inst_at(body, load)->flags = access_flag(argument);
    return load;
}

bool is_probe(LLVMValueRef value)
{
    return LLVMIsACallInst(value) && LLVMGetNumArgOperands(value) == 1 &&
           g_str_equal(value_name(LLVMGetCalledValue(value)), LOWER_PROBE);
}

Lowered lower_call(Body *body, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee))
        return plain(lower_assembly(body, call, callee));
    if (LLVMIsAFunction(callee) && !symbols_find(body->unit, callee))
        return is_probe(call) ? plain(emit_leaf(body, IR_CONST, shape_of(body, call), 0))
                              : lower_intrinsic(body, call, callee);

    uint32_t mark = body->operands.count;
    IrValue target = lower_value(body, callee).value;
    push_operand(body, target);
    unsigned fixed = LLVMCountParamTypes(LLVMGetCalledFunctionType(call));
    unsigned count = LLVMGetNumArgOperands(call);
    for (unsigned i = 0; i < count; i++)
        push_operand(body, lower_argument(body, call, i, i >= fixed));
    IrValue result = emit_pushed(body, IR_CALL, shape_of(body, call), mark);
    if (inst_at(body, target)->op != IR_ADDRESS)
        inst_at(body, result)->flags |= IR_ACCESS;
    if (returns_twice(body, call, callee)) {
        inst_at(body, result)->flags |= IR_RETURNS_TWICE;
        body->returns_twice = true;
    }
    return plain(result);
}
