/* A set is an ascending run of chunks. A chunk holds a block's number in its upper half and one bit
 * for each of the block's 32 IDs in its lower half, which is never zero. */
#include "base/idset.h"

#include "base/arena.h"
#include "base/map.h"
#include "base/slots.h"

#include <string.h>

enum {
    CACHE_SIZE = 1 << 16,
    DENSE_SHARE = 32
};

typedef enum {
    UNION,
    MINUS,
    OPERATION_COUNT
} Operation;

typedef struct {
    const uint64_t *chunks;
    uint32_t length, size;
    uint32_t hash;
} Record;

typedef struct {
    IdSet a, b, result;
} Cached;

struct IdSets {
    Arena arena;
    VEC(Record) records;
    Slots slots;
    VEC(uint64_t) scratch;
    Bitmap gathered; /* Empty between calls. */
    uint64_t work;
    Cached cache[OPERATION_COUNT][CACHE_SIZE];
};

static uint32_t block_of(uint64_t chunk)
{
    return (uint32_t)(chunk >> 32);
}

static uint64_t chunk_of(uint32_t id)
{
    return map_key(id / 32, 1U << id % 32);
}

void bitmap_extend(Bitmap *bitmap, uint32_t id)
{
    while (bitmap->count <= id / 32)
        vec_push(bitmap, 0);
}

IdSets *idsets_new(void)
{
    IdSets *sets = g_new0(IdSets, 1);
    vec_push(&sets->records, (Record){0});
    return sets;
}

void idsets_free(IdSets *sets)
{
    arena_free(&sets->arena);
    vec_free(&sets->records);
    vec_free(&sets->scratch);
    vec_free(&sets->gathered);
    g_free(sets->slots.ids);
    g_free(sets);
}

uint32_t idsets_count(const IdSets *sets)
{
    return sets->records.count;
}

uint64_t idsets_work(const IdSets *sets)
{
    return sets->work;
}

static uint32_t hash_of(const void *sets, IdSet set)
{
    return ((const IdSets *)sets)->records.items[set].hash;
}

static bool is_set(const void *sets, IdSet set, const void *key)
{
    const Record *old = &((const IdSets *)sets)->records.items[set];
    const Record *wanted = key;
    return old->length == wanted->length &&
           memcmp(old->chunks, wanted->chunks, old->length * sizeof *old->chunks) == 0;
}

/* The products do not wait for each other. Each chunk tells its place, so their order is known. */
static uint32_t hash_chunks(const uint64_t *chunks, uint32_t length)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < length; i++)
        sum += hash_mix(0, chunks[i] ^ chunks[i] >> 29);
    return (uint32_t)hash_mix(0, sum);
}

static IdSet intern(IdSets *sets, const uint64_t *chunks, uint32_t length)
{
    if (!length)
        return 0;
    slots_reserve(&sets->slots, sets->records.count - 1, hash_of, sets);
    Record record = {chunks, length, 0, hash_chunks(chunks, length)};
    uint32_t *slot = slots_find(&sets->slots, record.hash, is_set, sets, &record);
    if (*slot)
        return slots_id(&sets->slots, slot);
    record.chunks = arena_copy(&sets->arena, chunks, length * sizeof *chunks);
    for (uint32_t i = 0; i < length; i++)
        record.size += (uint32_t)__builtin_popcount((uint32_t)chunks[i]);
    vec_push(&sets->records, record);
    return slots_fill(&sets->slots, slot, record.hash, sets->records.count - 1);
}

static uint64_t *scratch(IdSets *sets, uint32_t length)
{
    sets->work += length;
    vec_reserve(&sets->scratch, length + 1);
    return sets->scratch.items;
}

IdSet idset_of(IdSets *sets, uint32_t id)
{
    uint64_t chunk = chunk_of(id);
    return intern(sets, &chunk, 1);
}

IdSet idset_from(IdSets *sets, IdVec *ids)
{
    ids_sort_unique(ids);
    uint64_t *out = scratch(sets, ids->count);
    uint32_t length = 0;
    VEC_EACH(id, ids) {
        if (length && block_of(out[length - 1]) == *id / 32)
            out[length - 1] |= chunk_of(*id);
        else
            out[length++] = chunk_of(*id);
    }
    return intern(sets, out, length);
}

IdSet idset_from_bitmap(IdSets *sets, const Bitmap *bitmap)
{
    uint64_t *out = scratch(sets, bitmap->count);
    uint32_t length = 0;
    for (uint32_t block = 0; block < bitmap->count; block++)
        if (bitmap->items[block])
            out[length++] = map_key(block, bitmap->items[block]);
    return intern(sets, out, length);
}

static IdSet compute_union(IdSets *sets, IdSet a, IdSet b)
{
    Record left = sets->records.items[a];
    Record right = sets->records.items[b];
    uint64_t *out = scratch(sets, left.length + right.length);
    uint32_t i = 0;
    uint32_t j = 0;
    uint32_t length = 0;
    bool left_grew = false;
    bool right_grew = false;
    while (i < left.length && j < right.length) {
        uint64_t x = block_of(left.chunks[i]) <= block_of(right.chunks[j]) ? left.chunks[i] : 0;
        uint64_t y = block_of(right.chunks[j]) <= block_of(left.chunks[i]) ? right.chunks[j] : 0;
        out[length++] = x | y;
        left_grew |= (x | y) != x;
        right_grew |= (x | y) != y;
        i += x != 0;
        j += y != 0;
    }
    if (!left_grew && j == right.length)
        return a;
    if (!right_grew && i == left.length)
        return b;
    while (i < left.length)
        out[length++] = left.chunks[i++];
    while (j < right.length)
        out[length++] = right.chunks[j++];
    return intern(sets, out, length);
}

