/* Interned sets of IDs, as sparse bitsets.
 *
 * Sets are immutable and stored once, so equal IdSets mean equal contents. Solvers repeat most of
 * their unions, so results are cached; evicting one costs time but never changes an answer. */
#ifndef WHITHER_BASE_IDSET_H
#define WHITHER_BASE_IDSET_H

#include "base/vec.h"

typedef uint32_t IdSet; /* Zero is the empty set. */
typedef struct IdSets IdSets;

/* A plain bit per ID, for membership that only grows. Zeroed is empty. */
typedef IdVec Bitmap;

void bitmap_extend(Bitmap *bitmap, uint32_t id);

static inline void bitmap_add(Bitmap *bitmap, uint32_t id)
{
    if (id / 32 >= bitmap->count)
        bitmap_extend(bitmap, id);
    bitmap->items[id / 32] |= 1U << id % 32;
}

static inline bool bitmap_has(const Bitmap *bitmap, uint32_t id)
{
    return id / 32 < bitmap->count && (bitmap->items[id / 32] >> id % 32 & 1);
}

/* IDs to take out of sets, with the latest results of doing so. Zeroed is empty. */
typedef struct {
    Bitmap ids;
    uint32_t version;
    struct {
        uint32_t version;
        IdSet set, rest;
    } known[512];
} IdFilter;

static inline void idfilter_add(IdFilter *filter, uint32_t id)
{
    bitmap_add(&filter->ids, id);
    filter->version++;
}

IdSets *idsets_new(void);
void idsets_free(IdSets *sets);

/* How many sets there are, and how many words have been read to make them. */
uint32_t idsets_count(const IdSets *sets);
uint64_t idsets_work(const IdSets *sets);

IdSet idset_of(IdSets *sets, uint32_t id);

/* Sorts `ids` on the way. */
IdSet idset_from(IdSets *sets, IdVec *ids);

IdSet idset_from_bitmap(IdSets *sets, const Bitmap *bitmap);

IdSet idset_union(IdSets *sets, IdSet a, IdSet b);
IdSet idset_minus(IdSets *sets, IdSet a, IdSet b);
IdSet idset_intersect(IdSets *sets, IdSet a, IdSet b);

/* Stores no set but the result, unlike one union after another. Sorts `parts` on the way. */
IdSet idset_union_all(IdSets *sets, IdVec *parts);

IdSet idset_without(IdSets *sets, IdSet set, IdFilter *dropped);

bool idset_has(const IdSets *sets, IdSet set, uint32_t id);

/* Whether they share a member. Quick if `few` is small, however large the other is. */
bool idset_meets(const IdSets *sets, IdSet few, IdSet many);

uint32_t idset_size(const IdSets *sets, IdSet set);

/* Bit i tells whether ID i, below 32, is a member. */
uint32_t idset_low_bits(const IdSets *sets, IdSet set);

typedef struct {
    const uint64_t *next, *end;
    uint32_t base, bits;
    uint32_t id; /* The current member. */
} IdCursor;

IdCursor idset_cursor(const IdSets *sets, IdSet set);

/* Steps to the next member, in ascending order. Making other sets meanwhile is safe. */
static inline bool idset_next(IdCursor *cursor)
{
    if (!cursor->bits) {
        if (cursor->next == cursor->end)
            return false;
        cursor->base = (uint32_t)(*cursor->next >> 32) * 32;
        cursor->bits = (uint32_t)*cursor->next++;
    }
    cursor->id = cursor->base + (uint32_t)__builtin_ctz(cursor->bits);
    cursor->bits &= cursor->bits - 1;
    return true;
}

#define IDSET_EACH(cursor, sets, set) \
    for (IdCursor cursor = idset_cursor(sets, set); idset_next(&(cursor));)

#endif
