/* Conjunctions are decided by Fourier and Motzkin's elimination, with each inequality rounded to
 * the integers. */
#include "check/linear_terms.h"

#include "base/arith.h"

enum {
    MOST_CONDITIONS = 48,
    NOT_ZERO = 1
};

static const int64_t LARGEST = INT64_C(1) << 48;

/* Recurses once, for the shape. */
static Term intern(Terms *terms, const Sum *sum)
{
    terms->work += TERM_MOST_ATOMS;
    Term term = blobs_add(&terms->sums, sum, sizeof *sum);
    if (term < terms->shapes.count)
        return term;
    while (terms->shapes.count <= term)
        vec_push(&terms->shapes, term);
    Sum bare = *sum;
    bare.constant = 0;
    Term shape = intern(terms, &bare);
    terms->shapes.items[term] = shape;
    return term;
}

void terms_clear(Terms *terms)
{
    blobs_free(&terms->sums);
    vec_free(&terms->shapes);
    *terms = (Terms){0};
}

Term term_number(Terms *terms, int64_t constant)
{
    return magnitude(constant) < (uint64_t)LARGEST ? intern(terms, &(Sum){.constant = constant})
                                                   : 0;
}

Term term_atom(Terms *terms, AtomId atom)
{
    return intern(terms, &(Sum){.factors = {1}, .atoms = {atom}});
}

static bool weigh(int64_t a, int64_t x, int64_t b, int64_t y, int64_t *result)
{
    return !__builtin_mul_overflow(a, x, &x) && !__builtin_mul_overflow(b, y, &y) &&
           !__builtin_add_overflow(x, y, result) && magnitude(*result) < (uint64_t)LARGEST;
}

/* a * first + b * second */
static Term combine(Terms *terms, int64_t a, Term first, int64_t b, Term second)
{
    if (!first || !second)
        return 0;
    const Sum *x = term_get(terms, first);
    const Sum *y = term_get(terms, second);
    Sum sum = {0};
    bool fits = weigh(a, x->constant, b, y->constant, &sum.constant);
    for (int i = 0, j = 0, count = 0; fits;) {
        AtomId left = i < TERM_MOST_ATOMS && x->atoms[i] ? x->atoms[i] : UINT32_MAX;
        AtomId right = j < TERM_MOST_ATOMS && y->atoms[j] ? y->atoms[j] : UINT32_MAX;
        AtomId atom = MIN(left, right);
        if (atom == UINT32_MAX)
            return intern(terms, &sum);
        int64_t factor = 0;
        fits = weigh(a, left == atom ? x->factors[i++] : 0, b, right == atom ? y->factors[j++] : 0,
                     &factor) &&
               (!factor || count < TERM_MOST_ATOMS);
        if (fits && factor) {
            sum.atoms[count] = atom;
            sum.factors[count++] = factor;
        }
    }
    return 0;
}

Term term_add(Terms *terms, Term a, int64_t factor, Term b)
{
    return combine(terms, 1, a, factor, b);
}

Term term_shift(Terms *terms, Term term, int64_t constant)
{
    return constant ? term_add(terms, term, 1, term_number(terms, constant)) : term;
}

bool term_is_constant(const Terms *terms, Term term, int64_t *constant)
{
    if (!term || term_get(terms, term)->atoms[0])
        return false;
    *constant = term_get(terms, term)->constant;
    return true;
}

int64_t term_factor(const Terms *terms, Term term, AtomId atom)
{
    if (term)
        SUM_EACH(i, term_get(terms, term))
            if (term_get(terms, term)->atoms[i] == atom)
                return term_get(terms, term)->factors[i];
    return 0;
}

bool terms_share_atom(const Terms *terms, Term a, Term b)
{
    if (a)
        SUM_EACH(i, term_get(terms, a))
            if (term_factor(terms, b, term_get(terms, a)->atoms[i]))
                return true;
    return false;
}

