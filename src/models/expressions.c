/* Parses expressions by recursive descent.
 *
 * A line has a limited number of parts, which bounds the recursion here and in every analysis
 * that walks the trees. */
#include "models/parser.h"

#include <string.h>

enum {
    MOST_PARTS = 200,
    MOST_BORROWED_PARTS = 2000, /* Each `let` could double what an expression stands for. */
};

/* A word of the language that stands for a value, and its operands in parentheses. */
typedef struct {
    const char *word;
    ModelExprKind kind;
    uint32_t least, most;
    bool needs_call; /* Has no meaning after `holds`. */
} Form;

static const Form FORMS[] = {
    {"null", MODEL_CONSTANT, 0, 0, false},   {"number", MODEL_NUMBER, 2, 2, false},
    {"parsed", MODEL_PARSED, 2, 2, false},   {"input", MODEL_INPUT, 0, 0, false},
    {"unknown", MODEL_UNKNOWN, 0, 0, false}, {"length", MODEL_LENGTH, 1, 1, true},
    {"content", MODEL_CONTENT, 1, 2, false}, {"inside", MODEL_INSIDE, 1, 2, false},
    {"new", MODEL_NEW, 0, 2, true},          {"zeroed", MODEL_ZEROED, 0, 1, true},
    {"min", MODEL_MIN, 2, 2, false},         {"printed", MODEL_PRINTED, 2, 2, true},
};

static const char *const TIMINGS[] = {
    [MODEL_NOW] = "call",
    [MODEL_LATER] = "later",
    [MODEL_THREAD] = "thread",
    [MODEL_SIGNAL] = "signal",
};

int tokens_find(const Tokens *tokens, const Token *name)
{
    int i = (int)tokens->count - 1;
    while (i >= 0 && (tokens->items[i].length != name->length ||
                      memcmp(tokens->items[i].text, name->text, name->length) != 0))
        i--;
    return i;
}

const char *parser_name(Parser *parser, const Token *token)
{
    char *name = arena_alloc(&parser->models->arena, (size_t)token->length + 1);
    return memcpy(name, token->text, token->length);
}

ModelMemory *parser_memory(Parser *parser, const Token *name)
{
    Models *models = parser->models;
    const char *text = parser_name(parser, name);
    ModelMemory *memory = g_hash_table_lookup(models->memories, text);
    if (memory)
        return memory;
    memory = arena_new(&models->arena, ModelMemory, 1);
    *memory = (ModelMemory){text, .index = g_hash_table_size(models->memories)};
    g_hash_table_insert(models->memories, (char *)text, memory);
    vec_push(&parser->memory_uses, *name);
    return memory;
}

static ModelExpr *make(Parser *parser, ModelExprKind kind, int64_t number)
{
    ModelExpr *expr = arena_new(&parser->models->arena, ModelExpr, 1);
    expr->kind = kind;
    expr->number = number;
    return expr;
}

static const ModelExpr *combine(Parser *parser, ModelExprKind kind, const ModelExpr *left,
                                const ModelExpr *right)
{
    ModelExpr *expr = make(parser, kind, 0);
    expr->left = left;
    expr->right = right;
    return expr;
}

static void require_function(Parser *parser, const Token *token)
{
    if (!parser->in_function)
        lexer_fail(&parser->lexer, token, "'%.*s' can only be used in a function", token->length,
                   token->text);
}

static int find_timing(const Token *word)
{
    for (int timing = 0; timing < (int)G_N_ELEMENTS(TIMINGS); timing++)
        if (token_is(word, TIMINGS[timing]))
            return timing;
    return -1;
}

/* Null if the word is neither a local nor a parameter. */
static const ModelExpr *find_name(Parser *parser, const Token *word)
{
    int index = tokens_find(&parser->locals, word);
    if (index >= 0) {
        parser->borrowed_parts += parser->local_parts.items[index];
        if (parser->borrowed_parts > MOST_BORROWED_PARTS)
            lexer_fail(&parser->lexer, word, "the statement's names stand for more than %d parts",
                       MOST_BORROWED_PARTS);
        return make(parser, MODEL_LOCAL, index);
    }
    index = tokens_find(&parser->parameters, word);
    return index >= 0 ? make(parser, MODEL_ARGUMENT, index) : NULL;
}

const ModelExpr *parse_call(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    int timing = find_timing(&lexer->token);
    if (timing < 0)
        return NULL;
    require_function(parser, &lexer->token);
    lexer_next(lexer);
    ModelExpr *call = make(parser, MODEL_CALL, 0);
    call->timing = timing;
    call->left = parse_operand(parser);
    VEC(const ModelExpr *) arguments = {0};
    lexer_expect(lexer, "(");
    if (!token_is(&lexer->token, ")")) {
        do
            vec_push(&arguments, parse_expression(parser));
        while (lexer_accept(lexer, ","));
        call->arguments = arena_copy(&parser->models->arena, arguments.items,
                                     arguments.count * sizeof *arguments.items);
    }
    lexer_expect(lexer, ")");
    call->argument_count = arguments.count;
    vec_free(&arguments);
    return call;
}

