/* Interns types. Pointers, arrays and qualified types are made from their parts, since libclang
 * cannot make the pointer that an array parameter really is. */
#include "syntax/reader.h"

#include <inttypes.h>

static char *qualifier_words(unsigned qualifiers)
{
    return g_strconcat(qualifiers & SYNTAX_CONST ? "const " : "",
                       qualifiers & SYNTAX_VOLATILE ? "volatile " : "",
                       qualifiers & SYNTAX_RESTRICT ? "restrict " : "", NULL);
}

static void append_parameters(GString *text, const SyntaxType *function)
{
    g_string_append_c(text, '(');
    for (uint32_t i = 0; i < function->parameter_count; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", function->parameters[i]->spelling);
    if (function->variadic)
        g_string_append(text, function->parameter_count ? ", ..." : "...");
    else if (function->prototyped && !function->parameter_count)
        g_string_append(text, "void");
    g_string_append_c(text, ')');
}

static const char *spell(Reader *reader, const SyntaxType *type)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (; type->base; type = type->base) {
        if (type->kind == SYNTAX_TYPE_POINTER) {
            g_autofree char *qualifiers = qualifier_words(type->qualifiers);
            g_string_prepend(text, text->len ? qualifiers : g_strchomp(qualifiers));
            g_string_prepend_c(text, '*');
            continue;
        }
        if (text->str[0] == '*')
            g_string_append_c(g_string_prepend_c(text, '('), ')');
        if (type->kind == SYNTAX_TYPE_FUNCTION)
            append_parameters(text, type);
        else if (type->count)
            g_string_append_printf(text, "[%" PRIu64 "]", type->count);
        else
            g_string_append(text, type->variable ? "[*]" : "[]");
    }
    g_autofree char *qualifiers = qualifier_words(type->qualifiers);
    g_autofree char *whole =
        g_strconcat(qualifiers, type->unqualified->spelling,
                    text->len && text->str[0] != '[' ? " " : "", text->str, NULL);
    return g_string_chunk_insert(reader->tables->strings, whole);
}

/* `from` and the numbers in `wanted` identify the type. */
static const SyntaxType *intern(Reader *reader, const void *from, SyntaxType wanted)
{
    g_autofree char *key = g_strdup_printf("%p %d %u %" PRIu64 " %d", from, wanted.kind,
                                           wanted.qualifiers, wanted.count, wanted.variable);
    SyntaxType *type = g_hash_table_lookup(reader->derived_types, key);
    if (type)
        return type;
    type = arena_copy(reader->arena, &wanted, sizeof wanted);
    if (!type->qualifiers)
        type->unqualified = type;
    type->spelling = spell(reader, type);
    g_hash_table_insert(reader->derived_types, g_steal_pointer(&key), type);
    return type;
}

static const SyntaxType *pointer_to(Reader *reader, const SyntaxType *base)
{
    SyntaxType pointer = {.kind = SYNTAX_TYPE_POINTER,
                          .base = base,
                          .size = reader->pointer_size,
                          .variable = base->variable};
    return intern(reader, base, pointer);
}

static const SyntaxType *qualified(Reader *reader, const SyntaxType *plain, unsigned qualifiers)
{
    if (!qualifiers || plain->kind == SYNTAX_TYPE_FUNCTION)
        return plain;
    SyntaxType type = *plain;
    type.qualifiers = qualifiers;
    if (plain->kind == SYNTAX_TYPE_ARRAY)
        type.base = qualified(reader, plain->base, qualifiers);
    return intern(reader, plain, type);
}

const SyntaxType *types_decay(Reader *reader, const SyntaxType *type)
{
    if (type->kind == SYNTAX_TYPE_ARRAY)
        return pointer_to(reader, type->base);
    return type->kind == SYNTAX_TYPE_FUNCTION ? pointer_to(reader, type) : type;
}

static uint64_t size_of(const Reader *reader, CXType type)
{
    bool has_size = type.kind != CXType_Void && type.kind != CXType_Invalid &&
                    type.kind != CXType_Unexposed && type.kind != CXType_Dependent;
    long long size = has_size ? reader->clang->Type_getSizeOf(type) : 0;
    return size > 0 ? (uint64_t)size : 0;
}

static const SyntaxType *read_array(Reader *reader, CXType type)
{
    const SyntaxType *element = types_read(reader, reader->clang->getArrayElementType(type));
    long long count = reader->clang->getArraySize(type);
    SyntaxType array = {.kind = SYNTAX_TYPE_ARRAY,
                        .base = element->unqualified,
                        .count = count > 0 ? (uint64_t)count : 0,
                        .variable = element->variable || type.kind == CXType_VariableArray};
    array.size = array.count * element->size;
    return qualified(reader, intern(reader, array.base, array), element->qualifiers);
}

/* Known from here on, so that a struct's members may refer to it. */
static SyntaxType *add_type(Reader *reader, CXType type, SyntaxType content)
{
    SyntaxType *result = g_hash_table_lookup(reader->types, type.data[0]);
    if (result)
        return result;
    result = arena_copy(reader->arena, &content, sizeof content);
    result->unqualified = result;
    result->spelling = content.base ? spell(reader, result)
                                    : reader_string(reader, reader->clang->getTypeSpelling(type));
    g_hash_table_insert(reader->types, type.data[0], result);
    return result;
}

