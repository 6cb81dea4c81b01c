/* Interns states, and joins them. */
#include "check/durability_state.h"

#include <string.h>

enum {
    MOST_DIRTY_PER_SITE = 4, /* That a join adds to. */
    MOST_HULLS = 4,          /* Before a loop widens. */
    MOST_DIRTY = 400,
    HEAVY_SHARE = 8, /* A store is heavy with this part of the heaviest one's load. */
    MOST_MAYBE_ADDED = 32
};

typedef struct {
    ChainId outer;
    IrValue site;
} Link;

/* ---- Lists ---- */

ListId list_make(Durability *d, const void *items, uint32_t count, size_t item_size)
{
    if (!count)
        return 0;
    size_t words = 1 + (count * item_size + 7) / 8;
    g_autofree uint64_t *record = g_new0(uint64_t, words);
    d->terms.work += words;
    record[0] = count;
    memcpy(record + 1, items, count * item_size);
    return blobs_add(&d->lists, record, words * 8);
}

const void *list_items(const Durability *d, ListId list, uint32_t *count)
{
    const uint64_t *record = list ? blobs_get(&d->lists, list) : NULL;
    *count = record ? (uint32_t)record[0] : 0;
    return record ? record + 1 : NULL;
}

void *list_copy(const Durability *d, ListId list, uint32_t *count, size_t item_size)
{
    const void *items = list_items(d, list, count);
    return g_memdup2(items, *count * item_size);
}

/* ---- Joining parts ---- */

static uint32_t join_symbols(void *self, uint32_t a, uint32_t b)
{
    Durability *d = self;
    Term term = ((const Symbol *)interner_get(&d->symbols, a))->term;
    if (a == b || term != ((const Symbol *)interner_get(&d->symbols, b))->term)
        return a == b ? a : 0;
    return interner_add(&d->symbols, &(Symbol){.term = term});
}

static uint32_t join_homes(void *self, G_GNUC_UNUSED uint32_t a, G_GNUC_UNUSED uint32_t b)
{
    return interner_add(&((Durability *)self)->symbols, &(Symbol){0});
}

static void join_cells(Durability *d, ListId *own, ListId other)
{
    if (*own == other)
        return;
    Cells cells = {0};
    uint32_t count;
    uint32_t others_count;
    const Cell *items = list_items(d, *own, &count);
    const Cell *others = list_items(d, other, &others_count);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < others_count; j++) {
            Cell cell = items[i];
            if (cell.address != others[j].address || cell.size != others[j].size)
                continue;
            cell.symbol = join_symbols(d, cell.symbol, others[j].symbol);
            AtomId base = symbolic_base(d, cell.address);
            bool is_variable = base && symbolic_atom(d, base)->kind == ATOM_VOLATILE;
            cell.reach = cell.reach && others[j].reach ? MAX(cell.reach, others[j].reach) : 0;
            if (cell.symbol && (is_variable || cell.targets == others[j].targets))
                vec_push(&cells, cell);
        }
    list_close(d, own, &cells);
}

static void join_conditions(Durability *d, ListId *own, ListId other, bool widen)
{
    if (*own == other)
        return;
    Conditions a = {0};
    Conditions b = {0};
    list_open(d, *own, &a);
    list_open(d, other, &b);
    conditions_join(&d->terms, &a, &b, widen);
    list_close(d, own, &a);
    vec_free(&b);
}

static bool includes(Durability *d, const Dirty *wide, const Dirty *narrow)
{
    uint32_t count;
    const Condition *needed = list_items(d, wide->conditions, &count);
    Conditions given = {0};
    given.items = (Condition *)list_items(d, narrow->conditions, &given.count);
    for (uint32_t i = 0; wide->conditions != narrow->conditions && i < count; i++) {
        d->terms.work += given.count / 4;
        if (!conditions_have(&d->terms, &given, needed[i]))
            return false;
    }
    return true;
}

