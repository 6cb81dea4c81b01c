/* The initial bytes and relocations of variables.
 *
 * Constants are visited by ascending offset, and zeros at the end are never written. Bytes that
 * only the linker can compute are covered by relocations that are not exact. */
#include "lower/unit.h"

#include <string.h>

#define IMAGE_SIZE_LIMIT (1U << 31)

typedef struct {
    Unit *unit;
    IrSymbolId symbol;
    uint32_t first_byte;
    unsigned depth;
} Image;

static bool descend(Image *image)
{
    if (image->depth == CONSTANT_DEPTH_LIMIT) {
        unit_refuse(image->unit, "an initial value is nested too deeply");
        return false;
    }
    image->depth++;
    return true;
}

static void put_bytes(Image *image, uint64_t offset, const void *bytes, size_t size)
{
    while (size && !((const uint8_t *)bytes)[size - 1])
        size--;
    if (!size)
        return;
    IrProgram *program = image->unit->program;
    if (offset >= IMAGE_SIZE_LIMIT || image->first_byte + offset + size > IMAGE_SIZE_LIMIT) {
        unit_refuse(image->unit, "the initial values are larger than 2 GiB");
        return;
    }
    uint32_t start = image->first_byte + (uint32_t)offset;
    g_assert(start >= program->bytes.count);
    vec_reserve(&program->bytes, start + size);
    memset(program->bytes.items + program->bytes.count, 0, start - program->bytes.count);
    memcpy(program->bytes.items + start, bytes, size);
    program->bytes.count = start + (uint32_t)size;
}

/* `digits` are bytes, the least significant first. */
static void put_digits(Image *image, uint64_t offset, uint8_t *digits, uint32_t bits)
{
    uint32_t size = (bits + 7) / 8;
    if (bits % 8)
        digits[size - 1] &= (1U << bits % 8) - 1;
    for (uint32_t i = 0; image->unit->program->big_endian && i < size / 2; i++) {
        uint8_t other = digits[size - 1 - i];
        digits[size - 1 - i] = digits[i];
        digits[i] = other;
    }
    put_bytes(image, offset, digits, size);
}

static void put_word(Image *image, uint64_t offset, uint64_t word, uint32_t bits)
{
    uint64_t digits = GUINT64_TO_LE(word);
    put_digits(image, offset, (uint8_t *)&digits, MIN(bits, 64));
}

/* LLVM-C shows more than 64 bits only as text, such as "i128 -5". */
static void put_wide_integer(Image *image, uint64_t offset, LLVMValueRef constant, uint32_t bits)
{
    uint32_t size = (bits + 7) / 8;
    g_autofree uint8_t *digits = g_malloc0(size);
    char *text = LLVMPrintValueToString(constant);
    const char *decimal = strrchr(text, ' ') + 1;
    int sign = *decimal == '-' ? -1 : 1;
    for (decimal += sign < 0; g_ascii_isdigit(*decimal); decimal++) {
        int carry = sign * g_ascii_digit_value(*decimal);
        for (uint32_t i = 0; i < size; i++) {
            carry += digits[i] * 10;
            digits[i] = (uint8_t)carry;
            carry = (carry - digits[i]) / 256;
        }
    }
    LLVMDisposeMessage(text);
    put_digits(image, offset, digits, bits);
}

static bool add_indices(Unit *unit, LLVMValueRef gep, uint64_t *addend)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        int64_t index = 0;
        if (!constant_number(LLVMGetOperand(gep, i), &index))
            return false;
        bool member = i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind;
        LLVMTypeRef next = i > 1 ? element_type(type, (unsigned)index) : type;
        *addend += member ? unit_element_offset(unit, type, (unsigned)index)
                          : (uint64_t)index * unit_size_of(unit, next);
        type = next;
    }
    return true;
}

/* Adds what the expression adds to its first operand, if that is all it does. */
static bool add_step(Unit *unit, LLVMValueRef expression, uint64_t *addend)
{
    int64_t number = 0;
    switch (LLVMGetConstOpcode(expression)) {
    case LLVMGetElementPtr:
        return add_indices(unit, expression, addend);
    case LLVMAdd:
        if (!constant_number(LLVMGetOperand(expression, 1), &number))
            return false;
        *addend += (uint64_t)number;
        return true;
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
        return true;
    default:
        return false;
    }
}

