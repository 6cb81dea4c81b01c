/* A variadic wrapper formats two texts; the one made without input is run. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void format(char *out, size_t size, const char *pattern, ...)
{
    va_list list;

    va_start(list, pattern);
    vsnprintf(out, size, pattern, list); //@ safe tainted-sink
    va_end(list);
}

int main(int argc, char **argv)
{
    char message[80];
    char command[80];

    if (argc < 2)
        return 2;
    format(message, sizeof message, "listing %s", argv[1]);
    format(command, sizeof command, "ls -%d %s", argc, ".");
    puts(message);
    FILE *pipe = popen(command, "r"); //@ safe tainted-sink
    return pipe ? pclose(pipe) : 1;
}
