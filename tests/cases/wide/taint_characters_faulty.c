/* Characters from stdin are copied one by one. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static int fold(int c)
{
    return tolower(c);
}

int main(void)
{
    char command[32] = "echo ";
    size_t used = 5;

    for (int c; used < sizeof command - 1 && (c = getchar()) != EOF;)
        command[used++] = (char)fold(c);
    command[used] = '\0';
    return system(command); //@ bug tainted-sink
}
