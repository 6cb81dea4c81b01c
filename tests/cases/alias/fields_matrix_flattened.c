/* A matrix is walked as one row, and a trailing one-element array holds more than it declares. */
#include <stdlib.h>
#include "probe.h"

struct tuple {
    int *type;
    int *items[1];
};

static int *at(int **cells, int index)
{
    return cells[index];
}

int main(void)
{
    int corner, item, type;
    int *matrix[3][2] = {{0}};
    struct tuple *tuple = malloc(sizeof *tuple + 3 * sizeof(int *));
    if (!tuple)
        return 1;
    matrix[2][1] = &corner;
    tuple->type = &type;
    for (int i = 0; i < 4; i++)
        tuple->items[i] = &item;

    MAYALIAS(at(matrix[0], 5), &corner);
    MAYALIAS(((int **)(tuple + 1))[2], &item);
    MAYALIAS(at(tuple->items, 3), &item);
    NOALIAS(tuple->type, &item);
    free(tuple);
    return 0;
}
