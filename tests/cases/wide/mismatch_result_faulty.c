/* A getter whose result is narrower than its caller thinks. */
#include <stdio.h>

struct source {
    long (*size)(void);
};

static short fixed_size(void)
{
    return 12;
}

int main(void)
{
    struct source source = {(long (*)(void))fixed_size};
    printf("%ld\n", source.size()); //@ certain type-mismatch
    return 0;
}
