/* Doubles a capacity until it suffices, but may start from nothing. */
#include <stdio.h>

static unsigned grown(unsigned capacity, unsigned wanted)
{
    while (capacity < wanted) //@ bug non-termination
        capacity *= 2;
    return capacity;
}

int main(void)
{
    unsigned capacity = (unsigned)getchar() % 16;
    unsigned wanted = (unsigned)getchar() % 200;
    printf("%u\n", grown(capacity, wanted));
    return 0;
}
