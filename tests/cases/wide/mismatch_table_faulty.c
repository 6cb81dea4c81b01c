/* A table of commands, one of which takes a double. */
#include <stdio.h>

static int twice(int x)
{
    return 2 * (x % 100);
}

static int half(double x)
{
    return (int)(x / 2);
}

static int (*const commands[])(int) = {twice, (int (*)(int))half};

int main(void)
{
    return commands[getchar() & 1](8); //@ bug type-mismatch
}
