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
static bool is_record(const void *owner, uint32_t id, const void *record)
{
    const Interner *interner = owner;
    const uint32_t *stored = interner_get(interner, id);
    for (uint32_t i = 0; i < interner->words; i++)
        if (stored[i] != word_of(record, i))
            return false;
    return true;
}

static uint32_t hash_record(const Interner *interner, const void *record)
{
    uint64_t hash = interner->words % 2 ? word_of(record, 0) : 0;
    for (uint32_t i = interner->words % 2; i < interner->words; i += 2)
        hash = hash_mix(hash, map_key(word_of(record, i), word_of(record, i + 1)));
    return (uint32_t)hash_mix(0, hash);
}

static uint32_t hash_of(const void *interner, uint32_t id)
{
    return hash_record(interner, interner_get(interner, id));
}

uint32_t interner_add(Interner *interner, const void *record)
{
    slots_reserve(&interner->slots, interner->count, hash_of, interner);
    uint32_t hash = hash_record(interner, record);
    uint32_t *slot = slots_find(&interner->slots, hash, is_record, interner, record);
    if (*slot)
        return slots_id(&interner->slots, slot);
    IdVec *records = &interner->records;
    vec_reserve(records, (size_t)records->count + interner->words);
    for (uint32_t i = 0; i < interner->words; i++)
        records->items[records->count + i] = word_of(record, i);
    records->count += interner->words;
    return slots_fill(&interner->slots, slot, hash, ++interner->count);
}

uint32_t interner_find(const Interner *interner, const void *record)
{
    if (!interner->count)
        return 0;
    const Slots *slots = &interner->slots;
    uint32_t hash = hash_record(interner, record);
    return slots_id(slots, slots_find(slots, hash, is_record, interner, record));
}

void interner_free(Interner *interner)
{
    vec_free(&interner->records);
    g_free(interner->slots.ids);
    *interner = (Interner){.words = interner->words};
}
