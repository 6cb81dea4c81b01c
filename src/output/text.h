/* Text for a person at a terminal.
 *
 * Whatever comes from the user's files passes through text_escape, so it stays on its line, is
 * valid UTF-8 and cannot steer the terminal. */
#ifndef WHITHER_OUTPUT_TEXT_H
#define WHITHER_OUTPUT_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    STYLE_PLAIN,
    STYLE_HEADING,
    STYLE_FAINT,
    STYLE_TARGET,
    STYLE_WARNING,
    STYLE_ERROR,
    STYLE_REMOVED,
    STYLE_ADDED,
} Style;

typedef struct {
    GString *bytes;
    bool color;
} Text;

/* Appends `raw`, with control characters and bytes that are not UTF-8 as octal escapes. */
void text_escape(GString *to, const char *raw);

/* Put these around bytes that are appended directly. */
void text_open(Text *text, Style style);
void text_close(Text *text, Style style);

/* For the program's own words, and numbers. */
void text_add(Text *text, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* For the user's words. */
void text_put(Text *text, Style style, const char *raw);

/* "1 call", "2 calls". */
void text_count(Text *text, uint64_t count, const char *one, const char *many);

#endif
