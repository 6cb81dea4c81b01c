/* A function is kept under a generic type, and cast back to its own. */
#include <stdio.h>

typedef void Any(void);

static int length(const char *text)
{
    return printf("%s\n", text);
}

int main(void)
{
    Any *kept = (Any *)length;
    return ((int (*)(const char *))kept)("abc"); //@ safe type-mismatch
}
