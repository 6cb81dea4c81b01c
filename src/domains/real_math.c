/* Ranges of the functions of <math.h>. The analysed program's library need not be ours, so a result
 * that IEEE 754 does not fix may be off by several units in the last place of a float. */
#include "domains/real.h"

#include <float.h>
#include <glib.h>
#include <math.h>

static const double SLACK = 16 * FLT_EPSILON;

static const struct {
    double (*compute)(double);
    double least, most; /* Outside these arguments the result is NaN. */
} RISING[] = {
    [MATH_FLOOR] = {floor, -INFINITY, INFINITY},
    [MATH_CEIL] = {ceil, -INFINITY, INFINITY},
    [MATH_TRUNC] = {trunc, -INFINITY, INFINITY},
    [MATH_ROUND] = {round, -INFINITY, INFINITY},
    [MATH_RINT] = {floor, -INFINITY, INFINITY},
    [MATH_SQRT] = {sqrt, 0, INFINITY},
    [MATH_EXP] = {exp, -INFINITY, INFINITY},
    [MATH_LOG] = {log, 0, INFINITY},
    [MATH_LOG2] = {log2, 0, INFINITY},
    [MATH_LOG10] = {log10, 0, INFINITY},
    [MATH_ASIN] = {asin, -1, 1},
    [MATH_ATAN] = {atan, -INFINITY, INFINITY},
    [MATH_TANH] = {tanh, -INFINITY, INFINITY},
};

static double magnitude(Real real)
{
    return fmax(-real.low, real.high);
}

Real real_flushed(Real real)
{
    bool tiny = real.low <= real.high && (fabs(real.low) < FLT_MIN || fabs(real.high) < FLT_MIN);
    return tiny ? real_join(real, real_of(real.bits, 0)) : real;
}

/* An error never changes a result's sign, and one that overflows may be the largest number. */
static Real roughly(double low, double high, bool nan, uint32_t bits)
{
    low = fmin(low, FLT_MAX) * (low > 0 ? 1 - SLACK : 1 + SLACK);
    high = fmax(high, -FLT_MAX) * (high < 0 ? 1 - SLACK : 1 + SLACK);
    return real_flushed(
        real_between(low < 0 ? low - FLT_MIN : low, high >= 0 ? high + FLT_MIN : high, nan, bits));
}

/* A square root is rounded correctly, so only an inexact one needs room. */
static double root_toward(double square, double outward)
{
    double root = sqrt(square);
    return isinf(root) || (square >= FLT_MIN && fma(root, root, -square) == 0)
               ? root
               : fmax(nextafter(root, outward), 0);
}

static Real rising(MathFunction function, Real a)
{
    double low = fmax(a.low, RISING[function].least);
    double high = fmin(a.high, RISING[function].most);
    bool nan = a.nan || low != a.low || high != a.high;
    if (low > high)
        return real_of(a.bits, NAN);
    if (function == MATH_SQRT)
        return real_between(root_toward(low, -INFINITY), root_toward(high, INFINITY), nan, a.bits);
    low = RISING[function].compute(low);
    high = function == MATH_RINT ? ceil(high) : RISING[function].compute(high);
    return function <= MATH_RINT ? real_between(low, high, nan, a.bits)
                                 : roughly(low, high, nan, a.bits);
}

/* A quiet NaN loses to any number. A signalling one may give a quiet one, and of two NaNs either
 * may come back as it is. */
static Real extreme(MathFunction function, Real a, Real b)
{
    double (*choose)(double, double) = function == MATH_FMIN ? fmin : fmax;
    Real result = real_between(1, 0, false, a.bits);
    if (a.low <= a.high && b.low <= b.high)
        result = real_between(choose(a.low, b.low), choose(a.high, b.high), false, a.bits);
    result = a.nan ? real_join(result, b) : result;
    result = real_flushed(b.nan ? real_join(result, a) : result);
    bool signals = a.nan == true || b.nan == true;
    if (a.nan && b.nan)
        result.nan = signals ? true : REAL_QUIET_NAN;
    else
        result.nan = signals ? REAL_QUIET_NAN : false;
    return result;
}

static Real remainder_of(Real a, Real b)
{
    bool nan = a.nan || b.nan || isinf(magnitude(a)) || (b.low <= 0 && b.high >= 0);
    return real_between(CLAMP(a.low, -magnitude(b), 0), CLAMP(a.high, 0, magnitude(b)), nan,
                        a.bits);
}

/* For a base above zero, the power rises or falls with each argument. */
static Real power(Real a, Real b)
{
    bool squares = b.low == 2 && b.high == 2;
    bool positive = a.low > 0 || (a.low == 0 && b.low > 0);
    if (a.nan || b.nan || (!positive && !squares))
        return real_any(a.bits);
    if (!positive)
        return roughly(0, pow(magnitude(a), 2), false, a.bits);
    double low = INFINITY;
    double high = 0;
    for (unsigned i = 0; i < 4; i++) {
        double corner = pow(i & 1 ? a.low : a.high, i & 2 ? b.low : b.high);
        low = fmin(low, corner);
        high = fmax(high, corner);
    }
    return roughly(low, high, false, a.bits);
}

Real real_math(MathFunction function, Real a, Real b)
{
    if (function == MATH_FMIN || function == MATH_FMAX)
        return extreme(function, a, b);
    a = real_flushed(a);
    b = function < MATH_FMIN ? a : real_flushed(b);
    if (a.low > a.high || b.low > b.high)
        return real_any(a.bits);
    switch (function) {
    case MATH_SIN:
    case MATH_COS:
        return real_between(-1, 1, a.nan || isinf(magnitude(a)), a.bits);
    case MATH_FMOD:
        return remainder_of(a, b);
    case MATH_ATAN2:
        return roughly(-G_PI, G_PI, a.nan || b.nan, a.bits);
    case MATH_HYPOT:
        return roughly(0, a.nan || b.nan ? INFINITY : hypot(magnitude(a), magnitude(b)),
                       a.nan || b.nan, a.bits);
    case MATH_POW:
        return power(a, b);
    default:
        return rising(function, a);
    }
}