static void add_implied(Durability *d, Conditions *both, ListId candidates, ListId given)
{
    uint32_t count;
    const Condition *items = list_items(d, candidates, &count);
    for (uint32_t i = 0; i < count; i++) {
        Conditions known = {0};
        list_open(d, given, &known);
        Condition opposite = condition_negated(&d->terms, items[i]);
        bool implied = conditions_have(&d->terms, &known, items[i]);
        conditions_add(&d->terms, &known, opposite);
        if (implied || (opposite && !part_is_feasible(d, &known)))
            conditions_add(&d->terms, both, items[i]);
        vec_free(&known);
    }
}

/* The conditions of each that the other implies. With `widen` only the first's, so chains are
 * finite. */
static ListId hull(Durability *d, ListId first, ListId second, bool widen)
{
    Conditions both = {0};
    add_implied(d, &both, first, second);
    if (!widen)
        add_implied(d, &both, second, first);
    ListId list;
    list_close(d, &list, &both);
    return list;
}

/* Beyond `most` of one store, the last takes in the new one. */
static void add_dirty(Durability *d, Dirties *dirties, Dirty dirty, uint32_t most, bool widen)
{
    Dirty *last = NULL;
    uint32_t alike = 0;
    d->terms.work += dirties->count;
    VEC_EACH(old, dirties) {
        if (old->site != dirty.site || old->chain != dirty.chain || old->targets != dirty.targets ||
            old->moved != dirty.moved || old->flushed != dirty.flushed ||
            old->unmapped != dirty.unmapped)
            continue;
        d->terms.work += TERM_MOST_ATOMS;
        if (includes(d, old, &dirty)) {
            old->stale &= dirty.stale;
            return;
        }
        last = old;
        alike++;
    }
    if (alike < most) {
        vec_push(dirties, dirty);
        return;
    }
    bool patient = !widen || last->blurred < MOST_HULLS;
    ListId both = hull(d, last->conditions, dirty.conditions, !patient);
    last->blurred += both != last->conditions && (!last->blurred || (widen && patient));
    last->conditions = both;
    last->stale &= dirty.stale;
}

void part_add_dirty(Durability *d, Dirties *dirties, Dirty dirty)
{
    add_dirty(d, dirties, dirty, dirties->count < MOST_DIRTY ? UINT32_MAX : 1, false);
}

static void join_dirty(Durability *d, ListId *own, ListId other, bool widen)
{
    if (*own == other)
        return;
    Dirties dirties = {0};
    list_open(d, *own, &dirties);
    uint32_t count;
    const Dirty *others = list_items(d, other, &count);
    for (uint32_t i = 0; i < count && !durability_is_spent(d); i++)
        add_dirty(d, &dirties, others[i],
                  widen || dirties.count >= MOST_DIRTY ? MOST_DIRTY_PER_SITE : UINT32_MAX, widen);
    list_close(d, own, &dirties);
}

static bool is_within(const Terms *terms, const Span *inner, const Span *outer)
{
    int64_t before;
    int64_t after = 0;
    if (!outer->end)
        return terms_share_atom(terms, outer->start, inner->start);
    return terms_are_parallel(terms, inner->start, outer->start, &before) && before >= 0 &&
           terms_are_parallel(terms, outer->end, inner->end, &after) && after >= 0;
}

static bool has_span(const Terms *terms, const Spans *spans, const Span *span)
{
    VEC_EACH(other, spans)
        if (is_within(terms, span, other) && other->flushes >= span->flushes)
            return true;
    return false;
}

static void add_maybe(Spans *maybe, const Span *span)
{
    VEC_EACH(other, maybe)
        if (other->start == span->start && other->end == span->end)
            return;
    if (maybe->count < MOST_MAYBE_ADDED)
        vec_push(maybe, *span);
}

static void join_added(Durability *d, Part *a, const Part *b)
{
    if (a->added == b->added && a->maybe_added == b->maybe_added)
        return;
    Spans sides[3] = {0};
    Spans both = {0};
    Spans maybe = {0};
    list_open(d, a->added, &sides[0]);
    list_open(d, b->added, &sides[1]);
    list_open(d, b->maybe_added, &sides[2]);
    list_open(d, a->maybe_added, &maybe);
    for (int side = 0; side < 2; side++)
        VEC_EACH(span, &sides[side])
            if (!has_span(&d->terms, &sides[!side], span))
                add_maybe(&maybe, span);
            else if (!has_span(&d->terms, &both, span))
                vec_push(&both, *span);
    VEC_EACH(span, &sides[2])
        add_maybe(&maybe, span);
    a->blind |= maybe.count == MOST_MAYBE_ADDED;
    list_close(d, &a->added, &both);
    list_close(d, &a->maybe_added, &maybe);
    for (int side = 0; side < 3; side++)
        vec_free(&sides[side]);
}

