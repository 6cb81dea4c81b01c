/* Hides the globals that the checks of clang's sanitizers bring: the handlers, their data, and the
 * names of the source files. What stays has the names that it has without checks. */
#include "lower/unit.h"

#include <string.h>

static bool is_literal_struct(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMIsLiteralStruct(type);
}

static bool is_marker_data(LLVMValueRef global)
{
    return !*value_name(global) && is_literal_struct(LLVMGlobalGetValueType(global));
}

/* A string literal of the same text shares the global. Places are a name, a line and a column. */
static bool is_file_name(LLVMValueRef global)
{
    if (!g_str_has_prefix(value_name(global), ".src"))
        return false;
    for (LLVMUseRef use = LLVMGetFirstUse(global); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAConstantStruct(user) || !is_literal_struct(LLVMTypeOf(user)))
            return false;
    }
    return true;
}

/* The number by which LLVM made a name unique, or zero. A module has one counter for all. */
static uint32_t serial_number(LLVMValueRef global)
{
    const char *dot = strrchr(value_name(global), '.');
    guint64 number = 0;
    return dot && g_ascii_string_to_unsigned(dot + 1, 10, 1, UINT32_MAX, &number, NULL)
               ? (uint32_t)number
               : 0;
}

static void renumber(LLVMValueRef global, const IdVec *taken)
{
    uint32_t number = serial_number(global);
    uint32_t earlier = 0;
    while (earlier < taken->count && taken->items[earlier] < number)
        earlier++;
    LLVMLinkage linkage = LLVMGetLinkage(global);
    if (!earlier || (linkage != LLVMPrivateLinkage && linkage != LLVMInternalLinkage))
        return;
    const char *name = value_name(global);
    g_autofree char *plain =
        g_strdup_printf("%.*s.%u", (int)(strrchr(name, '.') - name), name, number - earlier);
    LLVMSetValueName2(global, plain, strlen(plain));
}

void marker_symbols_hide(Unit *unit)
{
    LLVMModuleRef module = unit->module;
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (g_str_has_prefix(value_name(at), "__ubsan_handle_") && LLVMIsDeclaration(at))
            map_put(&unit->hidden, address_key(at), true);
    IdVec taken = {0};
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at)) {
        if (!is_marker_data(at) && !is_file_name(at)) {
            renumber(at, &taken);
            continue;
        }
        map_put(&unit->hidden, address_key(at), true);
        if (serial_number(at))
            vec_push(&taken, serial_number(at));
    }
    vec_free(&taken);
}
