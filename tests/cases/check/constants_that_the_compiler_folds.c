/* Faults on constants leave no operation in the compiler's code. */
/* Fails with: b, c, d, e */
#include <limits.h>
#include <stdio.h>

#define WORKERS 0
#define FLAG(n) (1 << (n))

int main(void)
{
    int table[4] = {0};
    unsigned all = -1; //@ safe narrowing
    int mode = getchar();

    if (mode == 'b') {
        return 100 / WORKERS; //@ certain division-by-zero
    }
    if (mode == 'c') {
        return FLAG(40); //@ certain invalid-shift
    }
    if (mode == 'd') {
        return INT_MAX + 1; //@ certain signed-overflow
    }
    if (mode == 'e') {
        table[4] = 1; //@ certain out-of-bounds
    }
    return table[3] + FLAG(4) + (all == 0); //@ safe invalid-shift
}
