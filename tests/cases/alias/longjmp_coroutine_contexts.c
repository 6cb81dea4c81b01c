/* A coroutine runs on a stack of its own and changes a pointer between two switches. */
#include <ucontext.h>
#include "probe.h"

static ucontext_t scheduler, coroutine;
static char stack[1 << 16];
static int first, second, reply, untouched;
static int *mailbox;

static void produce(void)
{
    mailbox = &first;
    swapcontext(&coroutine, &scheduler);
    MAYALIAS(mailbox, &reply);
    mailbox = &second;
}

int main(void)
{
    getcontext(&coroutine);
    coroutine.uc_stack.ss_sp = stack;
    coroutine.uc_stack.ss_size = sizeof stack;
    coroutine.uc_link = &scheduler;
    makecontext(&coroutine, produce, 0);

    swapcontext(&scheduler, &coroutine);
    MAYALIAS(mailbox, &first);
    mailbox = &reply;
    swapcontext(&scheduler, &coroutine);
    MAYALIAS(mailbox, &second);
    NOALIAS(mailbox, &untouched);
    return 0;
}
