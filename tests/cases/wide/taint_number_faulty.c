/* A line from stdin goes into a command as it is. */
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char line[32];
    char command[80];

    if (!fgets(line, sizeof line, stdin))
        return 1;
    snprintf(command, sizeof command, "sleep %s", line);
    return system(command); //@ bug tainted-sink
}