static IdSet compute_minus(IdSets *sets, IdSet a, IdSet b)
{
    Record left = sets->records.items[a];
    Record right = sets->records.items[b];
    uint64_t *out = scratch(sets, left.length + right.length);
    uint32_t j = 0;
    uint32_t length = 0;
    bool changed = false;
    for (uint32_t i = 0; i < left.length; i++) {
        uint64_t chunk = left.chunks[i];
        while (j < right.length && block_of(right.chunks[j]) < block_of(chunk))
            j++;
        if (j < right.length && block_of(right.chunks[j]) == block_of(chunk))
            chunk &= ~(uint64_t)(uint32_t)right.chunks[j];
        changed |= chunk != left.chunks[i];
        if ((uint32_t)chunk)
            out[length++] = chunk;
    }
    return changed ? intern(sets, out, length) : a;
}

static IdSet cached(IdSets *sets, Operation operation, IdSet a, IdSet b)
{
    Cached *entry = &sets->cache[operation][hash_mix(hash_mix(0, a), b) % CACHE_SIZE];
    if (entry->a != a || entry->b != b) {
        IdSet result = operation == UNION ? compute_union(sets, a, b) : compute_minus(sets, a, b);
        *entry = (Cached){a, b, result};
    }
    return entry->result;
}

IdSet idset_union(IdSets *sets, IdSet a, IdSet b)
{
    if (a == b || !a || !b)
        return a ? a : b;
    return cached(sets, UNION, MIN(a, b), MAX(a, b));
}

IdSet idset_union_all(IdSets *sets, IdVec *parts)
{
    ids_sort_unique(parts);
    if (parts->count <= 2)
        return parts->count ? idset_union(sets, parts->items[0], vec_last(parts)) : 0;
    Bitmap *all = &sets->gathered;
    IdVec blocks = {0};
    VEC_EACH(part, parts) {
        Record record = sets->records.items[*part];
        for (uint32_t i = 0; i < record.length; i++) {
            uint32_t block = block_of(record.chunks[i]);
            bitmap_extend(all, block * 32);
            if (!all->items[block])
                vec_push(&blocks, block);
            all->items[block] |= (uint32_t)record.chunks[i];
        }
    }
    /* Where most blocks occur, looking at all of them is quicker than sorting. */
    bool dense = blocks.count > all->count / DENSE_SHARE;
    if (!dense)
        ids_sort_unique(&blocks);
    uint64_t *out = scratch(sets, blocks.count);
    for (uint32_t i = 0, next = 0; i < blocks.count; i++) {
        while (dense && !all->items[next])
            next++;
        uint32_t block = dense ? next : blocks.items[i];
        out[i] = map_key(block, all->items[block]);
        all->items[block] = 0;
    }
    IdSet result = intern(sets, out, blocks.count);
    vec_free(&blocks);
    return result;
}

IdSet idset_minus(IdSets *sets, IdSet a, IdSet b)
{
    if (a == b || !a || !b)
        return a == b ? 0 : a;
    return cached(sets, MINUS, a, b);
}

IdSet idset_intersect(IdSets *sets, IdSet a, IdSet b)
{
    return idset_minus(sets, a, idset_minus(sets, a, b));
}

static IdSet compute_without(IdSets *sets, IdSet set, const Bitmap *dropped)
{
    Record record = sets->records.items[set];
    uint64_t *out = scratch(sets, record.length);
    uint32_t length = 0;
    bool changed = false;
    for (uint32_t i = 0; i < record.length; i++) {
        uint64_t chunk = record.chunks[i];
        if (block_of(chunk) < dropped->count)
            chunk &= ~(uint64_t)dropped->items[block_of(chunk)];
        changed |= chunk != record.chunks[i];
        if ((uint32_t)chunk)
            out[length++] = chunk;
    }
    return changed ? intern(sets, out, length) : set;
}

IdSet idset_without(IdSets *sets, IdSet set, IdFilter *dropped)
{
    __auto_type entry = &dropped->known[set % G_N_ELEMENTS(dropped->known)];
    if (entry->set == set && entry->version == dropped->version) {
        sets->work += sets->records.items[set].length; /* Budgets do not depend on this cache. */
        return entry->rest;
    }
    entry->set = set;
    entry->version = dropped->version;
    return entry->rest = compute_without(sets, set, &dropped->ids);
}

/* The members that lie in one block, as bits. */
static uint32_t bits_in(const Record *record, uint32_t block)
{
    uint32_t low = 0;
    uint32_t high = record->length;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (block_of(record->chunks[middle]) < block)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < record->length && block_of(record->chunks[low]) == block;
    return found ? (uint32_t)record->chunks[low] : 0;
}

bool idset_has(const IdSets *sets, IdSet set, uint32_t id)
{
    return bits_in(&sets->records.items[set], id / 32) >> id % 32 & 1;
}

bool idset_meets(const IdSets *sets, IdSet few, IdSet many)
{
    const Record *record = &sets->records.items[few];
    for (uint32_t i = 0; i < record->length; i++)
        if (bits_in(&sets->records.items[many], block_of(record->chunks[i])) & record->chunks[i])
            return true;
    return false;
}

uint32_t idset_size(const IdSets *sets, IdSet set)
{
    return sets->records.items[set].size;
}

uint32_t idset_low_bits(const IdSets *sets, IdSet set)
{
    const Record *record = &sets->records.items[set];
    return set && block_of(record->chunks[0]) == 0 ? (uint32_t)record->chunks[0] : 0;
}

IdCursor idset_cursor(const IdSets *sets, IdSet set)
{
    const Record *record = &sets->records.items[set];
    return set ? (IdCursor){.next = record->chunks, .end = record->chunks + record->length}
               : (IdCursor){0};
}
