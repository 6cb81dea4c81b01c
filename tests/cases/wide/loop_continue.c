/* Skips blanks with `continue`. */
#include <stdio.h>

int main(void)
{
    char line[80];
    if (!fgets(line, sizeof line, stdin))
        return 1;
    int letters = 0;
    int at = 0;
    while (line[at]) { //@ safe non-termination
        if (line[at] == ' ') {
            at++;
            continue;
        }
        letters++;
        at++;
    }
    return letters;
}
