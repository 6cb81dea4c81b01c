/* The part of a program that the user asks about. */
#ifndef WHITHER_CLIENTS_FILTER_H
#define WHITHER_CLIENTS_FILTER_H

#include "base/idset.h"
#include "facts/names.h"

/* What is null or zero selects everything. */
typedef struct {
    char *file; /* A path, or its last parts. */
    uint32_t line;
    char *function;
} FilterOptions;

typedef struct {
    const IrProgram *program;
    const FilterOptions *options;
    Bitmap files, functions;
} Filter;

/* Fails on a file or function that the program does not have. Clear the filter either way. */
bool filter_start(Filter *filter, const IrProgram *program, Names *names,
                  const FilterOptions *options, GError **error);
void filter_clear(Filter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Filter, filter_clear)

bool filter_has_function(const Filter *filter, IrFunctionId function);
bool filter_has(const Filter *filter, IrValue inst);

/* For what may lie in no function. */
bool filter_has_position(const Filter *filter, IrPosition position);

/* Whether the user may mean this symbol by `name`: as written, as linked, or as we print it. */
bool filter_means_symbol(const IrProgram *program, Names *names, IrSymbolId symbol,
                         const char *name);

#endif
