/* A command is run if it is one of a list, and also if it merely differs from one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int is_allowed(const char *word)
{
    static const char *const allowed[] = {"date", "uptime"};
    for (int i = 0; i < 2; i++)
        if (strcmp(word, allowed[i]) == 0)
            return 1;
    return 0;
}

int main(void)
{
    char word[32];
    if (scanf("%31s", word) != 1)
        return 1;
    if (!strcmp(word, "ls") || !strcmp("pwd", word))
        return system(word); //@ safe tainted-sink
    if (is_allowed(word))
        return system(word); //@ safe tainted-sink
    if (strcmp(word, "reboot") != 0)
        return system(word); //@ bug tainted-sink
    return 0;
}
