/* A function that looks like an allocation wrapper hands out a released block again, contents
 * and all. */
#include <stdlib.h>
#include "probe.h"

struct cell {
    struct cell *next_free;
    int *value;
};

static struct cell *free_cells;

static struct cell *take(void)
{
    struct cell *cell = free_cells;
    if (!cell)
        return calloc(1, sizeof *cell);
    free_cells = cell->next_free;
    return cell;
}

static void give_back(struct cell *cell)
{
    cell->next_free = free_cells;
    free_cells = cell;
}

int main(void)
{
    int stale, untouched;
    struct cell *first = take();
    if (!first)
        return 1;
    first->value = &stale;
    give_back(first);
    struct cell *second = take();

    MAYALIAS(second, first);
    MAYALIAS(second->value, &stale);
    NOALIAS(second->value, &untouched);
    free(second);
    return 0;
}
