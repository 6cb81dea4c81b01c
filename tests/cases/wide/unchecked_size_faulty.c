/* Takes a file's size for that of a block, though a pipe has none. */
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    fseek(stdin, 0, SEEK_END);
    long size = ftell(stdin);
    char *all = malloc((size_t)size); //@ bug unchecked-error
    free(all);
    return 0;
}