bool terms_are_parallel(const Terms *terms, Term a, Term b, int64_t *difference)
{
    if (!a || !b || terms->shapes.items[a] != terms->shapes.items[b])
        return false;
    if (difference)
        *difference = term_get(terms, a)->constant - term_get(terms, b)->constant;
    return true;
}

/* ---- Conditions ---- */

static Condition not_negative(Terms *terms, Term term)
{
    if (!term)
        return 0;
    Sum sum = *term_get(terms, term);
    int64_t divisor = 0;
    SUM_EACH(i, &sum)
        divisor = (int64_t)gcd((uint64_t)divisor, magnitude(sum.factors[i]));
    if (!divisor)
        return sum.constant < 0 ? term_number(terms, -1) << 1 : 0;
    SUM_EACH(i, &sum)
        sum.factors[i] /= divisor;
    sum.constant = floor_div(sum.constant, divisor);
    return intern(terms, &sum) << 1;
}

Condition condition_at_most(Terms *terms, Term low, Term high)
{
    return not_negative(terms, term_add(terms, high, -1, low));
}

Condition condition_below(Terms *terms, Term low, Term high)
{
    return condition_at_most(terms, term_shift(terms, low, 1), high);
}

Condition condition_differs(Terms *terms, Term a, Term b)
{
    Term difference = term_add(terms, a, -1, b);
    int64_t constant;
    if (term_is_constant(terms, difference, &constant))
        return constant ? 0 : condition_below(terms, a, b);
    return difference ? difference << 1 | NOT_ZERO : 0;
}

Condition condition_negated(Terms *terms, Condition condition)
{
    return condition & NOT_ZERO
               ? 0
               : condition_below(terms, condition_term(condition), term_number(terms, 0));
}

/* The one that differs from `condition` at most in its constant, which is `*slack` larger. */
static Condition *find_like(const Terms *terms, const Conditions *conditions, Condition condition,
                            int64_t *slack)
{
    *slack = 0;
    VEC_EACH(own, conditions)
        if (*own == condition ||
            (!((*own | condition) & NOT_ZERO) &&
             terms_are_parallel(terms, condition_term(*own), condition_term(condition), slack)))
            return own;
    return NULL;
}

bool conditions_have(const Terms *terms, const Conditions *conditions, Condition condition)
{
    int64_t slack;
    const Condition *like = find_like(terms, conditions, condition, &slack);
    return like && (*like == condition || slack <= 0);
}

void conditions_add(Terms *terms, Conditions *conditions, Condition condition)
{
    int64_t slack;
    terms->work += conditions->count;
    Condition *like = condition ? find_like(terms, conditions, condition, &slack) : NULL;
    if (like && *like != condition && slack > 0)
        *like = condition;
    if (condition && !like && conditions->count < MOST_CONDITIONS)
        vec_push(conditions, condition);
}

void conditions_add_all(Terms *terms, Conditions *conditions, const Conditions *more)
{
    VEC_EACH(condition, more)
        conditions_add(terms, conditions, *condition);
}

void conditions_equate(Terms *terms, Conditions *conditions, Term a, Term b)
{
    conditions_add(terms, conditions, condition_at_most(terms, a, b));
    conditions_add(terms, conditions, condition_at_most(terms, b, a));
}

void conditions_name(Terms *terms, Conditions *conditions, Term name, Term old)
{
    Term change = term_add(terms, name, -1, old);
    const Sum *sum = change ? term_get(terms, old) : NULL;
    for (uint32_t i = 0, count = conditions->count; sum && sum->factors[0] == 1 && i < count; i++) {
        Term term = condition_term(conditions->items[i]);
        int64_t factor = term_factor(terms, term, sum->atoms[0]);
        bool has_all = factor && !(conditions->items[i] & NOT_ZERO);
        SUM_EACH(j, sum)
            has_all = has_all && term_factor(terms, term, sum->atoms[j]);
        if (has_all)
            conditions_add(terms, conditions,
                           not_negative(terms, term_add(terms, term, factor, change)));
    }
    conditions_equate(terms, conditions, name, old);
}

