/* Gives each distinct fixed-size record a dense ID, from one.
 *
 * Records are compared as bytes, so they must have no padding and a size divisible by four. */
#ifndef WHITHER_BASE_INTERNER_H
#define WHITHER_BASE_INTERNER_H

#include "base/slots.h"
#include "base/vec.h"

typedef struct {
    uint32_t words; /* Per record. */
    uint32_t count; /* The highest ID. */
    IdVec records;
    Slots slots;
} Interner;

#define INTERNER_OF(type) ((Interner){.words = sizeof(type) / sizeof(uint32_t)})

uint32_t interner_add(Interner *interner, const void *record);

/* Zero if it was never added. */
uint32_t interner_find(const Interner *interner, const void *record);

/* Valid until the next record is added. */
static inline const void *interner_get(const Interner *interner, uint32_t id)
{
    return interner->records.items + (size_t)(id - 1) * interner->words;
}

void interner_free(Interner *interner);

#endif
