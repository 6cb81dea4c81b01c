/* An array of pointers keeps its contents as realloc grows and trims it. */
#include <stdlib.h>
#include "probe.h"

struct vector {
    int **items;
    size_t count, capacity;
};

static void push(struct vector *vector, int *item)
{
    if (vector->count == vector->capacity) {
        vector->capacity = vector->capacity * 2 + 1;
        int **grown = realloc(vector->items, vector->capacity * sizeof *grown);
        if (!grown)
            abort();
        vector->items = grown;
    }
    vector->items[vector->count++] = item;
}

int main(void)
{
    int first, filler, other;
    struct vector many = {0}, few = {0};
    push(&many, &first);
    push(&few, &other);
    for (int i = 0; i < 100; i++)
        push(&many, &filler);
    int **trimmed = reallocarray(many.items, many.count, sizeof *trimmed);
    if (!trimmed)
        abort();

    MAYALIAS(trimmed[0], &first);
    MAYALIAS(trimmed[100], &filler);
    NOALIAS(trimmed[0], &other);
    NOALIAS(trimmed, few.items);
    free(trimmed);
    free(few.items);
    return 0;
}
