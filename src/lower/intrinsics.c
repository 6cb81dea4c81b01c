/* LLVM's intrinsics. One that is not listed here is IR_OPAQUE if LLVM says that it touches no
 * memory and it gives no pointer. Otherwise it is IR_ASM, which may do anything to what its
 * operands reach. */
#include "lower/numbers.h"

#include <string.h>

typedef enum {
    UNLISTED,
    IGNORED,
    TRAP,
    IDENTITY,  /* The result is the first argument. */
    ARBITRARY, /* The result is no object's address, and otherwise unknown. */
    EXPECT,
    LIFETIME, /* detail: the IrOp. */
    COPY,
    FILL,
    START_LIST,
    COPY_LIST,
    /* From here to MASK_POINTER, only for scalars. */
    CHECKED, /* detail: the IrOp. */
    EXTREME, /* detail: the IrRelation in which the first argument wins. */
    ABSOLUTE,
    COUNT_ONES,
    COUNT_ZEROS,
    FLOAT_ABSOLUTE,
    FLOAT_CLASS,
    MATH, /* detail: the MathFunction. */
    MULTIPLY_ADD,
    MASK_POINTER,
    LOAD_RELATIVE,
    MASKED_LOAD,
    MASKED_STORE,
    SET_JUMP,
    LONG_JUMP,
} Meaning;

typedef struct {
    const char *name; /* Without "llvm." and the types that follow. */
    Meaning meaning;
    uint32_t detail;
} Intrinsic;

static const Intrinsic intrinsics[] = {
    {"", UNLISTED, 0},
    {"lifetime.start", LIFETIME, IR_LIVE},
    {"lifetime.end", LIFETIME, IR_DEAD},
    {"memcpy", COPY, 0},
    {"memmove", COPY, 0},
    {"memset", FILL, 0},
    {"va_start", START_LIST, 0},
    {"va_copy", COPY_LIST, 0},
    {"va_end", IGNORED, 0},
    {"expect", EXPECT, 0},
    {"trap", TRAP, 0},
    {"ubsantrap", TRAP, 0},
    {"debugtrap", IGNORED, 0},
    {"assume", IGNORED, 0},
    {"prefetch", IGNORED, 0},
    {"clear_cache", IGNORED, 0},
    {"sideeffect", IGNORED, 0},
    {"pseudoprobe", IGNORED, 0},
    {"fake.use", IGNORED, 0},
    {"instrprof", IGNORED, 0},
    {"var.annotation", IGNORED, 0},
    {"codeview.annotation", IGNORED, 0},
    {"experimental.noalias.scope.decl", IGNORED, 0},
    {"invariant.end", IGNORED, 0},
    {"stackrestore", IGNORED, 0},
    {"annotation", IDENTITY, 0},
    {"ptr.annotation", IDENTITY, 0},
    {"threadlocal.address", IDENTITY, 0},
    {"launder.invariant.group", IDENTITY, 0},
    {"strip.invariant.group", IDENTITY, 0},
    {"arithmetic.fence", IDENTITY, 0},
    {"ssa.copy", IDENTITY, 0},
    {"invariant.start", ARBITRARY, 0},
    {"stacksave", ARBITRARY, 0},
    {"objectsize", ARBITRARY, 0},
    {"is.constant", ARBITRARY, 0},
    {"returnaddress", ARBITRARY, 0},
    {"sadd.with.overflow", CHECKED, IR_ADD},
    {"uadd.with.overflow", CHECKED, IR_ADD},
    {"ssub.with.overflow", CHECKED, IR_SUB},
    {"usub.with.overflow", CHECKED, IR_SUB},
    {"smul.with.overflow", CHECKED, IR_MUL},
    {"umul.with.overflow", CHECKED, IR_MUL},
    {"smin", EXTREME, IR_SLT},
    {"smax", EXTREME, IR_SGT},
    {"umin", EXTREME, IR_ULT},
    {"umax", EXTREME, IR_UGT},
    {"abs", ABSOLUTE, 0},
    {"ctpop", COUNT_ONES, 0},
    {"ctlz", COUNT_ZEROS, 0},
    {"cttz", COUNT_ZEROS, 0},
    {"fabs", FLOAT_ABSOLUTE, 0},
    {"is.fpclass", FLOAT_CLASS, 0},
    {"floor", MATH, MATH_FLOOR},
    {"ceil", MATH, MATH_CEIL},
    {"trunc", MATH, MATH_TRUNC},
    {"round", MATH, MATH_ROUND},
    {"lround", MATH, MATH_ROUND},
    {"llround", MATH, MATH_ROUND},
    {"rint", MATH, MATH_RINT},
    {"lrint", MATH, MATH_RINT},
    {"llrint", MATH, MATH_RINT},
    {"nearbyint", MATH, MATH_RINT},
    {"roundeven", MATH, MATH_RINT},
    {"sqrt", MATH, MATH_SQRT},
    {"exp", MATH, MATH_EXP},
    {"log", MATH, MATH_LOG},
    {"log2", MATH, MATH_LOG2},
    {"log10", MATH, MATH_LOG10},
    {"sin", MATH, MATH_SIN},
    {"cos", MATH, MATH_COS},
    {"minnum", MATH, MATH_FMIN},
    {"maxnum", MATH, MATH_FMAX},
    {"pow", MATH, MATH_POW},
    {"fmuladd", MULTIPLY_ADD, 0},
    {"ptrmask", MASK_POINTER, 0},
    {"load.relative", LOAD_RELATIVE, 0},
    {"masked.load", MASKED_LOAD, 0},
    {"masked.gather", MASKED_LOAD, 0},
    {"masked.expandload", MASKED_LOAD, 0},
    {"masked.store", MASKED_STORE, 0},
    {"masked.scatter", MASKED_STORE, 0},
    {"masked.compressstore", MASKED_STORE, 0},
    {"eh.sjlj.setjmp", SET_JUMP, 0},
    {"eh.sjlj.longjmp", LONG_JUMP, 0},
};

