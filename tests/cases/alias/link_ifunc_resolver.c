/* The loader calls a resolver, whose result is the function that a name stands for. */
#include "probe.h"

static int plain, tuned, untouched;
static int *volatile chosen;

static int *pick_plain(int *argument)
{
    return argument ? argument : &plain;
}

static int *pick_tuned(int *argument)
{
    return argument ? argument : &tuned;
}

static int *(*resolve_pick(void))(int *)
{
    chosen = &tuned;
    return chosen ? pick_tuned : pick_plain;
}

int *pick(int *argument) __attribute__((ifunc("resolve_pick")));

int main(void)
{
    int local;
    int *(*volatile indirect)(int *) = pick;

    MAYALIAS(pick(0), &tuned);
    MAYALIAS(indirect(&local), &local);
    MAYALIAS(chosen, &tuned);
    NOALIAS(pick(0), &untouched);
    return 0;
}
