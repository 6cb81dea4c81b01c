/* Reads what clang's warnings say about the code that it folds away. */
#ifndef WHITHER_FRONT_WARNINGS_H
#define WHITHER_FRONT_WARNINGS_H

#include "lower/lower.h"

/* `diagnostics` come from a compilation in `directory`. */
Warnings warnings_parse(const char *diagnostics, const char *directory);
void warnings_clear(Warnings *warnings);

#endif
