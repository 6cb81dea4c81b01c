/* An allocator keeps a header in front of each block and links the headers of all its blocks. */
#include <stdlib.h>
#include "probe.h"

struct header {
    struct header *older;
    int *owner;
};

static struct header *newest;

static void *allocate(size_t size, int *owner)
{
    struct header *header = malloc(sizeof *header + size);
    if (!header)
        abort();
    header->older = newest;
    header->owner = owner;
    newest = header;
    return header + 1;
}

static struct header *header_of(void *block)
{
    return (struct header *)block - 1;
}

int main(void)
{
    int parser, printer, value;
    int **first = allocate(sizeof *first, &parser);
    int **second = allocate(sizeof *second, &printer);
    *first = &value;

    MAYALIAS(header_of(first)->owner, &parser);
    MAYALIAS(newest + 1, second);
    MAYALIAS(header_of(second)->older + 1, first);
    MAYALIAS(*(int **)(newest->older + 1), &value);
    NOALIAS(first, second);
    NOALIAS(header_of(first), first);
    return 0;
}
