/* Functions are called through types that differ from their own but that the machine treats
 * alike. */
#include <stdint.h>
#include "probe.h"

struct box {
    int *value;
};

struct pair {
    int *first, *second;
};

typedef void (*any_function)(void);

static int a, b, untouched;

static int *identity(int *pointer)
{
    return pointer;
}

static int *second_of(struct pair pair)
{
    return pair.second;
}

static any_function volatile table[] = {(any_function)identity, (any_function)second_of};

int main(void)
{
    void *volatile as_data = (void *)identity;
    struct box box = ((struct box(*)(struct box))table[0])((struct box){&b});

    MAYALIAS(((void *(*)(void *, void *))table[0])(&a, &b), &a);
    MAYALIAS((void *)((uintptr_t (*)(uintptr_t))table[0])((uintptr_t)&a), &a);
    MAYALIAS(box.value, &b);
    MAYALIAS(((int *(*)(int *, int *))table[1])(&a, &b), &b);
    MAYALIAS(((int *(*)(int *))as_data)(&b), &b);
    NOALIAS(box.value, &untouched);
    return 0;
}
