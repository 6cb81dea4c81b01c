/* Objects from one malloc call under three wrappers are told apart, and so
 * are their contents. */
#include <stdlib.h>
#include "probe.h"

struct box {
    int size;
    int *item;
};

static void *checked_alloc(size_t n)
{
    void *p = malloc(n);

    if (!p)
        abort();
    return p;
}

static struct box *box_new(void)
{
    return checked_alloc(sizeof(struct box));
}

static struct box *box_of(int *item)
{
    struct box *b = box_new();

    b->size = 1;
    b->item = item;
    return b;
}

int main(void)
{
    int apple, pear;
    void *raw1 = checked_alloc(8);
    void *raw2 = checked_alloc(8);
    struct box *first = box_of(&apple);
    struct box *second = box_of(&pear);

    NOALIAS(raw1, raw2);
    NOALIAS(first, second);
    NOALIAS(first->item, second->item);
    MAYALIAS(first->item, &apple);
    MAYALIAS(second->item, &pear);
    free(raw1);
    free(raw2);
    free(first);
    free(second);
    return 0;
}
