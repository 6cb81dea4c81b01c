/* Follows the bytes of each store: inside a transaction they must have been added, and outside one
 * they stay dirty until they are flushed and drained.
 *
 * Bytes count as covered only by a proof. Where a range may well have covered them under another
 * name, the store is *doubted*, which only turns a finding into "unproved". */
#include "check/durability_state.h"

#include "points/targets.h"

enum {
    MOST_ADDED = 320,
    MOST_PIECES = 8
};

typedef enum {
    COVER_NONE,
    COVER_BESIDE, /* Other bytes of the same object. */
    COVER_SOME,
    COVER_ALL,
} Cover;

typedef struct {
    Cover cover;
    bool doubt;
    ListId inside, outside[2]; /* For COVER_SOME; the last two are zero where there is nothing. */
} Cut;

bool dirty_in_transaction(const Durability *d, const Part *part)
{
    return part->transaction && !part->aborted &&
           (part->stage == STAGE_WORK || part_transaction(d, part)->outer);
}

/* ---- Comparing bytes with a span ---- */

static bool objects_meet(const Durability *d, uint32_t first, uint32_t second)
{
    const TargetSet *a = d->target_sets->pdata[first];
    const TargetSet *b = second ? d->target_sets->pdata[second] : NULL;
    for (uint32_t i = 0; b && i < a->count; i++)
        if (target_set_find(b, target_set_at(a, i).object).count)
            return true;
    return !b || a->unknown || b->unknown;
}

