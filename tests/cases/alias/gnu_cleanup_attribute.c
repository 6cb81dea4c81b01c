/* Cleanup functions run where a scope is left, innermost first, with no call in the source. */
#include "probe.h"

static int outer, inner, initial, untouched;
static int *current = &initial;

static void publish(int **variable)
{
    current = *variable;
}

static int *leave_early(int early)
{
    __attribute__((cleanup(publish))) int *first = &outer;
    for (;;) {
        __attribute__((cleanup(publish))) int *second = &inner;
        if (early)
            break;
    }
    MAYALIAS(current, &inner);
    return current;
}

int main(void)
{
    int *returned = leave_early(1);
    MAYALIAS(returned, &inner);
    MAYALIAS(current, &outer);
    NOALIAS(returned, &outer);
    NOALIAS(current, &untouched);
    return 0;
}
