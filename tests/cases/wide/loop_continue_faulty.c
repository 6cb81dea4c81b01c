/* Skips blanks with `continue` and forgets to move on. */
#include <stdio.h>

int main(void)
{
    char line[80];
    if (!fgets(line, sizeof line, stdin))
        return 1;
    int letters = 0;
    int at = 0;
    while (line[at]) { //@ bug non-termination
        if (line[at] == ' ') {
            putchar('_');
            continue;
        }
        letters++;
        at++;
    }
    return letters;
}
