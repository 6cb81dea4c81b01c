/* Remembers what each C file compiled to. Nothing here fails: any trouble is a miss. */
#ifndef WHITHER_FRONT_CACHE_H
#define WHITHER_FRONT_CACHE_H

#include "front/compile.h"
#include "front/front.h"

#include <time.h>

typedef struct Cache Cache;

/* Null if no cache can be used. Units that were compiled in different ways are kept apart. */
Cache *cache_open(const FrontOptions *options);
void cache_free(Cache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cache, cache_free)

/* What was stored for `source`, if compiling it now would give the same. */
GBytes *cache_get(Cache *cache, const Source *source);

/* The time, by the clock that stamps files. */
struct timespec cache_now(void);

/* `start` is cache_now() from before the compilation. */
void cache_put(Cache *cache, const Source *source, const Compilation *compilation,
               struct timespec start, GBytes *content);

/* Removes the entries that went unused for longest, if the cache has outgrown its limit. */
void cache_trim(const Cache *cache);

#endif
