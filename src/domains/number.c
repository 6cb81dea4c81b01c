/* An operation is computed on each pair of halves in mathematical integers, and then wrapped. */
#include "domains/number.h"

#include <glib.h>

enum {
    NEGATIVE,
    POSITIVE
};

static Wide modulus(uint64_t bits)
{
    return (Wide)1 << bits;
}

static int64_t largest(uint64_t bits)
{
    return (int64_t)(modulus(bits - 1) - 1);
}

static int64_t sign_extend(uint64_t word, uint64_t bits)
{
    return (int64_t)(word << (64 - bits)) >> (64 - bits);
}

Relation relation_negated(Relation relation)
{
    static const Relation negated[] = {NUMBER_NE,  NUMBER_EQ,  NUMBER_SGE, NUMBER_SGT, NUMBER_SLE,
                                       NUMBER_SLT, NUMBER_UGE, NUMBER_UGT, NUMBER_ULE, NUMBER_ULT};
    return negated[relation];
}

Orders relation_orders(Relation relation)
{
    static const Orders unequal[] = {ORDER_LESS, ORDER_LESS | ORDER_EQUAL, ORDER_GREATER,
                                     ORDER_GREATER | ORDER_EQUAL};
    if (relation <= NUMBER_NE)
        return relation == NUMBER_EQ ? ORDER_EQUAL : ORDER_LESS | ORDER_GREATER;
    return unequal[(relation - NUMBER_SLT) % 4];
}

Relation relation_swapped(Relation relation)
{
    static const Relation swapped[] = {NUMBER_EQ,  NUMBER_NE,  NUMBER_SGT, NUMBER_SGE, NUMBER_SLT,
                                       NUMBER_SLE, NUMBER_UGT, NUMBER_UGE, NUMBER_ULT, NUMBER_ULE};
    return swapped[relation];
}

Number number_empty(uint32_t bits)
{
    return (Number){{RANGE_EMPTY, RANGE_EMPTY}, bits};
}

Number number_any(uint32_t bits)
{
    int64_t most = largest(bits);
    return (Number){{{-most - 1, -1, bits > 1}, {0, most, bits > 1}}, bits};
}

Number number_of(uint32_t bits, int64_t constant)
{
    Number number = number_empty(bits);
    constant = sign_extend((uint64_t)constant, bits);
    number.halves[constant >= 0] = range_of(constant);
    return number;
}

static void include(Number *number, int half, Range range)
{
    number->halves[half] = range_join(number->halves[half], range);
}

static void include_wrapped(Number *number, Progression all)
{
    Wide period = modulus(number->bits);
    Wide half = period / 2;
    Wide turns = all.low - sign_extend((uint64_t)all.low, number->bits);
    all.low -= turns;
    all.high -= turns;
    if (all.high - all.low >= period) {
        /* Wrapping keeps only the congruence of the low bits. */
        all.stride = MIN(all.stride & -all.stride, period);
        include(number, NEGATIVE, range_extend(all, -half, -1));
        include(number, POSITIVE, range_extend(all, 0, half - 1));
        return;
    }
    for (; all.high >= -half; all.low -= period, all.high -= period) {
        include(number, NEGATIVE, range_make(all, -half, -1));
        include(number, POSITIVE, range_make(all, 0, half - 1));
    }
}

Number number_wrapped(uint32_t bits, Progression all)
{
    Number number = number_empty(bits);
    if (all.low <= all.high)
        include_wrapped(&number, all);
    return number;
}

bool number_is_empty(const Number *number)
{
    return range_is_empty(number->halves[NEGATIVE]) && range_is_empty(number->halves[POSITIVE]);
}

bool number_equal(const Number *a, const Number *b)
{
    return range_equal(a->halves[NEGATIVE], b->halves[NEGATIVE]) &&
           range_equal(a->halves[POSITIVE], b->halves[POSITIVE]);
}

bool number_is_any(const Number *number)
{
    Number any = number_any((uint32_t)number->bits);
    return number_equal(number, &any);
}

bool number_constant(const Number *number, int64_t *constant)
{
    int half = range_is_empty(number->halves[NEGATIVE]);
    *constant = number->halves[half].low;
    return range_is_constant(number->halves[half]) && range_is_empty(number->halves[!half]);
}

bool number_has(const Number *number, int64_t member)
{
    return range_has(number->halves[member >= 0], member);
}

Range number_signed(const Number *number)
{
    return range_join(number->halves[NEGATIVE], number->halves[POSITIVE]);
}

static Progression as_unsigned(Range half, uint64_t bits)
{
    Wide shift = half.low < 0 ? modulus(bits) : 0;
    return (Progression){half.low + shift, half.high + shift, half.stride};
}

