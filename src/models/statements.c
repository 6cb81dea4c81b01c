/* Parses the statements of a function.
 *
 * A statement starts with a word of the language, so a new one never breaks an old file. Later in
 * a line, the function's own names hide the language's. */
#include "models/parser.h"

enum {
    MOST_NAMES = 200, /* Parameters, and locals, of one function: they are searched linearly. */
};

static const ModelExpr ANY_NUMBER = {.kind = MODEL_NUMBER};

static const struct {
    const char *word;
    ModelStatementKind kind;
    bool may_be_sure;
} STATEMENTS[] = {
    {"return", MODEL_RETURN, false},   {"read", MODEL_READ, false},
    {"write", MODEL_WRITE, true},      {"*", MODEL_STORE, true},
    {"let", MODEL_LET, false},         {"copy", MODEL_COPY, true},
    {"free", MODEL_FREE, true},        {"output", MODEL_OUTPUT, false},
    {"escape", MODEL_ESCAPE, false},   {"print", MODEL_PRINT, false},
    {"scan", MODEL_SCAN, true},        {"needs", MODEL_NEEDS, false},
    {"event", MODEL_EVENT, false},     {"when", MODEL_WHEN, false},
    {"unless", MODEL_UNLESS, false},   {"tier", MODEL_TIER, false},
    {"acquire", MODEL_ACQUIRE, false}, {"advance", MODEL_ADVANCE, false},
    {"after", MODEL_AFTER, false},
};

static const struct {
    const char *word;
    uint32_t flag;
} FLAGS[] = {
    {"noreturn", MODEL_NORETURN},
    {"setjmp", MODEL_SETJMP},
    {"longjmp", MODEL_LONGJMP},
    {"runs_callbacks", MODEL_RUNS_CALLBACKS},
    {"synchronizes", MODEL_SYNCHRONIZES},
    {"fails_assertion", MODEL_FAILS_ASSERTION | MODEL_NORETURN},
    {"exits", MODEL_EXITS | MODEL_NORETURN},
    {"overrides", MODEL_OVERRIDES},
    {"carves", MODEL_CARVES},
};

static bool is_bound(const Parser *parser, const Token *name)
{
    return tokens_find(&parser->parameters, name) >= 0 || tokens_find(&parser->locals, name) >= 0;
}

void parser_bind(Parser *parser, Tokens *names, const Token *name)
{
    if (is_bound(parser, name))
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
    parser_bind(parser, &parser->locals, &name);
    vec_push(&parser->local_parts, parser->parts + parser->borrowed_parts);
}

static void parse_range(Parser *parser, ModelStatement *statement)
{
    statement->address = parse_expression(parser);
    if (lexer_accept(&parser->lexer, "[")) {
        statement->size = parse_expression(parser);
        lexer_expect(&parser->lexer, "]");
    }
}

static void parse_bytes_or_text(Parser *parser, ModelStatement *statement)
{
    statement->text =
        !is_bound(parser, &parser->lexer.token) && lexer_accept(&parser->lexer, "string");
    parse_range(parser, statement);
}

static const ModelExpr *parse_assigned(Parser *parser)
{
    lexer_expect(&parser->lexer, "=");
    return parse_expression(parser);
}

static void check_part(Lexer *lexer, const Token *name, EventPart rule, const ModelExpr *part,
                       const char *what)
{
    if (rule == (part ? PART_NEVER : PART_NEEDED))
        lexer_fail(lexer, name, "the event '%.*s' %s %s", name->length, name->text,
                   part ? "cannot have" : "needs", what);
}

static void parse_event(Parser *parser, ModelStatement *statement)
{
    Lexer *lexer = &parser->lexer;
    Token name = lexer_expect_word(lexer, "the name of an event");
    const EventShape *shape = events_find(&name);
    if (!shape) {
        lexer_fail(lexer, &name, "there is no event '%.*s'", name.length, name.text);
        return;
    }
    statement->name = shape->name;
    if (lexer->token.kind != TOKEN_NEWLINE && lexer->token.kind != TOKEN_END &&
        !token_is(&lexer->token, "=") && !token_is(&lexer->token, "if"))
        parse_range(parser, statement);
    if (token_is(&lexer->token, "="))
        statement->value = parse_assigned(parser);
    check_part(lexer, &name, shape->address, statement->address, "an address");
    check_part(lexer, &name, shape->size, statement->size, "a size");
    check_part(lexer, &name, shape->value, statement->value, "a value");
}

