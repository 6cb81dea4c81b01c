/* Handlers form a stack; the inner one changes a pointer and throws again to the outer. */
#include <setjmp.h>
#include "probe.h"

struct handler {
    jmp_buf jump;
    struct handler *outer;
    int *volatile error;
};

static struct handler *innermost;
static int none, low_level, translated, untouched;
static int *progress = &none;

static void throw(int *error)
{
    struct handler *handler = innermost;
    innermost = handler->outer;
    handler->error = error;
    longjmp(handler->jump, 1);
}

static void attempt(void)
{
    struct handler inner = {.outer = innermost, .error = &none};
    innermost = &inner;
    if (setjmp(inner.jump) == 0)
        throw(&low_level);
    MAYALIAS(inner.error, &low_level);
    progress = inner.error;
    throw(&translated);
}

int main(void)
{
    struct handler outer = {.error = &none};
    int *volatile local = &none;
    innermost = &outer;
    if (setjmp(outer.jump) == 0) {
        local = &translated;
        attempt();
        local = &untouched;
    }
    MAYALIAS(outer.error, &translated);
    MAYALIAS(progress, &low_level);
    MAYALIAS(local, &translated);
    NOALIAS(outer.error, &untouched);
    return 0;
}