static void keep_equal(uint32_t *own, uint32_t other)
{
    *own = *own == other ? other : 0;
}

/* Time goes back to the earlier of the two: a later atom is in nothing that both know. */
static void join_parts(Durability *d, Part *a, const Part *b, bool widen)
{
    IdMerge symbols = {join_symbols, d, false};
    a->blind |= b->blind || a->entered != b->entered;
    a->afresh |= b->afresh;
    a->lenient |= b->lenient;
    a->uncommitted = idset_union(d->sets, a->uncommitted, b->uncommitted);
    a->doubt = MAX(a->doubt, b->doubt);
    keep_equal(&a->entered, b->entered);
    keep_equal(&a->made, b->made);
    keep_equal(&a->test, b->test);
    keep_equal(&a->landing, b->landing);
    a->chain = MIN(a->chain, b->chain);
    a->time = MIN(a->time, b->time);
    a->entry_time = MIN(a->entry_time, b->entry_time);
    a->landing_time = MIN(a->landing_time, b->landing_time);
    a->values = idmap_merge(&d->maps, a->values, b->values, &symbols);
    a->saved = idmap_merge(&d->maps, a->saved, b->saved, &symbols);
    a->pure = idmap_merge(&d->maps, a->pure, b->pure, &symbols);
    a->homes = idmap_merge(&d->maps, a->homes, b->homes, &(IdMerge){join_homes, d, true});
    join_cells(d, &a->cells, b->cells);
    join_conditions(d, &a->conditions, b->conditions, widen);
    join_dirty(d, &a->dirty, b->dirty, widen);
    join_added(d, a, b);
}

/* ---- States: whether an edge of a loop led here, and then the parts' IDs ---- */

static int compare_parts(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    for (size_t i = 0; i < offsetof(Part, entered) / sizeof(uint32_t); i++)
        if (((const uint32_t *)a)[i] != ((const uint32_t *)b)[i])
            return ((const uint32_t *)a)[i] < ((const uint32_t *)b)[i] ? -1 : 1;
    return 0;
}

static PathState merge_parts(Durability *d, Parts *parts, bool looped, bool widen)
{
    IdVec ids = {0};
    vec_push(&ids, looped);
    if (parts->count > 1)
        vec_sort(parts, compare_parts, NULL);
    for (uint32_t i = 0; i < parts->count;) {
        Part part = parts->items[i++];
        while (i < parts->count && !compare_parts(&part, &parts->items[i], NULL))
            join_parts(d, &part, &parts->items[i++], widen);
        vec_push(&ids, interner_add(&d->parts, &part));
    }
    PathState state = parts->count ? list_of(d, &ids) : 0;
    vec_free(&ids);
    vec_free(parts);
    return state;
}

PathState parts_close(Durability *d, Parts *parts, bool looped)
{
    return merge_parts(d, parts, looped, false);
}

static bool add_parts(const Durability *d, PathState state, Parts *parts)
{
    uint32_t count;
    const uint32_t *ids = list_items(d, state, &count);
    for (uint32_t i = 1; i < count; i++)
        vec_push(parts, *(const Part *)interner_get(&d->parts, ids[i]));
    return ids[0];
}

Parts parts_open(const Durability *d, PathState state)
{
    Parts parts = {0};
    add_parts(d, state, &parts);
    return parts;
}

PathState parts_join(void *self, PathState a, PathState b)
{
    Parts parts = {0};
    add_parts(self, a, &parts);
    bool looped = add_parts(self, b, &parts);
    return parts.count ? merge_parts(self, &parts, false, looped) : a;
}

/* ---- Tables ---- */

