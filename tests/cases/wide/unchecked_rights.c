/* Gives up its rights. */
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    if (setuid(getuid()) != 0) //@ safe unchecked-error
        return 1;
    return puts("serving") < 0;
}
