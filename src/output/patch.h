/* Unified diffs, in the form that both `git apply` and `patch -p1` take. */
#ifndef WHITHER_OUTPUT_PATCH_H
#define WHITHER_OUTPUT_PATCH_H

#include "output/text.h"

/* Appends the changes to the file at the relative path `name`; nothing if there are none. A line
 * ends at a line feed, and all other bytes pass through as they are. */
void patch_add(Text *text, const char *name, GBytes *before, GBytes *after);

#endif
