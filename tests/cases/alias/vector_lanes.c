/* Pointers are loaded as the lanes of a vector, which are shuffled, advanced and stored. */
#include <stdint.h>
#include "probe.h"

typedef uintptr_t lanes __attribute__((vector_size(2 * sizeof(uintptr_t))));

union pair {
    lanes vector;
    char *each[2];
};

static lanes crossed(lanes vector)
{
    return __builtin_shufflevector(vector, vector, 1, 0);
}

int main(void)
{
    char left[8], right[8], untouched[8];
    union pair from = {.each = {left, right}}, to;
    to.vector = crossed(from.vector) + (lanes){2, 4};

    MAYALIAS(to.each[0], right + 2);
    MAYALIAS(to.each[1], left + 4);
    for (int lane = 0; lane < 2; lane++)
        MAYALIAS((void *)from.vector[lane], right);
    NOALIAS(to.each[0], untouched);
    return 0;
}
