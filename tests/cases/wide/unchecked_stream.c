/* Reads from a stream. */
#include <stdio.h>

int main(void)
{
    FILE *file = fopen("names", "r");
    if (!file)
        return 1;
    int first = fgetc(file); //@ safe unchecked-error
    fclose(file);
    return first == EOF;
}
