/* Doubles a table, and enters every ID again. */
#include "base/slots.h"

#include <glib.h>

static bool is_none(const void *owner G_GNUC_UNUSED, uint32_t id G_GNUC_UNUSED,
                    const void *key G_GNUC_UNUSED)
{
    return false;
}

void slots_grow(Slots *slots, uint32_t last_id, SlotsHash *hash, const void *owner)
{
    g_free(slots->ids);
    slots->count = MAX(slots->count * 2, 64);
    slots->ids = g_new0(uint32_t, slots->count);
    for (uint32_t id = 1; id <= last_id; id++) {
        uint32_t own = hash(owner, id);
        slots_fill(slots, slots_find(slots, own, is_none, NULL, NULL), own, id);
    }
}
