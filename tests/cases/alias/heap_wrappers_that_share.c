/* Functions that return a new block only sometimes: a cache, a fallback buffer, a block that
 * points into itself. */
#include <stdlib.h>
#include "probe.h"

struct text {
    char *data;
    char inline_bytes[16];
};

static void *shared_instance(void)
{
    static void *instance;
    if (!instance)
        instance = malloc(8);
    return instance;
}

static void *buffer_or_heap(void *buffer, size_t size)
{
    return size <= 16 ? buffer : malloc(size);
}

static struct text *text_new(void)
{
    struct text *text = malloc(sizeof *text);
    if (!text)
        abort();
    text->data = text->inline_bytes;
    return text;
}

int main(void)
{
    char small[16];
    void *instance = shared_instance();
    struct text *first = text_new(), *second = text_new();

    MAYALIAS(shared_instance(), instance);
    MAYALIAS(buffer_or_heap(small, 8), small);
    MAYALIAS(first->data, first->inline_bytes);
    NOALIAS(first->data, second->data);
    *second = *first;
    MAYALIAS(second->data, first->inline_bytes);
    return 0;
}
