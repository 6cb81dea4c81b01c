/* Bounds are computed in doubles, and then moved out to the nearest that the width can hold. */
#include "domains/real.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <string.h>

static bool has_numbers(Real real)
{
    return real.low <= real.high;
}

static double rounded(double bound, uint32_t bits, double outward)
{
    if (bits == 64 || isinf(bound))
        return bound;
    float near = (float)CLAMP(bound, -FLT_MAX, FLT_MAX);
    bool inward = outward < 0 ? near > bound : near < bound;
    return inward ? nextafterf(near, (float)outward) : near;
}

/* Adding zero gives equal sets equal bytes, since it drops the sign of a zero. */
Real real_between(double low, double high, bool nan, uint32_t bits)
{
    if (low > high)
        return (Real){INFINITY, -INFINITY, nan, bits};
    return (Real){rounded(low, bits, -INFINITY) + 0.0, rounded(high, bits, INFINITY) + 0.0, nan,
                  bits};
}

Real real_any(uint32_t bits)
{
    return real_between(-INFINITY, INFINITY, true, bits);
}

Real real_of(uint32_t bits, double constant)
{
    return isnan(constant) ? real_between(1, 0, true, bits)
                           : real_between(constant, constant, false, bits);
}

bool real_is_empty(Real real)
{
    return !has_numbers(real) && !real.nan;
}

bool real_is_any(Real real)
{
    return real.nan && real.low == -INFINITY && real.high == INFINITY;
}

bool real_to_bits(Real real, int64_t *pattern)
{
    if (real.nan || real.low != real.high || real.low == 0)
        return false;
    memcpy(pattern, &real.low, sizeof *pattern);
    if (real.bits == 32) {
        float narrow = (float)real.low;
        int32_t word;
        memcpy(&word, &narrow, sizeof word);
        *pattern = word;
    }
    return true;
}

Real real_from_bits(uint32_t bits, int64_t pattern)
{
    int32_t word = (int32_t)pattern;
    float narrow;
    double wide;
    memcpy(&narrow, &word, sizeof narrow);
    memcpy(&wide, &pattern, sizeof wide);
    return real_of(bits, bits == 32 ? narrow : wide);
}

Real real_join(Real a, Real b)
{
    return real_between(MIN(a.low, b.low), MAX(a.high, b.high), a.nan || b.nan, a.bits);
}

Real real_meet(Real a, Real b)
{
    return real_between(MAX(a.low, b.low), MIN(a.high, b.high), a.nan && b.nan, a.bits);
}

/* A bound stops at zero, and if `gently` also where it still fits the common types of integers. */
static double widened(double bound, bool gently)
{
    static const double stops[] = {0, 1, 127, 255, 32767, 65535, 0x1p24};
    for (size_t i = 0; i < (gently ? G_N_ELEMENTS(stops) : 1); i++)
        if (bound <= stops[i])
            return stops[i];
    return INFINITY;
}

Real real_widen(Real old, Real next, bool gently)
{
    Real both = real_join(old, next);
    if (has_numbers(old) && both.low < old.low)
        both.low = 0 - widened(-both.low, gently);
    if (has_numbers(old) && both.high > old.high)
        both.high = widened(both.high, gently);
    return both;
}

/* The nearest double. `*exact` tells whether it is the true result. */
static double compute(RealOp op, double a, double b, bool *exact)
{
    double result = op == REAL_MUL ? a * b : op == REAL_DIV ? a / b : a + b;
    if (isinf(a) || isinf(b))
        *exact = true;
    else if (op == REAL_ADD)
        *exact = result - a == b && result - b == a;
    else if (fabs(result) < FLT_MIN || fabs(a) < FLT_MIN)
        *exact = a == 0 || b == 0; /* The residue below could underflow. */
    else
        *exact = (op == REAL_MUL ? fma(a, b, -result) : fma(result, b, -a)) == 0;
    return result;
}

