/* The threads of C11: an argument, a once flag, thread-specific storage and its destructor. */
#include <threads.h>
#include "probe.h"

static once_flag once = ONCE_FLAG_INIT;
static tss_t key;
static int before, after, stored, untouched;
static void *destroyed;

static void destroy(void *value)
{
    destroyed = value;
}

static void initialise(void)
{
    tss_create(&key, destroy);
}

static int work(void *argument)
{
    call_once(&once, initialise);
    tss_set(key, &stored);
    MAYALIAS(tss_get(key), &stored);
    *(int **)argument = &after;
    return 0;
}

int main(void)
{
    thrd_t thread;
    int *slot = &before;
    thrd_create(&thread, work, &slot);
    thrd_join(thread, 0);

    MAYALIAS(slot, &after);
    MAYALIAS(destroyed, &stored);
    NOALIAS(slot, &untouched);
    return 0;
}
