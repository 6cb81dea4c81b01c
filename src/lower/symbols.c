/* Functions, variables, aliases and ifuncs as symbols. Names that start with "llvm." are no
 * symbols: they are intrinsics, or lists that become flags. */
#include "lower/compat.h"
#include "lower/lower.h"
#include "lower/unit.h"

#include <string.h>

#define DEFAULT_PRIORITY 65535
#define M68K_INTERRUPT_CONVENTION 101

static IrSymbol *symbol_at(const Unit *unit, IrSymbolId id)
{
    return &unit->program->symbols.items[id];
}

static IrLinkage linkage_of(LLVMValueRef global)
{
    switch (LLVMGetLinkage(global)) {
    case LLVMAvailableExternallyLinkage:
        return IR_INLINE;
    case LLVMLinkOnceAnyLinkage:
    case LLVMLinkOnceODRLinkage:
    case LLVMWeakAnyLinkage:
    case LLVMWeakODRLinkage:
        return IR_WEAK;
    case LLVMCommonLinkage:
        return IR_TENTATIVE;
    case LLVMInternalLinkage:
    case LLVMPrivateLinkage:
        return IR_STATIC;
    default:
        return LLVMIsDeclaration(global) ? IR_DECLARED : IR_STRONG;
    }
}

/* Returns null for LLVM's own names. The pointer lasts until the next symbol is added. */
static IrSymbol *add_symbol(Unit *unit, LLVMValueRef global)
{
    const char *name = value_name(global);
    if (g_str_has_prefix(name, "llvm.") || g_str_equal(name, LOWER_PROBE) ||
        map_get(&unit->hidden, address_key(global)))
        return NULL;
    name += *name == '\1'; /* This only says that the target adds no prefix. */
    IrSymbol symbol = {.linkage = linkage_of(global), .position.file = unit->input};
    symbol.name = symbol.link_name = unit_text(unit, name, strlen(name));
    const char *section = LLVMIsAGlobalAlias(global) ? NULL : LLVMGetSection(global);
    if (section)
        symbol.section = unit_text(unit, section, strlen(section));
    if (LLVMGetLinkage(global) == LLVMExternalWeakLinkage)
        symbol.flags |= IR_SYMBOL_OPTIONAL;
    if (LLVMGetVisibility(global) == LLVMHiddenVisibility)
        symbol.flags |= IR_SYMBOL_HIDDEN;
    if (LLVMGetTypeKind(LLVMGlobalGetValueType(global)) == LLVMFunctionTypeKind)
        symbol.flags |= IR_SYMBOL_FUNCTION;

    IrSymbolId id = unit->program->symbols.count;
    vec_push(&unit->program->symbols, symbol);
    map_put(&unit->symbols, address_key(global), id);
    if (symbol.link_name)
        map_put(&unit->symbols_by_name, symbol.link_name, id);
    return symbol_at(unit, id);
}

static IrSymbolId find_by_name(const Unit *unit, const char *name, size_t length)
{
    return map_get(&unit->symbols_by_name, unit_find_text(unit, name, length));
}

/* ---- Functions ---- */

static bool has_string_attribute(LLVMValueRef function, const char *name)
{
    return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name,
                                         (unsigned)strlen(name)) != NULL;
}

static bool is_interrupt(LLVMValueRef function)
{
    switch (LLVMGetFunctionCallConv(function)) {
    case LLVMX86INTRCallConv:
    case LLVMMSP430INTRCallConv:
    case LLVMAVRINTRCallConv:
    case LLVMAVRSIGNALCallConv:
    case M68K_INTERRUPT_CONVENTION:
        return true;
    default:
        return has_string_attribute(function, "interrupt") ||
               has_string_attribute(function, "signal");
    }
}

/* As in `long f();`, which debug information describes as taking no arguments. */
static bool lacks_prototype(LLVMValueRef function)
{
    return LLVMIsDeclaration(function) && !LLVMCountParams(function) &&
           LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function));
}

static void add_function(Unit *unit, LLVMValueRef function)
{
    IrSymbol *symbol = add_symbol(unit, function);
    if (!symbol)
        return;
    if (is_interrupt(function))
        symbol->flags |= IR_SYMBOL_INTERRUPT;
    if (LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                    unit->attributes.no_return))
        symbol->flags |= IR_SYMBOL_NORETURN;
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    if (!subprogram)
        return;
    /* Static locals find their owner by its subprogram. */
    map_put(&unit->symbols, address_key(subprogram), symbols_find(unit, function));
    IrText name = source_string(unit, subprogram, DI_SUBPROGRAM_NAME);
    symbol->name = name ? name : symbol->name;
    if (!lacks_prototype(function))
        symbol->type = types_lower(unit, source_child(unit, subprogram, DI_SUBPROGRAM_TYPE));
    symbol->position.file = source_file(unit, LLVMDIScopeGetFile(subprogram));
    symbol->position.line = LLVMDISubprogramGetLine(subprogram);
    if (symbol->linkage == IR_DECLARED && unit->program->files.items[symbol->position.file].system)
        symbol->flags |= IR_SYMBOL_SYSTEM;
}

