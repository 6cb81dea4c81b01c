/* How much of the program the runs covered, and how tight the facts are there. */
#ifndef WHITHER_CLIENTS_OBSERVE_MEASURE_H
#define WHITHER_CLIENTS_OBSERVE_MEASURE_H

#include "clients/accesses.h"
#include "clients/observe_match.h"

typedef struct {
    uint64_t reachable, run;
} Share;

/* A source access that ran. */
typedef struct {
    Access access;
    const TargetSet *claim;
    const Seen *seen;
    uint32_t met; /* How many of the claimed objects it touched. */
} Tightness;

/* An integer that runs computed, over all contexts. */
typedef struct {
    SeenKey key;
    Progression claimed, seen;
} RangeTightness;

typedef VEC(const Seen *) SeenList;

typedef struct {
    Share functions, blocks, accesses;
    uint64_t exact;                                /* Accesses that touched all that they claim. */
    uint64_t claimed, met;                         /* Objects, summed over the accesses that ran. */
    uint64_t ranges, exact_ranges, bounded_ranges; /* Bounded: less than its whole type. */
    /* Each list has what matters most first, and then follows the source. */
    VEC(Tightness) loose;
    VEC(RangeTightness) loose_ranges; /* Of those that the source names. */
    SeenList unchecked;               /* Sites with addresses that were unattributed or lost. */
    SeenList loops;
    IdVec heap;    /* SeenObjectId of each PROFILE_HEAP_SITE. */
    IdVec not_run; /* IrFunctionId */
} Measures;

Measures measures_take(Facts *facts, const Matches *matches);
void measures_clear(Measures *measures);

#endif
