/* Builtins that return their argument, and memory that they carve from the stack. */
#include <alloca.h>
#include "probe.h"

int main(void)
{
    _Alignas(16) char buffer[32], other[32];
    int value;
    int **cells = alloca(2 * sizeof *cells);
    int *copy;
    cells[1] = &value;
    __builtin___memcpy_chk(&copy, cells + 1, sizeof copy, sizeof copy);

    MAYALIAS(__builtin_assume_aligned(buffer, 16), buffer);
    MAYALIAS((void *)__builtin_expect((long)buffer, 0), buffer);
    MAYALIAS(__builtin_mempcpy(buffer, "text", 4), buffer + 4);
    MAYALIAS(copy, &value);
    NOALIAS(__builtin_assume_aligned(buffer, 16), other);
    return 0;
}