uint32_t parse_tiers(Parser *parser)
{
    static const char *const words[] = {"dram", "far", "persistent"};
    uint32_t tiers = 0;
    do {
        uint32_t i = 0;
        while (i < G_N_ELEMENTS(words) && !lexer_accept(&parser->lexer, words[i]))
            i++;
        if (i == G_N_ELEMENTS(words))
            lexer_fail_expected(&parser->lexer, "dram, far or persistent");
        tiers |= 1U << i;
    } while (lexer_accept(&parser->lexer, "|"));
    return tiers;
}

static void parse_guard(Parser *parser, ModelStatement *statement)
{
    Lexer *lexer = &parser->lexer;
    Token word = lexer->token;
    if (!lexer_accept(lexer, "if"))
        return;
    if (statement->sure || (statement->kind != MODEL_EVENT && statement->kind != MODEL_TIER &&
                            statement->kind != MODEL_STORE))
        lexer_fail(lexer, &word, "only an event, a tier or a store that is not sure can have 'if'");
    bool negated = !is_bound(parser, &lexer->token) && lexer_accept(lexer, "not");
    int argument = tokens_find(&parser->parameters, &lexer->token);
    if (argument < 0)
        lexer_fail_expected(lexer, "a parameter's name");
    lexer_next(lexer);
    lexer_expect(lexer, "&");
    if (lexer->token.kind != TOKEN_INTEGER || !lexer->token.number)
        lexer_fail_expected(lexer, "a mask that is not zero");
    statement->guard =
        (ModelGuard){(uint32_t)argument, negated, (uint64_t)lexer_next(lexer).number};
}

static const char *const *parse_function_names(Parser *parser)
{
    VEC(const char *) names = {0};
    do {
        Token name = lexer_expect_word(&parser->lexer, "a function's name");
        vec_push(&names, parser_name(parser, &name));
    } while (lexer_accept(&parser->lexer, ","));
    vec_push(&names, NULL);
    const char *const *kept =
        arena_copy(&parser->models->arena, names.items, names.count * sizeof *names.items);
    vec_free(&names);
    return kept;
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
    case MODEL_NEEDS:
        parse_range(parser, statement);
        break;
    case MODEL_READ:
        parse_bytes_or_text(parser, statement);
        break;
    case MODEL_WRITE:
        parse_bytes_or_text(parser, statement);
        statement->value =
            token_is(&parser->lexer.token, "=") ? parse_assigned(parser) : &ANY_NUMBER;
        break;
    case MODEL_COPY:
        parse_range(parser, statement);
        statement->value = parse_assigned(parser);
        break;
    case MODEL_WHEN:
    case MODEL_UNLESS:
        statement->address = parse_expression(parser);
        statement->value = parse_assigned(parser);
        break;
    case MODEL_AFTER:
        statement->functions = parse_function_names(parser);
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
    case MODEL_EVENT:
        parse_event(parser, statement);
        break;
    case MODEL_ACQUIRE:
    case MODEL_ADVANCE:
        parse_protocol_use(parser, statement);
        if (statement->kind == MODEL_ACQUIRE && parser->lexer.token.kind != TOKEN_NEWLINE &&
            parser->lexer.token.kind != TOKEN_END)
            parse_range(parser, statement);
        break;
    case MODEL_TIER:
        if (lexer_accept(&parser->lexer, "of"))
            statement->value = parse_expression(parser);
        else
            statement->tiers = parse_tiers(parser);
        break;
    default:
        statement->value = parse_expression(parser);
        break;
    }
}

/* Where `a | b` means each of them, it makes a statement for each. */
static void add_statement(Parser *parser, const Model *model, ModelStatement statement)
{
    const ModelExpr *address = statement.address;
    bool each = statement.kind == MODEL_NEEDS || statement.sure ||
                (statement.kind == MODEL_READ && statement.text);
    if (each && address->kind == MODEL_EITHER) {
        statement.address = address->left;
        add_statement(parser, model, statement);
        statement.address = address->right;
        add_statement(parser, model, statement);
        return;
    }
    statement.alternative = model->case_count;
    vec_push(&parser->statements, statement);
}

