/* A stack grows downwards from one past its end, and operands are reached below a cursor. */
#include "probe.h"

struct machine {
    int *below;
    int *stack[4];
    int *above;
};

static int *peek(int **top, int depth)
{
    return top[-depth];
}

int main(void)
{
    int a, b, guard, untouched;
    struct machine machine = {.below = &guard, .above = &guard};
    int **end = machine.stack + 4, **down = end;
    *--down = &a;
    *--down = &b;

    MAYALIAS(end, &machine.above);
    MAYALIAS(end[-1], &a);
    MAYALIAS(machine.stack[2], &b);
    MAYALIAS(peek(end, 2), &b);
    MAYALIAS(*(int **)((char *)end + (0 - sizeof(int *))), &a);
    NOALIAS(end[-1], &untouched);
    NOALIAS(machine.below, &a);
    return 0;
}
