/* Copies its input. */
#include <stdio.h>

int main(void)
{
    int c;
    while ((c = getchar()) != EOF) //@ safe unchecked-error
        putchar(c);
    return 0;
}
