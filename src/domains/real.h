/* Sets of floats or doubles: an interval, and whether NaN is a member.
 *
 * A result that is not exact is rounded outward, so it holds in every rounding mode, with fused
 * operations and with excess precision. Zero stands for both of its signs. */
#ifndef WHITHER_DOMAINS_REAL_H
#define WHITHER_DOMAINS_REAL_H

#include "base/math.h"
#include "domains/number.h"

enum {
    REAL_QUIET_NAN = 2 /* It may be NaN, but not a signalling one. */
};

typedef struct {
    double low, high; /* Infinity and minus infinity if there is no member but NaN. */
    uint32_t nan;     /* False, true or REAL_QUIET_NAN. */
    uint32_t bits;    /* 32 or 64. */
} Real;

typedef enum {
    REAL_ADD,
    REAL_SUB,
    REAL_MUL,
    REAL_DIV
} RealOp;

/* How two members compare. */
enum {
    REAL_EQUAL = 1,
    REAL_GREATER = 2,
    REAL_LESS = 4,
    REAL_UNORDERED = 8,
    REAL_ANY_OUTCOME = 15
};

Real real_any(uint32_t bits);
Real real_between(double low, double high, bool nan, uint32_t bits);
Real real_of(uint32_t bits, double constant);
bool real_is_empty(Real real);
bool real_is_any(Real real);

/* The bits of a constant. Zero is none, since its sign is not known. */
bool real_to_bits(Real real, int64_t *pattern);
Real real_from_bits(uint32_t bits, int64_t pattern);

Real real_join(Real a, Real b);
Real real_meet(Real a, Real b);

/* Some machines read and write tiny numbers as zero. */
Real real_flushed(Real real);

Real real_widen(Real old, Real next, bool gently);

Real real_apply(RealOp op, Real a, Real b);

/* A function of one argument ignores `b`. */
Real real_math(MathFunction function, Real a, Real b);

Real real_negate(Real real);
Real real_magnitude(Real real);
Real real_resize(Real real, uint32_t bits);
Real real_from_number(const Number *number, bool is_signed, uint32_t bits);

/* A member that does not fit may become any number. */
Number real_to_number(Real real, bool is_signed, uint32_t bits);

uint32_t real_outcomes(Real a, Real b);

/* Keeps at least those members of `a` that have one of the outcomes with some member of `b`. */
Real real_assume(Real a, uint32_t outcomes, Real b);

#endif
