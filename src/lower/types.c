/* C types from debug information.
 *
 * A type gets its ID when it is first mentioned and its content from a work list, so neither
 * circles nor long chains of types recurse. */
#include "lower/compat.h"
#include "lower/unit.h"

#include <string.h>

/* Damaged input may chain typedefs in a circle. */
#define RENAMING_LIMIT 256

/* From DWARF 5, section 7.5.3. */
enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_ENUMERATION = 0x04,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_STRUCTURE = 0x13,
    TAG_SUBROUTINE = 0x15,
    TAG_TYPEDEF = 0x16,
    TAG_UNION = 0x17,
    TAG_BASE = 0x24,
    TAG_CONST = 0x26,
    TAG_VOLATILE = 0x35,
    TAG_RESTRICT = 0x37,
    TAG_ATOMIC = 0x47,
};

/* Zero for what is not a type. */
static unsigned tag_of(LLVMMetadataRef node)
{
    if (!node)
        return 0;
    switch (LLVMGetMetadataKind(node)) {
    case LLVMDIBasicTypeMetadataKind:
    case LLVMDIDerivedTypeMetadataKind:
    case LLVMDICompositeTypeMetadataKind:
    case LLVMDISubroutineTypeMetadataKind:
        return LLVMGetDINodeTag(node);
    default:
        return 0;
    }
}

static LLVMMetadataRef base_of(Unit *unit, LLVMMetadataRef type)
{
    return source_child(unit, type, DI_TYPE_BASE);
}

static IrText name_of(Unit *unit, LLVMMetadataRef type)
{
    size_t length = 0;
    const char *name = LLVMDITypeGetName(type, &length);
    return unit_text(unit, name, length);
}

static bool only_renames(unsigned tag)
{
    return tag == TAG_TYPEDEF || tag == TAG_CONST || tag == TAG_VOLATILE || tag == TAG_RESTRICT ||
           tag == TAG_ATOMIC;
}

static LLVMMetadataRef underlying(Unit *unit, LLVMMetadataRef type)
{
    for (unsigned i = 0; i < RENAMING_LIMIT && only_renames(tag_of(type)); i++)
        type = base_of(unit, type);
    return type;
}

static uint64_t size_of(Unit *unit, LLVMMetadataRef type)
{
    type = underlying(unit, type);
    return tag_of(type) ? LLVMDITypeGetSizeInBits(type) / 8 : 0;
}

static IrTypeId add_type(Unit *unit, IrType type)
{
    vec_push(&unit->program->types, type);
    return unit->program->types.count - 1;
}

static IrTypeId mention(Unit *unit, LLVMMetadataRef type)
{
    if (tag_of(type) == TAG_RESTRICT)
        type = base_of(unit, type);
    if (!tag_of(type))
        return 0;
    IrTypeId id = map_get(&unit->types, address_key(type));
    if (!id) {
        id = add_type(unit, (IrType){0});
        map_put(&unit->types, address_key(type), id);
        vec_push(&unit->pending_types, (PendingType){type, id});
    }
    return id;
}

/* The encoding has no getter. Printing is quick here, since no instruction uses the node and so
 * LLVM does not number the module's metadata first. */
static IrTypeKind basic_kind(Unit *unit, LLVMMetadataRef type)
{
    static const struct {
        const char *encoding;
        IrTypeKind kind;
    } kinds[] = {
        {"DW_ATE_signed", IR_TYPE_SIGNED}, {"DW_ATE_unsigned", IR_TYPE_UNSIGNED},
        {"DW_ATE_UTF", IR_TYPE_UNSIGNED},  {"DW_ATE_boolean", IR_TYPE_BOOL},
        {"DW_ATE_float", IR_TYPE_FLOAT},
    };
    char *text = LLVMPrintValueToString(LLVMMetadataAsValue(unit->context, type));
    IrTypeKind kind = IR_TYPE_OTHER;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (strstr(text, kinds[i].encoding))
            kind = kinds[i].kind;
    LLVMDisposeMessage(text);
    return kind;
}

static IrTypeKind enumeration_kind(Unit *unit, LLVMMetadataRef type)
{
    LLVMMetadataRef base = underlying(unit, base_of(unit, type));
    return tag_of(base) == TAG_BASE ? basic_kind(unit, base) : IR_TYPE_SIGNED;
}

