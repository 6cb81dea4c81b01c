/* Allocators return their block through a parameter; one of them also returns it the usual
 * way. */
#include <stdlib.h>
#include "probe.h"

struct session {
    int *user;
};

static int session_open(struct session **result, int *user)
{
    *result = malloc(sizeof **result);
    if (!*result)
        return -1;
    (*result)->user = user;
    return 0;
}

static void *allocate_twice(void **also)
{
    void *block;
    if (posix_memalign(&block, 64, 64) != 0)
        abort();
    *also = block;
    return block;
}

int main(void)
{
    int alice, bob;
    struct session *first, *second;
    void *copy;
    if (session_open(&first, &alice) || session_open(&second, &bob))
        return 1;
    int **block = allocate_twice(&copy);
    *block = &bob;

    MAYALIAS(first->user, &alice);
    MAYALIAS(block, copy);
    MAYALIAS(*(int **)copy, &bob);
    NOALIAS(first, second);
    NOALIAS(first->user, &bob);
    return 0;
}