static bool parse_effect(Parser *parser, const Model *model)
{
    Lexer *lexer = &parser->lexer;
    Token first = lexer->token;
    bool sure = lexer_accept(lexer, "surely");
    for (size_t i = 0; i < G_N_ELEMENTS(STATEMENTS); i++) {
        if ((sure && !STATEMENTS[i].may_be_sure) || !lexer_accept(lexer, STATEMENTS[i].word))
            continue;
        ModelStatement statement = {.kind = STATEMENTS[i].kind, .sure = sure};
        parse_operands(parser, &statement);
        parse_guard(parser, &statement);
        if (sure && statement.kind == MODEL_WRITE && !statement.size)
            lexer_fail(lexer, &first, "a range that is surely written needs a size");
        if (model_is_condition(&statement) && !model->case_count)
            lexer_fail(lexer, &first, "'%s' belongs in a case", STATEMENTS[i].word);
        add_statement(parser, model, statement);
        return true;
    }
    if (sure)
        lexer_fail_expected(lexer, "write, copy, free, scan or a store");
    return sure;
}

static bool parse_flag(Lexer *lexer, Model *model)
{
    Token word = lexer->token;
    for (size_t i = 0; i < G_N_ELEMENTS(FLAGS); i++) {
        if (!lexer_accept(lexer, FLAGS[i].word))
            continue;
        if (model->case_count)
            lexer_fail(lexer, &word, "'%s' holds for every case, so it goes before the first",
                       FLAGS[i].word);
        model->flags |= FLAGS[i].flag;
        return true;
    }
    return false;
}

static bool parse_computes(Lexer *lexer, Model *model)
{
    if (!lexer_accept(lexer, "computes"))
        return false;
    for (model->computes = MATH_COUNT - 1; model->computes; model->computes--)
        if (lexer_accept(lexer, math_name(model->computes)))
            return true;
    lexer_fail_expected(lexer, "a function whose range is known, such as floor or sqrt");
    return true;
}

/* Gives the case its own `return` if it would have none, and hides its names from the next. */
static void end_case(Parser *parser, const Model *model)
{
    if (!model->case_count)
        return;
    bool returns = false;
    VEC_EACH(statement, &parser->statements) {
        bool own = statement->alternative == model->case_count;
        returns |= statement->kind == MODEL_RETURN && (own || !statement->alternative);
        if (statement->kind == MODEL_LET && own)
            parser->locals.items[statement->local].length = 0;
    }
    if (!returns)
        add_statement(parser, model, (ModelStatement){.kind = MODEL_RETURN, .value = &ANY_NUMBER});
}

static bool parse_case(Parser *parser, Model *model)
{
    Lexer *lexer = &parser->lexer;
    Token word = lexer->token;
    if (!lexer_accept(lexer, "case"))
        return false;
    if (model->case_count == MODEL_MOST_CASES)
        lexer_fail(lexer, &word, "the function has more than %d cases", MODEL_MOST_CASES);
    end_case(parser, model);
    if (lexer_accept(lexer, "failure"))
        model->failures |= 1U << model->case_count;
    model->case_count++;
    return true;
}

/* As a statement's first word, `call` is the keyword even if a parameter has that name. */
static void parse_statement(Parser *parser, Model *model)
{
    parser->parts = parser->borrowed_parts = 0;
    if (parse_effect(parser, model) || parse_flag(&parser->lexer, model) ||
        parse_case(parser, model) || parse_computes(&parser->lexer, model))
        return;
    const ModelExpr *call = parse_call(parser);
    if (!call)
        lexer_fail_expected(&parser->lexer, "a statement such as return, read, write or call");
    add_statement(parser, model, (ModelStatement){.kind = MODEL_DO, .value = call});
}

Model parse_body(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Model model = {.parameter_count = parser->parameters.count, .variadic = parser->variadic};
    parser->statements.count = 0;
    lexer_expect_line_end(lexer);
    while (lexer->token.kind != TOKEN_END && lexer->token.column > 1) {
        parse_statement(parser, &model);
        lexer_expect_line_end(lexer);
    }
    end_case(parser, &model);
    model.local_count = parser->locals.count;
    model.statement_count = parser->statements.count;
    if (model.statement_count)
        model.statements = arena_copy(&parser->models->arena, parser->statements.items,
                                      model.statement_count * sizeof(ModelStatement));
    return model;
}
