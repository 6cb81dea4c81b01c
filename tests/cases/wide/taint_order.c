/* A shared buffer is run before a handler from a table fills it with input. */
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
    steps[0]();
    steps[1]();
    return system(command); //@ safe tainted-sink
}
