/* One of two hooks is registered, as the input says. */
#include <stdio.h>

static int (*hook)(const char *);

static int loud(const char *text)
{
    return puts(text);
}

static int quiet(const char *text)
{
    return !text;
}

int main(void)
{
    hook = loud;
    if (getchar() == 'q')
        hook = quiet;
    hook("ready"); //@ safe type-mismatch
    return 0;
}
