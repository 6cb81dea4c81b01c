/* The caret is placed by the cells that a terminal gives to each character before it. Tabs become
 * spaces, so their width is ours to choose. A long line is cut to the part around the caret. */
#include "output/excerpt.h"

#include <string.h>

enum {
    TAB_CELLS = 8,
    MOST_BYTES = 160,
    BYTES_BEFORE_CARET = 100,
};

/* One character, or one byte that is none. */
static size_t character_size(const char *at)
{
    return g_unichar_validate(g_utf8_get_char_validated(at, -1))
               ? (size_t)(g_utf8_next_char(at) - at)
               : 1;
}

static size_t count_cells(const char *valid)
{
    size_t cells = 0;
    for (; *valid; valid = g_utf8_next_char(valid)) {
        gunichar character = g_utf8_get_char(valid);
        if (!g_unichar_iszerowidth(character))
            cells += g_unichar_iswide(character) ? 2 : 1;
    }
    return cells;
}

static void show_character(GString *shown, const char *at, size_t size)
{
    g_autofree char *character = g_strndup(at, size);
    if (*at == '\t')
        g_string_append_printf(shown, "%*s", TAB_CELLS - (int)(count_cells(shown->str) % TAB_CELLS),
                               "");
    else
        text_escape(shown, character);
}

void excerpt_print(Text *text, const char *line, uint32_t number, uint32_t column)
{
    size_t length = strlen(line);
    if (!length)
        return;
    size_t caret = column && column <= length ? column - 1 : 0;
    size_t first =
        length > MOST_BYTES && caret > BYTES_BEFORE_CARET ? caret - BYTES_BEFORE_CARET : 0;
    g_autoptr(GString) shown = g_string_new(first ? "..." : "");
    size_t cells = 0;
    size_t at = 0;
    for (size_t size; at < length && at < first + MOST_BYTES; at += size) {
        size = character_size(line + at);
        if (at <= caret && caret < at + size)
            cells = count_cells(shown->str);
        if (at >= first)
            show_character(shown, line + at, size);
    }
    int margin = MAX(EXCERPT_INDENT - 3, g_snprintf(NULL, 0, "%u", number));
    text_add(text, STYLE_FAINT, "%*u |", margin, number);
    text_add(text, STYLE_PLAIN, " %s%s\n", g_strchomp(shown->str), at < length ? "..." : "");
    if (!column || column > length)
        return;
    text_add(text, STYLE_FAINT, "%*s |", margin, "");
    text_add(text, STYLE_ADDED, " %*s^", (int)cells, "");
    text_add(text, STYLE_PLAIN, "\n");
}

uint32_t excerpt_utf16_column(const char *line, uint32_t column)
{
    uint32_t units = column;
    for (size_t at = 0, size; line[at] && at + (size = character_size(line + at)) < column;
         at += size)
        units -= (uint32_t)size - (size == 4 ? 2 : 1);
    return units;
}
