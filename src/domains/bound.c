/* Arithmetic on linear bounds. What cannot be held exactly is refused, never rounded. */
#include "domains/bound.h"

#include <glib.h>
#include <string.h>

enum {
    NEAR_OFFSET = 64
};

bool bound_same_terms(const Bound *a, const Bound *b)
{
    return memcmp(a->terms, b->terms, sizeof a->terms) == 0;
}

int32_t bound_scale(const Bound *bound, uint32_t symbol)
{
    for (unsigned i = 0; i < MOST_TERMS; i++)
        if (bound->terms[i].symbol == symbol)
            return bound->terms[i].scale;
    return 0;
}

static uint32_t symbol_at(const Bound *bound, unsigned index)
{
    return index < MOST_TERMS && bound->terms[index].symbol ? bound->terms[index].symbol
                                                            : UINT32_MAX;
}

bool bound_shares_symbol(const Bound *a, const Bound *b)
{
    for (const Term *term = a->terms; term < a->terms + MOST_TERMS && term->symbol; term++)
        if (bound_scale(b, term->symbol))
            return true;
    return false;
}

bool bound_add(Bound *sum, const Bound *other, int64_t factor)
{
    Wide offset = sum->offset + (Wide)other->offset * factor;
    Bound result = {.offset = (int64_t)offset, .kind = sum->kind};
    unsigned count = 0;
    for (unsigned i = 0, j = 0; MIN(symbol_at(sum, i), symbol_at(other, j)) != UINT32_MAX;) {
        uint32_t symbol = MIN(symbol_at(sum, i), symbol_at(other, j));
        Wide scale = symbol_at(sum, i) == symbol ? sum->terms[i++].scale : 0;
        scale += symbol_at(other, j) == symbol ? (Wide)other->terms[j++].scale * factor : 0;
        if (scale && (count == MOST_TERMS || ABS(scale) > INT32_MAX))
            return false;
        if (scale)
            result.terms[count++] = (Term){symbol, (int32_t)scale};
    }
    *sum = result;
    return offset == result.offset;
}

bool bound_replace(Bound *bound, uint32_t symbol, const Bound *by)
{
    int32_t scale = bound_scale(bound, symbol);
    Bound own = bound_of_symbol(symbol);
    return bound_add(bound, &own, -scale) && bound_add(bound, by, scale);
}

static void remove_at(Bounds *bounds, uint64_t index)
{
    memmove(bounds->items + index, bounds->items + index + 1,
            (--bounds->count - index) * sizeof(Bound));
    bounds->items[bounds->count] = (Bound){0};
}

/* The more, the less likely a bound is to prove anything. */
static unsigned clumsiness(const Bound *bound)
{
    unsigned terms = (bound->terms[1].symbol != 0) + (bound->terms[2].symbol != 0);
    return (bound->kind == BOUND_EXACT ? 0 : 8) + terms + (bound->terms[0].scale > 2) +
           (bound->offset > NEAR_OFFSET && bound->terms[0].scale > 0 ? 3 : 0);
}

void bounds_add(Bounds *bounds, const Bound *bound)
{
    if (bound_is_constant(bound))
        return;
    for (uint64_t i = 0; i < bounds->count; i++) {
        const Bound *old = &bounds->items[i];
        if (!bound_same_terms(old, bound))
            continue;
        bool better = bound->kind == BOUND_EXACT || bound->offset < old->offset ||
                      (bound->offset == old->offset && bound->kind > old->kind);
        if (old->kind == BOUND_EXACT || !better)
            return;
        remove_at(bounds, i);
    }
    uint64_t worst = 0;
    for (uint64_t i = 1; i < bounds->count; i++)
        worst = clumsiness(&bounds->items[i]) > clumsiness(&bounds->items[worst]) ? i : worst;
    if (bounds->count == MOST_BOUNDS && clumsiness(bound) > clumsiness(&bounds->items[worst]))
        return;
    if (bounds->count == MOST_BOUNDS)
        remove_at(bounds, worst);
    uint64_t at = bounds->count;
    while (at && bound->kind == BOUND_EXACT && bounds->items[at - 1].kind != BOUND_EXACT)
        at--;
    memmove(bounds->items + at + 1, bounds->items + at, (bounds->count++ - at) * sizeof(Bound));
    bounds->items[at] = *bound;
}

Bounds bounds_join(const Bounds *a, const Bounds *b, bool widen)
{
    Bounds both = {0};
    for (const Bound *x = a->items; x < a->items + a->count; x++) {
        for (const Bound *y = b->items; y < b->items + b->count; y++) {
            if (!bound_same_terms(x, y) || (widen && y->offset > MAX(x->offset, 0)))
                continue;
            Bound joined = *x;
            joined.kind =
                MIN(MIN(x->kind, y->kind), x->offset == y->offset ? BOUND_EXACT : BOUND_UNSIGNED);
            if (y->offset > x->offset)
                joined.offset = widen ? 0 : y->offset;
            bounds_add(&both, &joined);
        }
    }
    return both;
}

Bounds bounds_admit(const Bounds *bounds, int64_t constant)
{
    Bounds kept = {0};
    for (uint64_t i = 0; i < bounds->count; i++) {
        Bound bound = bounds->items[i];
        bound.offset = MAX(bound.offset, 0);
        bound.kind = MIN(bound.kind, constant < 0 ? BOUND_SIGNED : BOUND_UNSIGNED);
        bool rises = true;
        for (unsigned term = 0; term < MOST_TERMS; term++)
            rises &= bound.terms[term].scale >= 0;
        if (constant < 0)
            bound.offset = MAX(bounds->items[i].offset, constant);
        if (rises && constant <= bound.offset)
            bounds_add(&kept, &bound);
    }
    return kept;
}
