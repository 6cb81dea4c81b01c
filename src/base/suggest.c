/* A word is near a choice if a third of its letters, changed, would make it that choice, or if it
 * is a part of it. */
#include "base/suggest.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum {
    SHORTEST_PART = 3
};

/* Levenshtein's distance, in which swapping two neighbours is one edit too. Case is ignored. */
static size_t distance(const char *typed, const char *choice)
{
    size_t width = strlen(choice) + 1;
    size_t height = strlen(typed) + 1;
    g_autofree size_t *table = g_new0(size_t, width *height);
    for (size_t i = 0; i < height; i++) {
        for (size_t j = 0; j < width; j++) {
            size_t at = (i * width) + j;
            if (!i || !j) {
                table[at] = i + j;
                continue;
            }
            size_t change =
                table[at - width - 1] + (g_ascii_tolower(typed[i - 1]) != choice[j - 1]);
            size_t gap = MIN(table[at - 1], table[at - width]) + 1;
            table[at] = MIN(change, gap);
            if (i > 1 && j > 1 && typed[i - 1] == choice[j - 2] && typed[i - 2] == choice[j - 1])
                table[at] = MIN(table[at], table[at - (2 * width) - 2] + 1);
        }
    }
    return table[(width * height) - 1];
}

const char *suggest_word(const char *typed, const char *const *choices)
{
    size_t length = strlen(typed);
    size_t least = SIZE_MAX;
    const char *nearest = NULL;
    for (; *choices; choices++) {
        size_t edits = distance(typed, *choices);
        if (edits < least &&
            (edits <= (length + 1) / 3 || (length >= SHORTEST_PART && strstr(*choices, typed)))) {
            least = edits;
            nearest = *choices;
        }
    }
    return nearest;
}
