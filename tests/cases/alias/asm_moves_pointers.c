/* Inline assembly passes pointers from inputs to outputs, and writes memory behind the
 * compiler's back. */
#include "probe.h"

#ifdef __x86_64__
#define STORE "movq %1, (%0)"
#else
#define STORE "str %1, [%0]"
#endif

int main(void)
{
    int a, b, c, old, untouched;
    int *hidden = &a, *first, *second, *slot = &old, *bystander = &untouched;
    __asm__("" : "+r"(hidden));
    __asm__("" : "=r"(first), "=r"(second) : "1"(&a), "0"(&b));
    __asm__ volatile(STORE : : "r"(&slot), "r"(&c) : "memory");

    MAYALIAS(hidden, &a);
    MAYALIAS(first, &b);
    MAYALIAS(second, &a);
    MAYALIAS(slot, &c);
    NOALIAS(bystander, &a);
    return 0;
}
