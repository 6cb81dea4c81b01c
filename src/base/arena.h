/* Memory that is handed out piece by piece and released at once.
 *
 * A zeroed arena is empty. Pieces never move. */
#ifndef WHITHER_BASE_ARENA_H
#define WHITHER_BASE_ARENA_H

#include <glib.h>

typedef struct {
    GSList *chunks;
    char *next;
    size_t left;
} Arena;

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *arena_alloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
void arena_free(Arena *arena);

#define arena_new(arena, type, count) ((type *)arena_alloc((arena), sizeof(type) * (count)))

#endif
