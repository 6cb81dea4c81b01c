/* Runs a loop on the numbers that it can start with.
 *
 * Only the branches that follow from those numbers are decided; any other goes both ways. So each
 * round of a real run is one of those that are tried. */
#ifndef WHITHER_BOUNDS_TRIALS_H
#define WHITHER_BOUNDS_TRIALS_H

#include "bounds/trips.h"

enum {
    MOST_GIVENS = 4
};

/* A variable's phi or a cell's first load at the head, or a value that the loop does not change. */
typedef struct {
    IrValue value;
    Number starts;
    int64_t start; /* The one that leads into a trap. */
} Given;

typedef struct {
    Given items[MOST_GIVENS];
    uint32_t count;
} Givens;

/* Tries every start, if there are few. */
Trips trials_trips(const Rounds *rounds);

/* Tries the extreme starts, for one from which no exit can be reached. The facts allow each of its
 * numbers, which does not mean that a run has them together. Without one, the count is zero. */
Givens trials_find_trap(const Rounds *rounds);

#endif
