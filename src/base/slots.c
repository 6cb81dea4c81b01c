/* Doubles a table, and enters every ID again. */
#include "base/slots.h"

#include <glib.h>

void slots_grow(Slots *slots, uint32_t last_id, SlotsHash *hash, const void *owner)
{
    g_free(slots->ids);
    slots->count = MAX(slots->count * 2, 64);
    slots->ids = g_new0(uint32_t, slots->count);
    for (uint32_t id = 1; id <= last_id; id++) {
        uint32_t *slot = slots_at(slots, hash(owner, id));
        while (*slot)
            slot = slots_next(slots, slot);
        *slot = id;
    }
}
