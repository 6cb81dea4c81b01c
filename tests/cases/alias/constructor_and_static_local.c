/* A constructor runs before main; a static local carries a pointer from one
 * call to the next. */
#include "probe.h"

static int builtin, plugin, seed, monday, tuesday;
static int *backend = &builtin;

__attribute__((constructor)) static void load_plugin(void)
{
    backend = &plugin;
}

static int *remember(int *now)
{
    static int *previous = &seed;
    int *was = previous;

    previous = now;
    return was;
}

int main(void)
{
    int *first = remember(&monday);
    int *second = remember(&tuesday);

    MAYALIAS(backend, &plugin);
    NOALIAS(backend, &builtin);
    MAYALIAS(first, &seed);
    MAYALIAS(second, &monday);
    NOALIAS(second, &tuesday);
    return 0;
}
