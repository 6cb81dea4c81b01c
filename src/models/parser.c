/* Parses a model file: declarations start in the first column, and a function's statements are
 * indented under it. */
#include "models/parser.h"

enum {
    FORMAT_VERSION = 1,
    MOST_NAMES = 200, /* Parameters, and locals, of one function: they are searched linearly. */
};

static const ModelExpr ANY_NUMBER = {.kind = MODEL_NUMBER};

static const struct {
    const char *word;
    ModelStatementKind kind;
} STATEMENTS[] = {
    {"return", MODEL_RETURN}, {"read", MODEL_READ},     {"write", MODEL_WRITE},
    {"*", MODEL_STORE},       {"let", MODEL_LET},       {"copy", MODEL_COPY},
    {"free", MODEL_FREE},     {"output", MODEL_OUTPUT}, {"escape", MODEL_ESCAPE},
    {"print", MODEL_PRINT},   {"scan", MODEL_SCAN},
};

static const struct {
    const char *word;
    uint32_t flag;
} FLAGS[] = {
    {"noreturn", MODEL_NORETURN},         {"setjmp", MODEL_SETJMP},
    {"longjmp", MODEL_LONGJMP},           {"runs_callbacks", MODEL_RUNS_CALLBACKS},
    {"synchronizes", MODEL_SYNCHRONIZES},
};

/* ---- Statements ---- */

static void bind(Parser *parser, Tokens *names, const Token *name)
{
    if (tokens_find(&parser->parameters, name) >= 0 || tokens_find(&parser->locals, name) >= 0)
        lexer_fail(&parser->lexer, name, "the function already has a '%.*s'", name->length,
                   name->text);
    if (names->count == MOST_NAMES)
        lexer_fail(&parser->lexer, name, "the function has more than %d names", MOST_NAMES);
    vec_push(names, *name);
}

static void parse_let(Parser *parser, ModelStatement *statement)
{
    Token name = lexer_expect_word(&parser->lexer, "a name");
    lexer_expect(&parser->lexer, "=");
    statement->value = parse_expression(parser);
    statement->local = parser->locals.count;
    bind(parser, &parser->locals, &name);
}

static void parse_range(Parser *parser, ModelStatement *statement)
{
    statement->address = parse_expression(parser);
    if (lexer_accept(&parser->lexer, "[")) {
        statement->size = parse_expression(parser);
        lexer_expect(&parser->lexer, "]");
    }
}

static const ModelExpr *parse_assigned(Parser *parser)
{
    lexer_expect(&parser->lexer, "=");
    return parse_expression(parser);
}

static void parse_operands(Parser *parser, ModelStatement *statement)
{
    switch (statement->kind) {
    case MODEL_LET:
        parse_let(parser, statement);
        break;
    case MODEL_STORE:
        statement->address = parse_operand(parser);
        statement->value = parse_assigned(parser);
        break;
    case MODEL_READ:
        parse_range(parser, statement);
        break;
    case MODEL_WRITE:
        parse_range(parser, statement);
        statement->value =
            token_is(&parser->lexer.token, "=") ? parse_assigned(parser) : &ANY_NUMBER;
        break;
    case MODEL_COPY:
        parse_range(parser, statement);
        statement->value = parse_assigned(parser);
        break;
    case MODEL_FREE:
        statement->address = parse_expression(parser);
        break;
    case MODEL_PRINT:
    case MODEL_SCAN:
        statement->address = parse_expression(parser);
        lexer_expect(&parser->lexer, ",");
        statement->value = parse_expression(parser);
        break;
    default:
        statement->value = parse_expression(parser);
        break;
    }
}

/* As a statement's first word, `call` is the keyword even if a parameter has that name. */
static void parse_statement(Parser *parser, Model *model)
{
    Lexer *lexer = &parser->lexer;
    parser->parts = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(STATEMENTS); i++) {
        if (lexer_accept(lexer, STATEMENTS[i].word)) {
            ModelStatement statement = {.kind = STATEMENTS[i].kind};
            parse_operands(parser, &statement);
            vec_push(&parser->statements, statement);
            return;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(FLAGS); i++) {
        if (lexer_accept(lexer, FLAGS[i].word)) {
            model->flags |= FLAGS[i].flag;
            return;
        }
    }
    const ModelExpr *call = parse_call(parser);
    if (!call)
        lexer_fail_expected(lexer, "a statement such as return, read, write or call");
    vec_push(&parser->statements, (ModelStatement){.kind = MODEL_DO, .value = call});
}

/* ---- Declarations ---- */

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
        bind(parser, &parser->parameters, &name);
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ")");
}

static Model parse_body(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Model model = {.parameter_count = parser->parameters.count, .variadic = parser->variadic};
    parser->statements.count = 0;
    lexer_expect_line_end(lexer);
    while (lexer->token.kind != TOKEN_END && lexer->token.column > 1) {
        parse_statement(parser, &model);
        lexer_expect_line_end(lexer);
    }
    model.local_count = parser->locals.count;
    model.statement_count = parser->statements.count;
    if (model.statement_count)
        model.statements = arena_copy(&parser->models->arena, parser->statements.items,
                                      model.statement_count * sizeof(ModelStatement));
    return model;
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
    const ModelExpr *holds = parse_holds(parser);
    VEC_EACH(name, &parser->names) {
        ModelMemory *memory = parser_memory(parser, name);
        memory->holds = holds;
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
    parser->parameters.count = parser->locals.count = parser->parts = 0;
    parser->in_function = parser->variadic = false;
    if (lexer->token.column > 1)
        lexer_fail(lexer, &lexer->token, "only the statements of a function are indented");
    else if (lexer_accept(lexer, "function"))
        parse_function(parser);
    else if (lexer_accept(lexer, "variable"))
        parse_variable(parser);
    else if (lexer_accept(lexer, "memory"))
        parse_memory(parser);
    else if (token_is(&lexer->token, "interrupt"))
        parse_interrupt(parser);
    else if (lexer_accept(lexer, "version"))
        parse_version(lexer);
    else
        lexer_fail_expected(lexer,
                            "function, variable, memory, interrupt or an indented statement");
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
    vec_free(&parser.statements);
    vec_free(&parser.memory_uses);
    g_hash_table_unref(parser.defined);
    if (lexer->error)
        g_propagate_error(error, lexer->error);
    return !lexer->error;
}
