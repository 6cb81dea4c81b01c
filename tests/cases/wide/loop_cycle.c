/* Loops that end only because of the numbers that they start with. */
#include <stdio.h>

static int slot;

static int common_divisor(int a, int b)
{
    while (a != b) { //@ safe non-termination
        if (a > b)
            a -= b;
        else
            b -= a;
    }
    return a;
}

static int run_machine(int state)
{
    while (state != 3) { //@ safe non-termination
        switch (state) {
        case 0:
            state = 2;
            break;
        case 1:
            state = 3;
            break;
        case 2:
            state = 1;
            break;
        }
    }
    return state;
}

int main(void)
{
    int first = getchar();
    int second = getchar();
    if (first <= 0 || second <= 0)
        return 1;
    int wanted = first % 16;
    while (slot != wanted) //@ safe non-termination
        slot = (slot + 1) % 16;
    for (unsigned n = (unsigned)first; n != 1;) //@ safe non-termination
        n = n % 2 ? (3 * n) + 1 : n / 2;
    return common_divisor(first, second) + run_machine(first & 3);
}
