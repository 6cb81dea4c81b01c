/* Counts up to a limit from the input, with a counter that is wide enough. */
#include <stdio.h>

int main(void)
{
    int limit = getchar() * 2;
    unsigned sum = 0;
    for (int i = 0; i < limit; i++) //@ safe non-termination
        sum += (unsigned)i;
    return sum > 100;
}