static uint32_t find_intrinsic(const char *name)
{
    if (!g_str_has_prefix(name, "llvm."))
        return 0;
    name += strlen("llvm.");
    for (uint32_t i = 1; i < G_N_ELEMENTS(intrinsics); i++) {
        size_t length = strlen(intrinsics[i].name);
        if (strncmp(name, intrinsics[i].name, length) == 0 &&
            (!name[length] || name[length] == '.'))
            return i;
    }
    return 0;
}

static const Intrinsic *intrinsic_of(Body *body, LLVMValueRef callee)
{
    uint32_t known = map_get(&body->intrinsics, address_key(callee));
    if (!known) {
        known = find_intrinsic(value_name(callee)) + 1;
        map_put(&body->intrinsics, address_key(callee), known);
    }
    return &intrinsics[known - 1];
}

bool is_trap(Body *body, LLVMValueRef inst)
{
    return LLVMIsAIntrinsicInst(inst) &&
           intrinsic_of(body, LLVMGetCalledValue(inst))->meaning == TRAP;
}

/* ---- Variadic functions ---- */

typedef struct {
    uint32_t size;
    uint32_t pointer_words; /* As IR_VA_START has them. */
} ListLayout;

/* From each target's calling convention; on all others a va_list is one pointer. */
static ListLayout list_layout(const Body *body)
{
    const IrProgram *program = body->unit->program;
    const char *triple = ir_text(program, program->triple);
    ListLayout bare = {program->pointer_size, 0x1};
    if (strstr(triple, "windows") || strstr(triple, "uefi") || strstr(triple, "aix") ||
        (body->function && LLVMGetFunctionCallConv(body->function) == LLVMWin64CallConv))
        return bare;
    if (g_str_has_prefix(triple, "x86_64") || g_str_has_prefix(triple, "amd64"))
        return program->pointer_size == 8 ? (ListLayout){24, 0x6} : (ListLayout){16, 0xC};
    if (strstr(triple, "apple"))
        return bare;
    if (g_str_has_prefix(triple, "aarch64") || g_str_has_prefix(triple, "arm64"))
        return (ListLayout){(3 * program->pointer_size) + 8, 0x7};
    if (g_str_has_prefix(triple, "powerpc") && program->pointer_size == 4)
        return (ListLayout){12, 0x6};
    if (g_str_has_prefix(triple, "s390x"))
        return (ListLayout){32, 0xC};
    if (g_str_has_prefix(triple, "hexagon") && strstr(triple, "musl"))
        return (ListLayout){12, 0x7};
    if (g_str_has_prefix(triple, "xtensa"))
        return (ListLayout){12, 0x3};
    return bare;
}

uint32_t va_list_size(const Body *body)
{
    return list_layout(body).size;
}

void emit_va_start(Body *body, IrValue list)
{
    ListLayout layout = list_layout(body);
    IrValue start = emit(body, IR_VA_START, NO_RESULT, list);
    inst_at(body, start)->number = layout.size;
    inst_at(body, start)->detail = layout.pointer_words;
}

static void lower_list_copy(Body *body, LLVMValueRef call)
{
    IrValue to = operand_of(body, call, 0);
    IrValue from = operand_of(body, call, 1);
    IrValue size = emit_leaf(body, IR_CONST, word_shape(body, IR_INT), va_list_size(body));
    emit(body, IR_COPY, NO_RESULT, to, from, size);
}

