/* Two calls return the same memory of libc's, or the buffer that they were given. */
#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include "probe.h"

int main(void)
{
    time_t now = 0;
    struct tm mine, other;
    char text[32], path[4096];
    struct tm *first = gmtime(&now);
    char *stamp = asctime(first);
    int *error = &errno;

    MAYALIAS(gmtime(&now), first);
    MAYALIAS(localtime(&now), first);
    MAYALIAS(ctime(&now), stamp);
    MAYALIAS(&errno, error);
    MAYALIAS(gmtime_r(&now, &mine), &mine);
    MAYALIAS(ctime_r(&now, text), text);
    MAYALIAS(realpath(".", path), path);
    NOALIAS(gmtime_r(&now, &mine), &other);
    return 0;
}
