/* Linear terms over unknown integers, and conjunctions of inequalities between them.
 *
 * Terms are interned, so equal IDs mean equal terms. What does not fit is dropped: a term becomes
 * zero, and a conjunction weaker. */
#ifndef WHITHER_CHECK_LINEAR_TERMS_H
#define WHITHER_CHECK_LINEAR_TERMS_H

#include "base/blobs.h"
#include "base/map.h"

typedef uint32_t AtomId; /* An unknown, from one. */
typedef uint32_t Term;   /* Zero for none. */

enum {
    TERM_MOST_ATOMS = 6
};

/* Atoms ascend, and zeros follow them. */
typedef struct {
    int64_t constant;
    int64_t factors[TERM_MOST_ATOMS];
    AtomId atoms[TERM_MOST_ATOMS];
} Sum;

typedef struct {
    Blobs sums;
    IdVec shapes; /* By term: the same without its constant. */
    uint64_t work;
} Terms;

static inline const Sum *term_get(const Terms *terms, Term term)
{
    return blobs_get(&terms->sums, term);
}

#define SUM_EACH(i, sum) for (int i = 0; i < TERM_MOST_ATOMS && (sum)->atoms[i]; i++)

void terms_clear(Terms *terms);

Term term_number(Terms *terms, int64_t constant);
Term term_atom(Terms *terms, AtomId atom);

/* a + factor * b */
Term term_add(Terms *terms, Term a, int64_t factor, Term b);
Term term_shift(Terms *terms, Term term, int64_t constant);

bool term_is_constant(const Terms *terms, Term term, int64_t *constant);
int64_t term_factor(const Terms *terms, Term term, AtomId atom);
bool terms_share_atom(const Terms *terms, Term a, Term b);

/* Whether a - b is a constant. `difference` may be null. */
bool terms_are_parallel(const Terms *terms, Term a, Term b, int64_t *difference);

/* Says that a term is not negative, or else that it is not zero. */
typedef uint32_t Condition;
typedef IdVec Conditions; /* All hold. The oldest comes first. */

static inline Term condition_term(Condition condition)
{
    return condition >> 1;
}

/* Each gives zero, which says nothing, if a term is zero. */
Condition condition_at_most(Terms *terms, Term low, Term high);
Condition condition_below(Terms *terms, Term low, Term high);
Condition condition_differs(Terms *terms, Term a, Term b);

/* Zero for one that says "not zero". */
Condition condition_negated(Terms *terms, Condition condition);

void conditions_add(Terms *terms, Conditions *conditions, Condition condition);
void conditions_add_all(Terms *terms, Conditions *conditions, const Conditions *more);
void conditions_equate(Terms *terms, Conditions *conditions, Term a, Term b);

/* The same, and what is said of `old` is said of `name` too, so that a join keeps it. */
void conditions_name(Terms *terms, Conditions *conditions, Term name, Term old);

bool conditions_mention(const Terms *terms, const Conditions *conditions, Term term);

/* Whether one of them is the condition, or the same with a tighter constant. */
bool conditions_have(const Terms *terms, const Conditions *conditions, Condition condition);

/* Keeps what follows about the other atoms. */
void conditions_eliminate(Terms *terms, Conditions *conditions, AtomId atom);
void conditions_rename(Terms *terms, Conditions *conditions, AtomId from, AtomId to);

/* False only if no integers meet them. */
bool conditions_are_feasible(Terms *terms, const Conditions *conditions);

/* Keeps what `other` says too. With `widen`, no constant is loosened, so chains are finite. */
void conditions_join(Terms *terms, Conditions *conditions, const Conditions *other, bool widen);

#endif
