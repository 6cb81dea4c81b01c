/* Digests what the user gave, and nothing that whither, clang or the system adds.
 *
 * Stored profiles hold the result, so how it is made must never change. */
#ifndef WHITHER_FRONT_DIGEST_H
#define WHITHER_FRONT_DIGEST_H

#include "front/compile.h"
#include "ir/ir.h"

/* Covers the text of the source and of the project's headers, and the flags that define macros or
 * change the language; no path. `compilation` is zeroed for bitcode. */
uint64_t digest_unit(const Source *source, const Compilation *compilation);

uint64_t digest_program(IrProgram *const *units, uint32_t count);

#endif
