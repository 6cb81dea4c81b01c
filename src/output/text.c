/* Styles are ANSI escape sequences, written only where colour is on. */
#include "output/text.h"

#include <inttypes.h>

void text_escape(GString *to, const char *raw)
{
    while (*raw) {
        gunichar character =
            g_ascii_isprint(*raw) ? (gunichar)*raw : g_utf8_get_char_validated(raw, -1);
        if (g_unichar_validate(character) && !g_unichar_iscntrl(character)) {
            const char *next = g_utf8_next_char(raw);
            g_string_append_len(to, raw, next - raw);
            raw = next;
        } else {
            g_string_append_printf(to, "\\%03o", (unsigned char)*raw++);
        }
    }
}

void text_open(Text *text, Style style)
{
    static const char *const codes[] = {
        [STYLE_HEADING] = "\033[1m",  [STYLE_FAINT] = "\033[2m",    [STYLE_TARGET] = "\033[36m",
        [STYLE_WARNING] = "\033[33m", [STYLE_REMOVED] = "\033[31m", [STYLE_ADDED] = "\033[32m",
        [STYLE_ERROR] = "\033[1;31m",
    };
    if (text->color && style != STYLE_PLAIN)
        g_string_append(text->bytes, codes[style]);
}

void text_close(Text *text, Style style)
{
    if (text->color && style != STYLE_PLAIN)
        g_string_append(text->bytes, "\033[0m");
}

void text_add(Text *text, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_open(text, style);
    g_string_append_vprintf(text->bytes, format, arguments);
    text_close(text, style);
    va_end(arguments);
}

void text_put(Text *text, Style style, const char *raw)
{
    text_open(text, style);
    text_escape(text->bytes, raw);
    text_close(text, style);
}

void text_count(Text *text, uint64_t count, const char *one, const char *many)
{
    text_add(text, STYLE_PLAIN, "%" PRIu64 " %s", count, count == 1 ? one : many);
}