/* ---- Memory ---- */

/* Dropping the markers on anything but a whole slot only lengthens a life. */
static void lower_lifetime(Body *body, LLVMValueRef call, IrOp op)
{
    if (!LLVMIsAAllocaInst(last_argument(call)))
        return;
    IrValue slot = lower_value(body, last_argument(call)).value;
    emit(body, op, NO_RESULT, slot);
}

static void lower_block_write(Body *body, LLVMValueRef call, IrOp op)
{
    Lowered to = lower_value(body, LLVMGetOperand(call, 0));
    Lowered from = lower_value(body, LLVMGetOperand(call, 1));
    IrValue size =
        emit_resize(body, operand_of(body, call, 2), word_shape(body, IR_INT).bits, false);
    IrValue write = emit(body, op, NO_RESULT, to.value, from.value, size);
    IrInst *inst = inst_at(body, write);
    inst->flags = access_flag(to);
    if (op == IR_COPY && access_flag(from))
        inst->flags |= IR_ACCESS_FROM;
    if (!LLVMIsNull(last_argument(call)))
        inst->flags |= IR_VOLATILE;
}

static IrValue lower_masked_load(Body *body, LLVMValueRef call)
{
    Lowered address = lower_value(body, LLVMGetOperand(call, 0));
    IrValue load = emit(body, IR_LOAD, shape_of(body, call), address.value);
    inst_at(body, load)->flags = IR_PARTIAL | access_flag(address);
    if (LLVMIsUndef(last_argument(call)))
        return emit(body, IR_OPAQUE, shape_of(body, call), load);
    IrValue skipped_lanes = lower_value(body, last_argument(call)).value;
    return emit(body, IR_OPAQUE, shape_of(body, call), load, skipped_lanes);
}

/* Compressing and scattering move lanes to other offsets, so the value is shuffled first. */
static void lower_masked_store(Body *body, LLVMValueRef call, LLVMValueRef callee)
{
    IrValue value = operand_of(body, call, 0);
    if (!g_str_has_prefix(value_name(callee), "llvm.masked.store"))
        value = emit(body, IR_OPAQUE, shape_at(body, value), value);
    Lowered address = lower_value(body, LLVMGetOperand(call, 1));
    IrValue store = emit(body, IR_STORE, NO_RESULT, address.value, value);
    inst_at(body, store)->flags = IR_PARTIAL | access_flag(address);
}

/* The table's address plus the 32-bit entry at a byte offset. */
static IrValue lower_relative_load(Body *body, LLVMValueRef call)
{
    Shape word = word_shape(body, IR_INT);
    Lowered table = lower_value(body, LLVMGetOperand(call, 0));
    IrValue offset = emit_resize(body, operand_of(body, call, 1), word.bits, true);
    IrValue address = emit(body, IR_INDEX, word_shape(body, IR_POINTER), table.value, offset);
    inst_at(body, address)->number = 1;
    IrValue entry = emit(body, IR_LOAD, ((Shape){IR_INT, 32}), address);
    inst_at(body, entry)->flags = access_flag(table);
    IrValue distance = emit_resize(body, entry, word.bits, true);
    IrValue start = emit_to_int(body, table.value);
    return emit_to_pointer(body, emit(body, IR_ADD, word, start, distance));
}

static Lowered lower_pointer_mask(Body *body, LLVMValueRef call)
{
    Shape word = word_shape(body, IR_INT);
    Lowered pointer = lower_value(body, LLVMGetOperand(call, 0));
    IrValue mask = emit_resize(body, operand_of(body, call, 1), word.bits, true);
    IrValue address = emit_to_int(body, pointer.value);
    pointer.value = emit_to_pointer(body, emit(body, IR_AND, word, address, mask));
    return pointer;
}

/* ---- The rest ---- */

static IrValue library_function(Body *body, const char *name, uint32_t flags)
{
    Unit *unit = body->unit;
    IrText text = unit_text(unit, name, strlen(name));
    IrSymbolId id = map_get(&unit->symbols_by_name, text);
    if (!id) {
        IrSymbol symbol = {
            .name = text,
            .link_name = text,
            .flags = IR_SYMBOL_FUNCTION | IR_SYMBOL_SYSTEM | flags,
            .position.file = unit->input,
        };
        id = unit->program->symbols.count;
        vec_push(&unit->program->symbols, symbol);
        map_put(&unit->symbols_by_name, text, id);
    }
    return emit_address(body, id);
}

