/* A function without a prototype gets an int for its double. */
#include <stdio.h>

static double scale();

int main(void)
{
    printf("%f\n", scale(3, 'x')); //@ certain type-mismatch
    return 0;
}

static double scale(size, unit)
double size;
char unit;
{
    return unit == 'x' ? size * 10 : size;
}
