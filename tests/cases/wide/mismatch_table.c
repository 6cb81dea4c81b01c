/* A table of commands. */
#include <stdio.h>

static int twice(int x)
{
    return 2 * (x % 100);
}

static int half(int x)
{
    return x / 2;
}

static int (*const commands[])(int) = {twice, half};

int main(void)
{
    return commands[getchar() & 1](8); //@ safe type-mismatch
}
