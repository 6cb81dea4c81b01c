/* An address is copied bit by bit through branches, and another travels in a double. */
#include <stdint.h>
#include "probe.h"

static uintptr_t copy_bits(uintptr_t word)
{
    volatile uintptr_t copy = 0;
    for (uintptr_t bit = 1; bit; bit <<= 1)
        if (word & bit)
            copy |= bit;
    return copy;
}

int main(void)
{
    int first, second, untouched;
    volatile double number = (double)(uintptr_t)&second;

    MAYALIAS((void *)copy_bits((uintptr_t)&first), &first);
    MAYALIAS((void *)(uintptr_t)number, &second);
    NOALIAS((void *)copy_bits((uintptr_t)&first), &untouched);
    return 0;
}
