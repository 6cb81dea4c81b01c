/* A callback. */
#include <stdio.h>

typedef int Visitor(int item);

static int show(int item)
{
    return printf("%*d\n", 4, item);
}

static void each(Visitor *visit)
{
    for (int item = 0; item < 3; item++)
        visit(item); //@ safe type-mismatch
}

int main(void)
{
    each(show);
    return 0;
}
