/* Changes to the bytes of one file, and the layout that new text takes from its surroundings. */
#ifndef WHITHER_RESOLVE_EDITS_H
#define WHITHER_RESOLVE_EDITS_H

#include "syntax/syntax.h"

typedef struct {
    uint32_t begin, end;
    const char *text; /* Not owned. */
} Edit;

typedef VEC(Edit) Edits;

void edits_replace(Edits *edits, SyntaxRange range, const char *text);
void edits_insert(Edits *edits, uint32_t offset, const char *text);

/* Takes the whole line if nothing else is on it, not even a comment. */
void edits_remove_statement(Edits *edits, SyntaxRange range);

/* Removes from a list with commas. `if_empty` is what stands for no items. */
void edits_remove_items(Edits *edits, const SyntaxRange *items, const bool *gone, uint32_t count,
                        const char *if_empty);

/* The range with the edits made, for the caller to free. Empties `edits`, which may repeat each
 * other, as the expansions of a macro's argument do, but not contradict. */
GString *edits_apply(Edits *edits, SyntaxRange range);

const char *layout_newline(const SyntaxFile *file);

/* The blanks that start the line. */
SyntaxRange layout_indent(const SyntaxFile *file, uint32_t offset);

/* Where the line's text ends if only comments follow `offset` on it; otherwise zero. */
uint32_t layout_line_end(const SyntaxFile *file, uint32_t offset);

#endif
