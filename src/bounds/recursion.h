/* How deep a function can call itself, where the analysis folded its recursion. */
#ifndef WHITHER_BOUNDS_RECURSION_H
#define WHITHER_BOUNDS_RECURSION_H

#include "bounds/amount.h"
#include "facts/facts.h"

/* The most calls in these contexts, which form a cycle, that can be in progress at once. */
Amount recursion_depth(Facts *facts, const IdVec *contexts);

#endif
