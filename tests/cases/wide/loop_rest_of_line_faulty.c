/* Skips the rest of a line, and overlooks the end of the input. */
#include <stdio.h>

int main(void)
{
    int c = getchar();
    while (c != '\n') //@ bug non-termination
        c = getchar();
    return 0;
}
