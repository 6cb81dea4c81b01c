/* A line is split into a number and a word, and the word names a file. */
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
    sprintf(path, "pages/%s.txt", word);
    FILE *file = fopen(path, "r"); //@ bug tainted-sink
    return file ? fclose(file) : 1;
}
