/* Open addressing with linear probing; the table is a power of two and at most half full. */
#include "base/map.h"

#include <glib.h>

static MapSlot *find_slot(const Map *map, uint64_t key)
{
    uint32_t mask = map->capacity - 1;
    uint32_t at = (uint32_t)hash_mix(0, key ^ key >> 29) & mask;
    while (map->slots[at].value && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

static void grow(Map *map)
{
    Map old = *map;
    map->capacity = MAX(old.capacity * 2, 16);
    map->slots = g_new0(MapSlot, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *find_slot(map, old.slots[i].key) = old.slots[i];
    g_free(old.slots);
}

uint32_t map_get(const Map *map, uint64_t key)
{
    return map->count ? find_slot(map, key)->value : 0;
}

void map_put(Map *map, uint64_t key, uint32_t value)
{
    g_assert(value);
    if (map->count * 2 >= map->capacity)
        grow(map);
    MapSlot *slot = find_slot(map, key);
    map->count += !slot->value;
    *slot = (MapSlot){key, value};
}

void map_free(Map *map)
{
    g_free(map->slots);
    *map = (Map){0};
}
