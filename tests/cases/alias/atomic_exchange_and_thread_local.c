/* Pointers pass through atomic exchange, compare-exchange and a thread-local. */
#include <stdatomic.h>
#include "probe.h"

static int v1, v2, v3, private_log;
static int *_Atomic version = &v1;
static _Thread_local int *log_target;

static int *current_log(void)
{
    return log_target;
}

int main(void)
{
    int *old = atomic_exchange(&version, &v2);
    int *expected = &v1;

    MAYALIAS(old, &v1);
    NOALIAS(old, &v3);

    /* The first attempt fails and reports the current value. */
    atomic_compare_exchange_strong(&version, &expected, &v3);
    MAYALIAS(expected, &v2);
    atomic_compare_exchange_strong(&version, &expected, &v3);
    MAYALIAS(atomic_load(&version), &v3);

    log_target = &private_log;
    MAYALIAS(current_log(), &private_log);
    NOALIAS(current_log(), atomic_load(&version));
    return 0;
}
