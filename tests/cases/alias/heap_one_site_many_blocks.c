/* One allocation site, or one local of a recursive function, is many cells: a store to one
 * leaves the others. */
#include <stdlib.h>
#include "probe.h"

static int early, late, untouched;

static void descend(int depth, int **outer)
{
    int *mine = &early;
    if (depth == 0) {
        descend(1, &mine);
        MAYALIAS(mine, &early);
        return;
    }
    mine = &late;
    MAYALIAS(*outer, &early);
    MAYALIAS(mine, &late);
}

int main(void)
{
    int **blocks[2];
    for (int i = 0; i < 2; i++) {
        blocks[i] = malloc(sizeof(int *));
        if (!blocks[i])
            abort();
        *blocks[i] = &early;
    }
    *blocks[1] = &late;

    MAYALIAS(*blocks[0], &early);
    NOALIAS(*blocks[0], &untouched);
    descend(0, NULL);
    return 0;
}
