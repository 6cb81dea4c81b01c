/* Arithmetic progressions of mathematical integers: an interval and a congruence in one. */
#ifndef WHITHER_DOMAINS_RANGE_H
#define WHITHER_DOMAINS_RANGE_H

#include <stdbool.h>
#include <stdint.h>

/* Holds any sum or product of two 64-bit numbers. */
__extension__ typedef __int128 Wide;

/* low, low + stride, and so on up to high, which is a member. Only a constant and RANGE_EMPTY have
 * stride zero, so equal sets have equal bytes. */
typedef struct {
    int64_t low, high;
    uint64_t stride;
} Range;

#define RANGE_EMPTY ((Range){1, 0, 0})

/* A progression that may not fit a Range. `high` need not be a member. */
typedef struct {
    Wide low, high, stride;
} Progression;

/* How far a widening goes: to the nearest of `thresholds`, which ascend, or else all the way. */
typedef struct {
    const int64_t *thresholds;
    uint32_t count;
    bool give_up; /* Whatever differs becomes unknown, and in memory the whole block with it. */
    bool coarse;  /* A number that differs becomes unknown. */
    bool patient; /* A constant number is only joined, and a float stops on the way. */
} Widening;

static inline Range range_of(int64_t constant)
{
    return (Range){constant, constant, 0};
}

static inline bool range_is_empty(Range range)
{
    return range.low > range.high;
}

static inline bool range_is_constant(Range range)
{
    return range.low == range.high;
}

static inline bool range_equal(Range a, Range b)
{
    return a.low == b.low && a.high == b.high && a.stride == b.stride;
}

static inline Progression range_progression(Range range)
{
    return (Progression){range.low, range.high, range.stride};
}

Wide wide_gcd(Wide a, Wide b);

/* The members from `floor` to `ceiling`. All of those must fit 64 bits. */
Range range_make(Progression all, Wide floor, Wide ceiling);

/* The same, but as if the progression went on without end in both directions. */
Range range_extend(Progression all, Wide floor, Wide ceiling);

Range range_clip(Range range, Wide floor, Wide ceiling);
bool range_has(Range range, int64_t member);

/* These three may keep more than the exact result. */
Range range_without(Range range, int64_t member);
Range range_join(Range a, Range b);
Range range_meet(Range a, Range b);

/* Covers both; a bound of `old` that `next` passes jumps, at most to `floor` or `ceiling`. */
Range range_widen(Range old, Range next, const Widening *widening, int64_t floor, int64_t ceiling);

/* Neither may be empty. */
Progression range_sum(Progression a, Progression b);
Progression range_product(Range a, Range b);

#endif
