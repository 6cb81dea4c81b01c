/* Seeded numbers and sets of numbers for the property tests of the domains. */
#ifndef WHITHER_TESTS_DOMAINS_SUPPORT_H
#define WHITHER_TESTS_DOMAINS_SUPPORT_H

#include "domains/number.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* SplitMix64. */
static inline uint64_t draw(uint64_t *seed)
{
    uint64_t word = *seed += 0x9e3779b97f4a7c15U;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9U;
    word = (word ^ word >> 27) * 0x94d049bb133111ebU;
    return word ^ word >> 31;
}

static inline uint32_t draw_below(uint64_t *seed, uint32_t end)
{
    return (uint32_t)(draw(seed) % end);
}

static inline int64_t extended(uint64_t word, uint32_t bits)
{
    return (int64_t)(word << (64 - bits)) >> (64 - bits);
}

static inline uint64_t truncated(int64_t number, uint32_t bits)
{
    return (uint64_t)number << (64 - bits) >> (64 - bits);
}

/* Mostly small, or near a power of two or its negation. */
static inline int64_t draw_integer(uint64_t *seed, uint32_t bits)
{
    uint64_t power = (uint64_t)1 << (draw_below(seed, 4) ? draw_below(seed, bits) : bits - 1);
    uint64_t near = power + draw_below(seed, 3) - 1;
    uint64_t choices[] = {draw(seed), draw_below(seed, 9), draw_below(seed, bits), near, -near};
    return extended(choices[draw_below(seed, G_N_ELEMENTS(choices))], bits);
}

/* Never empty. */
static inline Number draw_number(uint64_t *seed, uint32_t bits)
{
    Number number = number_of(bits, draw_integer(seed, bits));
    for (uint32_t more = draw_below(seed, 4); more; more--) {
        Wide low = draw_integer(seed, bits);
        Wide stride = 1 + draw_below(seed, 8);
        Number part = number_wrapped(bits, (Progression){low, low + draw_below(seed, 24), stride});
        number = more == 1 && stride < 3 ? part : number_join(&number, &part);
    }
    return number;
}

/* Often one of the two ends. */
static inline int64_t draw_from_range(uint64_t *seed, Range range)
{
    uint32_t choice = draw_below(seed, 4);
    if (!range.stride || choice < 2)
        return choice ? range.high : range.low;
    uint64_t steps = ((uint64_t)range.high - (uint64_t)range.low) / range.stride;
    return (int64_t)((uint64_t)range.low + draw(seed) % steps * range.stride);
}

static inline int64_t draw_member(uint64_t *seed, const Number *number)
{
    uint32_t half = draw_below(seed, 2);
    return draw_from_range(seed, number->halves[half ^ range_is_empty(number->halves[half])]);
}

#endif