Progression number_unsigned(const Number *number)
{
    Progression upper = as_unsigned(number->halves[NEGATIVE], number->bits);
    Progression lower = range_progression(number->halves[POSITIVE]);
    if (upper.low > upper.high || lower.low > lower.high)
        return upper.low > upper.high ? lower : upper;
    Wide stride = wide_gcd(wide_gcd(lower.stride, upper.stride), upper.low - lower.low);
    return (Progression){lower.low, upper.high, stride};
}

Number number_join(const Number *a, const Number *b)
{
    return (Number){{range_join(a->halves[NEGATIVE], b->halves[NEGATIVE]),
                     range_join(a->halves[POSITIVE], b->halves[POSITIVE])},
                    a->bits};
}

Number number_meet(const Number *a, const Number *b)
{
    return (Number){{range_meet(a->halves[NEGATIVE], b->halves[NEGATIVE]),
                     range_meet(a->halves[POSITIVE], b->halves[POSITIVE])},
                    a->bits};
}

Number number_widen(const Number *old, const Number *next, const Widening *widening)
{
    int64_t most = largest(old->bits);
    return (Number){
        {range_widen(old->halves[NEGATIVE], next->halves[NEGATIVE], widening, -most - 1, -1),
         range_widen(old->halves[POSITIVE], next->halves[POSITIVE], widening, 0, most)},
        old->bits};
}

/* ---- Operations on halves ---- */

static Progression negated(Progression all)
{
    return (Progression){-all.high, -all.low, all.stride};
}

static Progression magnitudes(Range half, uint64_t bits, bool is_signed)
{
    if (is_signed && half.low < 0)
        return negated(range_progression(half));
    return as_unsigned(half, bits);
}

/* Here and below, nothing is negative and no divisor is zero. */
static Progression quotient(Progression a, Progression b)
{
    bool even = b.low == b.high && a.stride % b.low == 0;
    return (Progression){a.low / b.high, a.high / b.low, even ? a.stride / b.low : 1};
}

static Progression leftover(Progression a, Progression b)
{
    if (a.high < b.low)
        return a;
    if (b.low == b.high && a.low / b.low == a.high / b.low)
        return (Progression){a.low % b.low, a.high % b.low, a.stride};
    Wide stride = wide_gcd(a.stride, wide_gcd(b.low, b.stride));
    return (Progression){a.low % stride, MIN(a.high, b.high - 1), stride};
}

static Progression snapped(Progression all)
{
    if (all.stride > 1)
        all.high -= (all.high - all.low) % all.stride;
    return all;
}

static void divide(Number *result, NumberOp op, Range a, Range b)
{
    bool is_signed = op == NUMBER_SDIV || op == NUMBER_SREM;
    bool keeps_rest = op == NUMBER_SREM || op == NUMBER_UREM;
    b = range_without(b, 0);
    if (range_is_empty(b))
        return;
    Progression x = magnitudes(a, result->bits, is_signed);
    Progression y = magnitudes(b, result->bits, is_signed);
    Progression all = snapped(keeps_rest ? leftover(x, y) : quotient(x, y));
    bool negative = is_signed && (a.low < 0) != (!keeps_rest && b.low < 0);
    include_wrapped(result, negative ? negated(all) : all);
}

static Progression shifted_right(Progression a, Range count)
{
    Wide unit = (Wide)1 << count.low;
    bool even = range_is_constant(count) && a.stride % unit == 0;
    return (Progression){a.low >> (a.low < 0 ? count.low : count.high),
                         a.high >> (a.high < 0 ? count.high : count.low),
                         even ? a.stride / unit : 1};
}

static Progression shifted_left(Range a, Range count)
{
    Wide least = (Wide)1 << count.low;
    Wide most = (Wide)1 << count.high;
    Wide stride = range_is_constant(count) ? a.stride : wide_gcd(a.low, a.stride);
    return (Progression){a.low * (a.low < 0 ? most : least), a.high * (a.high < 0 ? least : most),
                         stride * least};
}

static void shift(Number *result, NumberOp op, Range a, Range count)
{
    if (count.low < 0 || count.high >= (int64_t)result->bits)
        *result = number_any((uint32_t)result->bits);
    else if (op == NUMBER_SHL)
        include_wrapped(result, shifted_left(a, count));
    else if (op == NUMBER_ASHR)
        include_wrapped(result, shifted_right(range_progression(a), count));
    else
        include_wrapped(result, shifted_right(as_unsigned(a, result->bits), count));
}

/* The bits that all members have, and those that any has, sign-extended. */
typedef struct {
    uint64_t always, ever;
} Bits;

static Bits bits_of(Range half)
{
    uint64_t differing = (uint64_t)(half.low ^ half.high);
    uint64_t open = differing ? UINT64_MAX >> __builtin_clzll(differing) : 0;
    open &= -(half.stride & -half.stride);
    return (Bits){(uint64_t)half.low & ~open, (uint64_t)half.low | open};
}

static Range with_bits(Bits bits)
{
    uint64_t open = bits.always ^ bits.ever;
    return (Range){(int64_t)bits.always, (int64_t)bits.ever, open & -open};
}

