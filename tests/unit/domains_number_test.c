/* Ranges and numbers: the lattice laws, and each operation against the machine's. */
#include "domains_support.h"

static const uint32_t widths[] = {1, 2, 8, 16, 32, 63, 64};

/* False if the operation has no one result. */
static bool compute(NumberOp op, int64_t a, int64_t b, uint32_t bits, int64_t *result)
{
    uint64_t x = truncated(a, bits);
    uint64_t y = truncated(b, bits);
    if (op >= NUMBER_SDIV && op <= NUMBER_UREM && !y)
        return false;
    if (op >= NUMBER_SHL && op <= NUMBER_ASHR && y >= bits)
        return false;
    uint64_t word = op == NUMBER_ADD    ? x + y
                    : op == NUMBER_SUB  ? x - y
                    : op == NUMBER_MUL  ? x * y
                    : op == NUMBER_SDIV ? (uint64_t)((Wide)a / b)
                    : op == NUMBER_UDIV ? x / y
                    : op == NUMBER_SREM ? (uint64_t)((Wide)a % b)
                    : op == NUMBER_UREM ? x % y
                    : op == NUMBER_SHL  ? x << y
                    : op == NUMBER_LSHR ? x >> y
                    : op == NUMBER_ASHR ? (uint64_t)(a >> y)
                    : op == NUMBER_AND  ? x & y
                    : op == NUMBER_OR   ? x | y
                                        : x ^ y;
    *result = extended(word, bits);
    return true;
}

/* Sign extension keeps the unsigned order. */
static bool holds(Relation relation, int64_t a, int64_t b)
{
    bool less = relation <= NUMBER_SGE ? a < b : (uint64_t)a < (uint64_t)b;
    if (relation <= NUMBER_NE)
        return (a == b) == (relation == NUMBER_EQ);
    uint32_t order = (relation - NUMBER_SLT) % 4;
    return a == b ? order % 2 : less == (order < 2);
}

static void assert_normal(const Number *number)
{
    Number any = number_any((uint32_t)number->bits);
    for (unsigned i = 0; i < 2; i++) {
        Range half = number->halves[i];
        if (range_equal(half, RANGE_EMPTY))
            continue;
        assert_true(any.halves[i].low <= half.low && half.high <= any.halves[i].high);
        assert_true(range_has(half, half.high) && range_is_constant(half) == !half.stride);
    }
}

static bool covers(const Number *a, const Number *b)
{
    Number both = number_join(a, b);
    return number_equal(&both, a);
}

typedef struct {
    uint32_t count;
    int64_t items[256];
} Members;

/* All of them up to eight bits, and a sample beyond. */
static Members members_of(uint64_t *seed, const Number *number)
{
    Members members = {0};
    for (int64_t member = INT8_MIN; number->bits <= 8 && member <= INT8_MAX; member++)
        if (number_has(number, member))
            members.items[members.count++] = member;
    while (number->bits > 8 && members.count < 6)
        members.items[members.count++] = draw_member(seed, number);
    return members;
}

static void check_operations(uint64_t *seed, const Number *a, const Number *b)
{
    Members xs = members_of(seed, a);
    Members ys = members_of(seed, b);
    uint32_t bits = (uint32_t)a->bits;
    for (NumberOp op = NUMBER_ADD; op <= NUMBER_XOR; op++) {
        Number all = number_apply(op, a, b);
        assert_normal(&all);
        int64_t result;
        for (uint32_t i = 0; i < xs.count && !number_is_any(&all); i++)
            for (uint32_t j = 0; j < ys.count; j++)
                if (compute(op, xs.items[i], ys.items[j], bits, &result) &&
                    !number_has(&all, result))
                    fail_msg("operation %d at %u bits misses %jd, %jd", op, bits, xs.items[i],
                             ys.items[j]);
    }
    for (Relation relation = NUMBER_EQ; relation <= NUMBER_UGE; relation++) {
        Number kept = number_assume(a, relation, b);
        assert_normal(&kept);
        for (uint32_t i = 0; i < xs.count; i++)
            for (uint32_t j = 0; j < ys.count && !number_has(&kept, xs.items[i]); j++)
                assert_false(holds(relation, xs.items[i], ys.items[j]));
    }
}

