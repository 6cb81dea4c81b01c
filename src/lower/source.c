/* Files, scopes and variables from debug information. Each node is lowered once. */
#include "lower/compat.h"
#include "lower/unit.h"

#include <string.h>

/* Damaged input may chain scopes in a circle. */
#define SCOPE_DEPTH_LIMIT 100000

/* Fills `node_operands`, and returns their number. */
static unsigned read_operands(Unit *unit, LLVMMetadataRef node)
{
    if (!node)
        return 0;
    if (node == unit->read_node)
        return unit->node_operands.count;
    LLVMValueRef value = LLVMMetadataAsValue(unit->context, node);
    if (!LLVMIsAMDNode(value))
        return 0;
    unsigned count = LLVMGetMDNodeNumOperands(value);
    vec_reserve(&unit->node_operands, count);
    LLVMGetMDNodeOperands(value, unit->node_operands.items);
    unit->node_operands.count = count;
    unit->read_node = node;
    return count;
}

LLVMValueRef source_operand(Unit *unit, LLVMMetadataRef node, unsigned index)
{
    return index < read_operands(unit, node) ? unit->node_operands.items[index] : NULL;
}

static LLVMMetadataRef as_node(LLVMValueRef operand)
{
    return operand ? LLVMValueAsMetadata(operand) : NULL;
}

LLVMMetadataRef source_child(Unit *unit, LLVMMetadataRef node, unsigned index)
{
    return as_node(source_operand(unit, node, index));
}

IrText source_string(Unit *unit, LLVMMetadataRef node, unsigned index)
{
    LLVMValueRef operand = source_operand(unit, node, index);
    unsigned length = 0;
    const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
    return unit_text(unit, text, length);
}

LLVMMetadataRef *source_list(Unit *unit, LLVMMetadataRef tuple, unsigned *count)
{
    *count = read_operands(unit, tuple);
    LLVMMetadataRef *items = g_new(LLVMMetadataRef, *count);
    for (unsigned i = 0; i < *count; i++)
        items[i] = as_node(unit->node_operands.items[i]);
    return items;
}

static bool is_system_path(const char *path)
{
    static const char *const roots[] = {"/usr/include/", "/usr/local/include/", "/usr/lib/",
                                        "/usr/lib64/"};
    static const char *const toolchains[] = {"/lib/clang/", "/lib/gcc/", "/sysroot/", "-none-eabi/",
                                             ".sdk/"};
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++)
        if (g_str_has_prefix(path, roots[i]))
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(toolchains); i++) {
        const char *toolchain = strstr(path, toolchains[i]);
        if (toolchain && strstr(toolchain, "/include/"))
            return true;
    }
    return false;
}

IrFileId source_file_at(Unit *unit, const char *path)
{
    g_autofree char *canonical =
        g_path_is_absolute(path) ? g_canonicalize_filename(path, NULL) : g_strdup(path);
    IrText text = unit_text(unit, canonical, strlen(canonical));
    IrFileId id = map_get(&unit->files_by_path, text);
    if (!id) {
        id = unit->program->files.count;
        vec_push(&unit->program->files,
                 (IrFile){.path = text, .system = is_system_path(canonical)});
        map_put(&unit->files_by_path, text, id);
    }
    return id;
}

IrFileId source_file(Unit *unit, LLVMMetadataRef file)
{
    if (!file)
        return unit->input;
    IrFileId id = map_get(&unit->files, address_key(file));
    if (id)
        return id;
    unsigned length = 0;
    const char *text = LLVMDIFileGetFilename(file, &length);
    g_autofree char *name = g_strndup(length ? text : "", length);
    text = LLVMDIFileGetDirectory(file, &length);
    g_autofree char *folder = g_strndup(length ? text : "", length);
    g_autofree char *path = g_build_filename(g_path_is_absolute(name) ? "" : folder, name, NULL);
    id = *name ? source_file_at(unit, path) : unit->input;
    map_put(&unit->files, address_key(file), id);
    return id;
}

static bool is_block(LLVMMetadataRef scope)
{
    LLVMMetadataKind kind = LLVMGetMetadataKind(scope);
    return kind == LLVMDILexicalBlockMetadataKind || kind == LLVMDILexicalBlockFileMetadataKind;
}

IrScopeId source_scope(Unit *unit, LLVMMetadataRef scope)
{
    VEC(LLVMMetadataRef) missing = {0};
    IrScopeId id = 0;
    while (scope && missing.count < SCOPE_DEPTH_LIMIT) {
        id = map_get(&unit->scopes, address_key(scope));
        if (id)
            break;
        vec_push(&missing, scope);
        scope = is_block(scope) ? source_child(unit, scope, DI_SCOPE_PARENT) : NULL;
    }
    while (missing.count) {
        scope = vec_pop(&missing);
        /* A change of file, by #include or #line, opens no block. */
        if (!id || LLVMGetMetadataKind(scope) != LLVMDILexicalBlockFileMetadataKind) {
            vec_push(&unit->program->scopes, (IrScope){.parent = id});
            id = unit->program->scopes.count - 1;
        }
        map_put(&unit->scopes, address_key(scope), id);
    }
    vec_free(&missing);
    return id;
}

LLVMMetadataRef source_subprogram(Unit *unit, LLVMMetadataRef scope)
{
    for (unsigned depth = 0; scope && is_block(scope) && depth < SCOPE_DEPTH_LIMIT; depth++)
        scope = source_child(unit, scope, DI_SCOPE_PARENT);
    return scope && LLVMGetMetadataKind(scope) == LLVMDISubprogramMetadataKind ? scope : NULL;
}

IrVariable source_variable(Unit *unit, LLVMMetadataRef variable)
{
    IrVariable result = {.position.line = LLVMDIVariableGetLine(variable)};
    result.position.file = source_file(unit, LLVMDIVariableGetFile(variable));
    result.name = source_string(unit, variable, DI_VARIABLE_NAME);
    result.type = types_lower(unit, source_child(unit, variable, DI_VARIABLE_TYPE));
    return result;
}
