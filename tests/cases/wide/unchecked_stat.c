/* Prints a file's size. */
#include <stdio.h>
#include <sys/stat.h>

int main(void)
{
    struct stat status = {0};
    if (stat("data", &status)) //@ safe unchecked-error
        return 1;
    printf("%ld\n", (long)status.st_size);
    return 0;
}
