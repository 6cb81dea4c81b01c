/* Gives each distinct record of any length a dense ID, from one.
 *
 * Records are whole 64-bit words and are compared as such, so they must have no padding. They never
 * move. A zeroed table is empty. */
#ifndef WHITHER_BASE_BLOBS_H
#define WHITHER_BASE_BLOBS_H

#include "base/arena.h"
#include "base/slots.h"
#include "base/vec.h"

typedef struct {
    const void *bytes;
    uint32_t size, hash;
} Blob;

typedef struct {
    Arena arena;
    VEC(Blob) records;
    Slots slots;
} Blobs;

uint32_t blobs_add(Blobs *blobs, const void *bytes, size_t size);
void blobs_free(Blobs *blobs);

static inline const void *blobs_get(const Blobs *blobs, uint32_t id)
{
    return blobs->records.items[id - 1].bytes;
}

#endif
