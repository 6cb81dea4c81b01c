/* Records lie in an arena; an open-addressed table of IDs finds them. */
#include "base/blobs.h"

#include "base/map.h"

#include <string.h>

/* Odd and even words are hashed apart, which a processor does at the same time. */
static uint32_t hash_bytes(const char *bytes, size_t size)
{
    uint64_t hash = size;
    uint64_t other = 0;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        uint64_t next = hash_mix(other, word);
        other = hash;
        hash = next;
    }
    return (uint32_t)hash_mix(hash_mix(0, hash), other);
}

static uint32_t hash_of(const void *blobs, uint32_t id)
{
    return ((const Blobs *)blobs)->records.items[id - 1].hash;
}

static bool is_blob(const void *blobs, uint32_t id, const void *key)
{
    const Blob *old = &((const Blobs *)blobs)->records.items[id - 1];
    const Blob *wanted = key;
    return old->size == wanted->size && memcmp(old->bytes, wanted->bytes, old->size) == 0;
}

uint32_t blobs_add(Blobs *blobs, const void *bytes, size_t size)
{
    slots_reserve(&blobs->slots, blobs->records.count, hash_of, blobs);
    Blob blob = {bytes, (uint32_t)size, hash_bytes(bytes, size)};
    uint32_t *slot = slots_find(&blobs->slots, blob.hash, is_blob, blobs, &blob);
    if (*slot)
        return slots_id(&blobs->slots, slot);
    blob.bytes = arena_copy(&blobs->arena, bytes, size);
    vec_push(&blobs->records, blob);
    return slots_fill(&blobs->slots, slot, blob.hash, blobs->records.count);
}

void blobs_free(Blobs *blobs)
{
    arena_free(&blobs->arena);
    vec_free(&blobs->records);
    g_free(blobs->slots.ids);
}
