/* Gives up its rights, and goes on if that fails. */
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    setuid(getuid()); //@ bug unchecked-error
    return puts("serving") < 0;
}
