/* Every result covers all concrete outcomes. */
#include "domains/range.h"

#include "base/arith.h"

#include <glib.h>

/* Most operands are small, and dividing 128 bits is slow. */
static Wide wide_mod(Wide number, Wide divisor)
{
    if (!(divisor & (divisor - 1)))
        return number & (divisor - 1);
    if (number == (int64_t)number && divisor == (int64_t)divisor)
        return floor_mod((int64_t)number, (int64_t)divisor);
    Wide rest = number % divisor;
    return rest < 0 ? rest + divisor : rest;
}

Wide wide_gcd(Wide a, Wide b)
{
    a = ABS(a);
    b = ABS(b);
    while (b) {
        Wide rest = wide_mod(a, b);
        a = b;
        b = rest;
    }
    return a;
}

Range range_extend(Progression all, Wide floor, Wide ceiling)
{
    Wide stride = all.stride ? all.stride : 1;
    Wide low = floor + wide_mod(all.low - floor, stride);
    Wide high = ceiling - wide_mod(ceiling - all.low, stride);
    if (low > high)
        return RANGE_EMPTY;
    return (Range){(int64_t)low, (int64_t)high, low == high ? 0 : (uint64_t)stride};
}

Range range_make(Progression all, Wide floor, Wide ceiling)
{
    floor = MAX(floor, all.low);
    ceiling = MIN(ceiling, all.high);
    return floor > ceiling ? RANGE_EMPTY : range_extend(all, floor, ceiling);
}

Range range_clip(Range range, Wide floor, Wide ceiling)
{
    if (floor <= range.low && range.high <= ceiling)
        return range;
    return range_make(range_progression(range), floor, ceiling);
}

bool range_has(Range range, int64_t member)
{
    return range.low <= member && member <= range.high &&
           (range.stride <= 1 || ((uint64_t)member - (uint64_t)range.low) % range.stride == 0);
}

Range range_without(Range range, int64_t member)
{
    return range_clip(range, (Wide)range.low + (range.low == member),
                      (Wide)range.high - (range.high == member));
}

Range range_join(Range a, Range b)
{
    if (range_is_empty(a) || range_is_empty(b))
        return range_is_empty(a) ? b : a;
    uint64_t apart = (uint64_t)MAX(a.low, b.low) - (uint64_t)MIN(a.low, b.low);
    uint64_t stride = a.stride == 1 || b.stride == 1 ? 1 : gcd(gcd(a.stride, b.stride), apart);
    return (Range){MIN(a.low, b.low), MAX(a.high, b.high), stride};
}

Range range_meet(Range a, Range b)
{
    if (range_is_empty(a) || range_is_empty(b))
        return RANGE_EMPTY;
    uint64_t common = gcd(a.stride, b.stride);
    if (common && wide_mod((Wide)a.low - b.low, common))
        return RANGE_EMPTY;
    bool a_is_sparser = !a.stride || (b.stride && a.stride >= b.stride);
    return a_is_sparser ? range_clip(a, b.low, b.high) : range_clip(b, a.low, a.high);
}

Range range_widen(Range old, Range next, const Widening *widening, int64_t floor, int64_t ceiling)
{
    Range both = range_join(old, next);
    if (range_is_empty(old) || range_equal(both, old))
        return both;
    int64_t low = both.low < old.low ? floor : both.low;
    int64_t high = both.high > old.high ? ceiling : both.high;
    for (uint32_t i = 0; i < widening->count; i++) {
        int64_t threshold = widening->thresholds[i];
        if (low < threshold && threshold <= both.low)
            low = threshold;
        if (both.high <= threshold && threshold < high)
            high = threshold;
    }
    return range_extend(range_progression(both), MIN(low, both.low), MAX(high, both.high));
}

Progression range_sum(Progression a, Progression b)
{
    return (Progression){a.low + b.low, a.high + b.high, wide_gcd(a.stride, b.stride)};
}

/* (a + is)(b + jt) differs from ab by a combination of at, bs and st. A stride is below 2^64 and
 * a member at most 2^63, so only st can overflow; s alone divides it. */
Progression range_product(Range a, Range b)
{
    Wide corners[] = {(Wide)a.low * b.low, (Wide)a.low * b.high, (Wide)a.high * b.low,
                      (Wide)a.high * b.high};
    Progression all = {corners[0], corners[0], 0};
    for (size_t i = 1; i < G_N_ELEMENTS(corners); i++) {
        all.low = MIN(all.low, corners[i]);
        all.high = MAX(all.high, corners[i]);
    }
    Wide both = a.stride >> 63 || b.stride >> 63 ? a.stride : (Wide)a.stride * b.stride;
    all.stride = wide_gcd(wide_gcd((Wide)a.low * b.stride, (Wide)b.low * a.stride), both);
    return all;
}
