/* Writes probes into copies of a unit's files. Private to this folder. */
#ifndef WHITHER_SYNTAX_PROBES_H
#define WHITHER_SYNTAX_PROBES_H

#include "syntax/syntax.h"

typedef struct {
    SyntaxRange range;
    bool near_macro; /* In an argument, or with an invocation at one end. */
    const SyntaxNode *text;
} Probe;

/* By file, then by start, and the outer before the inner. Its place is a probe's ID. */
typedef VEC(Probe) Probes;

/* The node whose text takes the probe for a pointer value: the innermost below its parentheses and
 * conversions that has text of its own. Null if there is none. */
const SyntaxNode *probes_text(const SyntaxNode *node);

/* Sorts them, and keeps one for each text. */
void probes_arrange(Probes *probes);

/* The probe around `range`, or null. */
const Probe *probes_find(const Probes *probes, SyntaxRange range);

/* From paths to the GBytes of their copies, as Source.overlay wants. */
GHashTable *probes_overlay(const Probes *probes, bool near_macros);

#endif
