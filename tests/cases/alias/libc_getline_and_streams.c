/* getline keeps a buffer that is large enough; streams carry pointers and write to the
 * caller's variables. */
#include <stdio.h>
#include <stdlib.h>
#include "probe.h"

int main(void)
{
    char text[] = "one\ntwo\n", other[8], *written = NULL;
    size_t size = 64, length = 0;
    char *given = malloc(size), *line = given;
    int value, *sent = &value, *received = NULL;
    FILE *input = fmemopen(text, sizeof text, "r"), *output = open_memstream(&written, &length);
    if (!given || !input || !output)
        abort();

    getline(&line, &size, input);
    MAYALIAS(line, given);
    NOALIAS(line, other);
    MAYALIAS(fgets(other, sizeof other, input), other);
    fwrite(&sent, sizeof sent, 1, output);
    fclose(output);
    MAYALIAS(*(int **)written, &value);
    fclose(input);
    input = fmemopen(written, length, "r");
    fread(&received, sizeof received, 1, input);
    MAYALIAS(received, &value);
    return 0;
}
