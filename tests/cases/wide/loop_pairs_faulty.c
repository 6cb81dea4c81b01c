/* Takes items two at a time, and steps over an odd count. */
#include <stdio.h>

int main(void)
{
    unsigned count = (unsigned)getchar() % 100;
    for (unsigned done = 0; done != count; done += 2) //@ bug non-termination
        puts("pair");
    return 0;
}