static IrValue lower_set_jump(Body *body, LLVMValueRef call)
{
    IrValue callee = library_function(body, "_setjmp", 0);
    IrValue buffer = operand_of(body, call, 0);
    IrValue result = emit(body, IR_CALL, shape_of(body, call), callee, buffer);
    inst_at(body, result)->flags = IR_RETURNS_TWICE;
    body->returns_twice = true;
    return result;
}

static void lower_long_jump(Body *body, LLVMValueRef call)
{
    IrValue callee = library_function(body, "_longjmp", IR_SYMBOL_NORETURN);
    IrValue buffer = operand_of(body, call, 0);
    IrValue one = emit_leaf(body, IR_CONST, (Shape){IR_INT, 32}, 1);
    emit(body, IR_CALL, NO_RESULT, callee, buffer, one);
}

static IrValue lower_unlisted(Body *body, LLVMValueRef call, LLVMValueRef callee)
{
    LLVMAttributeRef effects = LLVMGetEnumAttributeAtIndex(callee, LLVMAttributeFunctionIndex,
                                                           body->unit->attributes.memory);
    Shape shape = shape_of(body, call);
    /* A pointer, such as the frame's or the thread's, may lead to memory that no operand names. */
    bool pure = effects && LLVMGetEnumAttributeValue(effects) == 0 && shape.class != IR_POINTER;
    if (pure && shape.class == IR_VOID)
        return 0;
    uint32_t mark = body->operands.count;
    push_operands_of(body, call, LLVMGetNumArgOperands(call));
    IrValue result = emit_pushed(body, pure ? IR_OPAQUE : IR_ASM, shape, mark);
    if (!pure) {
        const char *name = value_name(callee);
        inst_at(body, result)->flags = IR_CLOBBERS;
        inst_at(body, result)->detail = unit_text(body->unit, name, strlen(name));
    }
    return result;
}

static Meaning meaning_at(Body *body, LLVMValueRef call, const Intrinsic *intrinsic)
{
    Meaning meaning = intrinsic->meaning;
    bool needs_scalars = meaning >= CHECKED && meaning <= MASK_POINTER;
    if (needs_scalars && shape_of(body, LLVMGetOperand(call, 0)).class == IR_BYTES)
        return UNLISTED;
    return meaning;
}

Lowered lower_intrinsic(Body *body, LLVMValueRef call, LLVMValueRef callee)
{
    const Intrinsic *intrinsic = intrinsic_of(body, callee);
    switch (meaning_at(body, call, intrinsic)) {
    case UNLISTED:
        return plain(lower_unlisted(body, call, callee));
    case IDENTITY:
        return lower_value(body, LLVMGetOperand(call, 0));
    case ARBITRARY:
        return plain(emit_leaf(body, IR_ANY, shape_of(body, call), 0));
    case EXPECT:
        return plain(lower_expect(body, call));
    case CHECKED:
        return plain(lower_checked(body, call, intrinsic->detail, intrinsic->name[0] == 's'));
    case EXTREME:
        return plain(lower_extreme(body, call, intrinsic->detail));
    case ABSOLUTE:
        return plain(lower_absolute(body, call));
    case COUNT_ONES:
        return plain(lower_ones(body, call));
    case COUNT_ZEROS:
        return plain(lower_zeros(body, call));
    case FLOAT_ABSOLUTE:
        return plain(emit_magnitude(body, operand_of(body, call, 0)));
    case FLOAT_CLASS:
        return plain(lower_float_class(body, call));
    case MATH:
        return plain(lower_math(body, call, intrinsic->detail));
    case MULTIPLY_ADD:
        return plain(lower_multiply_add(body, call));
    case MASK_POINTER:
        return lower_pointer_mask(body, call);
    case LOAD_RELATIVE:
        return plain(lower_relative_load(body, call));
    case MASKED_LOAD:
        return plain(lower_masked_load(body, call));
    case SET_JUMP:
        return plain(lower_set_jump(body, call));
    case LONG_JUMP:
        lower_long_jump(body, call);
        break;
    case MASKED_STORE:
        lower_masked_store(body, call, callee);
        break;
    case LIFETIME:
        lower_lifetime(body, call, intrinsic->detail);
        break;
    case COPY:
        lower_block_write(body, call, IR_COPY);
        break;
    case FILL:
        lower_block_write(body, call, IR_FILL);
        break;
    case START_LIST:
        emit_va_start(body, operand_of(body, call, 0));
        break;
    case COPY_LIST:
        lower_list_copy(body, call);
        break;
    case IGNORED:
    case TRAP: /* It ends its block. */
        break;
    }
    return plain(0);
}
