/* The front end's steps in order: list the sources, load each, choose a program, link it. */
#include "front/front.h"

#include "front/choose.h"
#include "front/digest.h"
#include "front/inputs.h"
#include "front/source.h"
#include "front/workers.h"
#include "ir/link.h"

/* Leaves the chosen units at the front of `units`, and only their sources in `sources`. */
static void keep_chosen(GPtrArray *sources, IrProgram **units, const bool *chosen)
{
    guint count = sources->len;
    guint kept = 0;
    for (guint i = 0; i < count; i++) {
        if (chosen[i]) {
            units[kept++] = units[i];
        } else {
            ir_program_free(units[i]);
            g_ptr_array_remove_index(sources, kept);
        }
    }
}

static IrProgram *link_units(const GPtrArray *sources, IrProgram **units, GError **error)
{
    g_autofree const char **names = g_new(const char *, sources->len);
    for (guint i = 0; i < sources->len; i++)
        names[i] = ((const Source *)sources->pdata[i])->name;
    uint64_t digest = digest_program(units, sources->len);
    IrProgram *program = ir_link(units, names, sources->len, error);
    if (program)
        program->source_digest = digest;
    return program;
}

/* Sets `*units` to those of the sources that it returns. */
static GPtrArray *load_chosen(const FrontOptions *options, FrontStats *stats, GPtrArray *notes,
                              IrProgram ***units, GError **error)
{
    *stats = (FrontStats){0};
    g_autoptr(GPtrArray) sources = inputs_collect(options, stats, notes, error);
    *units = sources ? workers_load(sources, options, stats, notes, error) : NULL;
    if (!*units)
        return NULL;
    g_autofree bool *chosen = g_new0(bool, sources->len);
    bool ok = choose_units(sources, *units, options->main_file, chosen, notes, error);
    keep_chosen(sources, *units, chosen);
    stats->units = sources->len;
    return ok ? g_steal_pointer(&sources) : NULL;
}

IrProgram *front_load_sources(const FrontOptions *options, FrontStats *stats, GPtrArray *notes,
                              GPtrArray **linked, GError **error)
{
    g_autofree IrProgram **units = NULL;
    g_autoptr(GPtrArray) sources = load_chosen(options, stats, notes, &units, error);
    IrProgram *program = sources ? link_units(sources, units, error) : NULL;
    if (program && linked)
        *linked = g_steal_pointer(&sources);
    return program;
}

GPtrArray *front_sources(const FrontOptions *options, FrontStats *stats, GPtrArray *notes,
                         GError **error)
{
    *stats = (FrontStats){0};
    if (!options->main_file)
        return inputs_collect(options, stats, notes, error);
    g_autofree IrProgram **units = NULL;
    GPtrArray *sources = load_chosen(options, stats, notes, &units, error);
    for (guint i = 0; sources && i < sources->len; i++)
        ir_program_free(units[i]);
    return sources;
}

IrProgram *front_load(const FrontOptions *options, FrontStats *stats, GPtrArray *notes,
                      GError **error)
{
    return front_load_sources(options, stats, notes, NULL, error);
}

IrProgram *front_link(const GPtrArray *sources, const FrontOptions *options, GPtrArray *notes,
                      GError **error)
{
    FrontStats stats = {0};
    g_autofree IrProgram **units = workers_load(sources, options, &stats, notes, error);
    return units ? link_units(sources, units, error) : NULL;
}
