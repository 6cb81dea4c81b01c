/* Follows the bytes of each store: inside a transaction they must have been added, and outside one
 * they stay dirty until they are flushed and drained. */
#include "check/durability_state.h"

#include "ir/values.h"
#include "points/targets.h"

enum {
    MOST_ADDED = 320,
    MOST_PIECES = 8
};

bool dirty_in_transaction(const Durability *d, const Part *part)
{
    return part->transaction && !part->aborted &&
           (part->stage == STAGE_WORK || part_transaction(d, part)->outer);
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

static void note_doubt(Fate *fate, Doubt doubt)
{
    if (fate)
        fate->doubt = MAX(fate->doubt, doubt);
}

static void note_cut(Fate *fate, const Cut *cut, const Span *span)
{
    note_doubt(fate, cut->doubt);
    if (fate && (cut->cover == COVER_BESIDE || cut->cover == COVER_SOME))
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
static void bound_by_facts(Cursor *c, Conditions *conditions, const Store *store)
{
    Target offsets;
    const Symbol *home = home_of(c, store->targets, &offsets);
    if (!home)
        return;
    Symbol block = *home;
    bound(c, conditions, block.low, block.high);
    if (!store->moved)
        bound(c, conditions, term_shift(c->terms, block.term, offsets.low),
              term_add(c->terms, term_shift(c->terms, block.term, offsets.high), 1, store->size));
}

static ListId describe(Cursor *c, const Store *store)
{
    Conditions conditions = {0};
    Symbol address = store->address;
    Term end = term_add(c->terms, address.term, 1, store->size);
    bound(c, &conditions, address.term, end);
    /* A copy of known size may run on into the members after an array. */
    bound(c, &conditions,
          terms_are_parallel(c->terms, address.term, address.low, NULL) ? 0 : address.low,
          terms_are_parallel(c->terms, end, address.high, NULL) ? 0 : address.high);
    bound_by_facts(c, &conditions, store);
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
            Cut result = flushing && !spans[count].flushes
                             ? (Cut){0}
                             : cut_bytes(c, bytes, &spans[count], true);
            note_cut(fate, &result, &spans[count]);
            if (result.cover == COVER_SOME && rest->count > MOST_PIECES)
                result.cover = COVER_NONE;
            add_rest(c->all, &left, *bytes, &result);
        }
        vec_free(rest);
        *rest = left;
    }
}

static bool has_passed(const Cursor *c, const Conditions *path, ListId test)
{
    uint32_t count;
    const Condition *conditions = list_items(c->all, test, &count);
    for (uint32_t i = 0; i < count; i++)
        if (!conditions[i] || !conditions_have(c->terms, path, conditions[i]))
            return false;
    return count;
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
        Cut result = cut_bytes(c, bytes, span, true);
        note_doubt(fate, result.doubt);
        if (result.cover < COVER_SOME)
            continue;
        fate->near = span->site;
        fate->saved = true;
        if (covering++ || has_passed(c, &path, span->test))
            fate->doubt = DOUBT_LOST;
    }
    vec_free(&path);
}

static bool is_used(const IrProgram *program, IrValue value)
{
    IR_EACH(user, ir_function(program, ir_function_of(program, value))->insts)
        IR_EACH(at, ir_inst(program, user)->operands)
            if (program->operands.items[at] == value)
                return true;
    return false;
}

/* Where the result of the call that failed is used, a test of it may have been missed. */
static void note_refusal(const Cursor *c, Fate *fate)
{
    if (!c->part.refused)
        return;
    fate->refused = c->part.refused;
    note_doubt(fate, is_used(c->all->program, fate->refused) ? DOUBT_LOST : DOUBT_CHANCE);
}

/* The commit does not flush such bytes. They are not followed further, as they have a finding. */
static void leave_unlogged(Durability *d, const Dirty *bytes)
{
    Fate *fate = part_fate(d, &d->unflushed, bytes->site, bytes->chain);
    if (fate)
        fate->unlogged = true;
}

