/* Scanning relies on the zero byte after the text, which belongs to no token. */
#include "models/lexer.h"

#include "base/error.h"

#include <errno.h>
#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

void lexer_fail(Lexer *lexer, const Token *where, const char *format, ...)
{
    if (lexer->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail(&lexer->error, "%s:%u:%u: %s", lexer->path, where->line, where->column, cause);
    lexer->at = lexer->end;
    lexer->token = (Token){.kind = TOKEN_END, .text = lexer->end};
}

void lexer_fail_expected(Lexer *lexer, const char *what)
{
    const Token *token = &lexer->token;
    if (token->kind == TOKEN_END || token->kind == TOKEN_NEWLINE)
        lexer_fail(lexer, token, "expected %s before the end of the line", what);
    else
        lexer_fail(lexer, token, "expected %s, found '%.*s'", what, token->length, token->text);
}

/* As in clang's identifiers, a dollar sign and any UTF-8 beyond ASCII count as letters. */
static bool is_word_byte(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80);
}

static bool is_wildcard(char c)
{
    return c == '*' || c == '?';
}

static bool is_line_break(char c)
{
    return c == '\n' || c == '\r';
}

static void skip_blanks(Lexer *lexer)
{
    while (*lexer->at == ' ' || *lexer->at == '\t' || *lexer->at == '\f')
        lexer->at++;
    if (*lexer->at == '#')
        lexer->at += strcspn(lexer->at, "\r\n");
}

static void skip_line_break(Lexer *lexer)
{
    lexer->at += lexer->at[0] == '\r' && lexer->at[1] == '\n' ? 2 : 1;
    lexer->line_start = lexer->at;
    lexer->line++;
}

static void scan_integer(Lexer *lexer, Token *token)
{
    const char *digits = token->text + (*token->text == '-');
    bool hexadecimal = digits[0] == '0' && g_ascii_tolower(digits[1]) == 'x';
    char *end;
    errno = 0;
    token->kind = TOKEN_INTEGER;
    token->number = g_ascii_strtoll(token->text, &end, hexadecimal ? 16 : 10);
    lexer->at = end;
    if (errno || is_word_byte(*end))
        lexer_fail(lexer, token, "expected a decimal or hexadecimal number of at most 64 bits");
}

static void scan_word(Lexer *lexer, Token *token, bool pattern)
{
    const char *at = lexer->at;
    bool ascii = true;
    for (; is_word_byte(*at) || (pattern && is_wildcard(*at)); at++)
        ascii &= !(*at & 0x80);
    lexer->at = at;
    token->kind = TOKEN_WORD;
    if (!ascii && !g_utf8_validate(token->text, lexer->at - token->text, NULL))
        lexer_fail(lexer, token, "this is not UTF-8 text");
}

static void scan(Lexer *lexer, bool pattern)
{
    skip_blanks(lexer);
    const char *at = lexer->at;
    Token token = {TOKEN_SIGN, at, 0, lexer->line, (uint32_t)(at - lexer->line_start) + 1, 0};
    if (at == lexer->end) {
        token.kind = TOKEN_END;
    } else if (is_line_break(*at)) {
        token.kind = TOKEN_NEWLINE;
        skip_line_break(lexer);
    } else if (!pattern && g_ascii_isdigit(at[*at == '-'])) {
        scan_integer(lexer, &token);
    } else if (is_word_byte(*at) || (pattern && is_wildcard(*at))) {
        scan_word(lexer, &token, pattern);
    } else if (g_ascii_isgraph(*at)) {
        lexer->at += strncmp(at, "...", 3) == 0 ? 3 : 1;
    } else {
        lexer_fail(lexer, &token, "this is not UTF-8 text: it has the byte 0x%02X", *at);
    }
    token.length = (int)(lexer->at - at);
    if (!lexer->error)
        lexer->token = token;
}

void lexer_start(Lexer *lexer, const char *path, const char *text, size_t size)
{
    const char *start = text;
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        start += strlen(BYTE_ORDER_MARK);
    *lexer = (Lexer){.path = path, .at = start, .end = text + size, .line_start = start, .line = 1};
    scan(lexer, false);
}

static Token advance(Lexer *lexer, bool pattern)
{
    Token token = lexer->token;
    do
        scan(lexer, pattern);
    while (lexer->token.kind == TOKEN_NEWLINE && *token.text == ',');
    return token;
}

Token lexer_next(Lexer *lexer)
{
    return advance(lexer, false);
}

void lexer_next_pattern(Lexer *lexer)
{
    advance(lexer, true);
}

bool token_is(const Token *token, const char *text)
{
    return *token->text == *text && strncmp(token->text, text, token->length) == 0 &&
           !text[token->length];
}

bool lexer_accept(Lexer *lexer, const char *text)
{
    if (!token_is(&lexer->token, text))
        return false;
    lexer_next(lexer);
    return true;
}

void lexer_expect(Lexer *lexer, const char *sign)
{
    if (lexer_accept(lexer, sign))
        return;
    g_autofree char *quoted = g_strdup_printf("'%s'", sign);
    lexer_fail_expected(lexer, quoted);
}

Token lexer_expect_word(Lexer *lexer, const char *what)
{
    if (lexer->token.kind != TOKEN_WORD)
        lexer_fail_expected(lexer, what);
    return lexer_next(lexer);
}

void lexer_expect_line_end(Lexer *lexer)
{
    if (lexer->token.kind != TOKEN_NEWLINE && lexer->token.kind != TOKEN_END)
        lexer_fail_expected(lexer, "the end of the line");
    while (lexer->token.kind == TOKEN_NEWLINE)
        lexer_next(lexer);
}
