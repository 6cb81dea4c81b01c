/* Two pointers share one 128-bit integer, which is passed, returned and rotated. */
#include <stdint.h>
#include "probe.h"

typedef unsigned __int128 pair;

static pair make(void *high, void *low)
{
    return (pair)(uintptr_t)high << 64 | (uintptr_t)low;
}

static pair exchange(pair both)
{
    return both << 64 | both >> 64;
}

int main(void)
{
    int first, second, untouched;
    union {
        pair both;
        void *each[2];
    } cell = {exchange(make(&first, &second))};
    void *low = (void *)(uintptr_t)cell.both;

    MAYALIAS(low, &first);
    MAYALIAS((void *)(uintptr_t)(cell.both >> 64), &second);
    MAYALIAS(cell.each[1], &second);
    NOALIAS(low, &untouched);
    return 0;
}
