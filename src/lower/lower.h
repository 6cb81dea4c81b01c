/* Turns LLVM's IR into ours. No other layer that the analysis uses knows LLVM. */
#ifndef WHITHER_LOWER_LOWER_H
#define WHITHER_LOWER_LOWER_H

#include "ir/ir.h"

/* `pointer + LOWER_PROBE(number)` is just the pointer, and leaves an IR_PROBE of it. */
#define LOWER_PROBE "__whither_probe"

/* Reads bitcode or textual IR from `path`; messages and positions without debug information say
 * `name`. Damaged bitcode can crash LLVM, so call this in a process of its own. */
IrProgram *lower_file(const char *path, const char *name, GError **error);

typedef enum {
    WARNING_UNREACHABLE, /* Code that clang drops starts here. */
    WARNING_OVERFLOW,    /* Signed arithmetic on constants wraps to `result`. */
} WarningKind;

typedef struct {
    WarningKind kind;
    char *path;
    uint32_t line, column;
    int64_t result;
} Warning;

typedef VEC(Warning) Warnings;

/* The same for bitcode with the checks of clang's sanitizers. They and the compilation's warnings
 * become marks; the rest is what lower_file makes of a compilation without checks. */
IrProgram *lower_marked_file(const char *path, const char *name, const Warnings *warnings,
                             GError **error);

#endif
