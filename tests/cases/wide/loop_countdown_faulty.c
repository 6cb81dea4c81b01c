/* Counts down with an unsigned number, which is never below zero. */
#include <stdio.h>

static void count_down(unsigned from)
{
    for (unsigned left = from; left >= 0; left--) //@ certain non-termination
        printf("%u\n", left);
}

int main(void)
{
    count_down((unsigned)getchar());
    return 0;
}
