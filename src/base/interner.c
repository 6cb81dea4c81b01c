/* Records lie side by side; an open-addressed table of IDs finds them. */
#include "base/interner.h"

#include "base/map.h"

#include <string.h>

static uint32_t *find_slot(const Interner *interner, const void *record)
{
    size_t size = interner->words * sizeof(uint32_t);
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)record + at, sizeof word);
        hash = hash_mix(hash, word);
    }
    uint32_t mask = interner->slot_count - 1;
    uint32_t at = (uint32_t)hash & mask;
    while (interner->slots[at] &&
           memcmp(interner_get(interner, interner->slots[at]), record, size) != 0)
        at = (at + 1) & mask;
    return &interner->slots[at];
}

static void grow(Interner *interner)
{
    g_free(interner->slots);
    interner->slot_count = MAX(interner->slot_count * 2, 64);
    interner->slots = g_new0(uint32_t, interner->slot_count);
    for (uint32_t id = 1; id <= interner->count; id++)
        *find_slot(interner, interner_get(interner, id)) = id;
}

uint32_t interner_add(Interner *interner, const void *record)
{
    if (interner->count * 2 >= interner->slot_count)
        grow(interner);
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
    g_free(interner->slots);
    *interner = (Interner){.words = interner->words};
}
