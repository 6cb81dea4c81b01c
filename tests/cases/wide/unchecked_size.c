/* Takes a file's size for that of a block. */
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    fseek(stdin, 0, SEEK_END);
    long size = ftell(stdin);
    if (size == -1)
        return 1;
    char *all = malloc((size_t)size); //@ safe unchecked-error
    free(all);
    return 0;
}
