/* A union of handlers is called by the member that was set. */
#include <stdio.h>

union handler {
    int (*unary)(int);
    int (*binary)(int, int);
};

static int larger(int a, int b)
{
    return a > b ? a : b;
}

int main(void)
{
    union handler handler = {.binary = larger};
    return handler.binary(getchar(), 3); //@ safe type-mismatch
}
