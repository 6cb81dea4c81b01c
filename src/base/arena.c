/* A bump allocator over a list of chunks. */
#include "base/arena.h"

#include <string.h>

enum {
    CHUNK_SIZE = 256 * 1024,
    ALIGNMENT = 8
};

void *arena_alloc(Arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->next || size > arena->left) {
        arena->left = MAX(size, CHUNK_SIZE);
        arena->next = g_malloc0(arena->left);
        arena->chunks = g_slist_prepend(arena->chunks, arena->next);
    }
    void *piece = arena->next;
    arena->next += size;
    arena->left -= size;
    return piece;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    void *piece = arena_alloc(arena, size);
    return size ? memcpy(piece, bytes, size) : piece;
}

void arena_free(Arena *arena)
{
    g_slist_free_full(arena->chunks, g_free);
    *arena = (Arena){0};
}