static IrRange lower_members(Unit *unit, LLVMMetadataRef type)
{
    unsigned count = 0;
    g_autofree LLVMMetadataRef *nodes =
        source_list(unit, source_child(unit, type, DI_TYPE_ELEMENTS), &count);
    IrRange range = {unit->program->members.count, 0};
    for (unsigned i = 0; i < count; i++) {
        if (tag_of(nodes[i]) != TAG_MEMBER)
            continue;
        IrMember member = {.bit_offset = LLVMDITypeGetOffsetInBits(nodes[i])};
        member.name = name_of(unit, nodes[i]);
        member.type = mention(unit, base_of(unit, nodes[i]));
        if (LLVMDITypeGetFlags(nodes[i]) & LLVMDIFlagBitField)
            member.bit_size = (uint32_t)LLVMDITypeGetSizeInBits(nodes[i]);
        vec_push(&unit->program->members, member);
        range.count++;
    }
    return range.count ? range : (IrRange){0};
}

/* The list opens with the result. */
static IrRange lower_parameters(Unit *unit, LLVMMetadataRef function)
{
    unsigned count = 0;
    g_autofree LLVMMetadataRef *nodes = source_list(unit, base_of(unit, function), &count);
    IrRange range = {unit->program->members.count, 0};
    for (; range.count + 1 < count; range.count++) {
        IrMember parameter = {.type = mention(unit, nodes[range.count + 1])};
        vec_push(&unit->program->members, parameter);
    }
    return range.count ? range : (IrRange){0};
}

/* DWARF lists all dimensions in one type. Returns an element of the outermost. */
static IrTypeId lower_element(Unit *unit, LLVMMetadataRef array)
{
    LLVMMetadataRef base = base_of(unit, array);
    IrTypeId element = mention(unit, base);
    uint64_t size = size_of(unit, base);
    unsigned count = 0;
    g_autofree LLVMMetadataRef *ranges =
        source_list(unit, source_child(unit, array, DI_TYPE_ELEMENTS), &count);
    for (unsigned i = count; i-- > 1;) {
        int64_t length = 0;
        bool fixed = constant_number(source_operand(unit, ranges[i], DI_SUBRANGE_COUNT), &length);
        size *= fixed && length > 0 ? (uint64_t)length : 0;
        element = add_type(unit, (IrType){.kind = IR_TYPE_ARRAY, .base = element, .size = size});
    }
    return element;
}

static IrTypeKind derived_kind(unsigned tag)
{
    switch (tag) {
    case TAG_POINTER:
        return IR_TYPE_POINTER;
    case TAG_TYPEDEF:
        return IR_TYPE_TYPEDEF;
    case TAG_CONST:
        return IR_TYPE_CONST;
    case TAG_VOLATILE:
        return IR_TYPE_VOLATILE;
    case TAG_ATOMIC:
        return IR_TYPE_ATOMIC;
    default:
        return IR_TYPE_OTHER;
    }
}

static IrType describe(Unit *unit, LLVMMetadataRef node)
{
    IrType type = {.name = name_of(unit, node), .size = size_of(unit, node)};
    unsigned tag = tag_of(node);
    switch (tag) {
    case TAG_BASE:
        type.kind = basic_kind(unit, node);
        break;
    case TAG_ENUMERATION:
        type.kind = enumeration_kind(unit, node);
        break;
    case TAG_STRUCTURE:
    case TAG_CLASS:
    case TAG_UNION:
        type.kind = tag == TAG_UNION ? IR_TYPE_UNION : IR_TYPE_STRUCT;
        type.members = lower_members(unit, node);
        break;
    case TAG_ARRAY:
        type.kind = IR_TYPE_ARRAY;
        type.base = lower_element(unit, node);
        break;
    case TAG_SUBROUTINE:
        type.kind = IR_TYPE_FUNCTION;
        type.base = mention(unit, source_child(unit, base_of(unit, node), 0));
        type.parameters = lower_parameters(unit, node);
        break;
    default:
        type.kind = derived_kind(tag);
        type.base = mention(unit, base_of(unit, node));
        break;
    }
    return type;
}

IrTypeId types_lower(Unit *unit, LLVMMetadataRef type)
{
    IrTypeId id = mention(unit, type);
    while (unit->pending_types.count) {
        PendingType pending = vec_pop(&unit->pending_types);
        IrType described = describe(unit, pending.node);
        unit->program->types.items[pending.id] = described;
    }
    return id;
}
