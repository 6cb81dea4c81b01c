/* One wrapper copies a constant and a word of a line; the word is removed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *copy(const char *text)
{
    char *block = malloc(strlen(text) + 1);

    if (!block)
        exit(1);
    return strcpy(block, text);
}

int main(void)
{
    char *line = NULL;
    size_t size = 0;

    if (getline(&line, &size, stdin) < 0)
        exit(1);
    const char *word = strtok(line, " \n");
    char *given = copy(word ? word : "");
    char *lock = copy("run.lock");
    puts(given);
    int status = remove(given); //@ bug tainted-sink
    free(given);
    free(lock);
    free(line);
    return status;
}
