/* Copies whose size and offset are known only at run time. */
#include <string.h>
#include "probe.h"

struct triple {
    int *first;
    int *second;
    int *third;
};

static void exchange(void *left, void *right, size_t size)
{
    for (unsigned char *p = left, *q = right; size; size--, p++, q++) {
        unsigned char byte = *p;
        *p = *q;
        *q = byte;
    }
}

int main(int argc, char **argv)
{
    int a, b, c, old, untouched;
    struct triple from = {&a, &b, &c}, to = {&old, &old, &old}, shifted = to;
    size_t word = argc * sizeof(int *);
    if (argc != 1)
        return 0;

    memcpy(&to, &from, 2 * word);
    MAYALIAS(to.second, &b);
    MAYALIAS(to.third, &old);
    memcpy((char *)&shifted + 2 * word, &from, word);
    MAYALIAS(shifted.third, &a);
    exchange(&from, &shifted, 3 * word);
    MAYALIAS(shifted.third, &c);
    MAYALIAS(from.third, &a);
    NOALIAS(to.second, &untouched);
    return 0;
}