/* ---- Variables ---- */

/* Null if there is none, or if the optimiser kept only a part of the variable here. */
static LLVMMetadataRef debug_variable(const Unit *unit, LLVMValueRef global)
{
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMMetadataRef variable = NULL;
    for (unsigned i = 0; i < count && !variable; i++) {
        LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
        if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind &&
            LLVMDIGlobalVariableExpressionGetExpression(node) == unit->empty_expression)
            variable = LLVMDIGlobalVariableExpressionGetVariable(node);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return variable;
}

static bool is_string(LLVMValueRef global)
{
    static const char *const prefixes[] = {".str",      ".src",          "str",
                                           "__func__.", "__FUNCTION__.", "__PRETTY_FUNCTION__."};
    if (LLVMGetLinkage(global) != LLVMPrivateLinkage)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(value_name(global), prefixes[i]))
            return true;
    return false;
}

static uint32_t variable_flags(LLVMValueRef global)
{
    uint32_t flags = 0;
    if (LLVMIsGlobalConstant(global))
        flags |= IR_SYMBOL_CONSTANT;
    if (LLVMIsThreadLocal(global))
        flags |= IR_SYMBOL_THREAD_LOCAL;
    if (LLVMGetLinkage(global) == LLVMPrivateLinkage || *value_name(global) == '.')
        flags |= IR_SYMBOL_UNNAMED;
    if (is_string(global))
        flags |= IR_SYMBOL_STRING;
    return flags;
}

/* Without debug information, clang's name for a static local still says "function.variable". */
static void name_static_local(Unit *unit, IrSymbol *symbol, const char *name)
{
    const char *dot = strchr(name, '.');
    if (!dot || g_ascii_isdigit(dot[1]))
        return;
    IrSymbolId owner = find_by_name(unit, name, (size_t)(dot - name));
    if (symbol_at(unit, owner)->flags & IR_SYMBOL_FUNCTION) {
        symbol->owner = owner;
        symbol->name = unit_text(unit, dot + 1, strcspn(dot + 1, "."));
    }
}

static IrLayout layout_of(Unit *unit, LLVMTypeRef type)
{
    IrLayout layout = {.array = LLVMGetTypeKind(type) == LLVMArrayTypeKind};
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    layout.element_size = (uint32_t)MIN(unit_size_of(unit, type), UINT32_MAX);
    layout.element_class = LLVMGetTypeKind(type) == LLVMStructTypeKind || !layout.element_size
                               ? IR_BYTES
                               : unit_shape_of(unit, type).class;
    return layout;
}

static void add_variable(Unit *unit, LLVMValueRef global)
{
    IrSymbol *symbol = add_symbol(unit, global);
    if (!symbol)
        return;
    symbol->flags |= variable_flags(global);
    symbol->size = unit_size_of(unit, LLVMGlobalGetValueType(global));
    symbol->layout = layout_of(unit, LLVMGlobalGetValueType(global));
    LLVMMetadataRef node = debug_variable(unit, global);
    if (!node) {
        if (symbol->linkage == IR_STATIC && !(symbol->flags & IR_SYMBOL_UNNAMED))
            name_static_local(unit, symbol, value_name(global));
        return;
    }
    IrVariable variable = source_variable(unit, node);
    symbol->name = variable.name ? variable.name : symbol->name;
    symbol->type = variable.type;
    symbol->position = variable.position;
    LLVMMetadataRef subprogram = source_subprogram(unit, LLVMDIVariableGetScope(node));
    symbol->owner = map_get(&unit->symbols, address_key(subprogram));
}

/* ---- What symbols say about each other ---- */

/* Zero unless the constant is a symbol's own address. */
static IrSymbolId symbol_under_casts(const Unit *unit, LLVMValueRef constant)
{
    while (LLVMIsAConstantExpr(constant) && (LLVMGetConstOpcode(constant) == LLVMBitCast ||
                                             LLVMGetConstOpcode(constant) == LLVMAddrSpaceCast))
        constant = LLVMGetOperand(constant, 0);
    return symbols_find(unit, constant);
}

static void mark(Unit *unit, IrSymbolId id, uint32_t flag)
{
    if (id)
        symbol_at(unit, id)->flags |= flag;
}

/* A function may be listed twice; the constructor's priority is the one that matters. */
static void mark_with_priority(Unit *unit, IrSymbolId id, uint32_t flag, uint32_t priority)
{
    if (id && !(symbol_at(unit, id)->flags & IR_SYMBOL_CONSTRUCTOR))
        symbol_at(unit, id)->priority = priority;
    mark(unit, id, flag);
}

/* Items are addresses, or structs of a priority and an address. */
static void mark_listed(Unit *unit, const char *list_name, uint32_t flag)
{
    LLVMValueRef global = LLVMGetNamedGlobal(unit->module, list_name);
    LLVMValueRef list = global ? LLVMGetInitializer(global) : NULL;
    uint64_t count = list ? element_count(LLVMTypeOf(list)) : 0;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef item = LLVMGetAggregateElement(list, i);
        int64_t priority = 0;
        if (LLVMIsAConstantStruct(item) &&
            constant_number(LLVMGetAggregateElement(item, 0), &priority))
            mark_with_priority(unit, symbol_under_casts(unit, LLVMGetAggregateElement(item, 1)),
                               flag, (uint32_t)priority);
        else
            mark(unit, symbol_under_casts(unit, item), flag);
    }
}

