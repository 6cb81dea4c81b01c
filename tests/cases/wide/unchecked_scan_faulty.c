/* Reads a number, and does not ask whether there was one. */
#include <stdio.h>

int main(void)
{
    int age = 0;
    scanf("%d", &age); //@ bug unchecked-error
    return age > 17;
}