/* As unsigned numbers, clearing bits never raises and setting them never lowers. */
static Range bitwise(NumberOp op, Range a, Range b)
{
    Bits x = bits_of(a);
    Bits y = bits_of(b);
    if (op == NUMBER_XOR) {
        uint64_t open = (x.always ^ x.ever) | (y.always ^ y.ever);
        return with_bits((Bits){(x.always ^ y.always) & ~open, (x.always ^ y.always) | open});
    }
    bool is_and = op == NUMBER_AND;
    if (!(x.ever & ~y.always))
        return is_and ? a : b;
    if (!(y.ever & ~x.always))
        return is_and ? b : a;
    Range all = with_bits(is_and ? (Bits){x.always & y.always, x.ever & y.ever}
                                 : (Bits){x.always | y.always, x.ever | y.ever});
    Range sides[] = {a, b};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
        if ((sides[i].low < 0) == (all.low < 0))
            all = is_and ? range_clip(all, all.low, sides[i].high)
                         : range_clip(all, sides[i].low, all.high);
    return all;
}

static int64_t combined(NumberOp op, int64_t a, int64_t b)
{
    return op == NUMBER_AND ? a & b : op == NUMBER_OR ? a | b : a ^ b;
}

/* Members are ordered by the bits in which they differ. A mask that treats all of those alike moves
 * or mirrors the range, and one that fixes only the lowest of them keeps the order. */
static Range masked(NumberOp op, Range a, int64_t mask)
{
    Bits bits = bits_of(a);
    uint64_t open = bits.always ^ bits.ever;
    uint64_t touched = open & (uint64_t)(op == NUMBER_AND ? ~mask : mask);
    uint64_t kept = open & ~touched;
    int64_t first = combined(op, a.low, mask);
    int64_t last = combined(op, a.high, mask);
    if (!touched || (op == NUMBER_XOR && !kept))
        return (Range){MIN(first, last), MAX(first, last), a.stride};
    Range all = bitwise(op, a, range_of(mask));
    return op != NUMBER_XOR && touched < (kept & -kept) ? range_clip(all, first, last) : all;
}

static void apply_to_halves(Number *result, NumberOp op, Range a, Range b)
{
    if (op == NUMBER_ADD) {
        include_wrapped(result, range_sum(range_progression(a), range_progression(b)));
    } else if (op == NUMBER_SUB) {
        include_wrapped(result, range_sum(range_progression(a), negated(range_progression(b))));
    } else if (op == NUMBER_MUL) {
        include_wrapped(result, range_product(a, b));
    } else if (op <= NUMBER_UREM) {
        divide(result, op, a, b);
    } else if (op <= NUMBER_ASHR) {
        shift(result, op, a, b);
    } else {
        Range all = range_is_constant(b)   ? masked(op, a, b.low)
                    : range_is_constant(a) ? masked(op, b, a.low)
                                           : bitwise(op, a, b);
        include(result, all.low >= 0, all);
    }
}

Number number_apply(NumberOp op, const Number *a, const Number *b)
{
    Number result = number_empty((uint32_t)a->bits);
    for (int i = NEGATIVE; i <= POSITIVE; i++)
        for (int j = NEGATIVE; j <= POSITIVE; j++)
            if (!range_is_empty(a->halves[i]) && !range_is_empty(b->halves[j]))
                apply_to_halves(&result, op, a->halves[i], b->halves[j]);
    return result;
}

Number number_resize(const Number *number, uint32_t bits, bool is_signed)
{
    Number result = number_empty(bits);
    for (const Range *half = number->halves; half < number->halves + 2; half++)
        if (!range_is_empty(*half))
            include_wrapped(&result, is_signed ? range_progression(*half)
                                               : as_unsigned(*half, number->bits));
    return result;
}

Number number_assume(const Number *a, Relation relation, const Number *b)
{
    if (relation == NUMBER_EQ || number_is_empty(b))
        return number_meet(a, b);
    Number result = *a;
    int64_t constant;
    if (relation == NUMBER_NE) {
        if (number_constant(b, &constant))
            result.halves[constant >= 0] = range_without(a->halves[constant >= 0], constant);
        return result;
    }
    bool is_signed = relation <= NUMBER_SGE;
    Relation order = is_signed ? relation : relation - NUMBER_ULT + NUMBER_SLT;
    Progression other = is_signed ? range_progression(number_signed(b)) : number_unsigned(b);
    Wide period = modulus(a->bits);
    Wide floor = order >= NUMBER_SGT ? other.low + (order == NUMBER_SGT) : -period;
    Wide ceiling = order <= NUMBER_SLE ? other.high - (order == NUMBER_SLT) : period;
    Wide turn = is_signed ? 0 : period;
    result.halves[NEGATIVE] = range_clip(a->halves[NEGATIVE], floor - turn, ceiling - turn);
    result.halves[POSITIVE] = range_clip(a->halves[POSITIVE], floor, ceiling);
    return result;
}
