/* Assembly jumps to a C label, so code that nothing else leads to runs. */
#include "probe.h"

#ifdef __x86_64__
#define JUMP "jmp %l[taken]"
#else
#define JUMP "b %l[taken]"
#endif

static int jumped, fell_through, untouched;

static int *choose(void)
{
    int *choice = &jumped;
    __asm__ goto(JUMP : : : : taken);
    choice = &fell_through;
taken:
    return choice;
}

int main(void)
{
    int *output;
    MAYALIAS(choose(), &jumped);
    NOALIAS(choose(), &untouched);
    __asm__ goto(JUMP : "=r"(output) : "0"(&jumped) : : taken);
    return 1;
taken:
    MAYALIAS(output, &jumped);
    return 0;
}