static void check_exact(int64_t x, int64_t y, uint32_t bits)
{
    Number a = number_of(bits, x);
    Number b = number_of(bits, y);
    for (NumberOp op = NUMBER_ADD; op <= NUMBER_XOR; op++) {
        Number all = number_apply(op, &a, &b);
        int64_t expected;
        int64_t found;
        if (!compute(op, x, y, bits, &expected))
            assert_true(op <= NUMBER_UREM ? number_is_empty(&all) : number_is_any(&all));
        else if (!number_constant(&all, &found) || found != expected)
            fail_msg("operation %d at %u bits is not exact on %jd, %jd", op, bits, x, y);
    }
    for (Relation relation = NUMBER_EQ; relation <= NUMBER_UGE; relation++) {
        Number kept = number_assume(&a, relation, &b);
        bool truth = holds(relation, x, y);
        assert_true(truth ? number_equal(&kept, &a) : number_is_empty(&kept));
        assert_true(holds(relation_negated(relation), x, y) != truth);
        assert_true(holds(relation_swapped(relation), y, x) == truth);
    }
}

static void constants_are_exact(void **state G_GNUC_UNUSED)
{
    for (int64_t x = INT8_MIN; x <= INT8_MAX; x++)
        for (int64_t y = INT8_MIN; y <= INT8_MAX; y++)
            check_exact(x, y, 8);
    uint64_t seed = 1;
    for (uint32_t i = 0; i < 14000; i++) {
        uint32_t bits = widths[i % G_N_ELEMENTS(widths)];
        int64_t x = draw_integer(&seed, bits);
        check_exact(x, draw_integer(&seed, bits), bits);
    }
}

static void every_pair_of_three_bit_sets_is_covered(void **state G_GNUC_UNUSED)
{
    Number sets[256];
    uint32_t count = 0;
    for (uint32_t chosen = 0; chosen < 256; chosen++) {
        Number set = number_empty(3);
        for (int bit = 0; bit < 8; bit++) {
            Number one = number_of(3, bit);
            set = chosen >> bit & 1 ? number_join(&set, &one) : set;
        }
        if (members_of(NULL, &set).count == (uint32_t)__builtin_popcount(chosen))
            sets[count++] = set;
    }
    for (uint32_t i = 0; i < count * count; i++)
        check_operations(NULL, &sets[i / count], &sets[i % count]);
}

static void every_byte_with_a_family_of_sets_is_covered(void **state G_GNUC_UNUSED)
{
    static const int lows[] = {-128, -9, 0, 5, 100};
    static const int lengths[] = {7, 50, 255};
    static const int strides[] = {1, 3, 4};
    for (uint32_t i = 0; i < 256 * 5 * 3 * 3; i++) {
        Number byte = number_of(8, i / 45);
        int low = lows[i % 5];
        Number set =
            number_wrapped(8, (Progression){low, low + lengths[i / 5 % 3], strides[i / 15 % 3]});
        check_operations(NULL, &set, &byte);
        check_operations(NULL, &byte, &set);
    }
}

static void seeded_sets_are_covered(void **state G_GNUC_UNUSED)
{
    uint64_t seed = 2;
    for (uint32_t i = 0; i < 21000; i++) {
        uint32_t bits = widths[i % G_N_ELEMENTS(widths)];
        Number a = i % 50 ? draw_number(&seed, bits) : number_any(bits);
        Number b = draw_number(&seed, bits);
        check_operations(&seed, &a, &b);
    }
}

static void resizing_and_bounds_cover(void **state G_GNUC_UNUSED)
{
    uint64_t seed = 3;
    for (uint32_t i = 0; i < 20000; i++) {
        uint32_t from = widths[draw_below(&seed, G_N_ELEMENTS(widths))];
        uint32_t to = 1 + draw_below(&seed, 64);
        Number number = draw_number(&seed, from);
        Number resized = number_resize(&number, to, i % 2);
        assert_normal(&resized);
        Progression all = number_unsigned(&number);
        Members members = members_of(&seed, &number);
        for (const int64_t *x = members.items; x < members.items + members.count; x++) {
            uint64_t word = truncated(*x, from);
            assert_true(number_has(&resized, extended(i % 2 ? (uint64_t)*x : word, to)));
            assert_true(range_has(number_signed(&number), *x));
            assert_true(all.low <= word && word <= all.high);
            assert_true(!all.stride || (word - all.low) % all.stride == 0);
        }
    }
}