static Real corner(RealOp op, double a, double b, uint32_t bits)
{
    bool exact;
    double result = compute(op, a, b, &exact);
    /* Beside such a corner lie the results of the other corners, and the zero that a finite number
     * gives when it is multiplied by zero or divided by infinity. */
    if (isnan(result))
        return op == REAL_ADD ? real_of(bits, result) : real_between(0, 0, true, bits);
    double low = exact ? result : nextafter(result, -INFINITY);
    double high = exact ? result : nextafter(result, INFINITY);
    /* Some machines flush tiny results to zero. */
    if (fabs(result) < (bits == 32 ? FLT_MIN : DBL_MIN))
        return real_between(MIN(low, 0), MAX(high, 0), false, bits);
    return real_between(low, high, false, bits);
}

static bool has_zero(Real real)
{
    return real.low <= 0 && real.high >= 0;
}

static bool has_infinity(Real real)
{
    return isinf(real.low) || isinf(real.high);
}

Real real_apply(RealOp op, Real a, Real b)
{
    if (op == REAL_SUB)
        return real_apply(REAL_ADD, a, real_negate(b));
    Real result = real_between(1, 0, a.nan || b.nan, a.bits);
    if (!has_numbers(a) || !has_numbers(b))
        return result;
    if (op == REAL_DIV && has_zero(b))
        return real_any(a.bits);
    if (op == REAL_MUL && ((has_zero(a) && has_infinity(b)) || (has_zero(b) && has_infinity(a))))
        result.nan = true;
    for (unsigned i = 0; i < 4; i++)
        result =
            real_join(result, corner(op, i & 1 ? a.low : a.high, i & 2 ? b.low : b.high, a.bits));
    return result;
}

Real real_negate(Real real)
{
    return real_between(-real.high, -real.low, real.nan, real.bits);
}

Real real_magnitude(Real real)
{
    if (!has_numbers(real))
        return real;
    return real_between(MAX(0, MAX(real.low, -real.high)), MAX(-real.low, real.high), real.nan,
                        real.bits);
}

Real real_resize(Real real, uint32_t bits)
{
    return real_between(real.low, real.high, real.nan, bits);
}

static double from_wide(Wide number, double outward)
{
    double near = (double)number;
    return (Wide)near == number ? near : nextafter(near, outward);
}

Real real_from_number(const Number *number, bool is_signed, uint32_t bits)
{
    Progression all =
        is_signed ? range_progression(number_signed(number)) : number_unsigned(number);
    return real_between(from_wide(all.low, -INFINITY), from_wide(all.high, INFINITY), false, bits);
}

Number real_to_number(Real real, bool is_signed, uint32_t bits)
{
    double end = ldexp(1, (int)bits - is_signed);
    if (real.nan || !has_numbers(real) || trunc(real.low) < (is_signed ? -end : 0) ||
        real.high >= end)
        return number_any(bits);
    return number_wrapped(bits, (Progression){(Wide)real.low, (Wide)real.high, 1});
}

uint32_t real_outcomes(Real a, Real b)
{
    uint32_t outcomes = a.nan || b.nan ? REAL_UNORDERED : 0;
    if (!has_numbers(a) || !has_numbers(b))
        return outcomes;
    return outcomes | (a.low < b.high ? REAL_LESS : 0) | (a.high > b.low ? REAL_GREATER : 0) |
           (a.low <= b.high && b.low <= a.high ? REAL_EQUAL : 0);
}

/* The neighbour of `bound` at this width. */
static double beyond(double bound, uint32_t bits, double toward)
{
    return bits == 32 ? nextafterf((float)bound, (float)toward) : nextafter(bound, toward);
}

Real real_assume(Real a, uint32_t outcomes, Real b)
{
    if ((outcomes & REAL_UNORDERED) && b.nan)
        return a;
    Real result = real_between(1, 0, (outcomes & REAL_UNORDERED) && a.nan, a.bits);
    if (!has_numbers(b))
        return result;
    const struct {
        uint32_t outcome;
        double low, high;
    } parts[] = {
        {REAL_EQUAL, b.low, b.high},
        {REAL_LESS, -INFINITY, beyond(b.high, a.bits, -INFINITY)},
        {REAL_GREATER, beyond(b.low, a.bits, INFINITY), INFINITY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (outcomes & parts[i].outcome)
            result = real_join(result, real_between(MAX(a.low, parts[i].low),
                                                    MIN(a.high, parts[i].high), false, a.bits));
    return result;
}
