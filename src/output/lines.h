/* Lines of the user's files, for quoting. Each file is read once. */
#ifndef WHITHER_OUTPUT_LINES_H
#define WHITHER_OUTPUT_LINES_H

#include <glib.h>
#include <stdint.h>

typedef struct Lines Lines;

Lines *lines_new(void);
void lines_free(Lines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lines, lines_free)

/* Zero if the file is not there. */
uint32_t lines_count(Lines *lines, const char *path);

/* The column within the line's text, of one from clang, which counts a byte order mark too. */
uint32_t lines_column(Lines *lines, const char *path, uint32_t number, uint32_t column);

/* Line `number`, counted from one, without its end. Empty if the file or the line is not there. */
const char *lines_exact(Lines *lines, const char *path, uint32_t number);

/* The same without its indentation, and cut short if it is very long. */
const char *lines_get(Lines *lines, const char *path, uint32_t number);

#endif
