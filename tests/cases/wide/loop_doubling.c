/* Doubles a capacity until it suffices. */
#include <stdio.h>

static unsigned grown(unsigned capacity, unsigned wanted)
{
    while (capacity < wanted) //@ safe non-termination
        capacity *= 2;
    return capacity;
}

int main(void)
{
    unsigned capacity = (unsigned)getchar() % 16;
    unsigned wanted = (unsigned)getchar() % 200;
    printf("%u\n", grown(capacity + 1, wanted));
    return 0;
}
