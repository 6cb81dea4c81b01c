#include "cache.h"

#include <stdlib.h>

enum {
    CACHE_SLOTS = 16
};

struct cache {
    struct entry slots[CACHE_SLOTS];
    unsigned long hits;
};

struct cache *cache_new(void)
{
    return calloc(1, sizeof(struct cache));
}

void cache_free(struct cache *cache)
{
    free(cache);
}

static struct entry *slot_of(struct cache *cache, const char *key)
{
    return &cache->slots[key_hash(key) % CACHE_SLOTS];
}

const struct entry *cache_find(struct cache *cache, const char *key)
{
    const struct entry *slot = slot_of(cache, key);
    if (!entry_is(slot, key))
        return NULL;
    cache->hits++;
    return slot;
}

void cache_keep(struct cache *cache, const struct entry *entry)
{
    struct entry *slot = slot_of(cache, entry->key);
    entry_start(slot, entry->key);
    entry_set(slot, entry_value(entry));
}

void cache_drop(struct cache *cache, const char *key)
{
    entry_start(slot_of(cache, key), "");
}

unsigned long cache_hits(const struct cache *cache)
{
    return cache->hits;
}
