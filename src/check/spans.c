/* Within one half of a Number the signed and the unsigned order agree, so each is cut by itself. */
#include "check/spans.h"

#include <glib.h>

static Range clip_half(const Number *numbers, int half, bool is_signed, Wide low, Wide high)
{
    Wide shift = half || is_signed ? 0 : (Wide)1 << numbers->bits;
    Range range = numbers->halves[half];
    low = MAX(low - shift, range.low);
    high = MIN(high - shift, range.high);
    return low > high ? RANGE_EMPTY : range_clip(range, low, high);
}

Number spans_within(const Number *numbers, bool is_signed, Wide low, Wide high)
{
    return (Number){
        {clip_half(numbers, 0, is_signed, low, high), clip_half(numbers, 1, is_signed, low, high)},
        numbers->bits};
}

Number spans_outside(const Number *numbers, bool is_signed, Wide low, Wide high)
{
    Number below = spans_within(numbers, is_signed, INT64_MIN, low - 1);
    Number above = spans_within(numbers, is_signed, high + 1, UINT64_MAX);
    return number_join(&below, &above);
}

Progression spans_of_type(uint32_t bits, bool is_signed)
{
    Wide half = (Wide)1 << (bits - 1);
    return is_signed ? (Progression){-half, half - 1, 1} : (Progression){0, (2 * half) - 1, 1};
}

Wide spans_distance(const Number *numbers)
{
    Wide down = range_is_empty(numbers->halves[0]) ? UINT64_MAX : -(Wide)numbers->halves[0].high;
    return range_is_empty(numbers->halves[1]) ? down : MIN(down, numbers->halves[1].low);
}

bool spans_is_far(const Number *numbers)
{
    Wide end = numbers->bits <= 8 ? SPANS_FAR
                                  : MIN(spans_of_type(numbers->bits, true).high - 1, SPANS_FAR);
    Number far = spans_outside(numbers, true, -end, end);
    return !number_is_empty(&far);
}

typedef struct {
    const Number *numbers;
    SpanTest *test;
    const void *data;
} Trim;

static bool passes(const Trim *trim, Wide low, Wide high)
{
    Number part = spans_within(trim->numbers, true, low, high);
    return !number_is_empty(&part) && trim->test(&part, trim->data);
}

/* The number nearest to `from` such that the span between them passes. That to `to` does. */
static Wide first_passing(const Trim *trim, Wide from, Wide to)
{
    if (passes(trim, from, from))
        return from;
    for (Wide failing = from; ABS(to - failing) > 1;) {
        Wide middle = failing + ((to - failing) / 2);
        if (passes(trim, MIN(from, middle), MAX(from, middle)))
            to = middle;
        else
            failing = middle;
    }
    return to;
}

Number spans_trim(const Number *numbers, SpanTest *test, const void *data)
{
    Trim trim = {numbers, test, data};
    Number kept = number_empty(numbers->bits);
    for (int half = 0; half < 2; half++) {
        Range range = numbers->halves[half];
        if (range_is_empty(range) || !passes(&trim, range.low, range.high))
            continue;
        Wide low = first_passing(&trim, range.low, range.high);
        kept.halves[half] = range_clip(range, low, first_passing(&trim, range.high, low));
    }
    return kept;
}

Progression spans_exact_result(const IrInst *inst, Range a, Range b)
{
    if (inst->op == IR_SHL) {
        Wide least = (Wide)1 << CLAMP(b.low, 0, inst->bits - 1);
        Wide most = (Wide)1 << CLAMP(b.high, 0, inst->bits - 1);
        return (Progression){a.low * (a.low < 0 ? most : least),
                             a.high * (a.high < 0 ? least : most), 1};
    }
    if (inst->op == IR_MUL)
        return range_product(a, b);
    if (inst->op == IR_ADD)
        return (Progression){(Wide)a.low + b.low, (Wide)a.high + b.high, 1};
    return (Progression){(Wide)a.low - b.high, (Wide)a.high - b.low, 1};
}
