/* Persistent maps from IDs to IDs, as interned Patricia trees (Okasaki and Gill).
 *
 * Equal maps are the same IdMap, and so are equal parts, so merging two costs what differs. */
#ifndef WHITHER_BASE_IDMAP_H
#define WHITHER_BASE_IDMAP_H

#include "base/interner.h"
#include "base/map.h"

typedef uint32_t IdMap; /* Zero is empty. The value zero means "absent". */

typedef struct {
    uint32_t prefix; /* A leaf's key. */
    uint32_t bit;    /* Zero in a leaf. */
    IdMap left;      /* A leaf's value. */
    IdMap right;
} IdMapNode;

typedef Interner IdMaps;
#define IDMAPS_EMPTY INTERNER_OF(IdMapNode)

uint32_t idmap_get(const IdMaps *maps, IdMap map, uint32_t key);

/* A value of zero removes the key. */
IdMap idmap_put(IdMaps *maps, IdMap map, uint32_t key, uint32_t value);

typedef struct {
    /* For a key with two different values. It may return zero. */
    uint32_t (*combine)(void *context, uint32_t a, uint32_t b);
    void *context;
    bool keep_single; /* Whether a key that only one map has stays. */
} IdMerge;

IdMap idmap_merge(IdMaps *maps, IdMap a, IdMap b, const IdMerge *merge);

/* Replaces each value. `memo` remembers the results for subtrees under `tag`, so equal tags must
 * mean equal changes. */
typedef struct {
    uint32_t (*change)(void *context, uint32_t key, uint32_t value);
    void *context;
    Map *memo;
    uint32_t tag;
} IdChange;

IdMap idmap_change(IdMaps *maps, IdMap map, const IdChange *change);

#endif
