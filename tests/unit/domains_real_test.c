/* Sets of floats and doubles against the machine's arithmetic, in each rounding mode. */
#include "domains/real.h"

#include "domains_support.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};

typedef struct {
    Real set;
    double members[3];
} Sample;

static bool has(Real real, double member)
{
    return isnan(member) ? real.nan : real.low <= member && member <= real.high;
}

static double draw_real(uint64_t *seed, uint32_t bits)
{
    static const double edges[] = {0,       1,       0.1,      0.5, 3,      FLT_TRUE_MIN, FLT_MIN,
                                   FLT_MAX, DBL_MIN, INFINITY, NAN, 0x1p31, DBL_TRUE_MIN, DBL_MAX,
                                   0x1p32,  0x1p63,  0x1p64,   128, 255.5};
    double choices[] = {edges[draw_below(seed, G_N_ELEMENTS(edges))], draw_below(seed, 40) / 4.0,
                        real_from_bits(bits, (int64_t)draw(seed)).low};
    double real = choices[draw_below(seed, 4) % 3];
    real = draw_below(seed, 2) ? real : -real;
    return bits == 32 ? (float)real : real;
}

static Sample draw_sample(uint64_t *seed, uint32_t bits)
{
    double first = draw_real(seed, bits);
    Sample sample = {real_of(bits, first), {first, first, first}};
    for (uint32_t i = draw_below(seed, 3); i; i--) {
        sample.members[i] = draw_real(seed, bits);
        sample.set = real_join(sample.set, real_of(bits, sample.members[i]));
    }
    return sample;
}

/* Volatile keeps the arithmetic between the changes of mode. */
static double compute(RealOp op, double a, double b, uint32_t bits, int mode)
{
    volatile double x = a;
    volatile double y = b;
    fesetround(mode);
    volatile double wide = op == REAL_ADD   ? x + y
                           : op == REAL_SUB ? x - y
                           : op == REAL_MUL ? x * y
                                            : x / y;
    /* A double is wide enough that rounding twice gives what a float operation does. */
    volatile double result = bits == 32 ? (float)wide : wide;
    fesetround(FE_TONEAREST);
    return result;
}

static void arithmetic_is_covered(void **state G_GNUC_UNUSED)
{
    uint64_t seed = 1;
    for (uint32_t i = 0; i < 80000; i++) {
        uint32_t bits = i & 4 ? 32 : 64;
        RealOp op = i % 4;
        Sample a = draw_sample(&seed, bits);
        Sample b = draw_sample(&seed, bits);
        Real all = real_apply(op, a.set, b.set);
        for (uint32_t j = 0; j < 9 * G_N_ELEMENTS(modes); j++) {
            double x = a.members[j % 3];
            double y = b.members[j / 3 % 3];
            if (!has(all, compute(op, x, y, bits, modes[j / 9])))
                fail_msg("operation %d at %u bits misses %a, %a", op, bits, x, y);
        }
    }
}

static double compute_math(MathFunction function, double x, double y, uint32_t bits, int mode)
{
    static const struct {
        double (*wide)(double);
        float (*narrow)(float);
    } of_one[] = {{NULL, NULL},    {floor, floorf}, {ceil, ceilf},   {trunc, truncf},
                  {round, roundf}, {rint, rintf},   {sqrt, sqrtf},   {exp, expf},
                  {log, logf},     {log2, log2f},   {log10, log10f}, {asin, asinf},
                  {atan, atanf},   {tanh, tanhf},   {sin, sinf},     {cos, cosf}};
    static const struct {
        double (*wide)(double, double);
        float (*narrow)(float, float);
    } of_two[] = {{fmin, fminf},   {fmax, fmaxf},   {fmod, fmodf},
                  {atan2, atan2f}, {hypot, hypotf}, {pow, powf}};
    volatile double result;
    fesetround(mode);
    if (function < MATH_FMIN)
        result = bits == 32 ? of_one[function].narrow((float)x) : of_one[function].wide(x);
    else if (bits == 32)
        result = of_two[function - MATH_FMIN].narrow((float)x, (float)y);
    else
        result = of_two[function - MATH_FMIN].wide(x, y);
    fesetround(FE_TONEAREST);
    return result;
}

static void the_library_is_covered(void **state G_GNUC_UNUSED)
{
    uint64_t seed = 4;
    for (uint32_t i = 0; i < 80000; i++) {
        uint32_t bits = draw_below(&seed, 2) ? 32 : 64;
        MathFunction function = 1 + i % (MATH_COUNT - 1);
        Sample a = draw_sample(&seed, bits);
        Sample b = draw_sample(&seed, bits);
        Real all = real_math(function, a.set, b.set);
        for (uint32_t j = 0; j < 9 * G_N_ELEMENTS(modes); j++) {
            double x = a.members[j % 3];
            double y = b.members[j / 3 % 3];
            if (!has(all, compute_math(function, x, y, bits, modes[j / 9])))
                fail_msg("function %d at %u bits misses %a, %a", function, bits, x, y);
        }
    }
}

