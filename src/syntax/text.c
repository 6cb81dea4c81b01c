/* Splits a file's bytes into tokens, as far as finding names and brackets needs. */
#include "syntax/tables.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static bool is_word_byte(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

/* The length of a backslash and the line end after it, or zero. */
static uint32_t splice_at(const char *at)
{
    if (at[0] != '\\' || (at[1] != '\n' && at[1] != '\r'))
        return 0;
    return at[1] == '\r' && at[2] == '\n' ? 3 : 2;
}

/* Where the line ends, or `closer` first stands unescaped in it. */
static uint32_t scan_line(const SyntaxFile *file, uint32_t at, char closer)
{
    const char *bytes = file->bytes;
    while (at < file->size && bytes[at] != closer && bytes[at] != '\n' && bytes[at] != '\r') {
        uint32_t splice = splice_at(bytes + at);
        if (splice)
            at += splice;
        else
            at += bytes[at] == '\\' && closer != '\n' ? 2 : 1;
    }
    return MIN(at, file->size);
}

static uint32_t piece_end(const SyntaxFile *file, uint32_t at)
{
    const char *bytes = file->bytes;
    char first = bytes[at];
    if (first == '/' && bytes[at + 1] == '/')
        return scan_line(file, at, '\n');
    if (first == '/' && bytes[at + 1] == '*') {
        const char *end = memmem(bytes + at + 2, file->size - at - 2, "*/", 2);
        return end ? (uint32_t)(end - bytes) + 2 : file->size;
    }
    if (first == '"' || first == '\'') {
        uint32_t end = scan_line(file, at + 1, first);
        return bytes[end] == first ? end + 1 : at + 1; /* Inactive text may hold a lone quote. */
    }
    if (!is_word_byte(first))
        return at + 1;
    while (is_word_byte(bytes[at]) ||
           (g_ascii_isdigit(first) && bytes[at] == '\'' && g_ascii_isalnum(bytes[at + 1])))
        at++;
    return at;
}

SyntaxRange text_piece(const SyntaxFile *file, uint32_t offset)
{
    if (offset == 0 && strncmp(file->bytes, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        offset = strlen(BYTE_ORDER_MARK);
    while (offset < file->size &&
           ((unsigned char)file->bytes[offset] <= ' ' || splice_at(file->bytes + offset)))
        offset++;
    if (offset >= file->size)
        return (SyntaxRange){file, file->size, file->size};
    return (SyntaxRange){file, offset, piece_end(file, offset)};
}

bool text_is_comment(SyntaxRange piece)
{
    return text_first(piece) == '/' && piece.end - piece.begin > 1;
}

SyntaxRange syntax_token(const SyntaxFile *file, uint32_t offset)
{
    SyntaxRange piece = text_piece(file, offset);
    while (text_is_comment(piece))
        piece = text_piece(file, piece.end);
    return piece;
}

bool text_is_word(SyntaxRange token)
{
    return is_word_byte(text_first(token)) && !g_ascii_isdigit(text_first(token));
}

bool text_is(SyntaxRange token, const char *text)
{
    size_t length = token.end - token.begin;
    return strlen(text) == length && memcmp(token.file->bytes + token.begin, text, length) == 0;
}

SyntaxRange text_closing(SyntaxRange open)
{
    SyntaxRange rest = {open.file, open.begin, open.file->size};
    int depth = 0;
    TOKEN_EACH(token, rest) {
        char c = text_first(token);
        depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        if (depth <= 0)
            return token;
    }
    return (SyntaxRange){open.file, rest.end, rest.end};
}

uint32_t text_directive_end(SyntaxRange hash)
{
    for (uint32_t end = hash.end;;) {
        SyntaxRange next = text_piece(hash.file, end);
        if (next.begin >= scan_line(hash.file, end, '\n'))
            return end;
        end = next.end;
    }
}

void text_add_words(SyntaxRange range, GHashTable *words)
{
    TOKEN_EACH(token, range)
        if (text_is_word(token))
            g_hash_table_add(words,
                             g_strndup(range.file->bytes + token.begin, token.end - token.begin));
}

bool syntax_mentions(SyntaxRange range, const char *name)
{
    if (!range.file || !range.file->bytes)
        return false;
    TOKEN_EACH(token, range)
        if (text_is(token, name))
            return true;
    return false;
}

void text_find_lines(SyntaxFile *file)
{
    vec_push(&file->lines, 0);
    for (uint32_t i = 0; i < file->size; i++)
        if (file->bytes[i] == '\n' || (file->bytes[i] == '\r' && file->bytes[i + 1] != '\n'))
            vec_push(&file->lines, i + 1);
}

uint32_t syntax_line(const SyntaxFile *file, uint32_t offset)
{
    uint32_t low = 0;
    uint32_t high = file->lines.count;
    while (low < high) {
        uint32_t middle = low + ((high - low) / 2);
        if (file->lines.items[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

char **syntax_included_names(const SyntaxFile *file)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    SyntaxRange all = {file, 0, file->size};
    TOKEN_EACH(hash, all) {
        if (!text_is(hash, "#"))
            continue;
        SyntaxRange keyword = syntax_token(file, hash.end);
        const char *open = file->bytes + syntax_token(file, keyword.end).begin;
        if (!text_is(keyword, "include") || (*open != '"' && *open != '<'))
            continue;
        g_autofree char *name =
            g_strndup(open, 1 + strcspn(open + 1, *open == '<' ? ">\n" : "\"\n"));
        g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}
