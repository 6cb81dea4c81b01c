/* Where execution starts, and what code outside the program can reach by name. */
#include "points/analysis.h"

#include "base/error.h"

#include <string.h>

static bool is_function(const IrSymbol *symbol)
{
    return symbol->flags & IR_SYMBOL_FUNCTION;
}

static bool is_exported(const IrSymbol *symbol)
{
    return symbol->linkage != IR_DECLARED && symbol->linkage != IR_STATIC &&
           symbol->linkage != IR_INLINE && !symbol->alias;
}

static bool is_named(const Points *points, const IrSymbol *symbol, const char *name)
{
    return strcmp(ir_text(points->program, symbol->name), name) == 0 ||
           strcmp(ir_text(points->program, symbol->link_name), name) == 0;
}

static bool is_main(const Points *points, const IrSymbol *symbol)
{
    return symbol->function && is_exported(symbol) && is_named(points, symbol, "main");
}

static void escape(Points *points, IrSymbolId id)
{
    Pointer address = {objects_symbol_node(points, id), 0};
    solver_copy(points->solver, escape_node(points), address, points->program->insts.count + id);
}

static void add_handler(Points *points, IrSymbolId id)
{
    points->functions[ir_symbol(points->program, id)->function].handler = true;
    escape(points, id);
}

/* An exported alias makes its target reachable from outside, even a static one. */
static void escape_exported(Points *points, bool functions, uint32_t except)
{
    for (IrSymbolId id = 1; id < points->program->symbols.count; id++) {
        const IrSymbol *symbol = ir_symbol(points->program, id);
        IrSymbolId target = symbol->alias ? symbol->alias : id;
        bool exported = symbol->alias ? symbol->linkage != IR_STATIC : is_exported(symbol);
        if (exported && !(symbol->flags & except) &&
            is_function(ir_symbol(points->program, target)) == functions &&
            !is_main(points, symbol))
            escape(points, target);
    }
}

/* The missing code may use any external variable. It is also the only thing that could call an
 * external function which the program itself never mentions. */
void roots_share_variables(Points *points)
{
    if (points->variables_shared)
        return;
    points->variables_shared = true;
    escape_exported(points, false, 0);
    Bitmap mentioned = ir_mentioned_symbols(points->program, false);
    for (IrSymbolId id = 1; id < points->program->symbols.count; id++) {
        const IrSymbol *symbol = ir_symbol(points->program, id);
        if (is_exported(symbol) && !bitmap_has(&mentioned, id) && !is_main(points, symbol))
            escape(points, id);
    }
    vec_free(&mentioned);
}

/* Code that is loaded at run time can name whatever the dynamic linker can. */
void roots_share_functions(Points *points)
{
    if (points->functions_shared)
        return;
    points->functions_shared = true;
    escape_exported(points, false, IR_SYMBOL_HIDDEN);
    escape_exported(points, true, IR_SYMBOL_HIDDEN);
}

void roots_share_sections(Points *points)
{
    if (points->sections_shared)
        return;
    points->sections_shared = true;
    for (IrSymbolId id = 1; id < points->program->symbols.count; id++)
        if (ir_symbol(points->program, id)->section && !is_function(ir_symbol(points->program, id)))
            escape(points, id);
}

static void call_from_outside(Points *points, IrSymbolId id)
{
    vec_push(&points->unlinked, (CallEdge){points->outside, objects_symbol(points, id)});
}

/* main, and with glibc each constructor, gets the count, the arguments and the environment. */
static void call_from_loader(Points *points, IrSymbolId id)
{
    const ModelMemory *argv = models_memory(points->models, "argv");
    const ModelMemory *environment = models_memory(points->models, "environment");
    Operand arguments[] = {{0},
                           {objects_memory_node(points, argv), 1, 0},
                           {objects_memory_node(points, environment), 1, 0}};
    CallId call = calls_add(points, (Call){0}, arguments, G_N_ELEMENTS(arguments));
    vec_push(&points->unlinked, (CallEdge){call, objects_symbol(points, id)});
}

/* The library calls the program's malloc in place of its own. */
static void add_replacement(Points *points, IrSymbolId id)
{
    const IrSymbol *symbol = ir_symbol(points->program, id);
    if (!symbol->function || !is_exported(symbol))
        return;
    g_autofree char *name =
        g_strconcat("__replaced_", ir_text(points->program, symbol->link_name), NULL);
    const Model *model = models_function(points->models, name);
    if (model)
        library_replace(points, id, model);
}

