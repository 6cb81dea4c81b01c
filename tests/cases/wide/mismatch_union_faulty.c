/* A union of handlers is called by the wrong member. */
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
    return handler.unary(getchar()); //@ certain type-mismatch
}
