/* A buffer that held input is reused, and a constant is appended to it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void choose(char *buffer)
{
    strcat(buffer, "date");
}

int main(void)
{
    char buffer[64];

    if (!fgets(buffer, 32, stdin))
        return 1;
    printf("you said %s", buffer); //@ safe tainted-sink
    choose(buffer);
    strcat(buffer, " -u");
    return system(buffer); //@ bug tainted-sink
}
