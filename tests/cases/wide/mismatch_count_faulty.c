/* A callback that is cast to a type with fewer parameters. */
#include <stdio.h>

typedef int Visitor(int item);

static int show(int item, int width)
{
    return printf("%*d\n", width, item);
}

static void each(Visitor *visit)
{
    for (int item = 0; item < 3; item++)
        visit(item); //@ certain type-mismatch
}

int main(void)
{
    each((Visitor *)show);
    return 0;
}
