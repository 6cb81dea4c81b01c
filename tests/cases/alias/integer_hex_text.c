/* An address becomes text through a table of digits, so no data flows from it to the result. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include "probe.h"

static void encode(char *text, uintptr_t word)
{
    for (int i = 15; i >= 0; i--, word >>= 4)
        text[i] = "0123456789abcdef"[word & 15];
    text[16] = 0;
}

static uintptr_t decode(const char *text)
{
    uintptr_t word = 0;
    for (; *text; text++)
        word = word * 16 + (*text <= '9' ? *text - '0' : *text - 'a' + 10);
    return word;
}

int main(void)
{
    int first, second, untouched;
    char text[32];

    encode(text, (uintptr_t)&first);
    MAYALIAS((void *)decode(text), &first);
    MAYALIAS((void *)(uintptr_t)strtoull(text, NULL, 16), &first);
    snprintf(text, sizeof text, "%llu", (unsigned long long)(uintptr_t)&second);
    MAYALIAS((void *)(uintptr_t)strtoull(text, NULL, 10), &second);
    NOALIAS((void *)(uintptr_t)strtoull(text, NULL, 10), &untouched);
    return 0;
}
