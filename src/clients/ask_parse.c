/* Precedence climbing over the text itself. Each operator is applied as soon as it is read. */
#include "clients/ask_parse.h"

#include "base/error.h"

#include <errno.h>
#include <string.h>

/* Bounds the recursion here and wherever the result is evaluated. */
#define LENGTH_LIMIT 1000

typedef struct {
    const Scope *scope;
    const char *at;
    GError **error;
} Parser;

typedef struct {
    const char *text;
    int precedence;
    NumberOp op;
} Operator;

static bool parse_binary(Parser *parser, int least, Term *term);

static bool looks_at(Parser *parser, const char *token)
{
    while (g_ascii_isspace(*parser->at))
        parser->at++;
    /* `++`, `--`, `&&` and `||` are tokens of their own. */
    return g_str_has_prefix(parser->at, token) &&
           !(*token && strchr("+-&|", *token) && parser->at[1] == *token);
}

static bool take(Parser *parser, const char *token)
{
    bool found = looks_at(parser, token);
    parser->at += found ? strlen(token) : 0;
    return found;
}

static bool expected(const Parser *parser, const char *what)
{
    if (*parser->at)
        fail(parser->error, "expected %s before '%s'", what, parser->at);
    else
        fail(parser->error, "expected %s at the end", what);
    return false;
}

static char *take_name(Parser *parser)
{
    looks_at(parser, "");
    const char *start = parser->at;
    while (!g_ascii_isdigit(*start) && (g_ascii_isalnum(*parser->at) || *parser->at == '_' ||
                                        *parser->at == '$' || (*parser->at & 0x80)))
        parser->at++;
    return parser->at > start ? g_strndup(start, parser->at - start) : NULL;
}

static bool parse_constant(Parser *parser, Term *term)
{
    bool is_decimal = *parser->at != '0';
    char *end;
    errno = 0;
    uint64_t constant = g_ascii_strtoull(parser->at, &end, 0);
    if (errno) {
        fail(parser->error, "a constant does not fit 64 bits");
        return false;
    }
    bool is_unsigned = false;
    uint32_t longs = 0;
    for (; *end && strchr("uUlL", *end); end++) {
        is_unsigned |= g_ascii_tolower(*end) == 'u';
        longs += g_ascii_tolower(*end) == 'l';
    }
    parser->at = end;
    uint32_t bits = longs > 1 || (longs && parser->scope->program->pointer_size == 8) ? 64 : 32;
    if (constant > (is_unsigned || !is_decimal ? UINT32_MAX : INT32_MAX))
        bits = 64;
    *term = term_of_constant(parser->scope, constant, bits, is_unsigned || constant >> (bits - 1));
    return true;
}

static bool parse_primary(Parser *parser, Term *term)
{
    if (take(parser, "("))
        return parse_binary(parser, 0, term) && (take(parser, ")") || expected(parser, "')'"));
    if (g_ascii_isdigit(*parser->at))
        return parse_constant(parser, term);
    g_autofree char *name = take_name(parser);
    if (!name)
        return expected(parser, "a name or a number");
    Binding binding = source_lookup(parser->scope->program, parser->scope->site, name);
    if (!binding.variable && !binding.symbol) {
        fail(parser->error, "no variable '%s' is in scope", name);
        return false;
    }
    *term = term_of_binding(parser->scope, binding);
    return true;
}

static bool parse_member(Parser *parser, Term *term)
{
    g_autofree char *name = take_name(parser);
    return name ? term_select(parser->scope, term, name, parser->error)
                : expected(parser, "a member's name");
}

static bool parse_index(Parser *parser, Term *term)
{
    Term index = {0};
    return parse_binary(parser, 0, &index) && (take(parser, "]") || expected(parser, "']'")) &&
           term_apply(parser->scope, term, NUMBER_ADD, index, parser->error) &&
           term_dereference(parser->scope, term, parser->error);
}

static bool parse_postfix(Parser *parser, Term *term)
{
    bool ok = parse_primary(parser, term);
    while (ok) {
        if (take(parser, "->"))
            ok = term_dereference(parser->scope, term, parser->error) && parse_member(parser, term);
        else if (take(parser, "."))
            ok = parse_member(parser, term);
        else if (take(parser, "["))
            ok = parse_index(parser, term);
        else
            break;
    }
    return ok;
}

static bool parse_unary(Parser *parser, Term *term)
{
    if (take(parser, "*"))
        return parse_unary(parser, term) && term_dereference(parser->scope, term, parser->error);
    if (take(parser, "&"))
        return parse_unary(parser, term) && term_take_address(term, parser->error);
    bool inverts = take(parser, "~");
    if (!inverts && !take(parser, "-"))
        return parse_postfix(parser, term);
    /* ~x is -1 - x. */
    Term operand = {0};
    *term = term_of_constant(parser->scope, inverts ? UINT64_MAX : 0, 32, false);
    return parse_unary(parser, &operand) &&
           term_apply(parser->scope, term, NUMBER_SUB, operand, parser->error);
}

static const Operator *take_operator(Parser *parser, int least)
{
    static const Operator operators[] = {
        {"|", 0, NUMBER_OR},    {"^", 1, NUMBER_XOR},  {"&", 2, NUMBER_AND}, {"<<", 3, NUMBER_SHL},
        {">>", 3, NUMBER_ASHR}, {"+", 4, NUMBER_ADD},  {"-", 4, NUMBER_SUB}, {"*", 5, NUMBER_MUL},
        {"/", 5, NUMBER_SDIV},  {"%", 5, NUMBER_SREM},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (operators[i].precedence >= least && take(parser, operators[i].text))
            return &operators[i];
    return NULL;
}

static bool parse_binary(Parser *parser, int least, Term *term)
{
    if (!parse_unary(parser, term))
        return false;
    for (const Operator *next; (next = take_operator(parser, least));) {
        Term right = {0};
        if (!parse_binary(parser, next->precedence + 1, &right) ||
            !term_apply(parser->scope, term, next->op, right, parser->error))
            return false;
    }
    return true;
}

bool ask_parse(const Scope *scope, const char *text, Term *term, GError **error)
{
    Parser parser = {scope, text, error};
    if (strlen(text) > LENGTH_LIMIT)
        return fail(error, "an expression may have at most %d bytes", LENGTH_LIMIT);
    return parse_binary(&parser, 0, term) &&
           (!*parser.at || expected(&parser, "one of -> . [ + - * / % << >> & ^ |"));
}
