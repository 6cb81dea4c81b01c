/* An interpreter's value is a double whose NaN payload may be a pointer; a bit-field holds
 * another. */
#include <stdint.h>
#include <string.h>
#include "probe.h"

#define QUIET_NAN UINT64_C(0x7ffc000000000000)

struct handle {
    uint64_t kind : 8;
    uint64_t address : 56;
};

static double box(void *pointer)
{
    uint64_t bits = QUIET_NAN | (uintptr_t)pointer;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void *unbox(double value)
{
    union {
        double number;
        uint64_t bits;
    } pun = {value};
    return (void *)(uintptr_t)(pun.bits & ~QUIET_NAN);
}

int main(void)
{
    int boxed, packed, untouched;
    double stack[2] = {1.5, box(&boxed)};
    struct handle handle = {3, (uintptr_t)&packed};

    MAYALIAS(unbox(stack[1]), &boxed);
    MAYALIAS((void *)(uintptr_t)handle.address, &packed);
    NOALIAS(unbox(stack[1]), &untouched);
    return 0;
}