/* The start-up code calls the functions whose addresses are in certain sections. */
static void mark_section_entries(Unit *unit, const IrSymbol *table)
{
    static const struct {
        const char *name;
        uint32_t flag, priority;
        bool counts_down;
    } sections[] = {
        {".preinit_array", IR_SYMBOL_CONSTRUCTOR, 0, false},
        {".init_array", IR_SYMBOL_CONSTRUCTOR, DEFAULT_PRIORITY, false},
        {".fini_array", IR_SYMBOL_DESTRUCTOR, DEFAULT_PRIORITY, false},
        {".ctors", IR_SYMBOL_CONSTRUCTOR, DEFAULT_PRIORITY, true},
        {".dtors", IR_SYMBOL_DESTRUCTOR, DEFAULT_PRIORITY, true},
    };
    const char *section = ir_text(unit->program, table->section);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        if (!g_str_has_prefix(section, sections[i].name))
            continue;
        const char *suffix = section + strlen(sections[i].name);
        uint32_t priority = sections[i].priority;
        guint64 number = 0;
        if (*suffix == '.' &&
            g_ascii_string_to_unsigned(suffix + 1, 10, 0, DEFAULT_PRIORITY, &number, NULL))
            priority = (uint32_t)(sections[i].counts_down ? DEFAULT_PRIORITY - number : number);
        IR_EACH(at, table->relocations) {
            IrSymbolId target = unit->program->relocations.items[at].target;
            if (symbol_at(unit, target)->flags & IR_SYMBOL_FUNCTION)
                mark_with_priority(unit, target, sections[i].flag, priority);
        }
    }
}

static bool is_word_character(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '.' ||
           (unsigned char)character >= 0x80;
}

void symbols_named_by(const Unit *unit, const char *text, size_t length, IdVec *found)
{
    for (size_t start = 0, end = 0; start < length; start = ++end) {
        while (end < length && is_word_character(text[end]))
            end++;
        IrSymbolId id = find_by_name(unit, text + start, end - start);
        if (!id && text[start] == '_') /* Some targets put this before every C name. */
            id = find_by_name(unit, text + start + 1, end - start - 1);
        if (id)
            vec_push(found, id);
    }
    ids_sort_unique(found);
}

static void mark_named_by_assembly(Unit *unit)
{
    size_t length = 0;
    const char *text = LLVMGetModuleInlineAsm(unit->module, &length);
    IdVec named = {0};
    symbols_named_by(unit, text, length, &named);
    VEC_EACH(id, &named)
        mark(unit, *id, IR_SYMBOL_KEPT);
    vec_free(&named);
}

static void resolve_alias(Unit *unit, LLVMValueRef alias)
{
    IrSymbolId id = symbols_find(unit, alias);
    IrSymbolId target = symbol_under_casts(unit, LLVMAliasGetAliasee(alias));
    if (!id || !target) {
        unit_refuse(unit, "an alias for a part of an object is not supported");
        return;
    }
    symbol_at(unit, id)->alias = target;
    symbol_at(unit, id)->position = symbol_at(unit, target)->position;
}

static void lower_initial_value(Unit *unit, LLVMValueRef global)
{
    IrSymbolId id = symbols_find(unit, global);
    LLVMValueRef initializer = LLVMGetInitializer(global);
    if (!id || !initializer)
        return;
    image_lower(unit, id, initializer);
    if (symbol_at(unit, id)->section)
        mark_section_entries(unit, symbol_at(unit, id));
}

void symbols_lower(Unit *unit)
{
    LLVMModuleRef module = unit->module;
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        add_function(unit, at);
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        add_variable(unit, at);
    for (LLVMValueRef at = LLVMGetFirstGlobalAlias(module); at; at = LLVMGetNextGlobalAlias(at))
        add_symbol(unit, at);
    for (LLVMValueRef at = LLVMGetFirstGlobalIFunc(module); at; at = LLVMGetNextGlobalIFunc(at)) {
        add_symbol(unit, at);
        mark(unit, symbol_under_casts(unit, LLVMGetGlobalIFuncResolver(at)), IR_SYMBOL_RESOLVER);
    }

    for (LLVMValueRef at = LLVMGetFirstGlobalAlias(module); at; at = LLVMGetNextGlobalAlias(at))
        resolve_alias(unit, at);
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        lower_initial_value(unit, at);
    mark_listed(unit, "llvm.global_ctors", IR_SYMBOL_CONSTRUCTOR);
    mark_listed(unit, "llvm.global_dtors", IR_SYMBOL_DESTRUCTOR);
    mark_listed(unit, "llvm.used", IR_SYMBOL_KEPT);
    mark_listed(unit, "llvm.compiler.used", IR_SYMBOL_KEPT);
    mark_named_by_assembly(unit);
}
