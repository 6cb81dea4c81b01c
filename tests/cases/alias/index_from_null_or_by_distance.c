/* An index may be the whole address, or the difference of two that were kept as integers. */
#include <stdint.h>
#include "probe.h"

static int here, there;
static char *volatile no_base;
static volatile uintptr_t from, to;

int main(void)
{
    from = (uintptr_t)&here;
    to = (uintptr_t)&there;
    void *volatile rebuilt = no_base + to;

    MAYALIAS(rebuilt, &there);
    MAYALIAS((char *)&here + (to - from), &there);
    NOALIAS(rebuilt, &here);
    return 0;
}
