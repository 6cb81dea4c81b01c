/* Counts down with an unsigned number. */
#include <stdio.h>

static void count_down(unsigned from)
{
    for (unsigned left = from; left-- > 0;) //@ safe non-termination
        printf("%u\n", left);
}

int main(void)
{
    count_down((unsigned)getchar());
    return 0;
}