/* Whether they would meet if their bases were one. Two OIDs are compared by offset. */
static bool may_be_renamed(Durability *d, const Dirty *bytes, const Span *span)
{
    AtomId own = symbolic_base(d, bytes->start);
    AtomId other = symbolic_base(d, span->start);
    if (!own || !other)
        return true;
    if (!kin_are(d, own, other))
        return false;
    if (own != other && (!kin_is_start(d, own) || !kin_is_start(d, other)))
        return true;
    const Sum *store = term_get(&d->terms, bytes->start);
    const Sum *range = term_get(&d->terms, span->start);
    int64_t size;
    bool before = !store->atoms[1] && store->constant < range->constant;
    bool after = !range->atoms[1] && terms_are_parallel(&d->terms, span->end, span->start, &size) &&
                 store->constant >= range->constant + size;
    return !before && !after;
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

static Cut cut_range(Cursor *c, const Dirty *bytes, const Span *span, const Conditions *known)
{
    Durability *d = c->all;
    Condition from = condition_at_most(c->terms, span->start, d->byte);
    Condition until = condition_below(c->terms, d->byte, span->end);
    if (!from || !until)
        return (Cut){.doubt = true};
    Cut cut = {COVER_SOME,
               .outside = {narrowed(d, known, condition_below(c->terms, d->byte, span->start), 0),
                           narrowed(d, known, condition_at_most(c->terms, span->end, d->byte), 0)}};
    if (!cut.outside[0] && !cut.outside[1])
        return (Cut){.cover = COVER_ALL};
    cut.inside = narrowed(d, known, from, until);
    if (!cut.inside)
        return (Cut){.cover = COVER_BESIDE};
    if (!is_related(d, bytes, span))
        return (Cut){.doubt = may_be_renamed(d, bytes, span)};
    int64_t lead;
    /* A range that starts further on is meant for something else. */
    if (terms_are_parallel(c->terms, span->start, bytes->start, &lead) && lead > 0)
        return cut;
    cut.doubt = bytes->blurred || (cut.outside[0] && !is_comparable(d, bytes, from)) ||
                (cut.outside[1] && !is_comparable(d, bytes, until));
    return cut;
}

/* `start` is current only when the store has just run. An access stays in the object that its
 * address was made from. */
static Cut cut(Cursor *c, const Dirty *bytes, const Span *span, bool current)
{
    Durability *d = c->all;
    if (!objects_meet(d, bytes->targets, span->targets))
        return (Cut){0};
    if (!span->end) {
        AtomId object = symbolic_base(d, span->start);
        if (current ? object && term_factor(c->terms, bytes->start, object) == 1
                    : is_related(d, bytes, span))
            return (Cut){.cover = COVER_ALL};
        return (Cut){.doubt = may_be_renamed(d, bytes, span)};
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

/* Appends the bytes that lie outside the span. */
static void add_rest(Durability *d, Dirties *rest, Dirty bytes, const Cut *cut)
{
    if (cut->cover < COVER_SOME)
        part_add_dirty(d, rest, bytes);
    for (int side = 0; cut->cover == COVER_SOME && side < 2; side++) {
        bytes.conditions = cut->outside[side];
        if (bytes.conditions)
            part_add_dirty(d, rest, bytes);
    }
}

static void note_cut(Fate *fate, const Cut *cut, const Span *span)
{
    if (!fate)
        return;
    fate->doubted |= cut->doubt;
    if (cut->cover == COVER_BESIDE || cut->cover == COVER_SOME)
        fate->near = span->site;
}

/* ---- Stores ---- */

static const Symbol *home_of(const Cursor *c, const TargetSet *targets, Target *span)
{
    Durability *d = c->all;
    *span = (Target){.low = OFFSET_MAX, .high = OFFSET_MIN};
    for (uint32_t i = 0; i < targets->count; i++) {
        Target target = target_set_at(targets, i);
        if (!(tiers_of_object(d->tiers, target.object) & TIER_PERSISTENT))
            continue;
        if (span->object && span->object != target.object)
            return NULL;
        *span = (Target){target.object, .low = MIN(span->low, target.low),
                         .high = MAX(span->high, target.high)};
    }
    uint32_t home = targets->unknown ? 0 : idmap_get(&d->maps, c->part.homes, span->object);
    return home ? interner_get(&d->symbols, home) : NULL;
}

static void bound(Cursor *c, Conditions *conditions, Term low, Term high)
{
    conditions_add(c->terms, conditions, condition_at_most(c->terms, low, c->all->byte));
    conditions_add(c->terms, conditions, condition_below(c->terms, c->all->byte, high));
}

/* A block with one instance has its offsets in the facts. */
static void bound_by_facts(Cursor *c, Conditions *conditions, Term size, const TargetSet *targets)
{
    Target offsets;
    const Symbol *home = home_of(c, targets, &offsets);
    if (!home)
        return;
    Symbol block = *home;
    bound(c, conditions, block.low, block.high);
    bound(c, conditions, term_shift(c->terms, block.term, offsets.low),
          term_add(c->terms, term_shift(c->terms, block.term, offsets.high), 1, size));
}

static ListId describe(Cursor *c, Symbol address, Term size, const TargetSet *targets)
{
    Conditions conditions = {0};
    Term end = term_add(c->terms, address.term, 1, size);
    bound(c, &conditions, address.term, end);
    /* A copy of known size may run on into the members after an array. */
    bound(c, &conditions,
          terms_are_parallel(c->terms, address.term, address.low, NULL) ? 0 : address.low,
          terms_are_parallel(c->terms, end, address.high, NULL) ? 0 : address.high);
    bound_by_facts(c, &conditions, size, targets);
    Conditions path = {0};
    list_open(c->all, c->part.conditions, &path);
    conditions_add_all(c->terms, &conditions, &path);
    vec_free(&path);
    ListId list;
    list_close(c->all, &list, &conditions);
    return list;
}

/* Leaves in `rest` what the added spans, or those that a commit flushes, do not have. */
static void subtract_added(Cursor *c, Dirties *rest, bool flushing, Fate *fate)
{
    uint32_t count;
    const Span *spans = list_items(c->all, c->part.added, &count);
    while (count-- && rest->count) {
        Dirties left = {0};
        VEC_EACH(bytes, rest) {
            Cut result =
                flushing && !spans[count].flushes ? (Cut){0} : cut(c, bytes, &spans[count], true);
            note_cut(fate, &result, &spans[count]);
            if (result.cover == COVER_SOME && rest->count > MOST_PIECES)
                result.cover = COVER_NONE;
            add_rest(c->all, &left, *bytes, &result);
        }
        vec_free(rest);
        *rest = left;
    }
}

/* A span that only some paths add is a fault, unless the store may lie on those paths alone. */
static void weigh_maybe_added(Cursor *c, const Dirty *bytes, Fate *fate)
{
    uint32_t count;
    const Span *spans = list_items(c->all, c->part.maybe_added, &count);
    Conditions path = {0};
    list_open(c->all, c->part.conditions, &path);
    uint32_t covering = 0;
    for (const Span *span = spans; count--; span++) {
        Cut result = cut(c, bytes, span, true);
        fate->doubted |= result.doubt;
        if (result.cover < COVER_SOME)
            continue;
        fate->near = span->site;
        fate->saved = true;
        fate->doubted |= covering++ || (span->test && conditions_have(c->terms, &path, span->test));
    }
    vec_free(&path);
}

/* Returns whether the bytes are in the transaction's hands, or else reported as missing there. */
static bool check_added(Cursor *c, const Dirty *bytes, const Fate *traits)
{
    Durability *d = c->all;
    Dirties rest = {0};
    vec_push(&rest, *bytes);
    subtract_added(c, &rest, true, NULL);
    bool flushed = !rest.count;
    Fate seen = *traits;
    rest.count = 0;
    if (!flushed)
        vec_push(&rest, *bytes);
    subtract_added(c, &rest, false, &seen);
    Fate *fate = part_fate(d, &d->unlogged, bytes->site, bytes->chain);
    if (fate && rest.count) {
        weigh_maybe_added(c, bytes, &seen);
        fate->weak |= seen.weak;
        fate->unsure |= seen.unsure;
        fate->doubted |= seen.doubted || c->part.blind;
        fate->near = seen.near;
        fate->begun = part_transaction(d, &c->part)->begun;
        fate->failed = true;
    }
    if (fate)
        fate->saved |= !rest.count || seen.saved;
    bool done = flushed || rest.count;
    vec_free(&rest);
    return done;
}

void dirty_store(Cursor *c, Symbol address, Term size, const TargetSet *targets, bool sure)
{
    Durability *d = c->all;
    uint32_t tiers = tiers_of_set(d->tiers, targets);
    AtomId base = symbolic_base(d, address.term);
    if (!(tiers & TIER_PERSISTENT || (tiers & TIER_UNKNOWN && d->escapes)) ||
        (base && symbolic_atom(d, base)->kind == ATOM_VOLATILE))
        return;
    Dirty bytes = {c->point.inst, c->part.chain, .start = address.term,
                   .targets = part_targets(d, targets), describe(c, address, size, targets)};
    Target offsets;
    const Symbol *home = home_of(c, targets, &offsets);
    bytes.limit = home ? condition_below(c->terms, d->byte, home->high) : 0;
    Fate traits = {
        .weak = tiers != TIER_PERSISTENT, .unsure = !sure, .doubted = !(tiers & TIER_PERSISTENT)};
    bool inside = dirty_in_transaction(d, &c->part);
    Fate *other = part_fate(d, inside ? &d->unflushed : &d->unlogged, bytes.site, bytes.chain);
    if (inside && check_added(c, &bytes, &traits)) {
        if (other)
            other->saved = true;
        return;
    }
    if (other && !inside)
        other->saved = true;
    Fate *fate = part_fate(d, &d->unflushed, bytes.site, bytes.chain);
    if (fate) {
        fate->weak |= traits.weak;
        fate->unsure |= traits.unsure;
        fate->doubted |= traits.doubted;
    }
    Dirties dirties = {0};
    list_open(d, c->part.dirty, &dirties);
    part_add_dirty(d, &dirties, bytes);
    list_close(d, &c->part.dirty, &dirties);
}

/* ---- Events ---- */

void dirty_add(Cursor *c, Span span)
{
    Spans spans = {0};
    list_open(c->all, c->part.added, &spans);
    span.test = c->part.test;
    bool known = false;
    VEC_EACH(old, &spans)
        known |= old->start == span.start && old->end == span.end && old->flushes >= span.flushes;
    c->part.blind |= !span.start || spans.count >= MOST_ADDED;
    if (!known && span.start && spans.count < MOST_ADDED)
        vec_push(&spans, span);
    list_close(c->all, &c->part.added, &spans);
}

/* Where the facts know the very byte at which a flush starts, that names it too. */
static void locate(Cursor *c, const Span *span)
{
    const TargetSet *targets = span->targets ? c->all->target_sets->pdata[span->targets] : NULL;
    Target offsets;
    const Symbol *home = targets && targets->count == 1 ? home_of(c, targets, &offsets) : NULL;
    if (!home || offsets.low != offsets.high)
        return;
    Term start = term_shift(c->terms, home->term, offsets.low);
    symbolic_assume(c, condition_at_most(c->terms, start, span->start));
    symbolic_assume(c, condition_at_most(c->terms, span->start, start));
}

void dirty_flush(Cursor *c, Span span)
{
    Durability *d = c->all;
    bool spare = !span.flushes;
    d->main_flushes |= spare && d->in_main;
    locate(c, &span);
    uint32_t count;
    const Dirty *dirties = list_items(d, c->part.dirty, &count);
    Dirties after = {0};
    for (uint32_t i = 0; i < count; i++) {
        Dirty bytes = dirties[i];
        Cut result = bytes.flushed ? (Cut){0} : cut(c, &bytes, &span, false);
        if (!bytes.unmapped)
            note_cut(part_fate(d, &d->unflushed, bytes.site, bytes.chain), &result, &span);
        add_rest(d, &after, bytes, &result);
        bytes.flushed = c->point.inst;
        if (result.cover == COVER_SOME)
            bytes.conditions = result.inside;
        if (result.cover >= COVER_SOME)
            part_add_dirty(d, &after, bytes);
        spare &= result.cover < COVER_SOME;
    }
    d->others_flush |= spare && !d->in_main && paths_showing(d->paths);
    list_close(d, &c->part.dirty, &after);
}

void dirty_drain(Cursor *c)
{
    Durability *d = c->all;
    uint32_t count;
    const Dirty *dirties = list_items(d, c->part.dirty, &count);
    Dirties left = {0};
    for (uint32_t i = 0; i < count; i++) {
        Fate *fate = part_fate(d, &d->unflushed, dirties[i].site, dirties[i].chain);
        if (!dirties[i].flushed)
            vec_push(&left, dirties[i]);
        else if (fate)
            fate->saved = true;
    }
    list_close(d, &c->part.dirty, &left);
}

void dirty_unmap(Cursor *c, const TargetSet *targets)
{
    Durability *d = c->all;
    Dirties dirties = {0};
    list_open(d, c->part.dirty, &dirties);
    VEC_EACH(bytes, &dirties)
        if (!bytes->unmapped &&
            objects_meet(d, bytes->targets, targets ? part_targets(d, targets) : 0))
            bytes->unmapped = c->point.inst;
    list_close(d, &c->part.dirty, &dirties);
}

void dirty_end(Cursor *c, bool for_good)
{
    Durability *d = c->all;
    uint32_t count;
    const Dirty *dirties = list_items(d, c->part.dirty, &count);
    for (uint32_t i = 0; i < count; i++) {
        Fate *fate = part_fate(d, &d->unflushed, dirties[i].site, dirties[i].chain);
        if (!fate || (fate->failed && fate->unmapped))
            continue;
        fate->failed = true;
        fate->doubted |= !for_good && !dirties[i].unmapped;
        fate->flushed = dirties[i].flushed;
        fate->unmapped = dirties[i].unmapped;
        fate->ended = c->point.inst;
    }
}

void dirty_doubt(Durability *d, ListId dirty)
{
    uint32_t count;
    const Dirty *dirties = list_items(d, dirty, &count);
    for (uint32_t i = 0; paths_showing(d->paths) && i < count; i++)
        part_fate(d, &d->unflushed, dirties[i].site, dirties[i].chain)->doubted = true;
}
