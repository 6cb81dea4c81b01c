/* A pointer leaves as raw bytes and comes back one character at a time. */
#include <stdio.h>
#include "probe.h"

static int sent;

int main(void)
{
    int *out = &sent, *in = NULL;
    FILE *file = tmpfile();
    if (!file || fwrite(&out, sizeof out, 1, file) != 1 || fseek(file, 0, SEEK_SET) != 0)
        return 1;
    for (size_t i = 0; i < sizeof in; i++)
        ((unsigned char *)&in)[i] = (unsigned char)fgetc(file);

    MAYALIAS(in, &sent);
    NOALIAS(in, &out);
    return fclose(file);
}
