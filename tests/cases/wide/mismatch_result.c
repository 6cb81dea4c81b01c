/* A getter. */
#include <stdio.h>

struct source {
    long (*size)(void);
};

static long fixed_size(void)
{
    return 12;
}

int main(void)
{
    struct source source = {fixed_size};
    printf("%ld\n", source.size()); //@ safe type-mismatch
    return 0;
}
