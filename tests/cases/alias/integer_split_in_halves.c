/* A pointer crosses an interface as two 32-bit numbers, as makecontext and descriptor rings
 * do. */
#include <stdint.h>
#include "probe.h"

struct descriptor {
    uint32_t low;
    uint32_t flags;
    uint32_t high;
};

union halves {
    void *whole;
    uint32_t half[2];
};

static void *join(uint32_t high, uint32_t low)
{
    return (void *)(uintptr_t)((uint64_t)high << 32 | low);
}

int main(void)
{
    char buffer[16], other[16], untouched[16];
    uint64_t address = (uintptr_t)buffer;
    struct descriptor descriptor = {(uint32_t)address, 1, (uint32_t)(address >> 32)};
    union halves from = {other}, to;
    to.half[1] = from.half[1];
    to.half[0] = from.half[0];

    MAYALIAS(join(descriptor.high, descriptor.low), buffer);
    MAYALIAS(to.whole, other);
    NOALIAS(join(descriptor.high, descriptor.low), untouched);
    return 0;
}
