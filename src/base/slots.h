/* An open-addressed table of the IDs from one up, for records that their owner stores and compares.
 *
 * At most half of the slots are taken, and a free one holds zero. A zeroed table is empty. */
#ifndef WHITHER_BASE_SLOTS_H
#define WHITHER_BASE_SLOTS_H

#include <stdint.h>

typedef struct {
    uint32_t *ids; /* The owner frees them. */
    uint32_t count;
} Slots;

typedef uint32_t SlotsHash(const void *owner, uint32_t id);

void slots_grow(Slots *slots, uint32_t last_id, SlotsHash *hash, const void *owner);

/* Makes room for the ID after `last_id`. */
static inline void slots_reserve(Slots *slots, uint32_t last_id, SlotsHash *hash, const void *owner)
{
    if (last_id * 2 >= slots->count)
        slots_grow(slots, last_id, hash, owner);
}

/* A search starts at the slot of the hash, and tries the next until one is free. */
static inline uint32_t *slots_at(const Slots *slots, uint32_t hash)
{
    return &slots->ids[hash & (slots->count - 1)];
}

static inline uint32_t *slots_next(const Slots *slots, const uint32_t *slot)
{
    return slots_at(slots, (uint32_t)(slot - slots->ids) + 1);
}

#endif
