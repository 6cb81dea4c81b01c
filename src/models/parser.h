/* What the files of this layer share: the tables of models, and the parser that fills them. */
#ifndef WHITHER_MODELS_PARSER_H
#define WHITHER_MODELS_PARSER_H

#include "base/arena.h"
#include "models/lexer.h"
#include "models/taint.h"

struct Models {
    Arena arena;
    GHashTable *functions, *variables, *memories, *protocols; /* By name. */
    VEC(const char *) interrupts;                             /* Patterns. */
    GHashTable *taints; /* The rules of a function, by name. */
    VEC(TaintLabel *) labels;
    VEC(const char *) sinks;
};

typedef struct {
    const char *path;
    const char *text; /* With a zero byte after it. */
    size_t size;
} ModelFile;

/* The files of models/, ended by one without a path. The build generates it. */
extern const ModelFile MODELS_BUILT_IN[];

/* Without the built-in ones. */
Models *models_new_empty(void);

/* After an error, some of the file's models may have been added. */
bool models_parse(Models *models, const ModelFile *file, GError **error);

typedef VEC(Token) Tokens;

typedef struct {
    Models *models;
    Lexer lexer;
    Tokens names;              /* Those that the current declaration defines. */
    Tokens parameters, locals; /* Of the current function. */
    bool in_function, variadic;
    uint32_t parts;          /* Of the current line's expressions. */
    uint32_t borrowed_parts; /* Those that the locals in them stand for. */
    IdVec local_parts;       /* Both together, by local. */
    VEC(ModelStatement) statements;
    Tokens memory_uses;  /* Of memory that was not yet declared. */
    GHashTable *defined; /* The functions, variables and memory that this file has defined. */
} Parser;

typedef enum {
    PART_NEVER,
    PART_OPTIONAL,
    PART_NEEDED,
} EventPart;

/* Which parts of `event NAME ADDRESS[SIZE] = VALUE` an event has. */
typedef struct {
    const char *name;
    EventPart address, size, value;
} EventShape;

/* Null if there is none. */
const EventShape *events_find(const Token *name);

/* The statements under the line whose parameters were just read. */
Model parse_body(Parser *parser);

/* What follows the word `protocol`; and what follows `acquire` or `advance`, up to an address. */
void parse_protocol(Parser *parser);
void parse_protocol_use(Parser *parser, ModelStatement *statement);
/* The rest of a `label` line, and the rules under a `taint` line whose parameters were just read.
 */
void parse_label(Parser *parser);
void parse_taint_rules(Parser *parser);

/* As in `far | dram`. */
uint32_t parse_tiers(Parser *parser);

/* Adds a parameter or a local. */
void parser_bind(Parser *parser, Tokens *names, const Token *name);

/* Never null, even after an error. */
const ModelExpr *parse_expression(Parser *parser);

/* An expression without `|`, `+` or a product at its top. */
const ModelExpr *parse_operand(Parser *parser);

/* Null if the current token does not start a call. */
const ModelExpr *parse_call(Parser *parser);

const char *parser_name(Parser *parser, const Token *token);

/* Makes the memory if it is new. */
ModelMemory *parser_memory(Parser *parser, const Token *name);

/* The index of the last token with the same text, or -1. */
int tokens_find(const Tokens *tokens, const Token *name);

#endif
