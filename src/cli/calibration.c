/* Clang folds a constant's value into the code, whatever it is asked. So the program is compiled
 * once more without the word `const`, and all other constants are then marked as such again. */
#include "cli/calibration.h"

#include "base/error.h"
#include "facts/names.h"

static char **with_flag(char **flags, const char *flag)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    if (flags)
        g_strv_builder_addv(all, (const char **)flags);
    g_strv_builder_add(all, flag);
    return g_strv_builder_end(all);
}

void calibration_prepare(FrontOptions *options)
{
    g_auto(GStrv) given = options->flags;
    options->flags = with_flag(given, "-fkeep-static-consts");
}

static bool is_constant(const IrSymbol *symbol)
{
    return (symbol->flags & IR_SYMBOL_CONSTANT) && !(symbol->flags & IR_SYMBOL_UNNAMED);
}

static bool find_constants(const IrProgram *program, char **patterns, GHashTable *kept,
                           GHashTable *chosen, GError **error)
{
    g_autoptr(Names) names = names_new(program, NULL);
    for (IrSymbolId id = 1; id < program->symbols.count; id++)
        if (is_constant(ir_symbol(program, id)))
            g_hash_table_add(kept, g_strdup(names_symbols(names)[id]));
    g_autofree char *joined = g_strjoinv(",", patterns);
    g_auto(GStrv) list = g_strsplit(joined, ",", 0);
    for (char **pattern = list; *pattern; pattern++) {
        bool found = false;
        for (IrSymbolId id = 1; id < program->symbols.count; id++) {
            const char *name = names_symbols(names)[id];
            if (g_pattern_match_simple(g_strstrip(*pattern), name) &&
                is_constant(ir_symbol(program, id))) {
                g_hash_table_remove(kept, name);
                g_hash_table_add(chosen, g_strdup(name));
                found = true;
            }
        }
        if (!found)
            return fail(error, "--calibration: '%s' names no constant variable", *pattern);
    }
    return true;
}

IrProgram *calibration_load(const IrProgram *first, const FrontOptions *options, char **patterns,
                            GError **error)
{
    g_autoptr(GHashTable) kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) chosen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!find_constants(first, patterns, kept, chosen, error))
        return NULL;
    g_auto(GStrv) flags = with_flag(options->flags, "-Dconst=");
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    FrontOptions again = *options;
    again.flags = flags;
    g_autoptr(IrProgram) program = front_load(&again, &(FrontStats){0}, notes, error);
    if (!program) {
        g_prefix_error(error, "--calibration compiles without `const`, which fails here; declare "
                              "the data `const volatile` instead: ");
        return NULL;
    }
    g_autoptr(Names) names = names_new(program, NULL);
    for (IrSymbolId id = 1; id < program->symbols.count; id++) {
        IrSymbol *symbol = &program->symbols.items[id];
        const char *name = names_symbols(names)[id];
        if (is_constant(symbol) && g_hash_table_contains(chosen, name)) {
            fail(error, "--calibration: %s needs C source, not LLVM code", name);
            return NULL;
        }
        if (g_hash_table_contains(kept, name))
            symbol->flags |= IR_SYMBOL_CONSTANT;
    }
    return g_steal_pointer(&program);
}
