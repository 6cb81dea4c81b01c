/* Variable arguments mix doubles with structs in registers and in memory, and overflow the
 * registers. */
#include <stdarg.h>
#include "probe.h"

struct small {
    double weight;
    int *value;
};

struct large {
    int *first;
    long padding[3];
    int *last;
};

static int a, b, c, d, untouched;

static void receive(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    struct small small = va_arg(arguments, struct small);
    (void)va_arg(arguments, long double);
    struct large large = va_arg(arguments, struct large);
    int *last = 0;
    while (count--) {
        (void)va_arg(arguments, double);
        last = va_arg(arguments, int *);
    }
    va_end(arguments);

    MAYALIAS(small.value, &a);
    MAYALIAS(large.first, &b);
    MAYALIAS(large.last, &c);
    MAYALIAS(last, &d);
    NOALIAS(last, &untouched);
}

int main(void)
{
    struct small small = {0.5, &a};
    struct large large = {.first = &b, .last = &c};
    receive(6, small, 1.0L, large, 1.0, &a, 2.0, &a, 3.0, &a, 4.0, &a, 5.0, &a, 6.0, &d);
    return 0;
}
