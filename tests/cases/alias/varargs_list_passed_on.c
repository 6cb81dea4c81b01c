/* A va_list is handed on by value, by address and to libc, and the callees store through its
 * arguments. */
#include <stdarg.h>
#include <stdio.h>
#include "probe.h"

static int stored, untouched;

struct reader {
    va_list *arguments;
};

static int **next_slot(struct reader *reader)
{
    return va_arg(*reader->arguments, int **);
}

static void fill_list(int count, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    struct reader reader = {&copy};
    while (count--)
        *next_slot(&reader) = &stored;
    va_end(copy);
}

static void fill(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    fill_list(count, arguments);
    va_end(arguments);
}

static void scan(const char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsscanf(text, format, arguments);
    va_end(arguments);
}

int main(void)
{
    void (*volatile indirect)(int, ...) = fill;
    int *first = 0, *second = 0, printed;
    void *scanned = 0;
    char text[32];
    indirect(2, &first, &second);
    snprintf(text, sizeof text, "%p", (void *)&printed);
    scan(text, "%p", &scanned);

    MAYALIAS(second, &stored);
    MAYALIAS(scanned, &printed);
    NOALIAS(first, &untouched);
    return 0;
}
