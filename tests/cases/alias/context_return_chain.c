/* A pointer returned through one to four levels of calls keeps its caller. */
#include "probe.h"

static int *level1(int *p)
{
    return p;
}
static int *level2(int *p)
{
    return level1(p);
}
static int *level3(int *p)
{
    return level2(p);
}
static int *level4(int *p)
{
    return level3(p);
}

int main(void)
{
    int red, blue;
    int *red1 = level1(&red), *blue1 = level1(&blue);
    int *red2 = level2(&red), *blue2 = level2(&blue);
    int *red3 = level3(&red), *blue3 = level3(&blue);
    int *red4 = level4(&red), *blue4 = level4(&blue);

    MAYALIAS(red1, &red);
    MAYALIAS(red2, red3);
    MAYALIAS(blue4, &blue);
    NOALIAS(red1, blue1);
    NOALIAS(red2, blue2);
    NOALIAS(red3, blue3);
    NOALIAS(red4, blue4);
    return 0;
}
