/* A function without a prototype. */
#include <stdio.h>

static double scale();

int main(void)
{
    printf("%f\n", scale(3.0, 'x')); //@ safe type-mismatch
    return 0;
}

static double scale(size, unit)
double size;
char unit;
{
    return unit == 'x' ? size * 10 : size;
}
