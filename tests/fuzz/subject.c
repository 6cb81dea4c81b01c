/* The program that the fuzzed expressions, profiles and baselines are about. The stored profiles
 * open only while this text stays as it is. */
#include <stdlib.h>

struct node {
    struct node *next;
    int values[3];
    unsigned flag : 3;
    union {
        double real;
        char *text;
    };
};

static int grid[2][4];

static int twice(const int *number)
{
    return 2 * *number;
}

int main(int count, char **words)
{
    int (*apply)(const int *) = twice;
    struct node first = {.text = words[0]};
    struct node *node = calloc(1, sizeof *node);
    long total = 0;
    for (int i = 0; node && i < 3; i++)
        total += node->values[i] = apply(&grid[1][i]);
    first.next = node;
    free(first.next);
    return (int)total / count;
}
