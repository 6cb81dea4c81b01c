/* Runs clang on one C file. */
#ifndef WHITHER_FRONT_COMPILE_H
#define WHITHER_FRONT_COMPILE_H

#include "front/source.h"
#include "front/warnings.h"

/* What a compilation found out besides the bitcode. Paths are as clang spells them. */
typedef struct {
    GPtrArray *rejected; /* Flags that clang does not take. */
    GPtrArray *files;    /* All that it read. */
    GPtrArray *search;   /* The folders where it looks for headers, even missing ones. */
    Warnings warnings;   /* Only from compile_with_checks. */
} Compilation;

void compilation_clear(Compilation *compilation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compilation, compilation_clear)

/* The clang in use: $WHITHER_CLANG, or the one that matches our LLVM. */
const char *compile_clang(void);

/* Writes unoptimised bitcode into `output`, an empty file. Equal sources give equal bitcode, so
 * IrInst.origin stays valid for a second compilation. */
bool compile_to_bitcode(const Source *source, int output, Compilation *compilation, GError **error);

/* The same, with the sanitizers' checks and the warnings that lower_marked_file reads. */
bool compile_with_checks(const Source *source, int output, Compilation *compilation,
                         GError **error);

/* The command for a parser that is to see the source as compile_to_bitcode does, from any current
 * folder. Leaves out the flags in `rejected`, which may be null. */
char **compile_parse_command(const Source *source, const GPtrArray *rejected);

/* A file in memory that has no name, so that nothing is left if we are interrupted. */
int scratch_file(GError **error);

/* All the bytes of an open file, or null. */
GBytes *file_bytes(int file);

#endif
