/* Upper bounds on counts and sizes, whose arithmetic saturates at "no bound". */
#ifndef WHITHER_BOUNDS_AMOUNT_H
#define WHITHER_BOUNDS_AMOUNT_H

#include "domains/range.h"

typedef uint64_t Amount;

#define UNBOUNDED UINT64_MAX

/* What lies far beyond any run or memory comes from the end of a type, and is no bound. */
static inline Amount amount_of(Wide number)
{
    if (number < 0)
        return 0;
    return number >= (Wide)1 << 53 ? UNBOUNDED : (Amount)number;
}

static inline Amount amount_sum(Amount a, Amount b)
{
    return amount_of((Wide)a + b);
}

/* Nothing stays nothing, however often it is taken. */
static inline Amount amount_product(Amount a, Amount b)
{
    Amount product;
    return __builtin_mul_overflow(a, b, &product) ? UNBOUNDED : amount_of(product);
}

#endif
