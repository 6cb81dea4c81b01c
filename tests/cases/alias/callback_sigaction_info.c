/* A handler gets the pointer that was queued with its signal, and sigaction gives an earlier
 * handler back. */
#include <signal.h>
#include <unistd.h>
#include "probe.h"

static int payload, chained, untouched;
static void *volatile received;
static int *volatile mark;

static void earlier(int number)
{
    mark = &chained;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    received = info->si_value.sival_ptr;
}

int main(void)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO}, previous;
    signal(SIGUSR1, earlier);
    sigaction(SIGUSR1, &action, &previous);
    sigqueue(getpid(), SIGUSR1, (union sigval){.sival_ptr = &payload});

    MAYALIAS(received, &payload);
    MAYALIAS((void *)previous.sa_handler, (void *)earlier);
    previous.sa_handler(SIGUSR1);
    MAYALIAS(mark, &chained);
    NOALIAS(mark, &untouched);
    return 0;
}
