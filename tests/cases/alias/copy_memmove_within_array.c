/* Overlapping moves shift pointers to other elements, and to other members. */
#include <string.h>
#include "probe.h"

struct window {
    int *oldest;
    int *middle;
    int *newest;
};

static void insert(int **items, size_t count, size_t at, int *item)
{
    memmove(items + at + 1, items + at, (count - at) * sizeof *items);
    items[at] = item;
}

int main(void)
{
    int a, b, c, d, untouched;
    int *items[4] = {&a, &b};
    struct window window = {&a, &b, &c};

    insert(items, 2, 0, &c);
    insert(items, 3, 1, &d);
    MAYALIAS(items[3], &b);
    MAYALIAS(items[2], &a);
    for (int i = 0; i < 2; i++)
        memmove(&window, (char *)&window + sizeof(int *), 2 * sizeof(int *));
    MAYALIAS(window.oldest, &c);
    NOALIAS(items[3], &untouched);
    return 0;
}
