/* The parts of growable arrays that are not macros. */
#include "base/vec.h"

#include <stdlib.h>

enum {
    MOST_MOVES_PER_ID = 16,
    LEAST_BYTES = 24 /* The smallest block that malloc gives. */
};

void *vec_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size)
{
    if (wanted > UINT32_MAX)
        g_error("an array outgrew 32-bit indices");
    size_t doubled = MAX((size_t)*capacity * 2, MAX(LEAST_BYTES / item_size, 2));
    *capacity = (uint32_t)MIN(MAX(doubled, wanted), UINT32_MAX);
    return g_realloc_n(items, *capacity, item_size);
}

static int compare_ids(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Most lists are short or nearly in order. Gives up on the others. */
static bool sort_by_insertion(IdVec *ids)
{
    uint64_t moves = 0;
    for (uint32_t i = 1; i < ids->count; i++) {
        uint32_t id = ids->items[i];
        uint32_t at = i;
        for (; at && ids->items[at - 1] > id; at--)
            ids->items[at] = ids->items[at - 1];
        ids->items[at] = id;
        moves += i - at;
        if (moves > (uint64_t)ids->count * MOST_MOVES_PER_ID)
            return false;
    }
    return true;
}

void ids_sort_unique(IdVec *ids)
{
    if (ids->count < 2)
        return;
    if (!sort_by_insertion(ids))
        qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < ids->count; i++)
        if (ids->items[i] != ids->items[kept - 1])
            ids->items[kept++] = ids->items[i];
    ids->count = kept;
}

uint32_t ids_lower_bound(const IdVec *ids, uint32_t id)
{
    uint32_t low = 0;
    for (uint32_t high = ids->count; low < high;) {
        uint32_t middle = low + ((high - low) / 2);
        if (ids->items[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
