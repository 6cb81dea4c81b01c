/* Pointers move inside atomic structs, out of a failed comparison, and by atomic arithmetic. */
#include <stdatomic.h>
#include <stdint.h>
#include "probe.h"

struct box {
    int *value;
};

static int first, second, untouched, row[4];

int main(void)
{
    _Atomic struct box shared = (struct box){&first};
    struct box expected = {&second}, wanted = {&second};
    int *_Atomic cursor = row;
    atomic_uintptr_t word = 0;
    int *legacy = 0;

    atomic_compare_exchange_strong(&shared, &expected, wanted);
    MAYALIAS(expected.value, &first);
    atomic_compare_exchange_strong(&shared, &expected, wanted);
    struct box now = atomic_load(&shared);
    MAYALIAS(now.value, &second);
    atomic_fetch_add(&cursor, 2);
    MAYALIAS(cursor, row + 2);
    atomic_fetch_or(&word, (uintptr_t)&first);
    MAYALIAS((void *)atomic_load(&word), &first);
    __sync_bool_compare_and_swap(&legacy, 0, &second);
    MAYALIAS(legacy, &second);
    NOALIAS(now.value, &untouched);
    return 0;
}