static void await_commit(Cursor *c, const Dirty *bytes)
{
    Durability *d = c->all;
    c->part.uncommitted = idset_union(d->sets, c->part.uncommitted,
                                      idset_of(d->sets, part_chain(d, bytes->chain, bytes->site)));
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
    if (flushed)
        await_commit(c, bytes);
    else
        vec_push(&rest, *bytes);
    subtract_added(c, &rest, false, &seen);
    Fate *fate = part_fate(d, &d->unlogged, bytes->site, bytes->chain);
    if (fate && rest.count) {
        weigh_maybe_added(c, bytes, &seen);
        fate->weak |= seen.weak;
        note_doubt(fate, c->part.blind ? DOUBT_LOST : seen.doubt);
        note_refusal(c, fate);
        fate->near = seen.near;
        fate->begun = part_transaction(d, &c->part)->begun;
        fate->failed = true;
    }
    if (fate)
        fate->saved |= !rest.count || seen.saved;
    if (rest.count)
        leave_unlogged(d, bytes);
    bool done = flushed || rest.count;
    vec_free(&rest);
    return done;
}

void dirty_store(Cursor *c, Store store)
{
    Durability *d = c->all;
    const TargetSet *targets = store.targets;
    uint32_t tiers = tiers_of_set(d->tiers, targets);
    AtomId base = symbolic_base(d, store.address.term);
    if (!(tiers & TIER_PERSISTENT || (tiers & TIER_UNKNOWN && d->escapes)) ||
        (base && symbolic_atom(d, base)->kind == ATOM_VOLATILE))
        return;
    Dirty bytes = {c->point.inst,
                   c->part.chain,
                   .moved = store.moved,
                   .start = store.address.term,
                   .targets = part_targets(d, targets),
                   describe(c, &store)};
    Target offsets;
    const Symbol *home = home_of(c, targets, &offsets);
    bytes.limit = home ? condition_below(c->terms, d->byte, home->high) : 0;
    Fate traits = {.weak = tiers != TIER_PERSISTENT, .doubt = store.doubt};
    if (!(tiers & TIER_PERSISTENT))
        traits.doubt = DOUBT_LOST;
    bool inside = dirty_in_transaction(d, &c->part);
    Fate *logging = part_fate(d, &d->unlogged, bytes.site, bytes.chain);
    if (logging && !inside)
        logging->saved = true;
    Fate *fate = part_fate(d, &d->unflushed, bytes.site, bytes.chain);
    if (fate)
        fate->weak |= traits.weak;
    note_doubt(fate, traits.doubt);
    if (inside && check_added(c, &bytes, &traits))
        return;
    Dirties dirties = {0};
    list_open(d, c->part.dirty, &dirties);
    part_add_dirty(d, &dirties, bytes);
    list_close(d, &c->part.dirty, &dirties);
}

