/* Records lie in an arena; an open-addressed table of IDs finds them. */
#include "base/blobs.h"

#include "base/map.h"

#include <string.h>

static uint32_t hash_bytes(const char *bytes, size_t size)
{
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        hash = hash_mix(hash, word);
    }
    return (uint32_t)hash_mix(hash, 0);
}

static void grow(Blobs *blobs)
{
    g_free(blobs->slots);
    blobs->slot_count = MAX(blobs->slot_count * 2, 1024);
    blobs->slots = g_new0(uint32_t, blobs->slot_count);
    uint32_t mask = blobs->slot_count - 1;
    for (uint32_t i = 0; i < blobs->records.count; i++) {
        uint32_t at = blobs->records.items[i].hash & mask;
        while (blobs->slots[at])
            at = (at + 1) & mask;
        blobs->slots[at] = i + 1;
    }
}

uint32_t blobs_add(Blobs *blobs, const void *bytes, size_t size)
{
    if (blobs->records.count * 2 >= blobs->slot_count)
        grow(blobs);
    uint32_t hash = hash_bytes(bytes, size);
    uint32_t mask = blobs->slot_count - 1;
    uint32_t at = hash & mask;
    for (; blobs->slots[at]; at = (at + 1) & mask) {
        const Blob *old = &blobs->records.items[blobs->slots[at] - 1];
        if (old->hash == hash && old->size == size && memcmp(old->bytes, bytes, size) == 0)
            return blobs->slots[at];
    }
    Blob blob = {arena_copy(&blobs->arena, bytes, size), (uint32_t)size, hash};
    vec_push(&blobs->records, blob);
    return blobs->slots[at] = blobs->records.count;
}

void blobs_free(Blobs *blobs)
{
    arena_free(&blobs->arena);
    vec_free(&blobs->records);
    g_free(blobs->slots);
}
