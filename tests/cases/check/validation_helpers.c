/* Predicates and a function that exits do the checking; one predicate forgets a side. */
/* Fails with: b-1 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define CHANNELS 16

static int levels[CHANNELS];

static bool is_channel(int channel)
{
    return channel >= 0 && channel < CHANNELS;
}

static bool is_low_enough(int channel)
{
    return channel < CHANNELS;
}

static void require(bool condition, const char *message)
{
    if (!condition) {
        fprintf(stderr, "%s\n", message);
        exit(2);
    }
}

int main(void)
{
    char line[16];
    int mode = getchar();

    if (!fgets(line, sizeof line, stdin)) {
        return 2;
    }
    int channel = atoi(line);
    if (mode == 'a' && is_channel(channel)) {
        levels[channel] = 1; //@ safe out-of-bounds
    } else if (mode == 'b' && is_low_enough(channel)) {
        levels[channel] = 1; //@ bug out-of-bounds
    } else if (mode == 'c') {
        require(channel > 0, "the channel must be positive");
        return 100 / channel; //@ safe division-by-zero
    }
    return 0;
}
