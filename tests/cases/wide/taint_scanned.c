/* A line is split into a number and a word, and the number names a file. */
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char line[64];
    char word[16];
    char path[48];
    int page;

    if (!fgets(line, sizeof line, stdin) || sscanf(line, "%d %15s", &page, word) != 2) //@ safe tainted-sink
        return 1;
    sprintf(path, "pages/%d.txt", page);
    FILE *file = fopen(path, "r"); //@ safe tainted-sink
    return file ? fclose(file) : 1;
}
