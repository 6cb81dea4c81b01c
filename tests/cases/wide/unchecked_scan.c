/* Reads a number. */
#include <stdio.h>

int main(void)
{
    int age = 0;
    if (scanf("%d", &age) != 1) //@ safe unchecked-error
        return 1;
    return age > 17;
}
