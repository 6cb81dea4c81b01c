/* Tests that tie two operands together, each beside one that is not quite enough. */
#include <limits.h>
#include <stdio.h>

static int product(int mode, int a, int b)
{
    if (mode == 'a' && a >= 0 && b > 0 && a <= INT_MAX / b)
        return a * b; //@ safe signed-overflow
    if (mode == 'b' && b > 0 && a <= INT_MAX / b)
        return a * b; //@ unproved signed-overflow
    if (mode == 'c' && a <= 0 && b < 0 && a >= INT_MAX / b)
        return a * b; //@ safe signed-overflow
    if (mode == 'd' && a <= 0 && b < 0 && a <= INT_MAX / b)
        return a * b; //@ unproved signed-overflow
    return 0;
}

static int sum(int a, int b)
{
    if ((b > 0 && a > INT_MAX - b) || (b < 0 && a < INT_MIN - b))
        return 0;
    return a + b; //@ safe signed-overflow
}

static int sum_tested_above(int a, int b)
{
    if (b > 0 && a > INT_MAX - b)
        return 0;
    return a + b; //@ bug signed-overflow
}

static int difference(int a, int b)
{
    if ((b < 0 && a > INT_MAX + b) || (b > 0 && a < INT_MIN + b))
        return 0;
    return a - b; //@ safe signed-overflow
}

static int quotient(int a, int b)
{
    if (b == 0 || (a == INT_MIN && b == -1))
        return 0;
    return a / b; //@ safe signed-overflow
}

int main(void)
{
    int mode = getchar();
    int a;
    int b;
    if (scanf("%d %d", &a, &b) != 2)
        return 1;
    if (mode == 'e')
        return sum(a, b);
    if (mode == 'f')
        return sum_tested_above(a, b);
    if (mode == 'g')
        return difference(a, b);
    if (mode == 'h')
        return quotient(a, b);
    if (mode == 'i' && a != b)
        return 100 / (a - b); //@ safe division-by-zero
    if (mode == 'j' && a != b && scanf("%d", &a) == 1)
        return 100 / (a - b); //@ unproved division-by-zero
    return product(mode, a, b);
}
