/* Growable arrays of any type.
 *
 * A zeroed vector is empty. Growing moves the items, so keep indices, not pointers. */
#ifndef WHITHER_BASE_VEC_H
#define WHITHER_BASE_VEC_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define VEC(type)                 \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

typedef VEC(uint32_t) IdVec;

/* Returns `items`, moved to hold at least `wanted` of them. */
void *vec_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size);

#define vec_reserve(vec, wanted)                                                                \
    ((size_t)(wanted) > (vec)->capacity                                                         \
         ? (void)((vec)->items =                                                                \
                      vec_grow((vec)->items, &(vec)->capacity, (wanted), sizeof *(vec)->items)) \
         : (void)0)

/* Appends an item, which must not be computed by growing the same vector. */
#define vec_push(vec, ...)                          \
    do {                                            \
        vec_reserve(vec, (size_t)(vec)->count + 1); \
        (vec)->items[(vec)->count] = (__VA_ARGS__); \
        (vec)->count++;                             \
    } while (0)

#define vec_pop(vec) ((vec)->items[--(vec)->count])
#define vec_last(vec) ((vec)->items[(vec)->count - 1])
#define vec_free(vec) \
    (g_free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)

/* Declares `item`, a pointer to each item in turn. The loop must not grow the vector. */
#define VEC_EACH(item, vec)                              \
    for (__typeof__(&*(vec)->items) item = (vec)->items; \
         item && item < (vec)->items + (vec)->count; item++)

/* Stable. `compare` gets the addresses of two items, and `data`. */
#define vec_sort(vec, compare, data)                                                  \
    g_qsort_with_data((vec)->items, (int)(vec)->count, sizeof *(vec)->items, compare, \
                      (gpointer)(data))

/* Sorts in ascending order and drops repeats. */
void ids_sort_unique(IdVec *ids);

/* How many of the ascending IDs are less than `id`. */
uint32_t ids_lower_bound(const IdVec *ids, uint32_t id);

#endif
