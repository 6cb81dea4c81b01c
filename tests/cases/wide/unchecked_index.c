/* Ends a text where a read ended. */
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    char text[64];
    long count = read(0, text, sizeof text - 1);
    if (count <= 0)
        return 1;
    text[count] = '\0'; //@ safe unchecked-error
    return puts(text) < 0;
}
