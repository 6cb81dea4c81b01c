/* One of two hooks is registered, as the input says; one returns nothing. */
#include <stdio.h>

static int (*hook)(const char *);

static int loud(const char *text)
{
    return puts(text);
}

static void quiet(const char *text)
{
    fputs(text, stderr);
}

int main(void)
{
    hook = loud;
    if (getchar() == 'q')
        hook = (int (*)(const char *))quiet;
    hook("ready"); //@ bug type-mismatch
    return 0;
}