/* Only the facts can tell where they lie. */
void dirty_adopt(Cursor *c, ListId left)
{
    Durability *d = c->all;
    uint32_t count;
    const Dirty *items = list_items(d, left, &count);
    Dirties dirties = {0};
    list_open(d, c->part.dirty, &dirties);
    for (uint32_t i = 0; i < count; i++) {
        Dirty bytes = items[i];
        const IrInst *store = ir_inst(d->program, bytes.site);
        Term size =
            store->op == IR_STORE
                ? term_number(c->terms,
                              ir_size(ir_inst(d->program, ir_operand(d->program, store, 1))))
                : 0;
        Conditions conditions = {0};
        bound_by_facts(
            c, &conditions,
            &(Store){.size = size, d->target_sets->pdata[bytes.targets], .moved = bytes.moved});
        list_close(d, &bytes.conditions, &conditions);
        bytes.start = 0;
        bytes.blurred = MAX(bytes.blurred, 1);
        part_add_dirty(d, &dirties, bytes);
    }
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

void dirty_lend(Cursor *c, Term object)
{
    if (c->part.made && dirty_in_transaction(c->all, &c->part))
        dirty_add(c, (Span){object, .site = c->point.inst});
}

void dirty_take_back(Cursor *c)
{
    uint32_t count;
    const Span *spans = list_items(c->all, c->part.added, &count);
    Spans kept = {0};
    for (uint32_t i = 0; i < count; i++)
        if (spans[i].site != c->point.inst)
            vec_push(&kept, spans[i]);
    list_close(c->all, &c->part.added, &kept);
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

static void note_flush(Cursor *c, Doubt doubt)
{
    Doubt *all = c->all->in_main ? &c->all->main_doubt : &c->all->others_doubt;
    c->part.doubt = MAX(c->part.doubt, doubt);
    if (paths_showing(c->all->paths))
        *all = MAX(*all, doubt);
}

/* No flush reaches what is unmapped, whatever may have come to lie at its address. */
static Cut cut_unmapped(const Dirty *bytes, Cut cut)
{
    if (bytes->gone)
        return (Cut){.doubt = DOUBT_CHANCE};
    return (Cut){.doubt = cut.cover >= COVER_SOME ? DOUBT_LOST : DOUBT_NONE};
}

void dirty_flush(Cursor *c, Span span)
{
    Durability *d = c->all;
    locate(c, &span);
    uint32_t count;
    const Dirty *dirties = list_items(d, c->part.dirty, &count);
    g_autofree Cut *cuts = g_new(Cut, count);
    note_flush(c, cut_by_flush(c, &span, cuts));
    Dirties after = {0};
    for (uint32_t i = 0; i < count; i++) {
        Dirty bytes = dirties[i];
        if (bytes.unmapped)
            cuts[i] = cut_unmapped(&bytes, cuts[i]);
        note_cut(part_fate(d, &d->unflushed, bytes.site, bytes.chain), &cuts[i], &span);
        add_rest(d, &after, bytes, &cuts[i]);
        bytes.flushed = c->point.inst;
        if (cuts[i].cover == COVER_SOME)
            bytes.conditions = cuts[i].inside;
        if (cuts[i].cover >= COVER_SOME)
            part_add_dirty(d, &after, bytes);
    }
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
        if (!dirties[i].flushed && !bitmap_has(&d->impatient, dirties[i].site)) {
            vec_push(&left, dirties[i]);
            vec_last(&left).stale = true;
        } else if (fate && dirties[i].flushed) {
            fate->saved = true;
        } else if (fate) {
            fate->failed = true;
            fate->doubt = DOUBT_LOST;
        }
    }
    list_close(d, &c->part.dirty, &left);
}

void dirty_unmap(Cursor *c, Term address, const TargetSet *targets)
{
    Durability *d = c->all;
    Dirties dirties = {0};
    list_open(d, c->part.dirty, &dirties);
    VEC_EACH(bytes, &dirties)
        if (!bytes->unmapped &&
            cut_objects_meet(d, bytes->targets, targets ? part_targets(d, targets) : 0)) {
            bytes->unmapped = c->point.inst;
            bytes->gone = address && symbolic_base(d, address) == symbolic_base(d, bytes->start);
        }
    list_close(d, &c->part.dirty, &dirties);
}

void dirty_settle(Cursor *c)
{
    Durability *d = c->all;
    IDSET_EACH(store, d->sets, c->part.uncommitted) {
        Fate *fate = part_last_fate(d, &d->unflushed, store.id);
        if (fate)
            fate->saved = true;
    }
    Part *part = &c->part;
    part->added = part->maybe_added = part->uncommitted = part->blind = part->refused = 0;
}

/* The next run takes back the stores of a transaction that is still open. */
static void end_uncommitted(Cursor *c, Doubt doubt)
{
    Durability *d = c->all;
    IDSET_EACH(store, d->sets, c->part.uncommitted) {
        Fate *fate = part_last_fate(d, &d->unflushed, store.id);
        if (!fate)
            continue;
        fate->failed = fate->uncommitted = true;
        fate->ended = c->point.inst;
        note_doubt(fate, c->part.blind ? DOUBT_LOST : doubt);
    }
}

void dirty_end(Cursor *c, Doubt doubt)
{
    Durability *d = c->all;
    end_uncommitted(c, doubt);
    uint32_t count;
    const Dirty *dirties = list_items(d, c->part.dirty, &count);
    for (uint32_t i = 0; i < count; i++) {
        Fate *fate = part_fate(d, &d->unflushed, dirties[i].site, dirties[i].chain);
        if (!fate || (fate->failed && fate->unmapped))
            continue;
        fate->failed = true;
        note_doubt(fate, dirties[i].unmapped ? DOUBT_NONE : doubt);
        fate->flushed = dirties[i].flushed;
        fate->unmapped = dirties[i].unmapped;
        fate->ended = c->point.inst;
    }
}

Doubt dirty_doubt_at_end(const Durability *d)
{
    return d->in_main ? DOUBT_NONE : d->has_main ? d->main_doubt : DOUBT_LOST;
}

void dirty_doubt(Cursor *c, Doubt doubt)
{
    Durability *d = c->all;
    uint32_t count;
    const Dirty *dirties = list_items(d, c->part.dirty, &count);
    for (uint32_t i = 0; doubt && i < count; i++)
        note_doubt(part_fate(d, &d->unflushed, dirties[i].site, dirties[i].chain),
                   dirties[i].stale ? doubt : DOUBT_LOST);
}
