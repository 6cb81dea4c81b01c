/* Matches declarations with the IR's symbols and variables by name, and locals also by function
 * and line. Where two fit, neither is taken. */
#include "syntax/joined.h"

#define AMBIGUOUS UINT32_MAX

static void add(GHashTable *table, char *key, uint32_t id)
{
    g_hash_table_insert(table, key,
                        GUINT_TO_POINTER(g_hash_table_contains(table, key) ? AMBIGUOUS : id));
}

/* Frees the key. */
static uint32_t find(GHashTable *table, char *key)
{
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(table, key));
    g_free(key);
    return id == AMBIGUOUS ? 0 : id;
}

static char *global_key(bool is_static, uint32_t unit, const char *name)
{
    return is_static ? g_strdup_printf("%u %s", unit, name) : g_strdup(name);
}

static char *local_key(bool is_static, IrSymbolId function, uint32_t line, const char *name)
{
    return g_strdup_printf("%d %u %u %s", is_static, function, line, name);
}

static void list_entities(const IrProgram *program, GHashTable *table)
{
    for (IrSymbolId id = 1; id < program->symbols.count; id++) {
        const IrSymbol *symbol = ir_symbol(program, id);
        const char *name = ir_text(program, symbol->name);
        if (symbol->flags & IR_SYMBOL_STRING)
            continue;
        add(table,
            symbol->owner ? local_key(true, symbol->owner, symbol->position.line, name)
                          : global_key(symbol->linkage == IR_STATIC, symbol->unit, name),
            id);
    }
    VEC_EACH(function, &program->functions) {
        IR_EACH(id, function->variables) {
            const IrVariable *variable = &program->variables.items[id];
            const char *name = ir_text(program, variable->name);
            add(table, local_key(false, function->symbol, variable->position.line, name), id);
        }
    }
}

static bool is_automatic(const SyntaxDecl *decl)
{
    return decl->kind == SYNTAX_PARAMETER ||
           (decl->kind == SYNTAX_VARIABLE && !decl->linkage && decl->storage != SYNTAX_STATIC);
}

IrFunctionId join_function(const SyntaxJoin *join, const SyntaxDecl *definition)
{
    IrFunctionId id = ir_symbol(join->program, syntax_symbol(join, definition))->function;
    return id && ir_function(join->program, id)->unit == definition->unit->index ? id : 0;
}

/* Null unless it is a local of a function that has code. */
static char *key_of_local(const SyntaxJoin *join, const SyntaxDecl *decl)
{
    bool is_variable = decl->kind == SYNTAX_VARIABLE || decl->kind == SYNTAX_PARAMETER;
    if (!is_variable || decl->linkage || !decl->function || !decl->function->body ||
        !join_function(join, decl->function))
        return NULL;
    return local_key(!is_automatic(decl), syntax_symbol(join, decl->function), decl->line,
                     decl->name);
}

static void match_globals(SyntaxJoin *join, const SyntaxUnit *unit, GHashTable *table)
{
    VEC_EACH(each, &unit->decls) {
        const SyntaxDecl *decl = *each;
        if (!decl->linkage || decl->first != decl)
            continue;
        IrSymbolId id =
            find(table, global_key(decl->linkage == SYNTAX_INTERNAL, unit->index, decl->name));
        join->units[unit->index].entities[decl->index] = id;
        bool defines = decl->definition && ir_symbol(join->program, id)->unit == unit->index;
        if (id && (defines || !join->symbol_decls[id]))
            join->symbol_decls[id] = decl->definition ? decl->definition : decl;
    }
}

/* Of two locals with one name on one line, clang may have dropped either. */
static void match_locals(SyntaxJoin *join, const SyntaxUnit *unit, GHashTable *table)
{
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    VEC_EACH(decl, &unit->decls) {
        char *key = key_of_local(join, *decl);
        if (key)
            add(written, key, (*decl)->index);
    }
    GHashTableIter locals;
    void *key = NULL;
    void *index = NULL;
    g_hash_table_iter_init(&locals, written);
    while (g_hash_table_iter_next(&locals, &key, &index)) {
        uint32_t id = GPOINTER_TO_UINT(index) == AMBIGUOUS ? 0 : find(table, g_strdup(key));
        if (!id)
            continue;
        const SyntaxDecl *decl = unit->decls.items[GPOINTER_TO_UINT(index)];
        join->units[unit->index].entities[decl->index] = id;
        (is_automatic(decl) ? join->variable_decls : join->symbol_decls)[id] = decl;
    }
}

void join_entities(SyntaxJoin *join)
{
    const IrProgram *program = join->program;
    g_autoptr(GHashTable) table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    list_entities(program, table);
    join->symbol_decls = arena_new(&join->arena, const SyntaxDecl *, program->symbols.count);
    join->variable_decls = arena_new(&join->arena, const SyntaxDecl *, program->variables.count);
    VEC_EACH(unit, &join->syntax->units) {
        join->units[(*unit)->index].entities =
            arena_new(&join->arena, uint32_t, (*unit)->decls.count);
        match_globals(join, *unit, table);
        match_locals(join, *unit, table);
    }
}

IrSymbolId syntax_symbol(const SyntaxJoin *join, const SyntaxDecl *decl)
{
    return is_automatic(decl) ? 0 : join->units[decl->unit->index].entities[decl->first->index];
}

IrVariableId syntax_variable(const SyntaxJoin *join, const SyntaxDecl *decl)
{
    return is_automatic(decl) ? join->units[decl->unit->index].entities[decl->index] : 0;
}

const SyntaxDecl *syntax_decl_of_symbol(const SyntaxJoin *join, IrSymbolId symbol)
{
    return join->symbol_decls[symbol];
}

const SyntaxDecl *syntax_decl_of_variable(const SyntaxJoin *join, IrVariableId variable)
{
    return join->variable_decls[variable];
}
