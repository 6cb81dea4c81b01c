/* Holds the arithmetic of linear bounds against their sums under drawn symbols. */
#include "domains_support.h"

#include "domains/bound.h"

enum {
    ROUNDS = 20000,
    SYMBOLS = 5, /* The first is not used. */
    BITS = 8
};

typedef struct {
    Wide of[SYMBOLS];
} Symbols;

static int64_t draw_near_zero(uint64_t *seed, uint32_t reach)
{
    return (int64_t)draw_below(seed, (2 * reach) + 1) - reach;
}

static Symbols draw_symbols(uint64_t *seed)
{
    Symbols symbols = {0};
    for (unsigned i = 1; i < SYMBOLS; i++)
        symbols.of[i] = draw_below(seed, 2) ? draw_below(seed, 3) : draw_below(seed, 200);
    return symbols;
}

/* With a small reach, many have the same terms. */
static Bound draw_bound(uint64_t *seed, uint32_t reach)
{
    Bound bound = {.offset = draw_near_zero(seed, 4), .kind = BOUND_SIGNED + draw_below(seed, 3)};
    for (unsigned symbol = 1, count = 0; symbol < SYMBOLS && count < MOST_TERMS; symbol++) {
        int32_t scale = draw_below(seed, 2) ? 0 : (int32_t)draw_near_zero(seed, reach);
        if (scale)
            bound.terms[count++] = (Term){symbol, scale};
    }
    return bound;
}

static Wide sum_of(const Bound *bound, const Symbols *symbols)
{
    Wide sum = bound->offset;
    for (unsigned i = 0; i < MOST_TERMS; i++)
        sum += bound->terms[i].scale * symbols->of[bound->terms[i].symbol];
    return sum;
}

static bool holds(const Bound *bound, const Symbols *symbols, int64_t number)
{
    Wide sum = sum_of(bound, symbols);
    Wide read = bound->kind == BOUND_SIGNED ? (Wide)number : (Wide)truncated(number, BITS);
    return bound->kind == BOUND_EXACT ? read == sum : read <= sum;
}

static void assert_terms_ascend(const Bound *bound)
{
    for (const Term *term = bound->terms; term < bound->terms + MOST_TERMS; term++) {
        assert_true(!term->symbol == !term->scale);
        assert_true(term == bound->terms || !term->symbol ||
                    (term[-1].symbol && term[-1].symbol < term->symbol));
    }
}

static void assert_all_hold(const Bounds *bounds, const Symbols *symbols, int64_t number)
{
    assert_true(bounds->count <= MOST_BOUNDS);
    for (const Bound *bound = bounds->items; bound < bounds->items + bounds->count; bound++) {
        assert_true(holds(bound, symbols, number));
        assert_false(bound_is_constant(bound));
        for (const Bound *earlier = bounds->items; earlier < bound; earlier++) {
            assert_false(bound_same_terms(earlier, bound));
            assert_true(earlier->kind == BOUND_EXACT || bound->kind != BOUND_EXACT);
        }
    }
}

/* Some bounds of the number, most of them tight. */
static Bounds draw_bounds(uint64_t *seed, const Symbols *symbols, int64_t number)
{
    Bounds bounds = {0};
    for (uint32_t tries = draw_below(seed, 12); tries; tries--) {
        Bound bound = draw_bound(seed, 1);
        if (draw_below(seed, 2))
            bound.offset += (int64_t)(number - sum_of(&bound, symbols));
        if (holds(&bound, symbols, number))
            bounds_add(&bounds, &bound);
    }
    return bounds;
}

static void sums_and_replacements_are_exact(void **state G_GNUC_UNUSED)
{
    uint64_t seed = 1;
    unsigned held = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        Symbols symbols = draw_symbols(&seed);
        Bound a = draw_bound(&seed, round % 4 ? 3 : INT32_MAX);
        Bound b = draw_bound(&seed, 3);
        int64_t factor = round % 8 ? draw_near_zero(&seed, 3) : draw_integer(&seed, 64);
        Bound result = a;
        if (bound_add(&result, &b, factor)) {
            assert_true(sum_of(&result, &symbols) ==
                        sum_of(&a, &symbols) + (factor * sum_of(&b, &symbols)));
            assert_int_equal(result.kind, a.kind);
            assert_terms_ascend(&result);
            held++;
        }
        uint32_t symbol = 1 + draw_below(&seed, SYMBOLS - 1);
        Symbols replaced = symbols;
        replaced.of[symbol] = sum_of(&b, &symbols);
        result = a;
        if (bound_replace(&result, symbol, &b))
            assert_true(sum_of(&result, &symbols) == sum_of(&a, &replaced));
    }
    assert_true(held > ROUNDS / 2);
}

static void joins_hold_on_both_sides(void **state G_GNUC_UNUSED)
{
    uint64_t seed = 2;
    uint64_t kept = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        Symbols symbols[2];
        int64_t numbers[2];
        Bounds sides[2];
        for (unsigned i = 0; i < 2; i++) {
            symbols[i] = draw_symbols(&seed);
            numbers[i] = draw_integer(&seed, BITS);
            sides[i] = draw_bounds(&seed, &symbols[i], numbers[i]);
            assert_all_hold(&sides[i], &symbols[i], numbers[i]);
        }
        Bounds both = bounds_join(&sides[0], &sides[1], round % 2);
        for (unsigned i = 0; i < 2; i++)
            assert_all_hold(&both, &symbols[i], numbers[i]);
        kept += both.count;
    }
    assert_true(kept > ROUNDS / 100);
}

static void admitted_constants_hold_under_any_symbols(void **state G_GNUC_UNUSED)
{
    uint64_t seed = 3;
    uint64_t kept = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        Symbols own = draw_symbols(&seed);
        Symbols others = draw_symbols(&seed);
        int64_t number = draw_integer(&seed, BITS);
        int64_t constant = draw_near_zero(&seed, 4);
        Bounds bounds = draw_bounds(&seed, &own, number);
        Bounds both = bounds_admit(&bounds, constant);
        assert_all_hold(&both, &own, number);
        assert_all_hold(&both, &others, constant);
        kept += both.count;
    }
    assert_true(kept > ROUNDS / 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_and_replacements_are_exact),
        cmocka_unit_test(joins_hold_on_both_sides),
        cmocka_unit_test(admitted_constants_hold_under_any_symbols),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