static const SyntaxType *read_function(Reader *reader, CXType type)
{
    const Libclang *clang = reader->clang;
    SyntaxType function = {.kind = SYNTAX_TYPE_FUNCTION,
                           .base = types_read(reader, clang->getResultType(type)),
                           .prototyped = type.kind == CXType_FunctionProto};
    if (function.prototyped) {
        function.variadic = clang->isFunctionTypeVariadic(type);
        function.parameter_count = (uint32_t)clang->getNumArgTypes(type);
    }
    function.parameters = arena_new(reader->arena, const SyntaxType *, function.parameter_count);
    for (uint32_t i = 0; i < function.parameter_count; i++)
        function.parameters[i] = types_read(reader, clang->getArgType(type, i));
    return add_type(reader, type, function);
}

static SyntaxRange definition_of(Reader *reader, CXType type)
{
    const Libclang *clang = reader->clang;
    CXCursor definition = clang->getCursorDefinition(clang->getTypeDeclaration(type));
    if (clang->Cursor_isNull(definition))
        return (SyntaxRange){0};
    Extent extent = origins_extent(reader, clang->getCursorExtent(definition));
    return extent_range(&extent);
}

static enum CXVisitorResult collect_field(CXCursor field, void *fields)
{
    g_array_append_val((GArray *)fields, field);
    return CXVisit_Continue;
}

static const SyntaxType *read_record(Reader *reader, CXType type)
{
    g_autoptr(GArray) fields = g_array_new(false, false, sizeof(CXCursor));
    reader->clang->Type_visitFields(type, collect_field, fields);
    bool is_union = reader->clang->getTypeDeclaration(type).kind == CXCursor_UnionDecl;
    SyntaxType content = {.kind = is_union ? SYNTAX_TYPE_UNION : SYNTAX_TYPE_STRUCT,
                          .size = size_of(reader, type),
                          .member_count = fields->len,
                          .members = arena_new(reader->arena, const SyntaxDecl *, fields->len),
                          .definition = definition_of(reader, type)};
    SyntaxType *record = add_type(reader, type, content);
    for (guint i = 0; i < fields->len; i++)
        record->members[i] = decls_find(reader, g_array_index(fields, CXCursor, i));
    return record;
}

static const SyntaxType *read_scalar(Reader *reader, CXType type)
{
    const Libclang *clang = reader->clang;
    SyntaxType scalar = {.kind = SYNTAX_TYPE_OTHER, .size = size_of(reader, type)};
    enum CXTypeKind kind = type.kind;
    if (kind == CXType_Enum) {
        CXType integer = clang->getEnumDeclIntegerType(clang->getTypeDeclaration(type));
        kind = clang->getCanonicalType(integer).kind;
        scalar.definition = definition_of(reader, type);
    }
    if (kind == CXType_Void)
        scalar.kind = SYNTAX_TYPE_VOID;
    else if (kind >= CXType_Bool && kind <= CXType_Int128)
        scalar.kind = SYNTAX_TYPE_INTEGER;
    else if ((kind >= CXType_Float && kind <= CXType_LongDouble) ||
             (kind >= CXType_Float128 && kind <= CXType_Float16))
        scalar.kind = SYNTAX_TYPE_FLOAT;
    scalar.is_signed = kind >= CXType_Char_S && kind <= CXType_Int128;
    return add_type(reader, type, scalar);
}

static const SyntaxType *read_unqualified(Reader *reader, CXType type)
{
    const SyntaxType *known = g_hash_table_lookup(reader->types, type.data[0]);
    if (known)
        return known;
    switch (type.kind) {
    case CXType_Pointer:
        return pointer_to(reader, types_read(reader, reader->clang->getPointeeType(type)));
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray:
        return read_array(reader, type);
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        return read_function(reader, type);
    case CXType_Record:
        return read_record(reader, type);
    default:
        return read_scalar(reader, type);
    }
}

/* The first word of a CXType is clang's own type with its qualifiers. */
const SyntaxType *types_read(Reader *reader, CXType type)
{
    const SyntaxType *result = g_hash_table_lookup(reader->types, type.data[0]);
    if (result)
        return result;
    const Libclang *clang = reader->clang;
    CXType canonical = clang->getCanonicalType(type);
    g_auto(Level) level = reader_descend(reader);
    if (!level || canonical.kind == CXType_Invalid)
        return read_scalar(reader, canonical);
    result = read_unqualified(reader, clang->getUnqualifiedType(canonical));
    unsigned qualifiers = (clang->isConstQualifiedType(canonical) ? SYNTAX_CONST : 0) |
                          (clang->isVolatileQualifiedType(canonical) ? SYNTAX_VOLATILE : 0) |
                          (clang->isRestrictQualifiedType(canonical) ? SYNTAX_RESTRICT : 0);
    result = qualified(reader, result->unqualified, qualifiers | result->qualifiers);
    g_hash_table_insert(reader->types, type.data[0], (void *)result);
    return result;
}
