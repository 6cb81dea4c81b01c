/* Compares the bytes of a store with a range that is flushed or added.
 *
 * Bytes count as covered only by a proof. A Doubt is a guess, and only weakens a finding. */
#include "check/durability_state.h"

#include "points/targets.h"

bool cut_objects_meet(const Durability *d, uint32_t first, uint32_t second)
{
    const TargetSet *a = d->target_sets->pdata[first];
    const TargetSet *b = second ? d->target_sets->pdata[second] : NULL;
    for (uint32_t i = 0; b && i < a->count; i++)
        if (target_set_find(b, target_set_at(a, i).object).count)
            return true;
    return !b || a->unknown || b->unknown;
}

/* Two OIDs lead to one object or to disjoint ones, so their offsets can be compared. */
static bool are_other_members(Durability *d, const Dirty *bytes, const Span *span)
{
    const Sum *store = term_get(&d->terms, bytes->start);
    const Sum *range = term_get(&d->terms, span->start);
    int64_t size;
    bool before = !store->atoms[1] && store->constant < range->constant;
    bool after = !range->atoms[1] && terms_are_parallel(&d->terms, span->end, span->start, &size) &&
                 store->constant >= range->constant + size;
    return before || after;
}

/* For bytes and a span whose terms have nothing in common. */
static Doubt doubt_of_names(Durability *d, const Dirty *bytes, const Span *span)
{
    AtomId own = symbolic_base(d, bytes->start);
    AtomId other = symbolic_base(d, span->start);
    if (!own || !other)
        return DOUBT_LOST;
    bool akin = kin_are(d, own, other);
    if (!akin && symbolic_are_apart(d, own, other))
        return DOUBT_NONE;
    bool are_starts = kin_is_start(d, own) && kin_is_start(d, other);
    if ((are_starts || own == other) && are_other_members(d, bytes, span))
        return are_starts ? DOUBT_NONE : DOUBT_CHANCE;
    return akin ? DOUBT_LOST : DOUBT_CHANCE;
}

/* Zero if no byte meets the conditions with one or two more. */
static ListId narrowed(Durability *d, const Conditions *conditions, Condition first,
                       Condition second)
{
    Conditions all = {0};
    conditions_add(&d->terms, &all, first);
    conditions_add(&d->terms, &all, second);
    conditions_add_all(&d->terms, &all, conditions);
    ListId list = part_is_feasible(d, &all) ? list_of(d, &all) : 0;
    vec_free(&all);
    return list;
}

/* Whether the bytes have a bound of their own that differs from the span's by a constant. Their
 * block's bounds do not count. */
static bool is_comparable(Durability *d, const Dirty *bytes, Condition bound)
{
    uint32_t count;
    const Condition *conditions = list_items(d, bytes->conditions, &count);
    bool lower = term_factor(&d->terms, condition_term(bound), symbolic_base(d, d->byte)) > 0;
    int64_t offset = bytes->start ? term_get(&d->terms, bytes->start)->constant : 0;
    for (uint32_t i = 0; i < count; i++) {
        int64_t constant = term_get(&d->terms, condition_term(conditions[i]))->constant;
        if (terms_are_parallel(&d->terms, condition_term(conditions[i]), condition_term(bound),
                               NULL))
            return lower ? -constant >= offset
                         : conditions[i] != bytes->limit && constant < LOOSE_BOUND;
    }
    return false;
}

static bool is_related(Durability *d, const Dirty *bytes, const Span *span)
{
    uint32_t count;
    const Condition *conditions = list_items(d, bytes->conditions, &count);
    AtomId base = symbolic_base(d, span->start);
    for (uint32_t i = 0; i < count; i++)
        if (term_factor(&d->terms, condition_term(conditions[i]), base) &&
            terms_share_atom(&d->terms, d->byte, condition_term(conditions[i])))
            return true;
    return false;
}

/* A range at a fixed place, and of at most one element, is not meant for those that an index picks.
 */
static bool is_one_element(const Durability *d, const Dirty *bytes, const Span *span)
{
    int64_t size;
    if (!bytes->start || term_get(&d->terms, span->start)->atoms[1] ||
        !term_factor(&d->terms, bytes->start, symbolic_base(d, span->start)) ||
        !terms_are_parallel(&d->terms, span->end, span->start, &size))
        return false;
    const Sum *store = term_get(&d->terms, bytes->start);
    SUM_EACH(i, store)
        if (store->factors[i] > 1 && store->factors[i] >= size)
            return true;
    return false;
}

