/* Options with a value, and words that are gathered, cut or freed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    char text[32] = "";
    int mode = getchar();
    for (int i = 1; mode == 'a' && i < argc; i++)
        if (strcmp(argv[i], "-o") == 0)
            puts(argv[i + 1]); //@ bug null-dereference
    for (int i = 1; mode == 'b' && i < argc; i++)
        strncat(text, argv[i], 8); //@ bug out-of-bounds
    const char *dot = argc > 1 ? strrchr(argv[1], '.') : NULL;
    if (mode == 'c' && dot)
        memcpy(text, argv[1], dot - argv[1]); //@ bug out-of-bounds
    for (int i = 1; mode == 'd' && i <= argc; i++)
        puts(argv[i]); //@ bug null-dereference
    if (mode == 'e')
        free(argv[0]); //@ bug invalid-free
    if (mode == 'f')
        free(getenv("HOME")); //@ bug invalid-free
    return text[0];
}
