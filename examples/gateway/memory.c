#include "memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *allocate(size_t size)
{
    void *block = calloc(1, size);
    if (!block) {
        fputs("gateway: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return block;
}

char *copy_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(allocate(size), text, size);
}
