/* Parses a model file: declarations start in the first column, and a function's statements are
 * indented under it. */
#include "models/parser.h"

enum {
    FORMAT_VERSION = 2
};

/* A later file replaces a model, but two in one file are a slip. */
static void define(Parser *parser, const Token *name, const void *earlier, const void *model)
{
    if (earlier && g_hash_table_contains(parser->defined, earlier))
        lexer_fail(&parser->lexer, name, "this file already describes '%.*s'", name->length,
                   name->text);
    g_hash_table_add(parser->defined, (void *)model);
}

static void parse_names(Parser *parser, const char *what)
{
    parser->names.count = 0;
    do
        vec_push(&parser->names, lexer_expect_word(&parser->lexer, what));
    while (lexer_accept(&parser->lexer, ","));
}

static void parse_parameters(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    lexer_expect(lexer, "(");
    if (lexer_accept(lexer, ")"))
        return;
    do {
        parser->variadic = lexer_accept(lexer, "...");
        if (parser->variadic)
            break;
        Token name = lexer_expect_word(lexer, "a parameter's name");
        parser_bind(parser, &parser->parameters, &name);
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ")");
}

static void parse_function(Parser *parser)
{
    Models *models = parser->models;
    parser->in_function = true;
    parse_names(parser, "a function's name");
    parse_parameters(parser);
    Model shared = parse_body(parser);
    VEC_EACH(name, &parser->names) {
        Model *model = arena_copy(&models->arena, &shared, sizeof shared);
        model->name = parser_name(parser, name);
        define(parser, name, models_function(models, model->name), model);
        g_hash_table_insert(models->functions, (char *)model->name, model);
    }
}

static void parse_taint(Parser *parser)
{
    parse_names(parser, "a function's name");
    parse_parameters(parser);
    parse_taint_rules(parser);
}

static const ModelExpr *parse_holds(Parser *parser)
{
    const ModelExpr *holds =
        lexer_accept(&parser->lexer, "holds") ? parse_expression(parser) : NULL;
    lexer_expect_line_end(&parser->lexer);
    return holds;
}

static void parse_variable(Parser *parser)
{
    Models *models = parser->models;
    parse_names(parser, "a variable's name");
    const ModelExpr *holds = parse_holds(parser);
    VEC_EACH(name, &parser->names) {
        ModelVariable *variable = arena_new(&models->arena, ModelVariable, 1);
        *variable = (ModelVariable){parser_name(parser, name), holds};
        define(parser, name, models_variable(models, variable->name), variable);
        g_hash_table_insert(models->variables, (char *)variable->name, variable);
    }
}

/* Memory keeps its identity when declared again, since earlier models point to it. */
static void parse_memory(Parser *parser)
{
    parse_names(parser, "a name for the memory");
    uint32_t tiers = lexer_accept(&parser->lexer, "tier") ? parse_tiers(parser) : 0;
    const ModelExpr *holds = parse_holds(parser);
    VEC_EACH(name, &parser->names) {
        ModelMemory *memory = parser_memory(parser, name);
        memory->holds = holds;
        memory->tiers = tiers;
        define(parser, name, memory, memory);
    }
}

static void parse_interrupt(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    do {
        lexer_next_pattern(lexer);
        Token pattern = lexer_expect_word(lexer, "a name or a pattern");
        vec_push(&parser->models->interrupts, parser_name(parser, &pattern));
    } while (token_is(&lexer->token, ","));
    lexer_expect_line_end(lexer);
}

static void parse_version(Lexer *lexer)
{
    Token version = lexer->token;
    if (version.kind != TOKEN_INTEGER || version.number < 1)
        lexer_fail_expected(lexer, "a version number");
    else if (version.number > FORMAT_VERSION)
        lexer_fail(lexer, &version,
                   "the file has version %.*s of the model format, but this whither reads only up "
                   "to version %d; use a newer whither",
                   version.length, version.text, FORMAT_VERSION);
    lexer_next(lexer);
    lexer_expect_line_end(lexer);
}

static void parse_declaration(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    parser->parameters.count = parser->locals.count = parser->local_parts.count = 0;
    parser->parts = parser->borrowed_parts = 0;
    parser->in_function = parser->variadic = false;
    if (lexer->token.column > 1)
        lexer_fail(lexer, &lexer->token, "only the statements of a function are indented");
    else if (lexer_accept(lexer, "function"))
        parse_function(parser);
    else if (lexer_accept(lexer, "variable"))
        parse_variable(parser);
    else if (lexer_accept(lexer, "memory"))
        parse_memory(parser);
    else if (lexer_accept(lexer, "protocol"))
        parse_protocol(parser);
    else if (token_is(&lexer->token, "interrupt"))
        parse_interrupt(parser);
    else if (lexer_accept(lexer, "label"))
        parse_label(parser);
    else if (lexer_accept(lexer, "taint"))
        parse_taint(parser);
    else if (lexer_accept(lexer, "version"))
        parse_version(lexer);
    else
        lexer_fail_expected(lexer, "function, variable, memory, protocol, interrupt, label, taint "
                                   "or an indented statement");
}

static void check_memory_uses(Parser *parser)
{
    VEC_EACH(name, &parser->memory_uses) {
        const ModelMemory *memory = models_memory(parser->models, parser_name(parser, name));
        if (!g_hash_table_contains(parser->defined, memory))
            lexer_fail(&parser->lexer, name, "there is no line 'memory %s'", memory->name);
    }
}

bool models_parse(Models *models, const ModelFile *file, GError **error)
{
    Parser parser = {.models = models, .defined = g_hash_table_new(NULL, NULL)};
    Lexer *lexer = &parser.lexer;
    lexer_start(lexer, file->path, file->text, file->size);
    while (lexer->token.kind == TOKEN_NEWLINE)
        lexer_next(lexer);
    while (lexer->token.kind != TOKEN_END)
        parse_declaration(&parser);
    check_memory_uses(&parser);
    vec_free(&parser.names);
    vec_free(&parser.parameters);
    vec_free(&parser.locals);
    vec_free(&parser.local_parts);
    vec_free(&parser.statements);
    vec_free(&parser.memory_uses);
    g_hash_table_unref(parser.defined);
    if (lexer->error)
        g_propagate_error(error, lexer->error);
    return !lexer->error;
}
