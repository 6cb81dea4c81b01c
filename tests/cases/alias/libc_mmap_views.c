/* A fixed mapping lands inside another, and two mappings of one file show the same pointer. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include "probe.h"

static int value, untouched;

static void *map(void *where, size_t size, int flags, int file)
{
    void *view = mmap(where, size, PROT_READ | PROT_WRITE, flags, file, 0);
    if (view == MAP_FAILED)
        abort();
    return view;
}

int main(void)
{
    size_t page = sysconf(_SC_PAGESIZE);
    char *reserved = map(NULL, 2 * page, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    void *fixed = map(reserved + page, page, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1);
    FILE *file = tmpfile();
    if (!file || ftruncate(fileno(file), page) != 0)
        abort();
    int **writer = map(NULL, page, MAP_SHARED, fileno(file));
    int **reader = map(NULL, page, MAP_SHARED, fileno(file));
    *writer = &value;

    MAYALIAS(fixed, reserved + page);
    MAYALIAS(*reader, &value);
    NOALIAS(fixed, &untouched);
    return 0;
}
