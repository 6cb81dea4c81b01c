/* Results that analyses ask for again and again. Evicting one never changes an answer. */
#ifndef WHITHER_DOMAINS_CACHES_H
#define WHITHER_DOMAINS_CACHES_H

#include "base/map.h"
#include "domains/value.h"

enum {
    MERGE_CACHE_SIZE = 1 << 14,
    READ_CACHE_SIZE = 1 << 12
};

typedef struct MergeCache {
    uint32_t a, b, result;
} MergeCache;

typedef struct ReadCache {
    ContentId content;
    uint32_t size, kind;
    ValueId result;
    Range starts;
} ReadCache;

static inline MergeCache *merge_cache_entry(MergeCache *cache, uint32_t a, uint32_t b)
{
    return &cache[hash_mix(hash_mix(0, a), b) % MERGE_CACHE_SIZE];
}

#endif
