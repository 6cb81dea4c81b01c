/* Linear bounds on a number, or on a pointer's offset, in terms of symbols.
 *
 * A symbol stands for one number that is not known and never negative, such as a length that was
 * read. Symbols share their IDs with blocks of memory, so they are renamed along with those. */
#ifndef WHITHER_DOMAINS_BOUND_H
#define WHITHER_DOMAINS_BOUND_H

#include "domains/range.h"

enum {
    MOST_TERMS = 3,
    MOST_BOUNDS = 4
};

typedef struct {
    uint32_t symbol;
    int32_t scale;
} Term;

/* Each implies those before it. */
typedef enum {
    BOUND_SIGNED = 1, /* The bits, read as a signed number, are at most the sum. */
    BOUND_UNSIGNED,   /* And read as an unsigned one. */
    BOUND_EXACT       /* The unsigned number is the sum. */
} BoundKind;

/* `offset` plus the terms, in mathematical integers. Terms ascend by symbol; zeros follow. */
typedef struct {
    Term terms[MOST_TERMS];
    int64_t offset;
    uint64_t kind; /* BoundKind */
} Bound;

/* Exact ones come first. No two have the same terms. */
typedef struct {
    uint64_t count;
    Bound items[MOST_BOUNDS];
} Bounds;

static inline Bound bound_of_symbol(uint32_t symbol)
{
    return (Bound){{{symbol, 1}}, .kind = BOUND_EXACT};
}

static inline bool bound_is_constant(const Bound *bound)
{
    return !bound->terms[0].symbol;
}

bool bound_same_terms(const Bound *a, const Bound *b);

/* Zero if the symbol does not occur. */
int32_t bound_scale(const Bound *bound, uint32_t symbol);

bool bound_shares_symbol(const Bound *a, const Bound *b);

/* Adds `factor` times `other`, and keeps the kind. False if the result cannot be held. */
bool bound_add(Bound *sum, const Bound *other, int64_t factor);

/* Puts `by` in place of a symbol. False if the result cannot be held. */
bool bound_replace(Bound *bound, uint32_t symbol, const Bound *by);

/* Where there is no room, the least useful goes, or of equals the oldest. Constants are left out.
 */
void bounds_add(Bounds *bounds, const Bound *bound);

/* Those that hold for both. With `widen`, a bound of `a` that grows jumps to zero or goes. */
Bounds bounds_join(const Bounds *a, const Bounds *b, bool widen);

/* Those that also hold for a small constant, whatever their symbols are. */
Bounds bounds_admit(const Bounds *bounds, int64_t constant);

#endif
