/* A link holds the distance from itself to its target, and a pointer is an offset from null. */
#include <stdint.h>
#include "probe.h"

static void link_set(intptr_t *link, void *target)
{
    *link = (intptr_t)target - (intptr_t)link;
}

static void *link_get(intptr_t *link)
{
    return (void *)((intptr_t)link + *link);
}

static int first, second, untouched;

int main(void)
{
    intptr_t link;
    volatile uintptr_t address = (uintptr_t)&second;
    link_set(&link, &first);

    MAYALIAS(link_get(&link), &first);
    MAYALIAS((char *)0 + address, &second);
    NOALIAS(link_get(&link), &untouched);
    return 0;
}