static const ModelExpr *parse_form(Parser *parser, const Form *form, const Token *word)
{
    Lexer *lexer = &parser->lexer;
    ModelExpr *expr = make(parser, form->kind, 0);
    bool has_bounds = form->kind == MODEL_NUMBER || form->kind == MODEL_PARSED;
    if (form->needs_call)
        require_function(parser, word);
    if (!form->most || (has_bounds && !token_is(&lexer->token, "(")))
        return expr;
    lexer_expect(lexer, "(");
    if (form->least || !token_is(&lexer->token, ")"))
        expr->left = parse_expression(parser);
    if (form->least == 2 || (form->most == 2 && token_is(&lexer->token, ","))) {
        lexer_expect(lexer, ",");
        expr->right = parse_expression(parser);
    }
    lexer_expect(lexer, ")");
    if (has_bounds && expr->left->kind == MODEL_CONSTANT && expr->right->kind == MODEL_CONSTANT &&
        expr->left->number > expr->right->number)
        lexer_fail(lexer, word, "the low bound is above the high bound");
    return expr;
}

static const ModelExpr *parse_words(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    lexer_expect(lexer, "(");
    Token count = lexer->token;
    if (count.kind != TOKEN_INTEGER || count.number < 0 || count.number > INT32_MAX)
        lexer_fail_expected(lexer, "a count of words");
    lexer_next(lexer);
    lexer_expect(lexer, ")");
    return make(parser, MODEL_WORDS, count.number);
}

static const ModelExpr *parse_symbol_address(Parser *parser, ModelExprKind kind)
{
    ModelExpr *expr = make(parser, kind, 0);
    lexer_expect(&parser->lexer, "(");
    Token name = lexer_expect_word(&parser->lexer, "a name");
    lexer_expect(&parser->lexer, ")");
    expr->name = parser_name(parser, &name);
    return expr;
}

/* The function's own names hide the language's, so that new words never break an old file. */
static const ModelExpr *parse_word(Parser *parser)
{
    const ModelExpr *named = find_name(parser, &parser->lexer.token);
    const ModelExpr *call = named ? NULL : parse_call(parser);
    if (call)
        return call;
    Token token = lexer_next(&parser->lexer);
    const Token *word = &token;
    if (named)
        return named;
    for (const Form *form = FORMS; form < FORMS + G_N_ELEMENTS(FORMS); form++)
        if (token_is(word, form->word))
            return parse_form(parser, form, word);
    if (token_is(word, "words"))
        return parse_words(parser);
    if (token_is(word, "function"))
        return parse_symbol_address(parser, MODEL_FUNCTION);
    if (token_is(word, "variable"))
        return parse_symbol_address(parser, MODEL_VARIABLE);
    lexer_fail(&parser->lexer, word, "'%.*s' is not a parameter or a name that 'let' bound",
               word->length, word->text);
    return make(parser, MODEL_UNKNOWN, 0);
}

static const ModelExpr *parse_memory_address(Parser *parser)
{
    Token name = lexer_expect_word(&parser->lexer, "the name of a memory");
    ModelExpr *expr = make(parser, MODEL_MEMORY, 0);
    if (!parser->lexer.error)
        expr->memory = parser_memory(parser, &name);
    return expr;
}

const ModelExpr *parse_operand(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    if (++parser->parts > MOST_PARTS)
        lexer_fail(lexer, &lexer->token, "the statement has more than %d parts", MOST_PARTS);
    Token token = lexer->token;
    if (token.kind == TOKEN_INTEGER)
        return make(parser, MODEL_CONSTANT, lexer_next(lexer).number);
    if (token.kind == TOKEN_WORD)
        return parse_word(parser);
    if (lexer_accept(lexer, "&"))
        return parse_memory_address(parser);
    if (lexer_accept(lexer, "*"))
        return combine(parser, MODEL_LOAD, parse_operand(parser), NULL);
    if (lexer_accept(lexer, "(")) {
        const ModelExpr *inner = parse_expression(parser);
        lexer_expect(lexer, ")");
        return inner;
    }
    if (lexer_accept(lexer, "...")) {
        if (!parser->variadic)
            lexer_fail(lexer, &token, "the parameters do not end in '...'");
        return make(parser, MODEL_REST, parser->parameters.count);
    }
    lexer_fail_expected(lexer, "a value");
    return make(parser, MODEL_UNKNOWN, 0);
}

static const ModelExpr *parse_product(Parser *parser)
{
    const ModelExpr *expr = parse_operand(parser);
    while (lexer_accept(&parser->lexer, "*"))
        expr = combine(parser, MODEL_PRODUCT, expr, parse_operand(parser));
    return expr;
}

static const ModelExpr *parse_sum(Parser *parser)
{
    const ModelExpr *expr = parse_product(parser);
    while (lexer_accept(&parser->lexer, "+"))
        expr = combine(parser, MODEL_SUM, expr, parse_product(parser));
    return expr;
}

const ModelExpr *parse_expression(Parser *parser)
{
    const ModelExpr *expr = parse_sum(parser);
    while (lexer_accept(&parser->lexer, "|"))
        expr = combine(parser, MODEL_EITHER, expr, parse_sum(parser));
    return expr;
}
