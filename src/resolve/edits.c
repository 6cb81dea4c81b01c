#include "resolve/edits.h"

#include "resolve/nodes.h"

#include <string.h>

void edits_replace(Edits *edits, SyntaxRange range, const char *text)
{
    vec_push(edits, (Edit){range.begin, range.end, text});
}

void edits_insert(Edits *edits, uint32_t offset, const char *text)
{
    vec_push(edits, (Edit){offset, offset, text});
}

static uint32_t after_blanks(const SyntaxFile *file, uint32_t offset)
{
    return offset + (uint32_t)strspn(file->bytes + offset, " \t");
}

SyntaxRange layout_indent(const SyntaxFile *file, uint32_t offset)
{
    while (offset && file->bytes[offset - 1] != '\n')
        offset--;
    if (!offset && g_str_has_prefix(file->bytes, "\xef\xbb\xbf"))
        offset = 3;
    return range_between(file, offset, after_blanks(file, offset));
}

const char *layout_newline(const SyntaxFile *file)
{
    const char *first = memchr(file->bytes, '\n', file->size);
    return first && first > file->bytes && first[-1] == '\r' ? "\r\n" : "\n";
}

uint32_t layout_line_end(const SyntaxFile *file, uint32_t offset)
{
    const char *bytes = file->bytes;
    uint32_t end = offset + (uint32_t)strcspn(bytes + offset, "\r\n");
    for (uint32_t at = after_blanks(file, offset); at < end; at = after_blanks(file, at)) {
        if (strncmp(bytes + at, "//", 2) == 0)
            return bytes[end - 1] == '\\' ? 0 : end;
        const char *close = strncmp(bytes + at, "/*", 2) == 0
                                ? memmem(bytes + at + 2, end - at - 2, "*/", 2)
                                : NULL;
        if (!close)
            return 0;
        at = (uint32_t)(close - bytes) + 2;
    }
    return end;
}

void edits_remove_statement(Edits *edits, SyntaxRange range)
{
    const SyntaxFile *file = range.file;
    SyntaxRange indent = layout_indent(file, range.begin);
    range.end = after_blanks(file, range.end);
    uint32_t newline = range.end + (file->bytes[range.end] == '\r');
    if (file->bytes[newline] == '\n' && indent.end == range.begin)
        range = range_between(file, indent.begin, newline + 1);
    else if (file->bytes[newline] == '\n')
        while (strchr(" \t", file->bytes[range.begin - 1]))
            range.begin--;
    edits_replace(edits, range, "");
}

/* Comments between the two items stay. */
static void remove_comma(Edits *edits, SyntaxRange before, SyntaxRange after)
{
    const SyntaxFile *file = before.file;
    SyntaxRange gap = range_between(file, before.end, after.begin);
    bool commented = memchr(file->bytes + gap.begin, '/', gap.end - gap.begin);
    edits_replace(edits, commented ? syntax_token(file, before.end) : gap, "");
}

void edits_remove_items(Edits *edits, const SyntaxRange *items, const bool *gone, uint32_t count,
                        const char *if_empty)
{
    bool any_kept = false;
    for (uint32_t i = 0; i < count; i++) {
        any_kept |= !gone[i];
        if (!gone[i])
            continue;
        edits_replace(edits, items[i], !any_kept && i + 1 == count ? if_empty : "");
        if (any_kept)
            remove_comma(edits, items[i - 1], items[i]);
        else if (i + 1 < count)
            remove_comma(edits, items[i], items[i + 1]);
    }
}

static int compare_edits(const void *left, const void *right, void *unused)
{
    (void)unused;
    const Edit *a = left;
    const Edit *b = right;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

/* Keeps the tokens on both sides of a seam apart, as in `return*p`. */
static void append_apart(GString *text, const char *bytes, size_t size)
{
    char last = text->len ? text->str[text->len - 1] : ' ';
    bool after_mark = text->len == 3 && g_str_has_prefix(text->str, "\xef\xbb\xbf");
    if (size && !after_mark &&
        ((is_word_byte(last) && is_word_byte(*bytes)) || (last == *bytes && strchr("+-&", last))))
        g_string_append_c(text, ' ');
    g_string_append_len(text, bytes, (gssize)size);
}

GString *edits_apply(Edits *edits, SyntaxRange range)
{
    vec_sort(edits, compare_edits, NULL);
    GString *text = g_string_sized_new(range.end - range.begin);
    uint32_t done = range.begin;
    VEC_EACH(edit, edits) {
        bool repeats = edit > edits->items && edit->begin < edit->end &&
                       !compare_edits(edit - 1, edit, NULL) &&
                       strcmp(edit[-1].text, edit->text) == 0;
        if (repeats)
            continue;
        /* Removals may share the blanks between them. */
        g_assert(edit->begin >= done || !*edit->text || edit->begin == edit->end);
        g_assert(edit->begin >= range.begin && edit->end <= range.end);
        if (edit->begin > done)
            append_apart(text, range.file->bytes + done, edit->begin - done);
        append_apart(text, edit->text, strlen(edit->text));
        done = MAX(done, edit->end);
    }
    append_apart(text, range.file->bytes + done, range.end - done);
    vec_free(edits);
    return text;
}
