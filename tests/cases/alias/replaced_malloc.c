/* The library allocates with the program's own malloc. */
#include <stddef.h>
#include <string.h>
#include "probe.h"

static _Alignas(16) char pool[1 << 20];
static size_t used;
static void *volatile last;
static const char *volatile text = "text";

void *malloc(size_t size)
{
    last = pool + used;
    used += (size + 15) & ~(size_t)15;
    return last;
}

void free(void *block)
{
    (void)block;
}

int main(void)
{
    char *volatile copy = strdup(text);

    MAYALIAS(copy, last);
    NOALIAS(copy, &used);
    return 0;
}
