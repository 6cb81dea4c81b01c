/* Near means a few edits, or that the typed word is a part of the known one. */
#include "base/spelling.h"

#include <stdbool.h>
#include <string.h>

enum {
    LONGEST = 40,
    SHORTEST_PART = 3,
};

/* Counts insertions, deletions, replacements, and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t rows, const char *b, size_t columns)
{
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t k = 0; k <= columns; k++) {
            if (!i || !k) {
                cost[i][k] = i + k;
                continue;
            }
            bool differ = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[k - 1]);
            cost[i][k] = MIN(MIN(cost[i - 1][k], cost[i][k - 1]) + 1, cost[i - 1][k - 1] + differ);
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
                cost[i][k] = MIN(cost[i][k], cost[i - 2][k - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *spelling_nearest(const char *typed, const GPtrArray *known)
{
    size_t length = strlen(typed);
    size_t allowed = (length + 1) / 3;
    size_t least = allowed + 1;
    const char *nearest = NULL;
    for (guint i = 0; length <= LONGEST && i < known->len; i++) {
        const char *word = known->pdata[i];
        size_t distance = edit_distance(typed, length, word, MIN(strlen(word), LONGEST));
        if (length >= SHORTEST_PART && strstr(word, typed))
            distance = MIN(distance, allowed);
        if (distance < least) {
            least = distance;
            nearest = word;
        }
    }
    return nearest;
}
