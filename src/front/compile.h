/* Runs clang on one C file. */
#ifndef WHITHER_FRONT_COMPILE_H
#define WHITHER_FRONT_COMPILE_H

#include "front/scratch.h"
#include "front/server.h"
#include "front/source.h"
#include "front/warnings.h"

/* What a compilation found out besides the bitcode. Paths are as clang spells them. */
typedef struct {
    GPtrArray *rejected; /* Flags that clang does not take. */
    GPtrArray *files;    /* All that it read. */
    GPtrArray *search;   /* The folders where it looks for headers, even missing ones. */
    Warnings warnings;   /* Only with CompileOptions.checks. */
} Compilation;

void compilation_clear(Compilation *compilation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compilation, compilation_clear)

/* The clang in use: $WHITHER_CLANG, or the one that matches our LLVM. */
const char *compile_clang(void);

/* Writes unoptimised bitcode into `output`, an empty file. Equal sources give equal bitcode, so
 * IrInst.origin stays valid for a second compilation. */
bool compile_to_bitcode(const Source *source, int output, Compilation *compilation, GError **error);

typedef struct {
    bool checks;          /* Add those checks and warnings that lower_marked_file reads. */
    const Server *server; /* May be null. */
    bool ctype_calls;     /* See FrontOptions. */
} CompileOptions;

bool compile_unit(const Source *source, CompileOptions options, int output,
                  Compilation *compilation, GError **error);

/* Null where clang is not the one that we know. */
Server *compile_start_server(void);

/* The command for a parser that is to see the source as compile_to_bitcode does, from any current
 * folder. Leaves out the flags in `rejected`, which may be null. */
char **compile_parse_command(const Source *source, const GPtrArray *rejected);

#endif
