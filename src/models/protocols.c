/* Parses the rules of an API: a small state machine that each of its handles goes through. */
#include "models/parser.h"

/* Adds the name if it is new. */
static uint32_t index_of(Parser *parser, const char **names, uint32_t *count, const char *what)
{
    Token name = lexer_expect_word(&parser->lexer, what);
    for (uint32_t i = 0; i < *count; i++)
        if (token_is(&name, names[i]))
            return i;
    if (*count == MODEL_MOST_STATES) {
        lexer_fail(&parser->lexer, &name, "a protocol has at most %d states, and as many events",
                   MODEL_MOST_STATES);
        return 0;
    }
    names[*count] = parser_name(parser, &name);
    return (*count)++;
}

static uint32_t parse_state(Parser *parser, ModelProtocol *protocol)
{
    return index_of(parser, protocol->states, &protocol->state_count, "a state");
}

static uint32_t parse_states(Parser *parser, ModelProtocol *protocol)
{
    uint32_t states = 0;
    do
        states |= 1U << parse_state(parser, protocol);
    while (lexer_accept(&parser->lexer, ","));
    return states;
}

static void parse_transition(Parser *parser, ModelProtocol *protocol)
{
    uint32_t event = index_of(parser, protocol->events, &protocol->event_count, "an event");
    lexer_expect(&parser->lexer, "from");
    uint32_t from = parse_states(parser, protocol);
    uint32_t to = lexer_accept(&parser->lexer, "to") ? 1U << parse_state(parser, protocol) : 0;
    for (uint32_t state = 0; state < MODEL_MOST_STATES; state++)
        if (from >> state & 1)
            protocol->next[event][state] |= to ? to : 1U << state;
}

void parse_protocol(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Token name = lexer_expect_word(lexer, "a name for the protocol");
    ModelProtocol *protocol = arena_new(&parser->models->arena, ModelProtocol, 1);
    protocol->name = parser_name(parser, &name);
    if (g_hash_table_contains(parser->models->protocols, protocol->name))
        lexer_fail(lexer, &name, "there is a protocol '%s' already", protocol->name);
    g_hash_table_insert(parser->models->protocols, (char *)protocol->name, protocol);
    lexer_expect_line_end(lexer);
    lexer_expect(lexer, "start");
    parse_state(parser, protocol);
    lexer_expect_line_end(lexer);
    while (lexer->token.kind != TOKEN_END && lexer->token.column > 1) {
        if (lexer_accept(lexer, "final"))
            protocol->final |= parse_states(parser, protocol);
        else if (lexer_accept(lexer, "on"))
            parse_transition(parser, protocol);
        else
            lexer_fail_expected(lexer, "final or on");
        lexer_expect_line_end(lexer);
    }
}

void parse_protocol_use(Parser *parser, ModelStatement *statement)
{
    Lexer *lexer = &parser->lexer;
    Token name = lexer_expect_word(lexer, "the name of a protocol");
    statement->protocol =
        g_hash_table_lookup(parser->models->protocols, parser_name(parser, &name));
    if (!statement->protocol)
        lexer_fail(lexer, &name, "no line 'protocol %.*s' comes before this", name.length,
                   name.text);
    if (!statement->protocol || statement->kind == MODEL_ACQUIRE)
        return;
    Token event = lexer_expect_word(lexer, "an event");
    while (statement->local < statement->protocol->event_count &&
           !token_is(&event, statement->protocol->events[statement->local]))
        statement->local++;
    if (statement->local == statement->protocol->event_count)
        lexer_fail(lexer, &event, "the protocol has no event '%.*s'", event.length, event.text);
    statement->value = parse_expression(parser);
}
