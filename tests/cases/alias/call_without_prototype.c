/* Calls in the style of K&R C: no prototype, a pointer passed as a long, arguments to spare. */
#include "probe.h"

static int first, second, untouched;

int *pick();
int *(*volatile any_function)() = pick;

int main(void)
{
    MAYALIAS(pick(1, &first, &second), &first);
    MAYALIAS(any_function(0, &first, (long)&second), &second);
    MAYALIAS(any_function(1, &second, &first, &untouched), &second);
    NOALIAS(pick(0, &first, &second), &untouched);
    return 0;
}

// clang-format off
int *pick(which, left, right)
    char which;
    int *left, *right;
{
    return which ? left : right;
}
// clang-format on
