/* Takes items two at a time. */
#include <stdio.h>

int main(void)
{
    unsigned count = (unsigned)getchar() % 100;
    for (unsigned done = 0; done < count; done += 2) //@ safe non-termination
        puts("pair");
    return 0;
}
