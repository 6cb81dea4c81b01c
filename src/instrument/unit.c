/* Matches a module's globals with the linked program's symbols, and lists them for the runtime. */
#include "instrument/unit.h"

#include "hooks.h"
#include "ir/fingerprint.h"
#include "ir/identity.h"

#include <llvm-c/DebugInfo.h>

G_STATIC_ASSERT(IR_FINGERPRINT_SIZE == PROFILE_FINGERPRINT_SIZE);
G_STATIC_ASSERT(sizeof(IrIdentity) == sizeof(ProfileName));

typedef struct {
    LLVMValueRef value;
    IrSymbolId id;
} Match;

typedef VEC(Match) Matches;

LLVMValueRef probed_call(Probed *unit, const char *name, LLVMTypeRef result,
                         LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef types[5];
    g_assert(count <= G_N_ELEMENTS(types));
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (!function)
        function = LLVMAddFunction(unit->module, name, type);
    return LLVMBuildCall2(unit->builder, type, function, arguments, count, "");
}

LLVMValueRef probed_global(Probed *unit, LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobal(unit->module, LLVMTypeOf(value), "whither.table");
    LLVMSetInitializer(global, value);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetAlignment(global, sizeof(uint64_t));
    return global;
}

/* The symbols that this unit can name, by link name. */
static GHashTable *visible_symbols(const Probed *unit)
{
    GHashTable *symbols = g_hash_table_new(g_str_hash, g_str_equal);
    for (IrSymbolId id = 1; id < unit->program->symbols.count; id++) {
        const IrSymbol *symbol = ir_symbol(unit->program, id);
        char *name = (char *)ir_text(unit->program, symbol->link_name);
        bool visible = symbol->linkage == IR_STATIC ? symbol->unit == unit->index
                                                    : !g_hash_table_contains(symbols, name);
        if (visible && *name)
            g_hash_table_insert(symbols, name, GUINT_TO_POINTER(id));
    }
    return symbols;
}

static bool is_only_called(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsACallInst(user) || LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1) != use)
            return false;
    }
    return true;
}

/* A symbol belongs to the unit whose definition won. One of a library belongs to each unit that
 * uses its address: libraries give several functions the same one. */
static void match(const Probed *unit, GHashTable *symbols, LLVMValueRef value, Matches *matches)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    IrSymbolId id = GPOINTER_TO_UINT(g_hash_table_lookup(symbols, name + (*name == '\1')));
    const IrSymbol *symbol = ir_symbol(unit->program, id);
    if (id && !symbol->alias &&
        (symbol->linkage == IR_DECLARED ? !is_only_called(value) : symbol->unit == unit->index))
        vec_push(matches, (Match){value, id});
}

static Matches match_all(const Probed *unit)
{
    g_autoptr(GHashTable) symbols = visible_symbols(unit);
    Matches matches = {0};
    for (LLVMValueRef at = LLVMGetFirstGlobal(unit->module); at; at = LLVMGetNextGlobal(at))
        match(unit, symbols, at, &matches);
    for (LLVMValueRef at = LLVMGetFirstFunction(unit->module); at; at = LLVMGetNextFunction(at))
        match(unit, symbols, at, &matches);
    return matches;
}

static bool is_thread_local(Match match)
{
    return LLVMIsAGlobalVariable(match.value) && LLVMIsThreadLocal(match.value);
}

static void list_symbols(Probed *unit, const Matches *matches)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    VEC_EACH(match, matches) {
        bool is_function = LLVMIsAFunction(match->value) != NULL;
        uint64_t size = is_function ? 1 : ir_symbol(unit->program, match->id)->size;
        if (!size || is_thread_local(*match))
            continue;
        LLVMValueRef fields[] = {
            match->value,
            probed_word(unit, size),
            probed_half(unit, is_function ? PROFILE_FUNCTION : PROFILE_GLOBAL),
            probed_half(unit, match->id),
        };
        g_ptr_array_add(rows, LLVMConstStructInContext(unit->context, fields, 4, false));
    }
    if (!rows->len)
        return;
    LLVMValueRef *values = (LLVMValueRef *)rows->pdata;
    LLVMValueRef table = LLVMConstArray2(LLVMTypeOf(values[0]), values, rows->len);
    LLVMSetSection(probed_global(unit, table), HOOK_SYMBOLS);
}

