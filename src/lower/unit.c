/* Text, and the sizes and shapes of LLVM's types on the module's target. */
#include "lower/unit.h"

#include <string.h>

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void unit_init(Unit *unit, LLVMModuleRef module, const char *name)
{
    *unit = (Unit){
        .program = ir_program_new(),
        .context = LLVMGetModuleContext(module),
        .module = module,
        .layout = LLVMGetModuleDataLayout(module),
        .attributes.by_value = attribute_kind("byval"),
        .attributes.struct_return = attribute_kind("sret"),
        .attributes.returns_twice = attribute_kind("returns_twice"),
        .attributes.no_return = attribute_kind("noreturn"),
        .attributes.memory = attribute_kind("memory"),
        .attributes.naked = attribute_kind("naked"),
    };
    unit->no_sanitize = LLVMGetMDKindIDInContext(unit->context, "nosanitize", strlen("nosanitize"));
    const char *triple = LLVMGetTarget(module);
    unit->program->triple = unit_text(unit, triple, strlen(triple));
    unit->program->pointer_size = LLVMPointerSize(unit->layout);
    unit->program->big_endian = LLVMByteOrder(unit->layout) == LLVMBigEndian;
    unit->input = source_file_at(unit, name);

    /* Expressions cannot be read through LLVM-C, but equal ones are the same node. */
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
    unit->empty_expression = LLVMDIBuilderCreateExpression(builder, NULL, 0);
    LLVMDisposeDIBuilder(builder);
}

void unit_clear(Unit *unit)
{
    map_free(&unit->texts);
    map_free(&unit->files_by_path);
    map_free(&unit->symbols_by_name);
    map_free(&unit->files);
    map_free(&unit->scopes);
    map_free(&unit->types);
    map_free(&unit->symbols);
    map_free(&unit->hidden);
    vec_free(&unit->overflows);
    vec_free(&unit->pending_types);
    vec_free(&unit->node_operands);
}

void unit_refuse(Unit *unit, const char *reason)
{
    if (!unit->refusal)
        unit->refusal = reason;
}

/* Returns the text, or zero and the free key at which it belongs. */
static IrText probe_text(const Unit *unit, const char *text, size_t length, uint64_t *key)
{
    *key = length;
    for (size_t i = 0; i < length; i++)
        *key = hash_mix(*key, (unsigned char)text[i]);
    for (;; ++*key) {
        IrText found = map_get(&unit->texts, *key);
        const char *known = ir_text(unit->program, found);
        if (!found || (strncmp(known, text, length) == 0 && !known[length]))
            return found;
    }
}

IrText unit_find_text(const Unit *unit, const char *text, size_t length)
{
    uint64_t key = 0;
    return probe_text(unit, text, strnlen(text, length), &key);
}

IrText unit_text(Unit *unit, const char *text, size_t length)
{
    length = length ? strnlen(text, length) : 0;
    if (!length)
        return 0;
    uint64_t key = 0;
    IrText id = probe_text(unit, text, length, &key);
    if (id)
        return id;
    IrProgram *program = unit->program;
    id = program->text.count;
    vec_reserve(&program->text, id + length + 1);
    memcpy(program->text.items + id, text, length);
    program->text.items[id + length] = '\0';
    program->text.count += (uint32_t)length + 1;
    map_put(&unit->texts, key, id);
    return id;
}

/* Asking LLVM for the size of a scalable vector, or of a tuple of them, is fatal. */
static bool has_size(Unit *unit, LLVMTypeRef type)
{
    LLVMTypeRef part = type;
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMCountStructElementTypes(type))
        part = LLVMStructGetTypeAtIndex(type, 0);
    LLVMTypeKind kind = LLVMGetTypeKind(part);
    if (kind == LLVMScalableVectorTypeKind || kind == LLVMTargetExtTypeKind) {
        unit_refuse(unit, "scalable vectors and target-specific types are not supported");
        return false;
    }
    return LLVMTypeIsSized(type);
}

uint64_t unit_size_of(Unit *unit, LLVMTypeRef type)
{
    return has_size(unit, type) ? LLVMABISizeOfType(unit->layout, type) : 0;
}

Shape unit_shape_of(Unit *unit, LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind:
        return (Shape){IR_VOID, 0};
    case LLVMIntegerTypeKind:
        return (Shape){IR_INT, LLVMGetIntTypeWidth(type)};
    case LLVMPointerTypeKind:
        if (LLVMGetPointerAddressSpace(type) == 0)
            return (Shape){IR_POINTER, unit->program->pointer_size * 8};
        return (Shape){IR_POINTER, (uint32_t)LLVMSizeOfTypeInBits(unit->layout, type)};
    case LLVMHalfTypeKind:
    case LLVMBFloatTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
    case LLVMX86_FP80TypeKind:
    case LLVMFP128TypeKind:
    case LLVMPPC_FP128TypeKind:
        return (Shape){IR_FLOAT, (uint32_t)LLVMSizeOfTypeInBits(unit->layout, type)};
    default:
        break;
    }
    if (!has_size(unit, type))
        return (Shape){IR_VOID, 0};
    uint64_t size = LLVMStoreSizeOfType(unit->layout, type);
    if (size > UINT32_MAX / 8)
        unit_refuse(unit, "a single value is larger than 512 MiB");
    return (Shape){IR_BYTES, (uint32_t)size * 8};
}

uint64_t element_count(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind:
        return LLVMCountStructElementTypes(type);
    case LLVMArrayTypeKind:
        return LLVMGetArrayLength2(type);
    case LLVMVectorTypeKind:
        return LLVMGetVectorSize(type);
    default:
        return 0;
    }
}

LLVMTypeRef element_type(LLVMTypeRef type, unsigned index)
{
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
        return LLVMStructGetTypeAtIndex(type, index);
    return LLVMGetElementType(type);
}

uint64_t unit_element_offset(Unit *unit, LLVMTypeRef type, unsigned index)
{
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return index * unit_size_of(unit, LLVMGetElementType(type));
    return has_size(unit, type) ? LLVMOffsetOfElement(unit->layout, type, index) : 0;
}

bool unit_has_byte_elements(Unit *unit, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return true;
    LLVMTypeRef element = LLVMGetElementType(type);
    return unit_shape_of(unit, element).bits == unit_size_of(unit, element) * 8;
}

const char *value_name(LLVMValueRef value)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool constant_number(LLVMValueRef constant, int64_t *number)
{
    if (!LLVMIsAConstantInt(constant))
        return false;
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return false;
    if (LLVMGetIntTypeWidth(type) <= 64) {
        *number = LLVMConstIntGetSExtValue(constant);
        return true;
    }
    LLVMTypeRef word = LLVMInt64TypeInContext(LLVMGetTypeContext(type));
    *number = LLVMConstIntGetSExtValue(LLVMConstTrunc(constant, word));
    return LLVMConstInt(type, (uint64_t)*number, true) == constant;
}