static void lattice_laws_hold(void **state G_GNUC_UNUSED)
{
    uint64_t seed = 4;
    for (uint32_t i = 0; i < 21000; i++) {
        uint32_t bits = widths[i % G_N_ELEMENTS(widths)];
        Number a = draw_number(&seed, bits);
        Number b = draw_number(&seed, bits);
        Number c = draw_number(&seed, bits);
        Number ab = number_join(&a, &b);
        Number ba = number_join(&b, &a);
        Number bc = number_join(&b, &c);
        Number left = number_join(&ab, &c);
        Number right = number_join(&a, &bc);
        Number common = number_meet(&a, &b);
        Number absorbed = number_meet(&a, &ab);
        assert_normal(&ab);
        assert_normal(&common);
        assert_true(number_equal(&ab, &ba) && number_equal(&left, &right));
        assert_true(covers(&a, &a) && number_equal(&absorbed, &a));
        assert_true(covers(&a, &common) || covers(&b, &common));
        Members members = members_of(&seed, &a);
        for (const int64_t *x = members.items; x < members.items + members.count; x++)
            assert_true(number_has(&ab, *x) && (!number_has(&b, *x) || number_has(&common, *x)));
    }
}

static void widening_covers_and_ends(void **state G_GNUC_UNUSED)
{
    static const int64_t thresholds[] = {INT64_MIN, -100, -1, 0, 7, 100, 1000, INT64_MAX};
    uint64_t seed = 5;
    for (uint32_t i = 0; i < 350; i++) {
        uint32_t bits = widths[i % G_N_ELEMENTS(widths)];
        Widening widening = {thresholds, i % 2 * G_N_ELEMENTS(thresholds), .coarse = false};
        Number old = number_of(bits, draw_integer(&seed, bits));
        Number step = draw_number(&seed, bits);
        uint32_t changes = 0;
        for (uint32_t round = 0; round < 200; round++) {
            Number next = number_apply(NUMBER_ADD, &old, &step);
            Number wide = number_widen(&old, &next, &widening);
            assert_normal(&wide);
            assert_true(covers(&wide, &old) && covers(&wide, &next));
            changes += !number_equal(&wide, &old);
            old = wide;
        }
        assert_in_range(changes, 0, 24);
    }
}

static void idioms_are_exact(void **state G_GNUC_UNUSED)
{
    static const struct {
        NumberOp op;
        Range a;
        int64_t b;
        Range result;
    } cases[] = {
        {NUMBER_AND, {INT32_MIN, INT32_MAX, 1}, 0xf0, {0, 0xf0, 16}},
        {NUMBER_AND, {8, 107, 1}, ~7, {8, 104, 8}},
        {NUMBER_AND, {259, 265, 1}, 0xff, {3, 9, 1}},
        {NUMBER_AND, {5, 8005, 8}, 7, {5, 5, 0}},
        {NUMBER_AND, {-9, -3, 3}, 0xff, {247, 253, 3}},
        {NUMBER_OR, {0, 80, 8}, 5, {5, 85, 8}},
        {NUMBER_OR, {1, 9, 1}, 0x100, {0x101, 0x109, 1}},
        {NUMBER_XOR, {1, 9, 1}, -1, {-10, -2, 1}},
        {NUMBER_SREM, {INT32_MIN, INT32_MAX, 1}, 10, {-9, 9, 1}},
        {NUMBER_UREM, {INT32_MIN, INT32_MAX, 1}, 10, {0, 9, 1}},
        {NUMBER_LSHR, {INT32_MIN, INT32_MAX, 1}, 24, {0, 255, 1}},
        {NUMBER_SHL, {1, 9, 1}, 2, {4, 36, 4}},
        {NUMBER_SDIV, {0, 120, 12}, 4, {0, 30, 3}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Number a = number_wrapped(32, range_progression(cases[i].a));
        Number b = number_of(32, cases[i].b);
        Number result = number_apply(cases[i].op, &a, &b);
        if (!range_equal(number_signed(&result), cases[i].result))
            fail_msg("case %zu", i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_are_exact),
        cmocka_unit_test(every_pair_of_three_bit_sets_is_covered),
        cmocka_unit_test(every_byte_with_a_family_of_sets_is_covered),
        cmocka_unit_test(seeded_sets_are_covered),
        cmocka_unit_test(resizing_and_bounds_cover),
        cmocka_unit_test(lattice_laws_hold),
        cmocka_unit_test(widening_covers_and_ends),
        cmocka_unit_test(idioms_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