/* Their addresses differ between threads, so each thread runs a function that tells them. */
static void list_thread_locals(Probed *unit, const Matches *matches)
{
    LLVMValueRef function = NULL;
    VEC_EACH(match, matches) {
        if (!is_thread_local(*match))
            continue;
        if (!function) {
            function = LLVMAddFunction(unit->module, "whither.thread_locals",
                                       LLVMFunctionType(unit->nothing, NULL, 0, false));
            LLVMSetLinkage(function, LLVMInternalLinkage);
            LLVMPositionBuilderAtEnd(unit->builder,
                                     LLVMAppendBasicBlockInContext(unit->context, function, ""));
        }
        HOOK(unit, "thread_local", match->value,
             probed_word(unit, ir_symbol(unit->program, match->id)->size),
             probed_word(unit, match->id));
    }
    if (!function)
        return;
    LLVMBuildRetVoid(unit->builder);
    LLVMSetSection(probed_global(unit, function), HOOK_THREAD_LOCALS);
}

static void define_blank_file(const Probed *unit)
{
    IrIdentities names = ir_identities(unit->program);
    ProfileIndex index = {unit->program->source_digest, names.count,
                          .features = PROFILE_HAS_OUTCOMES};
    size_t size = names.count * sizeof(ProfileName);
    ProfileHeader header = {.magic = PROFILE_MAGIC,
                            .version = PROFILE_VERSION,
                            .index = sizeof header,
                            .used = sizeof header + sizeof index + size};
    ir_fingerprint(unit->program, header.fingerprint);
    g_autoptr(GString) file = g_string_new_len((const char *)&header, sizeof header);
    g_string_append_len(file, (const char *)&index, sizeof index);
    g_string_append_len(file, (const char *)names.items, (gssize)size);
    vec_free(&names);

    LLVMValueRef bytes = LLVMConstStringInContext2(unit->context, file->str, file->len, true);
    LLVMValueRef global = LLVMAddGlobal(unit->module, LLVMTypeOf(bytes), "whither_blank_file");
    LLVMSetInitializer(global, bytes);
    LLVMSetGlobalConstant(global, true);
    LLVMSetAlignment(global, sizeof(uint64_t));
}

/* A resolver runs before the runtime is set up, and a naked function has no frame. */
static bool can_record(const IrSymbol *symbol, LLVMValueRef function)
{
    unsigned naked = LLVMGetEnumAttributeKindForName("naked", sizeof "naked" - 1);
    return symbol->function && !(symbol->flags & IR_SYMBOL_RESOLVER) &&
           !LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, naked);
}

static void prepare(Probed *unit, Match match)
{
    const IrSymbol *symbol = ir_symbol(unit->program, match.id);
    if (LLVMIsDeclaration(match.value))
        return;
    /* The linker must not merge equal literals, which are different objects to the analysis. */
    LLVMSetUnnamedAddress(match.value, LLVMNoUnnamedAddr);
    /* No unit has an external definition of this inline function, so this one has to serve. */
    if (symbol->linkage == IR_INLINE) {
        LLVMSetLinkage(match.value, LLVMWeakAnyLinkage);
        LLVMSetVisibility(match.value, LLVMHiddenVisibility);
    }
    if (LLVMIsAFunction(match.value) && can_record(symbol, match.value))
        function_instrument(unit, match.value, symbol->function);
}

void unit_instrument(const IrProgram *program, uint32_t index, LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    Probed unit = {
        .program = program,
        .index = index,
        .module = module,
        .context = context,
        .builder = LLVMCreateBuilderInContext(context),
        .nothing = LLVMVoidTypeInContext(context),
        .byte = LLVMInt8TypeInContext(context),
        .half = LLVMInt32TypeInContext(context),
        .word = LLVMInt64TypeInContext(context),
        .pointer = LLVMPointerTypeInContext(context, 0),
    };
    /* Origins do not count debug intrinsics. */
    LLVMStripModuleDebugInfo(module);
    /* Units are compiled with common symbols, but an alias needs a real definition. */
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias;
         alias = LLVMGetNextGlobalAlias(alias)) {
        LLVMValueRef target = LLVMIsAGlobalVariable(LLVMAliasGetAliasee(alias));
        if (target && LLVMGetLinkage(target) == LLVMCommonLinkage)
            LLVMSetLinkage(target, LLVMExternalLinkage);
    }
    Matches matches = match_all(&unit);
    VEC_EACH(match, &matches)
        prepare(&unit, *match);
    list_symbols(&unit, &matches);
    list_thread_locals(&unit, &matches);
    if (index == 0)
        define_blank_file(&unit);
    vec_free(&matches);
    LLVMDisposeBuilder(unit.builder);
}