/* Whether the constant is a symbol, or null, plus a number. */
static bool split_address(Unit *unit, LLVMValueRef constant, IrRelocation *relocation)
{
    uint64_t addend = 0;
    for (;; constant = LLVMGetOperand(constant, 0)) {
        uint32_t bits = unit_shape_of(unit, LLVMTypeOf(constant)).bits;
        if (LLVMIsAConstantInt(constant) && bits <= 64) {
            addend += LLVMConstIntGetZExtValue(constant);
            break;
        }
        if (bits != unit->program->pointer_size * 8)
            return false;
        relocation->target = symbols_find(unit, constant);
        if (relocation->target || LLVMIsNull(constant))
            break;
        if (!LLVMIsAConstantExpr(constant) || !add_step(unit, constant, &addend))
            return false;
    }
    relocation->addend = (int64_t)addend;
    return true;
}

/* Appends the symbols that a constant mentions. */
static void find_symbols(Image *image, LLVMValueRef constant, IdVec *found)
{
    IrSymbolId symbol = symbols_find(image->unit, constant);
    if (symbol) {
        vec_push(found, symbol);
    } else if (!LLVMIsABlockAddress(constant) && descend(image)) {
        for (int i = 0; i < LLVMGetNumOperands(constant); i++)
            find_symbols(image, LLVMGetOperand(constant, i), found);
        image->depth--;
    }
}

static void put_computed(Image *image, uint64_t offset, LLVMValueRef constant)
{
    IrProgram *program = image->unit->program;
    uint32_t bits = unit_shape_of(image->unit, LLVMTypeOf(constant)).bits;
    IrRelocation relocation = {.offset = offset, .size = (bits + 7) / 8};
    if (split_address(image->unit, constant, &relocation)) {
        relocation.exact = true;
        if (!relocation.target)
            put_word(image, offset, (uint64_t)relocation.addend, bits);
        vec_push(&program->relocations, relocation);
        return;
    }
    IdVec targets = {0};
    find_symbols(image, constant, &targets);
    ids_sort_unique(&targets);
    if (!targets.count)
        vec_push(&targets, 0);
    VEC_EACH(target, &targets) {
        /* An entry of a relative table is added to the table's address before it is used. */
        if (*target == image->symbol && targets.count > 1)
            continue;
        relocation.target = *target;
        vec_push(&program->relocations, relocation);
    }
    vec_free(&targets);
}

static void put_number(Image *image, uint64_t offset, LLVMValueRef constant)
{
    uint32_t bits = unit_shape_of(image->unit, LLVMTypeOf(constant)).bits;
    LLVMValueRef integer = constant;
    if (!LLVMIsAConstantInt(constant))
        integer = LLVMConstBitCast(constant, LLVMIntTypeInContext(image->unit->context, bits));
    if (!LLVMIsAConstantInt(integer))
        put_computed(image, offset, constant);
    else if (bits <= 64)
        put_word(image, offset, LLVMConstIntGetZExtValue(integer), bits);
    else
        put_wide_integer(image, offset, integer, bits);
}

static void put_constant(Image *image, uint64_t offset, LLVMValueRef constant)
{
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return;
    LLVMTypeRef type = LLVMTypeOf(constant);
    uint64_t count = element_count(type);
    if (LLVMIsAConstantDataArray(constant) && LLVMIsConstantString(constant)) {
        size_t length = 0;
        const char *text = LLVMGetAsString(constant, &length);
        put_bytes(image, offset, text, length);
    } else if (!count && (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant))) {
        put_number(image, offset, constant);
    } else if (!count || LLVMIsAConstantExpr(constant) ||
               !unit_has_byte_elements(image->unit, type)) {
        put_computed(image, offset, constant);
    } else if (descend(image)) {
        for (unsigned i = 0; i < count; i++)
            put_constant(image, offset + unit_element_offset(image->unit, type, i),
                         LLVMGetAggregateElement(constant, i));
        image->depth--;
    }
}

static IrRange range_between(uint32_t first, uint32_t end)
{
    return end > first ? (IrRange){first, end - first} : (IrRange){0};
}

void image_lower(Unit *unit, IrSymbolId symbol, LLVMValueRef initializer)
{
    IrProgram *program = unit->program;
    Image image = {.unit = unit, .symbol = symbol, .first_byte = program->bytes.count};
    uint32_t first_relocation = program->relocations.count;
    put_constant(&image, 0, initializer);
    program->symbols.items[symbol].bytes = range_between(image.first_byte, program->bytes.count);
    program->symbols.items[symbol].relocations =
        range_between(first_relocation, program->relocations.count);
}
