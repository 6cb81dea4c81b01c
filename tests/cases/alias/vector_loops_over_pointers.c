/* Loops that an optimiser turns into operations on vectors of pointers. */
#include "probe.h"

enum {
    COUNT = 64
};

char text[COUNT + 1], untouched[COUNT];
char *cursors[COUNT], *reversed[COUNT];

__attribute__((noinline)) void spread(char **into, char *base, int count)
{
    for (int i = 0; i < count; i++)
        into[i] = base + i;
}

__attribute__((noinline)) void reverse(char **restrict into, char **restrict from, int count)
{
    for (int i = 0; i < count; i++)
        into[i] = from[count - 1 - i] + 1;
}

int main(void)
{
    spread(cursors, text, COUNT);
    reverse(reversed, cursors, COUNT);

    MAYALIAS(cursors[5], text + 5);
    MAYALIAS(reversed[0], text + COUNT);
    MAYALIAS(reversed[COUNT - 1], text + 1);
    NOALIAS(reversed[COUNT - 1], untouched);
    return 0;
}