bool conditions_mention(const Terms *terms, const Conditions *conditions, Term term)
{
    VEC_EACH(condition, conditions)
        if (terms_share_atom(terms, term, condition_term(*condition)))
            return true;
    return false;
}

void conditions_eliminate(Terms *terms, Conditions *conditions, AtomId atom)
{
    IdVec bounds[2] = {0};
    uint32_t kept = 0;
    VEC_EACH(condition, conditions) {
        int64_t factor = term_factor(terms, condition_term(*condition), atom);
        if (!factor)
            conditions->items[kept++] = *condition;
        else if (!(*condition & NOT_ZERO))
            vec_push(&bounds[factor < 0], condition_term(*condition));
    }
    conditions->count = kept;
    VEC_EACH(low, &bounds[0])
        VEC_EACH(high, &bounds[1])
            conditions_add(
                terms, conditions,
                not_negative(terms, combine(terms, -term_factor(terms, *high, atom), *low,
                                            term_factor(terms, *low, atom), *high)));
    vec_free(&bounds[0]);
    vec_free(&bounds[1]);
}

void conditions_rename(Terms *terms, Conditions *conditions, AtomId from, AtomId to)
{
    Term change = term_add(terms, term_atom(terms, to), -1, term_atom(terms, from));
    VEC_EACH(condition, conditions) {
        Term term = condition_term(*condition);
        if (term_factor(terms, term, from))
            *condition = term_add(terms, term, term_factor(terms, term, from), change) << 1 |
                         (*condition & NOT_ZERO);
    }
}

static bool is_contradiction(Terms *terms, const Conditions *conditions, Condition condition)
{
    Term term = condition_term(condition);
    Term zero = term_number(terms, 0);
    if (!(condition & NOT_ZERO))
        return !term_get(terms, term)->atoms[0];
    return conditions_have(terms, conditions, condition_at_most(terms, zero, term)) &&
           conditions_have(terms, conditions, condition_at_most(terms, term, zero));
}

/* The one whose elimination adds the fewest conditions; zero if there is none. */
static AtomId cheapest_atom(const Terms *terms, const Conditions *conditions)
{
    AtomId best = 0;
    int least = INT_MAX;
    VEC_EACH(condition, conditions)
        SUM_EACH(i, term_get(terms, condition_term(*condition))) {
            AtomId atom = term_get(terms, condition_term(*condition))->atoms[i];
            int counts[2] = {0};
            VEC_EACH(other, conditions) {
                int64_t factor = term_factor(terms, condition_term(*other), atom);
                counts[factor < 0] += factor != 0;
            }
            if (counts[0] * counts[1] <= counts[0] + counts[1])
                return atom;
            if (counts[0] * counts[1] < least) {
                least = counts[0] * counts[1];
                best = atom;
            }
        }
    return best;
}

bool conditions_are_feasible(Terms *terms, const Conditions *conditions)
{
    Conditions left = {0};
    conditions_add_all(terms, &left, conditions);
    bool feasible = true;
    while (feasible && left.count) {
        terms->work += (uint64_t)left.count * left.count;
        VEC_EACH(condition, &left)
            feasible = feasible && !is_contradiction(terms, &left, *condition);
        if (feasible)
            conditions_eliminate(terms, &left, cheapest_atom(terms, &left));
    }
    vec_free(&left);
    return feasible;
}

void conditions_join(Terms *terms, Conditions *conditions, const Conditions *other, bool widen)
{
    uint32_t kept = 0;
    VEC_EACH(condition, conditions) {
        int64_t slack;
        const Condition *like = find_like(terms, other, *condition, &slack);
        bool looser = like && *like != *condition && slack > 0;
        if (like && !(looser && widen))
            conditions->items[kept++] = looser ? *like : *condition;
    }
    conditions->count = kept;
}
