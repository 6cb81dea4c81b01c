/* The entries that were read last, in DRAM. */
#ifndef STORE_CACHE_H
#define STORE_CACHE_H

#include "entry.h"

struct cache;

/* Null on failure. */
struct cache *cache_new(void);
void cache_free(struct cache *cache);

const struct entry *cache_find(struct cache *cache, const char *key);
void cache_keep(struct cache *cache, const struct entry *entry);
void cache_drop(struct cache *cache, const char *key);
unsigned long cache_hits(const struct cache *cache);

#endif
