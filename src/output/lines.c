/* Lines end as they do for clang: at LF, CRLF or a lone CR. */
#include "output/lines.h"

#include <stdbool.h>
#include <string.h>

#define MARK "\xEF\xBB\xBF"

enum {
    LONGEST_LINE = 120
};

struct Lines {
    GHashTable *files;  /* From a path to a GPtrArray of its lines. */
    GHashTable *marked; /* The arrays of those that open with a byte order mark. */
    GStringChunk *quotes;
};

Lines *lines_new(void)
{
    Lines *lines = g_new(Lines, 1);
    lines->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    lines->marked = g_hash_table_new(NULL, NULL);
    lines->quotes = g_string_chunk_new(LONGEST_LINE);
    return lines;
}

void lines_free(Lines *lines)
{
    g_hash_table_unref(lines->files);
    g_hash_table_unref(lines->marked);
    g_string_chunk_free(lines->quotes);
    g_free(lines);
}

static char *tidy(const char *exact)
{
    g_autofree char *line = g_strstrip(g_strdelimit(g_strdup(exact), "\t\f\v", ' '));
    if (strlen(line) <= LONGEST_LINE)
        return g_steal_pointer(&line);
    const char *end = g_utf8_find_prev_char(line, line + LONGEST_LINE);
    return g_strdup_printf("%.*s...", end ? (int)(end - line) : 0, line);
}

/* A #line directive can name anything, so only regular files are opened. */
static GPtrArray *read_lines(Lines *lines, const char *path)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *content = NULL;
    size_t size = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &content, &size, NULL))
        return all;
    bool marked = g_str_has_prefix(content, MARK);
    if (marked)
        g_hash_table_add(lines->marked, all);
    for (size_t at = marked ? strlen(MARK) : 0; at < size; at++) {
        size_t start = at;
        while (at < size && content[at] != '\n' && content[at] != '\r')
            at++;
        g_ptr_array_add(all, g_strndup(content + start, at - start));
        at += content[at] == '\r' && content[at + 1] == '\n';
    }
    return all;
}

static const GPtrArray *lines_of(Lines *lines, const char *path)
{
    GPtrArray *all = g_hash_table_lookup(lines->files, path);
    if (!all) {
        all = read_lines(lines, path);
        g_hash_table_insert(lines->files, g_strdup(path), all);
    }
    return all;
}

uint32_t lines_count(Lines *lines, const char *path)
{
    return lines_of(lines, path)->len;
}

uint32_t lines_column(Lines *lines, const char *path, uint32_t number, uint32_t column)
{
    bool shifted = number == 1 && column > strlen(MARK) &&
                   g_hash_table_contains(lines->marked, lines_of(lines, path));
    return shifted ? column - strlen(MARK) : column;
}

const char *lines_exact(Lines *lines, const char *path, uint32_t number)
{
    const GPtrArray *all = number ? lines_of(lines, path) : NULL;
    return all && number <= all->len ? all->pdata[number - 1] : "";
}

const char *lines_get(Lines *lines, const char *path, uint32_t number)
{
    g_autofree char *quote = tidy(lines_exact(lines, path, number));
    return g_string_chunk_insert_const(lines->quotes, quote);
}
