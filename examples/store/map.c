#include "map.h"

#include <libpmemobj.h>
#include <stdlib.h>

POBJ_LAYOUT_BEGIN(store);
POBJ_LAYOUT_ROOT(store, struct root);
POBJ_LAYOUT_TOID(store, struct table);
POBJ_LAYOUT_TOID(store, struct node);
POBJ_LAYOUT_END(store);

enum {
    FIRST_BUCKETS = 4,
    MOST_PER_BUCKET = 2
};

struct node {
    struct entry entry;
    TOID(struct node) next;
};

struct table {
    size_t size;
    TOID(struct node) buckets[];
};

struct root {
    TOID(struct table) table;
    size_t count;
    unsigned long openings;
};

struct map {
    PMEMobjpool *pool;
    struct root *root;
};

static size_t table_bytes(size_t size)
{
    return sizeof(struct table) + (size * sizeof(TOID(struct node)));
}

static int make_table(PMEMobjpool *pool, void *object, void *argument)
{
    struct table *table = object;
    (void)argument;
    table->size = FIRST_BUCKETS;
    for (size_t i = 0; i < FIRST_BUCKETS; i++)
        table->buckets[i] = TOID_NULL(struct node);
    pmemobj_persist(pool, table, table_bytes(FIRST_BUCKETS));
    return 0;
}

struct map *map_open(const char *path)
{
    PMEMobjpool *pool = pmemobj_open(path, POBJ_LAYOUT_NAME(store));
    if (!pool)
        pool = pmemobj_create(path, POBJ_LAYOUT_NAME(store), PMEMOBJ_MIN_POOL, 0600);
    if (!pool)
        return NULL;
    struct root *root = D_RW(POBJ_ROOT(pool, struct root));
    struct map *map = malloc(sizeof *map);
    if (!map ||
        (TOID_IS_NULL(root->table) && POBJ_ALLOC(pool, &root->table, struct table,
                                                 table_bytes(FIRST_BUCKETS), make_table, NULL))) {
        free(map);
        pmemobj_close(pool);
        return NULL;
    }
    root->openings++;
    pmemobj_persist(pool, &root->openings, sizeof root->openings);
    map->pool = pool;
    map->root = root;
    return map;
}

void map_close(struct map *map)
{
    pmemobj_close(map->pool);
    free(map);
}

/* The link that leads to the key's node, or the null one at the end of its bucket. */
static TOID(struct node) * find_link(struct table *table, const char *key)
{
    TOID(struct node) *link = &table->buckets[key_hash(key) % table->size];
    while (!TOID_IS_NULL(*link) && !entry_is(&D_RO(*link)->entry, key))
        link = &D_RW(*link)->next;
    return link;
}

/* Inside a transaction. */
static void grow(struct root *root)
{
    TOID(struct table) old = root->table;
    size_t size = 2 * D_RO(old)->size;
    TOID(struct table) table = TX_ZALLOC(struct table, table_bytes(size));
    D_RW(table)->size = size;
    for (size_t i = 0; i < D_RO(old)->size; i++) {
        TOID(struct node) node = D_RO(old)->buckets[i];
        while (!TOID_IS_NULL(node)) {
            TOID(struct node) next = D_RO(node)->next;
            size_t bucket = key_hash(D_RO(node)->entry.key) % size;
            TX_SET(node, next, D_RO(table)->buckets[bucket]);
            D_RW(table)->buckets[bucket] = node;
            node = next;
        }
    }
    TX_SET_DIRECT(root, table, table);
    TX_FREE(old);
}

static void put(struct root *root, const char *key, long value)
{
    TOID(struct node) *link = find_link(D_RW(root->table), key);
    TOID(struct node) node = *link;
    if (TOID_IS_NULL(node)) {
        node = TX_ZNEW(struct node);
        entry_start(&D_RW(node)->entry, key);
        TX_ADD_DIRECT(link);
        *link = node;
        TX_SET_DIRECT(root, count, root->count + 1);
    } else {
        TX_ADD_FIELD(node, entry);
    }
    entry_set(&D_RW(node)->entry, value);
    if (root->count > MOST_PER_BUCKET * D_RO(root->table)->size)
        grow(root);
}

bool map_put(struct map *map, const char *key, long value)
{
    volatile bool done = true;
    TX_BEGIN(map->pool)
    {
        put(map->root, key, value);
    }
    TX_ONABORT
    {
        done = false;
    }
    TX_END
    return done;
}

bool map_remove(struct map *map, const char *key)
{
    TOID(struct node) *link = find_link(D_RW(map->root->table), key);
    TOID(struct node) node = *link;
    volatile bool done = true;
    if (TOID_IS_NULL(node))
        return true;
    TX_BEGIN(map->pool)
    {
        TX_ADD_DIRECT(link);
        *link = D_RO(node)->next;
        TX_SET_DIRECT(map->root, count, map->root->count - 1);
        TX_FREE(node);
    }
    TX_ONABORT
    {
        done = false;
    }
    TX_END
    return done;
}

const struct entry *map_find(const struct map *map, const char *key)
{
    TOID(struct node) node = *find_link(D_RW(map->root->table), key);
    return TOID_IS_NULL(node) ? NULL : &D_RO(node)->entry;
}

size_t map_count(const struct map *map)
{
    return map->root->count;
}

void map_each(const struct map *map, void (*visit)(const struct entry *, void *), void *argument)
{
    TOID(struct node) node;
    POBJ_FOREACH_TYPE(map->pool, node)
    {
        visit(&D_RO(node)->entry, argument);
    }
}
