/* A pointer is kept with its bytes reversed, rotated or negated, and comes back. */
#include <stdint.h>
#include "probe.h"

static uintptr_t reverse_bytes(uintptr_t word)
{
    uintptr_t reversed = 0;
    for (unsigned i = 0; i < sizeof word; i++, word >>= 8)
        reversed = reversed << 8 | (word & 0xff);
    return reversed;
}

int main(void)
{
    int first, second, third, fourth, untouched;
    volatile uint64_t swapped = __builtin_bswap64((uintptr_t)&first);
    volatile uintptr_t reversed = reverse_bytes((uintptr_t)&second);
    volatile uint64_t rotated = (uint64_t)(uintptr_t)&third << 17 | (uint64_t)(uintptr_t)&third >> 47;
    volatile uintptr_t negated = -(uintptr_t)&fourth;
    uint64_t word = rotated;

    MAYALIAS((void *)(uintptr_t)__builtin_bswap64(swapped), &first);
    MAYALIAS((void *)reverse_bytes(reversed), &second);
    MAYALIAS((void *)(uintptr_t)(word >> 17 | word << 47), &third);
    MAYALIAS((void *)-negated, &fourth);
    NOALIAS((void *)reverse_bytes(reversed), &untouched);
    return 0;
}
