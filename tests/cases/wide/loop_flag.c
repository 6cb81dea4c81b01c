/* Each round either moves on or sets the flag that ends the loop. */
#include <stdbool.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int wanted = atoi(argv[0]);
    int at = 1;
    bool found = false;
    while (!found && at < argc) { //@ safe non-termination
        if (argv[at][0] == '-')
            found = true;
        else
            at++;
    }
    int searching = 1;
    for (int count = 0; searching;) { //@ safe non-termination
        if (count >= wanted)
            searching = 0;
        else
            count++;
    }
    return at;
}
