/* After a buffer moves, pointers into it are corrected by the distance between the two blocks. */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include "probe.h"

int main(void)
{
    int value, untouched;
    int **old = calloc(4, sizeof *old), **new = calloc(8, sizeof *new);
    if (!old || !new)
        abort();
    int **cursor = old + 2;
    *cursor = &value;
    memcpy(new, old, 4 * sizeof *old);
    volatile ptrdiff_t delta = (char *)new - (char *)old;
    int **by_pointer = (int **)((char *)cursor + delta);
    int **by_integer = (int **)((uintptr_t)cursor + delta);
    int **by_index = new + (cursor - old);

    MAYALIAS(by_pointer, new + 2);
    MAYALIAS(by_integer, new + 2);
    MAYALIAS(by_index, new + 2);
    MAYALIAS(*by_integer, &value);
    NOALIAS(*by_index, &untouched);
    free(old);
    free(new);
    return 0;
}
