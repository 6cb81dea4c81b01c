/* Division that rounds the way address arithmetic needs, for negative numbers too. */
#ifndef WHITHER_BASE_ARITH_H
#define WHITHER_BASE_ARITH_H

#include <stdint.h>

static inline uint64_t magnitude(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static inline uint64_t gcd(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* In all of these the divisor is positive. */

static inline int64_t floor_mod(int64_t number, int64_t divisor)
{
    int64_t rest = number % divisor;
    return rest < 0 ? rest + divisor : rest;
}

static inline int64_t floor_div(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

static inline int64_t ceil_div(int64_t number, int64_t divisor)
{
    return number / divisor + (number % divisor > 0);
}

/* The nearest number at or above, and at or below, that leaves `phase` when divided by `stride`. */

static inline int64_t round_up_to(int64_t number, int64_t phase, int64_t stride)
{
    return number + floor_mod(phase - number, stride);
}

static inline int64_t round_down_to(int64_t number, int64_t phase, int64_t stride)
{
    return number - floor_mod(number - phase, stride);
}

#endif
