/* Parses `label` and `taint` declarations. Both add to what earlier ones said. */
#include "models/parser.h"

const TaintLabel *models_label(const Models *models, uint32_t index)
{
    return index < models->labels.count ? models->labels.items[index] : NULL;
}

const char *models_sink_name(const Models *models, uint32_t index)
{
    return models->sinks.items[index];
}

const TaintRule *models_taint_rules(const Models *models, const char *name)
{
    return g_hash_table_lookup(models->taints, name);
}

static TaintLabel *find_label(const Models *models, const Token *name)
{
    VEC_EACH(label, &models->labels)
        if (token_is(name, (*label)->name))
            return *label;
    return NULL;
}

void parse_label(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Token name = lexer_expect_word(lexer, "a name for the label");
    TaintLabel *label = find_label(parser->models, &name);
    if (!label) {
        label = arena_new(&parser->models->arena, TaintLabel, 1);
        label->name = parser_name(parser, &name);
        vec_push(&parser->models->labels, label);
    }
    label->numeric |= lexer_accept(lexer, "numeric");
    for (bool more = lexer_accept(lexer, "in"); more; more = lexer_accept(lexer, ",")) {
        Token holder = lexer_expect_word(lexer, "the name of a variable or of memory");
        vec_push(&label->holders, parser_name(parser, &holder));
    }
    lexer_expect_line_end(lexer);
}

static const TaintLabel *parse_label_name(Parser *parser)
{
    Token name = lexer_expect_word(&parser->lexer, "a label");
    const TaintLabel *label = find_label(parser->models, &name);
    if (!label)
        lexer_fail(&parser->lexer, &name, "there is no line 'label %.*s' above", name.length,
                   name.text);
    return label;
}

static uint32_t parse_sink_name(Parser *parser, bool may_be_new)
{
    Models *models = parser->models;
    Token name = lexer_expect_word(&parser->lexer,
                                   may_be_new ? "a kind of sink" : "a label or a kind of sink");
    for (uint32_t i = 0; i < models->sinks.count; i++)
        if (token_is(&name, models->sinks.items[i]))
            return 1U << i;
    if (!may_be_new)
        lexer_fail(&parser->lexer, &name, "'%.*s' is no label, and no sink above is of that kind",
                   name.length, name.text);
    else if (models->sinks.count == TAINT_MOST_SINKS)
        lexer_fail(&parser->lexer, &name, "there can be at most %d kinds of sink",
                   TAINT_MOST_SINKS);
    if (parser->lexer.error)
        return 0;
    vec_push(&models->sinks, parser_name(parser, &name));
    return 1U << (models->sinks.count - 1);
}

static const char *parse_letters(Parser *parser)
{
    g_autoptr(GString) letters = g_string_new(NULL);
    do {
        Token letter = lexer_expect_word(&parser->lexer, "the letter of a conversion");
        if (letter.length == 1)
            g_string_append_c(letters, *letter.text);
        else
            lexer_fail(&parser->lexer, &letter, "a conversion is one letter");
    } while (lexer_accept(&parser->lexer, ","));
    return arena_copy(&parser->models->arena, letters->str, letters->len + 1);
}

static void parse_operand_of(Parser *parser, TaintRule *rule)
{
    Lexer *lexer = &parser->lexer;
    bool named = tokens_find(&parser->parameters, &lexer->token) >= 0;
    if (!named && lexer->token.kind != TOKEN_SIGN &&
        (lexer->token.kind != TOKEN_WORD || token_is(&lexer->token, "for")))
        return;
    if (!named && rule->action != TAINT_SINK && lexer_accept(lexer, "return")) {
        rule->operand = TAINT_RESULT;
    } else if (!named && rule->action == TAINT_CLEAN && lexer_accept(lexer, "in")) {
        rule->operand = TAINT_CONVERSIONS;
        rule->letters = parse_letters(parser);
    } else if (parser->variadic && lexer_accept(lexer, "...")) {
        rule->operand = TAINT_REST;
        rule->argument = parser->parameters.count;
    } else {
        rule->operand = lexer_accept(lexer, "*") ? TAINT_INDIRECT : TAINT_ARGUMENT;
        int index = tokens_find(&parser->parameters, &lexer->token);
        if (index < 0)
            lexer_fail_expected(lexer, "one of the function's parameters");
        rule->argument = (uint32_t)index;
        lexer_next(lexer);
    }
}

static TaintRule parse_rule(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    TaintRule rule = {.sinks = UINT32_MAX};
    rule.perhaps = lexer_accept(lexer, "perhaps");
    if (rule.perhaps || lexer_accept(lexer, "source")) {
        rule.label = parse_label_name(parser);
    } else if (lexer_accept(lexer, "sink")) {
        rule.action = TAINT_SINK;
        rule.sinks = parse_sink_name(parser, true);
    } else if (lexer_accept(lexer, "clean")) {
        rule.action = TAINT_CLEAN;
        if (find_label(parser->models, &lexer->token))
            rule.label = parse_label_name(parser);
        else
            rule.sinks = parse_sink_name(parser, false);
    } else if (lexer_accept(lexer, "compare")) {
        lexer_expect_line_end(lexer);
        return (TaintRule){.action = TAINT_COMPARE};
    } else {
        lexer_fail_expected(lexer, "source, perhaps, sink, clean or compare");
    }
    rule.script = rule.action == TAINT_SINK &&
                  tokens_find(&parser->parameters, &lexer->token) < 0 &&
                  lexer_accept(lexer, "script");
    parse_operand_of(parser, &rule);
    if (rule.action == TAINT_SINK)
        rule.label =
            lexer_accept(lexer, "for") ? parse_label_name(parser) : models_label(parser->models, 0);
    lexer_expect_line_end(lexer);
    return rule;
}

void parse_taint_rules(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Models *models = parser->models;
    lexer_expect_line_end(lexer);
    bool empty = true;
    for (; lexer->token.kind != TOKEN_END && lexer->token.column > 1; empty = false) {
        TaintRule rule = parse_rule(parser);
        VEC_EACH(token, &parser->names) {
            const char *name = parser_name(parser, token);
            rule.next = models_taint_rules(models, name);
            g_hash_table_insert(models->taints, (char *)name,
                                arena_copy(&models->arena, &rule, sizeof rule));
        }
    }
    for (uint32_t i = 0; empty && i < parser->names.count; i++)
        g_hash_table_remove(models->taints, parser_name(parser, &parser->names.items[i]));
}
