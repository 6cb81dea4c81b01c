/* Finds the parts of a declaration that libclang has no range for, from its tokens. */
#include "syntax/reader.h"

#include <string.h>

static bool is_one_of(SyntaxRange token, const char *punctuation)
{
    return token.end - token.begin == 1 && strchr(punctuation, text_first(token));
}

static SyntaxRange next_token(SyntaxRange token)
{
    return syntax_token(token.file, token.end);
}

/* Specifiers that take parentheses of their own. */
static bool takes_parentheses(SyntaxRange token)
{
    static const char *const words[] = {
        "__attribute__", "__attribute", "__declspec", "_Alignas",   "alignas",       "_Atomic",
        "_BitInt",       "typeof",      "__typeof",   "__typeof__", "typeof_unqual",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (text_is(token, words[i]))
            return is_one_of(next_token(token), "(");
    return false;
}

/* The first of `punctuation` outside brackets, or the end of the file. */
static SyntaxRange find_outside(const SyntaxFile *file, uint32_t offset, const char *punctuation)
{
    SyntaxRange token = syntax_token(file, offset);
    while (token.begin < file->size && !is_one_of(token, punctuation))
        token = next_token(is_one_of(token, "([{") ? text_closing(token) : token);
    return token;
}

static uint32_t declarator_begin(const SyntaxDecl *decl, const View *view)
{
    if (decl->previous_in_group)
        return next_token(find_outside(view->file, decl->previous_in_group->range.end, ",;")).begin;
    SyntaxRange before = {view->file, decl->range.begin, decl->name_range.begin};
    TOKEN_EACH(token, before) {
        const Invocation *invocation = macros_starting_at(view, token.begin);
        if (invocation)
            token.end = invocation->end;
        else if (takes_parentheses(token))
            token = text_closing(next_token(token));
        else if (is_one_of(token, "{["))
            token = text_closing(token);
        else if (is_one_of(token, "*("))
            return token.begin;
    }
    return before.end;
}

static uint32_t declarator_end(const SyntaxDecl *decl, uint32_t begin)
{
    SyntaxRange before = {decl->range.file, begin, decl->name_range.begin};
    int open = 0;
    TOKEN_EACH(token, before)
        open += is_one_of(token, "(") - is_one_of(token, ")");
    uint32_t end = decl->name_range.end;
    for (;;) {
        SyntaxRange token = syntax_token(before.file, end);
        if (is_one_of(token, "(["))
            end = text_closing(token).end;
        else if (is_one_of(token, ")") && open-- > 0)
            end = token.end;
        else
            return end;
    }
}

static void find_parameter_list(SyntaxDecl *function)
{
    SyntaxRange open = next_token(function->name_range);
    while (is_one_of(open, ")"))
        open = next_token(open);
    if (!is_one_of(open, "("))
        return;
    SyntaxRange list = {open.file, open.end, text_closing(open).begin};
    function->parameter_list = list;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const SyntaxDecl *parameter = function->parameters[i];
        /* One that is declared nowhere is an int, and only its name is written. */
        function->old_style |= parameter->range.begin > list.end ||
                               (*parameter->name && parameter->origin == SYNTAX_WRITTEN &&
                                parameter->range.begin == parameter->name_range.begin);
    }
}

static bool has_blank_line(const SyntaxFile *file, uint32_t begin, uint32_t end)
{
    return syntax_line(file, end) > syntax_line(file, begin) + 1;
}

/* Walks on from the declaration before. Tokens that no other declaration took, such as attributes
 * and macros that expand to nothing, belong to this one unless a blank line parts them from it. */
static void find_lead(SyntaxDecl *decl, uint32_t from)
{
    const SyntaxFile *file = decl->range.file;
    const uint32_t none = decl->range.begin;
    uint32_t code = none;
    uint32_t comments = none;
    uint32_t finished = from ? syntax_line(file, from) : 0; /* Comments on this line trail. */
    for (SyntaxRange piece = text_piece(file, from); piece.begin < none;) {
        bool is_directive = is_one_of(piece, "#");
        bool is_pragma =
            text_is(piece, "_Pragma") || (is_directive && text_is(next_token(piece), "pragma"));
        bool is_remark = is_pragma || text_is_comment(piece);
        if (is_directive)
            piece.end = text_directive_end(piece);
        else if (is_pragma)
            piece.end = text_closing(next_token(piece)).end;
        if (is_remark && syntax_line(file, piece.begin) != finished) {
            comments = MIN(comments, piece.begin);
        } else if (is_remark || is_directive || is_one_of(piece, ";}")) {
            code = comments = none;
            finished = syntax_line(file, piece.end);
        } else {
            code = MIN(code, piece.begin);
        }
        SyntaxRange next = text_piece(file, piece.end);
        if (has_blank_line(file, piece.end, next.begin))
            code = comments = none;
        piece = next;
    }
    decl->whole.begin = code;
    decl->comments = MIN(code, comments);
}

static void find_whole(SyntaxDecl *decl, View *view)
{
    decl->whole = decl->range;
    decl->comments = decl->range.begin;
    if (decl->kind == SYNTAX_PARAMETER || decl->range.file != view->file)
        return;
    bool has_body = decl->kind == SYNTAX_FUNCTION && decl->is_definition && decl->range.end &&
                    view->file->bytes[decl->range.end - 1] == '}';
    if (decl->origin == SYNTAX_WRITTEN && !has_body) {
        SyntaxRange end = find_outside(view->file, decl->range.end, ";}");
        if (is_one_of(end, ";"))
            decl->whole.end = end.end;
    }
    if (decl->previous_in_group) {
        decl->whole.begin = decl->previous_in_group->whole.begin;
        decl->comments = decl->previous_in_group->comments;
    } else if (!decl->function && decl->origin == SYNTAX_WRITTEN &&
               view->declared_to <= decl->range.begin) {
        find_lead(decl, view->declared_to);
    }
    if (!decl->function)
        view->declared_to = decl->whole.end;
}

void declarators_measure(SyntaxDecl *decl, View *view)
{
    find_whole(decl, view);
    decl->declarator = decl->name_range;
    if (decl->origin == SYNTAX_MACRO || decl->range.file != view->file)
        return;
    decl->declarator.begin = MIN(declarator_begin(decl, view), decl->name_range.begin);
    decl->declarator.end = declarator_end(decl, decl->declarator.begin);
    if (decl->kind == SYNTAX_FUNCTION)
        find_parameter_list(decl);
}
