/* An open-addressed table of the IDs from one up, for records that their owner stores and compares.
 *
 * At most half of the slots are taken, and a free one holds zero. A zeroed table is empty.
 * The bits that an ID leaves free hold part of the hash, which spares fetching most wrong records.
 */
#ifndef WHITHER_BASE_SLOTS_H
#define WHITHER_BASE_SLOTS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t *ids; /* The owner frees them. */
    uint32_t count;
} Slots;

typedef uint32_t SlotsHash(const void *owner, uint32_t id);
typedef bool SlotsTest(const void *owner, uint32_t id, const void *key);

void slots_grow(Slots *slots, uint32_t last_id, SlotsHash *hash, const void *owner);

/* Makes room for the ID after `last_id`. */
static inline void slots_reserve(Slots *slots, uint32_t last_id, SlotsHash *hash, const void *owner)
{
    if (last_id * 2 >= slots->count)
        slots_grow(slots, last_id, hash, owner);
}

static inline uint32_t slots_id(const Slots *slots, const uint32_t *slot)
{
    return *slot & (slots->count - 1);
}

/* The slot of the record that `is_wanted` accepts, or else the free one where it belongs. */
static inline uint32_t *slots_find(const Slots *slots, uint32_t hash, SlotsTest *is_wanted,
                                   const void *owner, const void *key)
{
    uint32_t mask = slots->count - 1;
    for (uint32_t at = hash;; at++) {
        uint32_t *slot = &slots->ids[at & mask];
        if (!*slot || (!((*slot ^ hash) & ~mask) && is_wanted(owner, *slot & mask, key)))
            return slot;
    }
}

/* Returns `id`. */
static inline uint32_t slots_fill(const Slots *slots, uint32_t *slot, uint32_t hash, uint32_t id)
{
    *slot = (hash & ~(slots->count - 1)) | id;
    return id;
}

#endif
