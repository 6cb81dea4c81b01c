/* A vector doubles; a pointer into it goes stale, and one caller overwrites its only pointer. */
/* Fails with: b */
#include <stdio.h>
#include <stdlib.h>

static int careful(void)
{
    int *items = malloc(4 * sizeof *items); //@ safe memory-leak
    if (!items) {
        return 1;
    }
    items[3] = 3;
    int *grown = realloc(items, 8 * sizeof *items); //@ safe memory-leak
    if (!grown) {
        free(items); //@ safe invalid-free
        return 1;
    }
    grown[7] = grown[3]; //@ safe uninitialized
    grown[6] = 0;        //@ safe out-of-bounds
    free(grown);
    return 0;
}

static int stale(void)
{
    int *items = calloc(4, sizeof *items);
    if (!items) {
        return 1;
    }
    int *first = &items[0];
    int *grown = realloc(items, 4096 * sizeof *items);
    if (!grown) {
        free(items);
        return 1;
    }
    int value = *first; //@ bug use-after-free
    free(grown);
    return value;
}

int main(void)
{
    return getchar() == 'a' ? careful() : stale();
}
