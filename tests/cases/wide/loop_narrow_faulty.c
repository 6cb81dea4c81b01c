/* Counts up to a limit from the input, with a counter that is too narrow. */
#include <stdio.h>

int main(void)
{
    int limit = getchar() * 2;
    unsigned sum = 0;
    for (unsigned char i = 0; i < limit; i++) //@ bug non-termination
        sum += (unsigned)i;
    return sum > 100;
}
