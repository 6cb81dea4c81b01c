/* Copies its input, and keeps each character in a char. */
#include <stdio.h>

int main(void)
{
    char c;
    while ((c = (char)getchar()) != EOF) //@ bug unchecked-error
        putchar(c);
    return 0;
}
