/* A name that fits several files or functions selects them all. */
#include "clients/filter.h"

#include "base/error.h"

#include <stdlib.h>

static bool select_files(Filter *filter, const char *name, GError **error)
{
    const IrProgram *program = filter->program;
    g_autofree char *real = realpath(name, NULL);
    g_autofree char *tail = g_strconcat("/", name, NULL);
    bool found = false;
    for (int by_tail = 0; by_tail <= 1 && !found; by_tail++) {
        for (IrFileId file = 1; file < program->files.count; file++) {
            const char *path = ir_text(program, program->files.items[file].path);
            g_autofree char *resolved = realpath(path, NULL);
            if (by_tail ? g_str_has_suffix(path, tail)
                        : g_str_equal(path, name) || (real && !g_strcmp0(real, resolved))) {
                bitmap_add(&filter->files, file);
                found = true;
            }
        }
    }
    return found || fail(error, "the program has no code from a file '%s'", name);
}

bool filter_means_symbol(const IrProgram *program, Names *names, IrSymbolId symbol,
                         const char *name)
{
    return g_str_equal(name, ir_text(program, ir_symbol(program, symbol)->name)) ||
           g_str_equal(name, ir_text(program, ir_symbol(program, symbol)->link_name)) ||
           g_str_equal(name, names_symbols(names)[symbol]);
}

static bool select_functions(Filter *filter, Names *names, const char *name, GError **error)
{
    const IrProgram *program = filter->program;
    bool found = false;
    for (IrFunctionId function = 1; function < program->functions.count; function++) {
        if (filter_means_symbol(program, names, ir_function(program, function)->symbol, name)) {
            bitmap_add(&filter->functions, function);
            found = true;
        }
    }
    return found || fail(error, "the program defines no function '%s'", name);
}

bool filter_start(Filter *filter, const IrProgram *program, Names *names,
                  const FilterOptions *options, GError **error)
{
    *filter = (Filter){program, .options = options};
    return (!options->file || select_files(filter, options->file, error)) &&
           (!options->function || select_functions(filter, names, options->function, error));
}

void filter_clear(Filter *filter)
{
    vec_free(&filter->files);
    vec_free(&filter->functions);
}

bool filter_has_function(const Filter *filter, IrFunctionId function)
{
    return !filter->options->function || bitmap_has(&filter->functions, function);
}

bool filter_has_position(const Filter *filter, IrPosition position)
{
    const FilterOptions *options = filter->options;
    return (!options->file || bitmap_has(&filter->files, position.file)) &&
           (!options->line || position.line == options->line);
}

bool filter_has(const Filter *filter, IrValue inst)
{
    return filter_has_position(filter, ir_inst(filter->program, inst)->position) &&
           filter_has_function(filter, ir_function_of(filter->program, inst));
}
