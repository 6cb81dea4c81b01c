/* A hash map in a libpmemobj pool. Each change is one transaction. */
#ifndef STORE_MAP_H
#define STORE_MAP_H

#include "entry.h"

#include <stddef.h>

struct map;

/* Makes the pool if there is none. Null on failure. */
struct map *map_open(const char *path);
void map_close(struct map *map);

/* Each fails if its transaction aborts. */
bool map_put(struct map *map, const char *key, long value);
bool map_remove(struct map *map, const char *key);

const struct entry *map_find(const struct map *map, const char *key);
size_t map_count(const struct map *map);
void map_each(const struct map *map, void (*visit)(const struct entry *, void *), void *argument);

#endif
