/* A signal handler changes a pointer during raise; an atexit handler sees the
 * value main left behind. */
#include <signal.h>
#include <stdlib.h>
#include "probe.h"

static int running, interrupted, finished, never;
static int *_Atomic phase = &running;
static int *report = &running;

static void on_signal(int number)
{
    phase = &interrupted;
}

static void on_leaving(void)
{
    MAYALIAS(report, &finished);
    NOALIAS(report, &never);
}

int main(void)
{
    atexit(on_leaving);
    signal(SIGTERM, on_signal);
    phase = &running;
    raise(SIGTERM);
    MAYALIAS(phase, &interrupted);
    NOALIAS(phase, &finished);
    report = &finished;
    return 0;
}
