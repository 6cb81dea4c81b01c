/* Wrappers that call themselves: one retries after a collection, one builds a chain. */
#include <stdlib.h>
#include "probe.h"

struct node {
    struct node *next;
    int *value;
};

static int pressure = 2;

static void *allocate(size_t size);

static void *collect_and_retry(size_t size)
{
    pressure--;
    return allocate(size);
}

static void *allocate(size_t size)
{
    void *block = pressure ? NULL : calloc(1, size);
    return block ? block : collect_and_retry(size);
}

static struct node *chain(int length, int *value, int *last)
{
    struct node *node = allocate(sizeof *node);
    node->value = length > 1 ? value : last;
    node->next = length > 1 ? chain(length - 1, value, last) : node;
    return node;
}

int main(void)
{
    int value, last;
    struct node *three = chain(3, &value, &last), *one = chain(1, &value, &last);
    void *plain = allocate(8);

    MAYALIAS(three->next->next->value, &last);
    MAYALIAS(three->next->next->next, three->next->next);
    MAYALIAS(one->next, one);
    NOALIAS(plain, three);
    return 0;
}