/* Start-up code in assembly may have put any such function in a vector table. */
static void add_likely_handlers(Points *points)
{
    Bitmap mentioned = ir_mentioned_symbols(points->program, false);
    VEC_EACH(function, &points->program->functions) {
        const IrSymbol *symbol = ir_symbol(points->program, function->symbol);
        if (is_exported(symbol) && !function->parameter_count && !function->result_bits &&
            !bitmap_has(&mentioned, function->symbol) && !is_main(points, symbol))
            add_handler(points, function->symbol);
    }
    vec_free(&mentioned);
}

static void add_implicit_roots(Points *points, IrSymbolId id)
{
    const IrSymbol *symbol = ir_symbol(points->program, id);
    uint32_t at_start = IR_SYMBOL_CONSTRUCTOR | IR_SYMBOL_DESTRUCTOR | IR_SYMBOL_RESOLVER;
    if (symbol->function && (symbol->flags & at_start))
        call_from_loader(points, id);
    if (symbol->function &&
        ((symbol->flags & (IR_SYMBOL_INTERRUPT | IR_SYMBOL_KEPT)) ||
         models_is_interrupt(points->models, ir_text(points->program, symbol->name))))
        add_handler(points, id);
    /* Hardware or start-up code follows the pointers in a vector table. */
    bool table = symbol->section && symbol->relocations.count &&
                 !g_str_has_prefix(ir_text(points->program, symbol->section), ".init_array");
    if (!is_function(symbol) && (table || (symbol->flags & IR_SYMBOL_KEPT)))
        escape(points, id);
}

/* Code that we do not follow ran first: it may have set any variable to any address it took. */
static void forget_initial_state(Points *points)
{
    Bitmap taken = ir_mentioned_symbols(points->program, true);
    for (IrSymbolId id = 1; id < points->program->symbols.count; id++) {
        const IrSymbol *symbol = ir_symbol(points->program, id);
        if (symbol->linkage == IR_DECLARED || symbol->alias)
            continue;
        if (bitmap_has(&taken, id) || (is_exported(symbol) && !is_function(symbol)))
            escape(points, id);
        else if (!is_function(symbol) && !(symbol->flags & IR_SYMBOL_CONSTANT))
            solver_store(points->solver, (Pointer){objects_symbol_node(points, id), 0}, 0,
                         points->token_nodes[CLOUD_UNKNOWN], points->program->insts.count + id);
    }
    vec_free(&taken);
}

/* Sets `*open` for an entry other than main. */
static bool add_entry(Points *points, const char *name, bool *open)
{
    bool found = false;
    for (IrSymbolId id = 1; id < points->program->symbols.count; id++) {
        const IrSymbol *named = ir_symbol(points->program, id);
        IrSymbolId target = named->alias ? named->alias : id;
        const IrSymbol *symbol = ir_symbol(points->program, target);
        if (!symbol->function || !is_named(points, named, name))
            continue;
        found = true;
        *open |= !is_main(points, symbol);
        if (is_main(points, symbol))
            points->main = symbol->function;
        (is_main(points, symbol) ? call_from_loader : call_from_outside)(points, target);
    }
    return found;
}

bool roots_add(Points *points, char **entries, GError **error)
{
    Call outside = {.result = {escape_node(points), 1, 0}};
    points->outside = calls_add(points, outside, NULL, 0);
    solver_call_escaped(points->solver, points->outside);
    for (IrSymbolId id = 1; id < points->program->symbols.count; id++)
        add_replacement(points, id);
    if (!points->hosted && (!entries || !*entries))
        add_likely_handlers(points);
    bool open = false;
    for (char **name = entries; name && *name; name++)
        if (!add_entry(points, *name, &open))
            return fail(error, "--entry %s: the program defines no function of that name", *name);
    points->starts_midway = open;
    if (open)
        forget_initial_state(points);
    if ((!entries || !*entries) && !add_entry(points, "main", &open)) {
        open = true;
        escape_exported(points, false, 0);
        escape_exported(points, true, 0);
    }
    if (open)
        vec_push(&points->assumptions, (Assumption){.kind = ASSUME_OPEN_PROGRAM});
    for (IrSymbolId id = 1; id < points->program->symbols.count; id++)
        add_implicit_roots(points, id);
    return true;
}