static void comparisons_and_merges_cover(void **state G_GNUC_UNUSED)
{
    uint64_t seed = 2;
    for (uint32_t i = 0; i < 40000; i++) {
        uint32_t bits = i % 2 ? 32 : 64;
        Sample a = draw_sample(&seed, bits);
        Sample b = draw_sample(&seed, bits);
        uint32_t assumed = draw_below(&seed, REAL_ANY_OUTCOME + 1);
        Real kept = real_assume(a.set, assumed, b.set);
        Real wide = real_widen(a.set, b.set, i & 2);
        for (uint32_t j = 0; j < 9; j++) {
            double x = a.members[j % 3];
            double y = b.members[j / 3];
            uint32_t outcome = x == y  ? REAL_EQUAL
                               : x < y ? REAL_LESS
                               : x > y ? REAL_GREATER
                                       : REAL_UNORDERED;
            assert_true(real_outcomes(a.set, b.set) & outcome);
            assert_true(!(assumed & outcome) || has(kept, x));
            assert_true(has(wide, x) && has(wide, y) && has(real_negate(a.set), -x));
        }
    }
}

static void reals_convert(void **state G_GNUC_UNUSED)
{
    uint64_t seed = 3;
    for (uint32_t i = 0; i < 40000; i++) {
        uint32_t bits = 8U << draw_below(&seed, 4);
        bool is_signed = i & 2;
        Sample sample = draw_sample(&seed, i % 2 ? 32 : 64);
        double x = sample.members[draw_below(&seed, 3)];
        assert_true(
            has(real_resize(sample.set, 32), compute(REAL_MUL, x, 1, 32, modes[i / 4 % 4])));
        Number number = real_to_number(sample.set, is_signed, bits);
        double end = ldexp(1, (int)bits - is_signed);
        if (trunc(x) >= (is_signed ? -end : 0) && x < end)
            assert_true(number_has(&number, extended((uint64_t)(Wide)x, bits)));
        else
            assert_true(number_is_any(&number));
        int64_t pattern;
        if (real_to_bits(sample.set, &pattern))
            assert_true(x != 0 && real_from_bits(sample.set.bits, pattern).low == x);
    }
}

static void integers_convert(void **state G_GNUC_UNUSED)
{
    uint64_t seed = 4;
    for (uint32_t i = 0; i < 40000; i++) {
        uint32_t bits = 8U << draw_below(&seed, 4);
        Number number = draw_number(&seed, bits);
        int64_t member = draw_member(&seed, &number);
        Real all = real_from_number(&number, i & 1, i & 2 ? 32 : 64);
        volatile int64_t x = member;
        volatile uint64_t word = truncated(member, bits);
        fesetround(modes[i / 4 % 4]);
        volatile float narrow = i & 1 ? (float)x : (float)word;
        volatile double wide = i & 1 ? (double)x : (double)word;
        fesetround(FE_TONEAREST);
        assert_true(has(all, i & 2 ? narrow : wide));
    }
}

static void widening_ends(void **state G_GNUC_UNUSED)
{
    uint64_t seed = 5;
    for (uint32_t i = 0; i < 1000; i++) {
        Real old = draw_sample(&seed, 64).set;
        uint32_t changes = 0;
        for (uint32_t round = 0; round < 40; round++) {
            Real wide = real_widen(old, draw_sample(&seed, 64).set, i % 2);
            changes += wide.low != old.low || wide.high != old.high || wide.nan != old.nan;
            old = wide;
        }
        assert_in_range(changes, 0, i % 2 ? 18 : 6);
    }
}

static void exact_results_and_signs_are_kept(void **state G_GNUC_UNUSED)
{
    Real sum = real_apply(REAL_ADD, real_of(64, 1.5), real_of(64, 2));
    assert_true(sum.low == 3.5 && sum.high == 3.5 && !sum.nan);
    Real endless = real_apply(REAL_ADD, real_of(64, INFINITY), real_of(64, 1));
    assert_true(endless.low == INFINITY && !endless.nan);
    Real size = {0, INFINITY, false, 64};
    assert_true(real_apply(REAL_MUL, size, size).low == 0);
    assert_true(real_apply(REAL_DIV, size, (Real){1, INFINITY, false, 64}).low == 0);
}

static void all_corners_may_be_nan(void **state G_GNUC_UNUSED)
{
    Real all = {-INFINITY, INFINITY, false, 64};
    assert_true(has(real_apply(REAL_DIV, all, real_of(64, INFINITY)), 0));
    assert_true(has(real_apply(REAL_MUL, all, real_of(64, 0)), 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_is_covered),
        cmocka_unit_test(the_library_is_covered),
        cmocka_unit_test(comparisons_and_merges_cover),
        cmocka_unit_test(reals_convert),
        cmocka_unit_test(integers_convert),
        cmocka_unit_test(widening_ends),
        cmocka_unit_test(all_corners_may_be_nan),
        cmocka_unit_test(exact_results_and_signs_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
