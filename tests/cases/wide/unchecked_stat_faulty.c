/* Prints a file's size, whether or not the file exists. */
#include <stdio.h>
#include <sys/stat.h>

int main(void)
{
    struct stat status = {0};
    stat("data", &status); //@ bug unchecked-error
    printf("%ld\n", (long)status.st_size);
    return 0;
}
