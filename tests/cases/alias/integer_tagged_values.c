/* A pointer stored as an integer with a tag in its low bits comes back. */
#include <stdint.h>
#include "probe.h"

enum {
    TAG_CELL = 1,
    TAG_NUMBER = 2,
    TAG_MASK = 3
};

struct cell {
    long *head;
};

static uintptr_t wrap(void *p, unsigned tag)
{
    return (uintptr_t)p | tag;
}

static void *unwrap(uintptr_t v)
{
    return (void *)(v & ~(uintptr_t)TAG_MASK);
}

int main(void)
{
    long number = 4, unrelated = 5;
    struct cell cell = {&number};
    uintptr_t tagged_cell = wrap(&cell, TAG_CELL);
    uintptr_t tagged_number = wrap(&number, TAG_NUMBER);
    struct cell *back = unwrap(tagged_cell);

    MAYALIAS(back, &cell);
    MAYALIAS(back->head, &number);
    MAYALIAS(unwrap(tagged_number), &number);
    NOALIAS(back, &unrelated);
    NOALIAS(back, unwrap(tagged_number));
    return 0;
}
