/* What stays of a unit besides its tree, to answer questions about names. Private to this folder.
 */
#ifndef WHITHER_SYNTAX_TABLES_H
#define WHITHER_SYNTAX_TABLES_H

#include "base/arena.h"
#include "syntax/syntax.h"

typedef VEC(const char *) Words;

/* One #define. */
typedef struct Definition {
    struct Definition *next; /* Of the same name. */
    SyntaxRange range;       /* No file if the compiler or its flags define it. */
    bool inactive;           /* #if leaves it out. */
    bool is_read;            /* The rest is filled on demand. */
    bool takes_arguments, variadic;
    Words parameters, body;
    void *cursor; /* Valid while the unit is parsed. */
} Definition;

typedef struct SyntaxTables {
    struct SyntaxShared *shared;
    Arena arena;
    GStringChunk *strings;
    GHashTable *names;  /* To a GPtrArray of the ordinary declarations of that name. */
    GHashTable *macros; /* From a name to its latest Definition. */
    GHashTable
        *includes; /* From each SyntaxFile to the SyntaxRange that first includes it, or null. */
    GHashTable *skipped_words; /* Remembers the set for each range that was asked about. */
    GHashTable *ambiguous;     /* Nodes whose text also serves as something else in a macro. */
} SyntaxTables;

typedef struct SyntaxShared {
    GMutex lock;       /* While units are parsed. */
    GHashTable *files; /* By path. */
    GHashTable *words; /* From a user's SyntaxFile to the set of its identifiers. */
} SyntaxShared;

/* ---- text.c ---- */

/* Like syntax_token, but a comment is a token too. */
SyntaxRange text_piece(const SyntaxFile *file, uint32_t offset);
bool text_is_comment(SyntaxRange piece);
bool text_is_word(SyntaxRange token);
bool text_is(SyntaxRange token, const char *text);

static inline char text_first(SyntaxRange token)
{
    return token.file->bytes[token.begin];
}

/* Declares `token`, each one that starts in `range`. */
#define TOKEN_EACH(token, range)                                        \
    for (SyntaxRange token = syntax_token((range).file, (range).begin); \
         (token).begin < (range).end; (token) = syntax_token((range).file, (token).end))

/* The bracket that closes `open`, or the empty token at the end of the file. */
SyntaxRange text_closing(SyntaxRange open);

/* The end of the last token or comment of the directive that starts with `hash`. */
uint32_t text_directive_end(SyntaxRange hash);

/* Adds the identifiers in `range` to a set that owns its strings. */
void text_add_words(SyntaxRange range, GHashTable *words);

void text_find_lines(SyntaxFile *file);

#endif
