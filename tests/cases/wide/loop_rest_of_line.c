/* Skips the rest of a line. */
#include <stdio.h>

int main(void)
{
    int c = getchar();
    while (c != '\n' && c != EOF) //@ safe non-termination
        c = getchar();
    return 0;
}
