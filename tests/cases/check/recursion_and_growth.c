/* Products grow by recursion and in loops; only one has a limit that is low enough. */
/* Fails with: bz, cz, dz */
#include <stdio.h>

static int small_factorial(int n)
{
    return n <= 1 ? 1 : n * small_factorial(n - 1); //@ safe signed-overflow
}

static int factorial(int n)
{
    return n <= 1 ? 1 : n * factorial(n - 1); //@ bug signed-overflow
}

static int power_of_three(int exponent)
{
    int power = 1;
    while (exponent-- > 0) {
        power *= 3; //@ bug signed-overflow
    }
    return power;
}

static int fibonacci(int n)
{
    int a = 0;
    int b = 1;
    for (int i = 0; i < n; i++) { //@ safe signed-overflow
        int c = a + b;            //@ bug signed-overflow
        a = b;
        b = c;
    }
    return a;
}

int main(void)
{
    int mode = getchar();
    int n = getchar();

    if (mode == 'b') {
        printf("%d\n", factorial(n));
    } else if (mode == 'c') {
        printf("%d\n", power_of_three(n));
    } else if (mode == 'd') {
        printf("%d\n", fibonacci(n));
    }
    return small_factorial(5) != 120;
}
