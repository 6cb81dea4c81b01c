/* Pointers to no memory can still be equal. */
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include "probe.h"

static int object;
static void *volatile deleted = (void *)1;

int main(void)
{
    MAYALIAS(deleted, (void *)1);
    NOALIAS(deleted, &object);
    MAYALIAS(mmap(NULL, 0, 0, 0, -1, 0), MAP_FAILED);
    signal(SIGUSR1, SIG_IGN);
    MAYALIAS((void *)signal(SIGUSR1, SIG_DFL), (void *)SIG_IGN);
    return 0;
}
