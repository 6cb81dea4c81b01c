/* getenv searches whatever array environ points to, and the kernel hands an event's data back. */
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>
#include "probe.h"

extern char **environ;

static char setting[] = "COLOUR=red";
static char *variables[] = {setting, NULL};
static int connection, untouched;

int main(void)
{
    int ends[2], poller = epoll_create1(0);
    struct epoll_event wanted = {EPOLLOUT, {.ptr = &connection}}, ready[2];
    if (pipe(ends) != 0 || epoll_ctl(poller, EPOLL_CTL_ADD, ends[1], &wanted) != 0 ||
        epoll_wait(poller, ready, 2, -1) != 1)
        return 1;
    environ = variables;

    MAYALIAS(getenv("COLOUR"), setting + 7);
    MAYALIAS(ready[0].data.ptr, &connection);
    NOALIAS(ready[0].data.ptr, &untouched);
    return 0;
}
