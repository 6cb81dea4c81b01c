/* A string's header lies a computed distance before its characters. */
#include <stddef.h>
#include <stdlib.h>
#include "probe.h"

struct header {
    int *owner;
    long length;
    char text[];
};

static int owner, stranger;

static size_t header_size(int wide)
{
    return wide ? offsetof(struct header, text) : 0;
}

int main(int argc, char **argv)
{
    struct header *header = malloc(64);
    if (!header)
        return 1;
    header->owner = &owner;
    char *text = header->text;
    struct header *found = (struct header *)(text - header_size(argc));

    MAYALIAS(found->owner, &owner);
    NOALIAS(found->owner, &stranger);
    free(header);
    return 0;
}
