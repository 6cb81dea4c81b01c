/* How likely each way out of a visit is, where the facts allow several. */
#ifndef WHITHER_PMEM_BRANCHES_H
#define WHITHER_PMEM_BRANCHES_H

#include "facts/facts.h"

/* The chance of a failure. It is so small that one in a long loop does not shorten the loop. */
#define RARELY 1e-12

typedef struct {
    double chance;
    bool guessed; /* A heuristic gave it, not the values that the condition sees. */
} Odds;

typedef struct Branches Branches;

Branches *branches_new(Facts *facts);
void branches_free(Branches *branches);

/* Of going on to `to`. The odds of a visit's successor blocks need not add up to one. Ask about a
 * context's visits in ascending order. */
Odds branches_edge(Branches *branches, VisitId from, IrBlockId to);

/* Of an IR_SELECT taking its first value. */
Odds branches_select(Branches *branches, Point select);

#endif
