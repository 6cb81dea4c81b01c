/* Two nested loops, of which the inner steps the outer's counter. */
#include <stdio.h>

static void draw(unsigned rows, unsigned columns)
{
    for (unsigned row = 0; row < rows; row++)
        for (unsigned column = 0; column < columns; row++) //@ certain non-termination
            putchar('#');
}

int main(void)
{
    unsigned rows = (unsigned)getchar();
    draw(rows, (unsigned)getchar());
    return 0;
}
