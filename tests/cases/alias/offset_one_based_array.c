/* A base pointer lies before its array, as in numerical code translated from Fortran. */
#include <stdlib.h>
#include "probe.h"

static int **vector_from(long lowest, long count)
{
    int **cells = calloc(count, sizeof *cells);
    if (!cells)
        abort();
    return cells - lowest;
}

static int *first_of(int **array)
{
    --array;
    return array[1];
}

int main(void)
{
    int first, last, untouched;
    int *local[2] = {&first, &last};
    int **years = vector_from(1990, 10);
    years[1990] = &first;
    years[1999] = &last;
    int **block = years + 1990;

    MAYALIAS(first_of(local), &first);
    MAYALIAS(block[0], &first);
    MAYALIAS(block[9], &last);
    NOALIAS(block[9], &untouched);
    free(block);
    return 0;
}
