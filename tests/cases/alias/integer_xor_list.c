/* A list keeps both neighbours of a node in one word, and is walked from either end. */
#include <stdint.h>
#include "probe.h"

struct node {
    uintptr_t both;
    int *payload;
};

static int *last_payload(struct node *at)
{
    struct node *previous = 0;
    while (at) {
        struct node *next = (struct node *)(at->both ^ (uintptr_t)previous);
        previous = at;
        at = next;
    }
    return previous->payload;
}

int main(void)
{
    int x, y, z, outside;
    struct node a = {0, &x}, b = {0, &y}, c = {0, &z};
    a.both = (uintptr_t)&b;
    b.both = (uintptr_t)&a ^ (uintptr_t)&c;
    c.both = (uintptr_t)&b;

    MAYALIAS(last_payload(&a), &z);
    MAYALIAS(last_payload(&c), &x);
    NOALIAS(last_payload(&a), &outside);
    return 0;
}
