/* version-1.json was written for this file, and neither is ever changed. */
#include <stdlib.h>

int main(void)
{
    int *cell = malloc(sizeof *cell);
    *cell = 100 / rand(); /* Two findings. */
    free(cell);
    return 0;
}
