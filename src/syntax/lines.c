/* Finds the text that reads the number of its own line or __COUNTER__, in active code or not. */
#include "syntax/reader.h"

/* The number that the latest #line gave to a line of the file. */
typedef struct {
    uint32_t line, number;
} Numbering;

static bool is_skipped(const SyntaxUnit *unit, SyntaxRange range)
{
    VEC_EACH(skipped, &unit->skipped)
        if (syntax_contains(*skipped, range))
            return true;
    return false;
}

static void follow_directive(const SyntaxUnit *unit, SyntaxRange directive, Numbering *numbering)
{
    const SyntaxFile *file = directive.file;
    SyntaxRange operand = syntax_token(file, directive.begin + 1);
    if (text_is(operand, "line"))
        operand = syntax_token(file, operand.end);
    if (operand.begin < directive.end && g_ascii_isdigit(text_first(operand)) &&
        !is_skipped(unit, directive))
        *numbering = (Numbering){syntax_line(file, directive.end) + 1,
                                 (uint32_t)g_ascii_strtoull(file->bytes + operand.begin, NULL, 10)};
}

/* The token, or the whole directive or invocation that it starts. */
static SyntaxRange stretch_from(const View *view, SyntaxRange token)
{
    const Invocation *invocation = macros_starting_at(view, token.begin);
    if (text_is(token, "#"))
        token.end = text_directive_end(token);
    else if (invocation)
        token.end = MAX(token.end, invocation->end);
    return token;
}

static bool reaches(Reader *reader, SyntaxRange stretch, Builtin builtin)
{
    TOKEN_EACH(token, stretch) {
        if (!text_is_word(token))
            continue;
        g_autofree char *word = g_strndup(token.file->bytes + token.begin, token.end - token.begin);
        if (macros_reach(reader, word, builtin))
            return true;
    }
    return false;
}

static bool is_condition(SyntaxRange directive)
{
    SyntaxRange keyword = syntax_token(directive.file, directive.begin + 1);
    return text_is(keyword, "if") || text_is(keyword, "elif");
}

static void find_in_view(Reader *reader, const View *view)
{
    const SyntaxFile *file = view->file;
    Numbering numbering = {1, 1};
    for (SyntaxRange at = syntax_token(file, 0); at.begin < at.end;
         at = syntax_token(file, at.end)) {
        at = stretch_from(view, at);
        if (text_first(at) == '#' && !is_condition(at)) {
            follow_directive(reader->unit, at, &numbering);
            continue;
        }
        if (reaches(reader, at, BUILTIN_COUNTER))
            vec_push(&reader->unit->counter_uses, at);
        if (reaches(reader, at, BUILTIN_LINE)) {
            uint32_t number = numbering.number + syntax_line(file, at.begin) - numbering.line;
            vec_push(&reader->unit->line_uses, (SyntaxLineUse){at, number});
        }
    }
}

void lines_find_uses(Reader *reader)
{
    GHashTableIter views;
    void *view = NULL;
    g_hash_table_iter_init(&views, reader->views);
    while (g_hash_table_iter_next(&views, NULL, &view))
        if (((View *)view)->is_users)
            find_in_view(reader, view);
}