static Cut cut_range(Cursor *c, const Dirty *bytes, const Span *span, const Conditions *known)
{
    Durability *d = c->all;
    Condition from = condition_at_most(c->terms, span->start, d->byte);
    Condition until = condition_below(c->terms, d->byte, span->end);
    if (!from || !until)
        return (Cut){.doubt = DOUBT_LOST};
    Cut cut = {COVER_SOME, DOUBT_CHANCE,
               .outside = {narrowed(d, known, condition_below(c->terms, d->byte, span->start), 0),
                           narrowed(d, known, condition_at_most(c->terms, span->end, d->byte), 0)}};
    if (!cut.outside[0] && !cut.outside[1])
        return (Cut){.cover = COVER_ALL};
    cut.inside = narrowed(d, known, from, until);
    if (!cut.inside)
        return (Cut){.cover = COVER_BESIDE};
    if (!is_related(d, bytes, span))
        return (Cut){.doubt = doubt_of_names(d, bytes, span)};
    int64_t lead;
    /* A range that starts further on is meant for something else. */
    if (terms_are_parallel(c->terms, span->start, bytes->start, &lead) && lead > 0)
        return cut;
    if (is_one_element(d, bytes, span))
        return cut;
    if (bytes->blurred || (cut.outside[0] && !is_comparable(d, bytes, from)) ||
        (cut.outside[1] && !is_comparable(d, bytes, until)))
        cut.doubt = DOUBT_LOST;
    return cut;
}

/* An access stays in the object that its address was made from. */
Cut cut_bytes(Cursor *c, const Dirty *bytes, const Span *span, bool current)
{
    Durability *d = c->all;
    if (!cut_objects_meet(d, bytes->targets, span->targets))
        return (Cut){0};
    if (!span->end) {
        AtomId object = symbolic_base(d, span->start);
        if (current ? object && term_factor(c->terms, bytes->start, object) == 1
                    : is_related(d, bytes, span))
            return (Cut){.cover = COVER_ALL};
        return (Cut){.doubt = doubt_of_names(d, bytes, span)};
    }
    Conditions known = {0};
    Conditions path = {0};
    list_open(d, bytes->conditions, &known);
    list_open(d, c->part.conditions, &path);
    conditions_add_all(c->terms, &known, &path);
    Cut result = cut_range(c, bytes, span, &known);
    vec_free(&known);
    vec_free(&path);
    return result;
}

/* The store that a flush is evidently there for: it has all of it, or is aimed near a recent one.
 */
static IrValue reason_of(const Terms *terms, const Span *span, const Dirty *dirties,
                         const Cut *cuts, uint32_t count)
{
    if (span->flushes)
        return span->site;
    while (count-- && !span->wide)
        if (cuts[count].cover == COVER_ALL ||
            (cuts[count].cover && !dirties[count].stale &&
             terms_are_parallel(terms, span->start, dirties[count].start, NULL)))
            return dirties[count].site;
    return 0;
}

/* A flush with a reason of its own is not meant for bytes that an earlier drain left behind, nor,
 * if it picks an element of an array, for a plain member of the same object. */
static bool is_beside_the_point(Durability *d, const Dirty *bytes, const Span *span)
{
    return bytes->stale ||
           (bytes->start && span->start && !term_get(&d->terms, bytes->start)->atoms[1] &&
            term_get(&d->terms, span->start)->atoms[1] &&
            symbolic_base(d, bytes->start) == symbolic_base(d, span->start));
}

Doubt cut_by_flush(Cursor *c, const Span *span, Cut *cuts)
{
    uint32_t count;
    const Dirty *dirties = list_items(c->all, c->part.dirty, &count);
    for (uint32_t i = 0; i < count; i++)
        cuts[i] = dirties[i].flushed ? (Cut){0} : cut_bytes(c, &dirties[i], span, false);
    IrValue reason = reason_of(c->terms, span, dirties, cuts, count);
    for (uint32_t i = 0; reason && i < count; i++)
        if (reason != dirties[i].site && is_beside_the_point(c->all, &dirties[i], span))
            cuts[i].doubt = MIN(cuts[i].doubt, DOUBT_CHANCE);
    return reason ? DOUBT_CHANCE : DOUBT_LOST;
}
