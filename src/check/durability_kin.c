/* Guesses which atoms may be two names for one value: where memory or a join lost a name, the next
 * one is akin to what was last seen there. No proof rests on this. It tells a store that is really
 * left out from one whose flush or snapshot was not recognised. */
#include "check/durability_state.h"

enum {
    MOST_KIN_TRIED = 8
};

static IdSet kin_of(Durability *d, AtomId atom)
{
    IdSet kin = map_get(&d->kin, atom);
    return kin ? kin : idset_of(d->sets, atom);
}

void kin_add(Durability *d, AtomId atom, Term other)
{
    AtomId base = symbolic_base(d, other);
    if (base && !paths_showing(d->paths))
        map_put(&d->kin, atom, idset_union(d->sets, kin_of(d, atom), kin_of(d, base)));
}

void kin_lose(Durability *d, AtomId atom)
{
    kin_add(d, atom, d->byte);
}

static bool is_lost(Durability *d, AtomId atom)
{
    return !atom || idset_has(d->sets, kin_of(d, atom), symbolic_base(d, d->byte));
}

bool kin_is_start(const Durability *d, AtomId atom)
{
    AtomKind kind = symbolic_atom(d, atom)->kind;
    return kind == ATOM_OFFSET || kind == ATOM_NEW ||
           (kind == ATOM_PHI && !bitmap_has(&d->inner, atom));
}

void kin_phi(Durability *d, AtomId atom, Term given)
{
    AtomId base = symbolic_base(d, given);
    kin_add(d, atom, given);
    if (base && (given != term_atom(&d->terms, base) || !kin_is_start(d, base)))
        bitmap_add(&d->inner, atom);
}

void kin_note(Durability *d, Term address, Term content)
{
    if (address && content && !paths_showing(d->paths))
        map_put(&d->last_seen, address, content);
}

void kin_load(Durability *d, AtomId atom, Term address)
{
    AtomId base = symbolic_base(d, address);
    int64_t constant;
    /* A null pool, where the program does not test for it, is no lost name. */
    if (term_is_constant(&d->terms, address, &constant))
        return;
    if (is_lost(d, base)) {
        kin_lose(d, atom);
        return;
    }
    Term offset = term_add(&d->terms, address, -1, term_atom(&d->terms, base));
    uint32_t tried = 0;
    kin_add(d, atom, map_get(&d->last_seen, address));
    IDSET_EACH(other, d->sets, kin_of(d, base))
        if (tried++ < MOST_KIN_TRIED)
            kin_add(d, atom,
                    map_get(&d->last_seen,
                            term_add(&d->terms, offset, 1, term_atom(&d->terms, other.id))));
}

bool kin_are(Durability *d, AtomId a, AtomId b)
{
    return is_lost(d, a) || is_lost(d, b) ||
           idset_minus(d->sets, kin_of(d, a), kin_of(d, b)) != kin_of(d, a);
}
