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

static uint32_t hash_of(const void *blobs, uint32_t id)
{
    return ((const Blobs *)blobs)->records.items[id - 1].hash;
}

uint32_t blobs_add(Blobs *blobs, const void *bytes, size_t size)
{
    slots_reserve(&blobs->slots, blobs->records.count, hash_of, blobs);
    uint32_t hash = hash_bytes(bytes, size);
    uint32_t *slot = slots_at(&blobs->slots, hash);
    for (; *slot; slot = slots_next(&blobs->slots, slot)) {
        const Blob *old = &blobs->records.items[*slot - 1];
        if (old->hash == hash && old->size == size && memcmp(old->bytes, bytes, size) == 0)
            return *slot;
    }
    Blob blob = {arena_copy(&blobs->arena, bytes, size), (uint32_t)size, hash};
    vec_push(&blobs->records, blob);
    return *slot = blobs->records.count;
}

void blobs_free(Blobs *blobs)
{
    arena_free(&blobs->arena);
    vec_free(&blobs->records);
    g_free(blobs->slots.ids);
}
