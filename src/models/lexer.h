/* Splits the text of a model file into tokens.
 *
 * The first error is kept and every token after it is TOKEN_END, so a parser may carry on without
 * checking. */
#ifndef WHITHER_MODELS_LEXER_H
#define WHITHER_MODELS_LEXER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TOKEN_END,
    TOKEN_NEWLINE,
    TOKEN_WORD,
    TOKEN_INTEGER,
    TOKEN_SIGN, /* One character, or "...". */
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *text; /* Not terminated. */
    int length;
    uint32_t line, column; /* From one. */
    int64_t number;
} Token;

typedef struct {
    const char *path;
    const char *at, *end, *line_start;
    uint32_t line;
    Token token; /* The next one to be consumed. */
    GError *error;
} Lexer;

/* `text[size]` must be a zero byte. */
void lexer_start(Lexer *lexer, const char *path, const char *text, size_t size);

/* Consumes the current token and returns it. A line that ends in a comma goes on in the next. */
Token lexer_next(Lexer *lexer);

/* The same, but the token after it is a glob pattern, as a TOKEN_WORD. */
void lexer_next_pattern(Lexer *lexer);

bool token_is(const Token *token, const char *text);

/* Consumes the current token if it is `text`. */
bool lexer_accept(Lexer *lexer, const char *text);

/* Each consumes such a token or fails. `what` names the word in the message. */
void lexer_expect(Lexer *lexer, const char *sign);
Token lexer_expect_word(Lexer *lexer, const char *what);
void lexer_expect_line_end(Lexer *lexer);

void lexer_fail(Lexer *lexer, const Token *where, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Fails with "expected WHAT, found" the current token. */
void lexer_fail_expected(Lexer *lexer, const char *what);

#endif
