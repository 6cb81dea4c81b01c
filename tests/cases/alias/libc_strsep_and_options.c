/* libc advances the caller's cursors, and keeps pointers to its strings for later calls. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include "probe.h"

static char setting[] = "COLOUR=red";

int main(void)
{
    char line[] = "a,b,c", words[] = "x y", other[4], option[] = "-ofile", name[] = "name";
    char *cursor = line, *saved, *arguments[] = {name, option, NULL};

    MAYALIAS(strsep(&cursor, ","), line);
    MAYALIAS(cursor, line + 2);
    MAYALIAS(strsep(&cursor, ","), line + 2);
    NOALIAS(cursor, other);
    strtok_r(words, " ", &saved);
    MAYALIAS(strtok_r(NULL, " ", &saved), words + 2);
    getopt(2, arguments, "o:");
    MAYALIAS(optarg, option + 2);
    putenv(setting);
    MAYALIAS(getenv("COLOUR"), setting + 7);
    return 0;
}
