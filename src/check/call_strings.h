/* Finds call strings, which are the paths in the graph of contexts. Calls are innermost first. */
#ifndef WHITHER_CHECK_CALL_STRINGS_H
#define WHITHER_CHECK_CALL_STRINGS_H

#include "facts/facts.h"

/* Appends calls that lead to one of the `wanted` contexts, which is returned, and to none of the
 * `unwanted` ones. Zero if a bounded search finds none. Both lists are changed. */
ContextId call_strings_separate(Facts *facts, IdVec *wanted, IdVec *unwanted, IdVec *calls);

typedef struct {
    ContextId callee;
    Caller caller;
} Link;

typedef VEC(Link) Links;

/* Appends some calls that lead to the context, by the `preferred` links where they apply. */
void call_strings_example(Facts *facts, ContextId context, const Links *preferred, IdVec *calls);

/* Whether the call and a context have a caller in common, or one calls the other, within `most`
 * calls in all. */
bool call_strings_meet(Facts *facts, IrValue call, ContextId context, uint32_t most);

#endif
