/* Reads from a stream that may not have opened. */
#include <stdio.h>

int main(void)
{
    FILE *file = fopen("names", "r");
    int first = fgetc(file); //@ bug unchecked-error
    fclose(file);
    return first == EOF;
}
