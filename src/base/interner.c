/* Records lie side by side; an open-addressed table of IDs finds them. */
#include "base/interner.h"

#include "base/map.h"

#include <string.h>

static uint32_t word_of(const void *record, uint32_t index)
{
    uint32_t word;
    memcpy(&word, (const char *)record + index * sizeof word, sizeof word);
    return word;
}

/* Records are too short for a call of memcmp to pay. */
static bool is_record(const Interner *interner, uint32_t id, const void *record)
{
    const uint32_t *stored = interner_get(interner, id);
    for (uint32_t i = 0; i < interner->words; i++)
        if (stored[i] != word_of(record, i))
            return false;
    return true;
}

static uint32_t hash_record(const Interner *interner, const void *record)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < interner->words; i++)
        hash = hash_mix(hash, word_of(record, i));
    return (uint32_t)hash;
}

static uint32_t hash_of(const void *interner, uint32_t id)
{
    return hash_record(interner, interner_get(interner, id));
}

static uint32_t *find_slot(const Interner *interner, const void *record)
{
    uint32_t *slot = slots_at(&interner->slots, hash_record(interner, record));
    while (*slot && !is_record(interner, *slot, record))
        slot = slots_next(&interner->slots, slot);
    return slot;
}

uint32_t interner_add(Interner *interner, const void *record)
{
    slots_reserve(&interner->slots, interner->count, hash_of, interner);
    uint32_t *slot = find_slot(interner, record);
    if (!*slot) {
        IdVec *records = &interner->records;
        vec_reserve(records, (size_t)records->count + interner->words);
        memcpy(records->items + records->count, record, interner->words * sizeof(uint32_t));
        records->count += interner->words;
        *slot = ++interner->count;
    }
    return *slot;
}

uint32_t interner_find(const Interner *interner, const void *record)
{
    return interner->count ? *find_slot(interner, record) : 0;
}

void interner_free(Interner *interner)
{
    vec_free(&interner->records);
    g_free(interner->slots.ids);
    *interner = (Interner){.words = interner->words};
}
