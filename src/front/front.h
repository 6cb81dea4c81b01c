/* From what the user names on the command line to one linked program. */
#ifndef WHITHER_FRONT_FRONT_H
#define WHITHER_FRONT_FRONT_H

#include "ir/ir.h"

typedef struct {
    char **inputs; /* C, .ll and .bc files, compilation databases, and folders that hold one. */
    char **flags;  /* For the compiler; may be null. */
    const char *main_file; /* Which program to take where several files define main. */
    unsigned jobs;
    bool marks;        /* Keep what clang folds away, as IR_MARK. It takes longer. */
    bool ctype_calls;  /* Keep glibc's <ctype.h> from making table look-ups of its functions. */
    bool skips_digest; /* No profile will be matched, so bitcode need not be digested. */
    bool use_cache;
    bool show_progress;
} FrontOptions;

typedef struct {
    unsigned units, compiled, cached;
    unsigned skipped; /* Entries of a database that are not C. */
} FrontStats;

/* Remarks, such as a flag or an entry that was left out, are appended to `notes` as strings. */
IrProgram *front_load(const FrontOptions *options, FrontStats *stats, GPtrArray *notes,
                      GError **error);

/* The same, and sets `*linked` to the Source of each unit, by IrFunction.unit. With these,
 * compile_to_bitcode gives a unit's bitcode again. */
IrProgram *front_load_sources(const FrontOptions *options, FrontStats *stats, GPtrArray *notes,
                              GPtrArray **linked, GError **error);

/* The sources that would be linked. Only their code tells which a `main_file` needs, so with one
 * they are compiled, or taken from the cache. */
GPtrArray *front_sources(const FrontOptions *options, FrontStats *stats, GPtrArray *notes,
                         GError **error);

/* Loads and links exactly these sources, whatever the inputs in `options` are. */
IrProgram *front_link(const GPtrArray *sources, const FrontOptions *options, GPtrArray *notes,
                      GError **error);

#endif
