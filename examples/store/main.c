/* A persistent key-value store with a cache in DRAM, and a workload for it: store POOL */
#include "cache.h"
#include "map.h"

#include <stdio.h>

enum {
    KEYS = 40,
    ROUNDS = 1000
};

struct store {
    struct map *map;
    struct cache *cache;
};

static long get(struct store *store, const char *key)
{
    const struct entry *entry = cache_find(store->cache, key);
    if (!entry) {
        entry = map_find(store->map, key);
        if (!entry)
            return 0;
        cache_keep(store->cache, entry);
    }
    return entry_value(entry);
}

static bool change(struct store *store, const char *key, int round)
{
    cache_drop(store->cache, key);
    return round % 50 == 0 ? map_remove(store->map, key) : map_put(store->map, key, round);
}

static void add_writes(const struct entry *entry, void *sum)
{
    *(unsigned long *)sum += entry->writes;
}

static bool work(struct store *store)
{
    unsigned long sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        char key[KEY_SIZE];
        snprintf(key, sizeof key, "key%d", round / 3 % KEYS);
        if (round % 5 != 0)
            sum += (unsigned long)get(store, key);
        else if (!change(store, key, round))
            return false;
    }
    unsigned long writes = 0;
    map_each(store->map, add_writes, &writes);
    printf("%zu keys, %lu writes, %lu cache hits, sum %lu\n", map_count(store->map), writes,
           cache_hits(store->cache), sum);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: store POOL\n", stderr);
        return 2;
    }
    struct store store = {map_open(argv[1]), cache_new()};
    bool done = store.map && store.cache && work(&store);
    if (!done)
        fputs("store: the pool cannot be used\n", stderr);
    if (store.map)
        map_close(store.map);
    cache_free(store.cache);
    return !done;
}
