/* The members of a struct are reached as an array of pointers and through a table of offsets. */
#include <stddef.h>
#include "probe.h"

struct roots {
    int *first;
    int *second;
    int *third;
};

static const size_t offsets[] = {offsetof(struct roots, third), offsetof(struct roots, second)};

static void fill(struct roots *roots, int *value)
{
    for (int **slot = (int **)roots; slot < (int **)(roots + 1); slot++)
        *slot = value;
}

static int **member(struct roots *roots, int which)
{
    return (int **)((char *)roots + offsets[which]);
}

int main(void)
{
    int a, b, c, filler, untouched;
    struct roots roots = {&a, &b, &c};

    for (int i = 0; i < 3; i++)
        MAYALIAS(((int **)&roots)[i], &c);
    MAYALIAS(*member(&roots, 1), &b);
    *member(&roots, 0) = &a;
    MAYALIAS(roots.third, &a);
    fill(&roots, &filler);
    MAYALIAS(roots.third, &filler);
    NOALIAS(roots.third, &untouched);
    return 0;
}