void parts_start(Durability *d)
{
    d->atoms = INTERNER_OF(Atom);
    d->symbols = INTERNER_OF(Symbol);
    d->chains = INTERNER_OF(Link);
    d->transactions = INTERNER_OF(Transaction);
    d->operations = INTERNER_OF(Operation);
    d->parts = INTERNER_OF(Part);
    d->maps = IDMAPS_EMPTY;
    d->lists = (Blobs){0};
    d->main_doubt = d->others_doubt = DOUBT_NONE;
    d->sets = idsets_new();
    d->target_sets = g_ptr_array_new();
    d->byte = term_atom(&d->terms, interner_add(&d->atoms, &(Atom){.kind = ATOM_BYTE}));
    d->idle = list_make(d, &(uint32_t){0}, 1, sizeof(uint32_t));
}

void parts_clear(Durability *d)
{
    Interner *tables[] = {&d->atoms,      &d->symbols, &d->chains, &d->transactions,
                          &d->operations, &d->parts,   &d->maps};
    Map *maps[] = {&d->lost_homes, &d->literals, &d->kin,     &d->last_seen,
                   &d->last_named, &d->writes,   &d->feasible};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        interner_free(tables[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    terms_clear(&d->terms);
    blobs_free(&d->lists);
    g_ptr_array_unref(d->target_sets);
    idsets_free(d->sets);
    vec_free(&d->inner);
    vec_free(&d->walked);
}

void parts_lose_patience(Durability *d)
{
    g_autofree uint64_t *loads = g_new0(uint64_t, d->program->insts.count);
    uint64_t most = 0;
    for (uint32_t id = 1; id <= d->parts.count; id++) {
        uint32_t count;
        const Dirty *dirties =
            list_items(d, ((const Part *)interner_get(&d->parts, id))->dirty, &count);
        for (uint32_t i = 0; i < count; i++) {
            loads[dirties[i].site] += dirties[i].stale;
            most = MAX(most, loads[dirties[i].site]);
        }
    }
    for (IrValue site = 1; most && site < d->program->insts.count; site++)
        if (loads[site] * HEAVY_SHARE >= most)
            bitmap_add(&d->impatient, site);
}

IdMap part_lose_homes(Durability *d, IdMap homes, IdMap other)
{
    other = idmap_change(&d->maps, other, &(IdChange){join_homes, d, &d->lost_homes, 1});
    return idmap_merge(&d->maps, homes, other, &(IdMerge){join_homes, d, true});
}

bool part_is_feasible(Durability *d, const Conditions *conditions)
{
    ListId list = list_of(d, conditions);
    if (!map_get(&d->feasible, list))
        map_put(&d->feasible, list, conditions_are_feasible(&d->terms, conditions) + 1);
    return map_get(&d->feasible, list) - 1;
}

uint32_t part_targets(Durability *d, const TargetSet *set)
{
    if (set->id >= d->target_sets->len)
        g_ptr_array_set_size(d->target_sets, (gint)set->id + 1);
    d->target_sets->pdata[set->id] = (gpointer)set;
    return set->id;
}

const Transaction *part_transaction(const Durability *d, const Part *part)
{
    static const Transaction none = {0};
    return part->transaction ? interner_get(&d->transactions, part->transaction) : &none;
}

ChainId part_chain(Durability *d, ChainId outer, IrValue site)
{
    return interner_add(&d->chains, &(Link){outer, site});
}

void part_calls(const Durability *d, ChainId chain, IdVec *calls)
{
    while (chain) {
        const Link *link = interner_get(&d->chains, chain);
        vec_push(calls, link->site);
        chain = link->outer;
    }
}

Fate *part_fate(Durability *d, Fates *fates, IrValue site, ChainId chain)
{
    if (!paths_showing(d->paths))
        return NULL;
    if (!map_get(&fates->places, map_key(site, chain))) {
        vec_push(&fates->list, (Fate){site, .chain = chain});
        map_put(&fates->places, map_key(site, chain), fates->list.count);
    }
    return &fates->list.items[map_get(&fates->places, map_key(site, chain)) - 1];
}

Fate *part_last_fate(Durability *d, Fates *fates, ChainId store)
{
    const Link *link = interner_get(&d->chains, store);
    return part_fate(d, fates, link->site, link->outer);
}
