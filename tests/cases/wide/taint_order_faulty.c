/* A shared buffer is run after a handler from a table fills it with input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char command[64];

static void preset(void)
{
    strncpy(command, "uptime", sizeof command - 1);
}

static void ask(void)
{
    if (scanf("%63s", command) != 1)
        exit(1);
}

static void (*const steps[])(void) = {ask, preset};

int main(void)
{
    steps[1]();
    steps[0]();
    return system(command); //@ bug tainted-sink
}
