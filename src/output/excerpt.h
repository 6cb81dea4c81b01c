/* A source line with a caret under one place in it, as compilers show it. */
#ifndef WHITHER_OUTPUT_EXCERPT_H
#define WHITHER_OUTPUT_EXCERPT_H

#include "output/text.h"

/* How far the line's text is from the margin. */
#define EXCERPT_INDENT 8

/* `column` counts bytes from one; with zero there is no caret. An empty line prints nothing. */
void excerpt_print(Text *text, const char *line, uint32_t number, uint32_t column);

/* The same column in UTF-16 code units, as editors and browsers count. */
uint32_t excerpt_utf16_column(const char *line, uint32_t column);

#endif
