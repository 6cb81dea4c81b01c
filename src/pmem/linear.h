/* Solves sparse systems x = Wx + b whose weights are not negative, as those of Markov chains. */
#ifndef WHITHER_PMEM_LINEAR_H
#define WHITHER_PMEM_LINEAR_H

#include "base/vec.h"

typedef struct {
    uint32_t other;
    double weight;
} Weight;

typedef VEC(Weight) Weights;

/* `rows[i]` is row i of W. `values` holds b, and then x. A cycle that would go round for ever goes
 * round ten times. */
void linear_solve(const Weights *rows, uint32_t count, double *values);

#endif
