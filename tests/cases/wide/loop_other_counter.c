/* Two nested loops. */
#include <stdio.h>

static void draw(unsigned rows, unsigned columns)
{
    for (unsigned row = 0; row < rows; row++)
        for (unsigned column = 0; column < columns; column++) //@ safe non-termination
            putchar('#');
}

int main(void)
{
    unsigned rows = (unsigned)getchar();
    draw(rows, (unsigned)getchar());
    return 0;
}
