/* A hash map from 64-bit keys to 32-bit IDs, for loops where GHashTable's calls cost too much.
 *
 * A zeroed map is empty. The value zero means "absent", which suits IDs that start at one. */
#ifndef WHITHER_BASE_MAP_H
#define WHITHER_BASE_MAP_H

#include <stdint.h>

/* Without padding, a third more slots fit the processor's caches. */
typedef struct __attribute__((packed, aligned(4))) {
    uint64_t key;
    uint32_t value;
} MapSlot;

typedef struct {
    MapSlot *slots;
    uint32_t count, capacity;
} Map;

static inline uint64_t map_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Folds `word` into a running hash. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

uint32_t map_get(const Map *map, uint64_t key);

/* `value` must not be zero. */
void map_put(Map *map, uint64_t key, uint32_t value);

void map_free(Map *map);

#endif
