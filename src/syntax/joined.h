/* What a SyntaxJoin holds. Private to this folder. */
#ifndef WHITHER_SYNTAX_JOINED_H
#define WHITHER_SYNTAX_JOINED_H

#include "base/arena.h"
#include "syntax/join.h"
#include "syntax/probes.h"

typedef struct {
    Probes probes;
    IdVec *values;      /* By probe. */
    uint32_t *entities; /* By SyntaxDecl.index of a first declaration: its symbol or variable. */
} JoinedUnit;

struct SyntaxJoin {
    const Syntax *syntax;
    IrProgram *program;
    Arena arena;
    JoinedUnit *units;
    GHashTable *calls; /* From a node to its SyntaxValues. */
    const SyntaxDecl **symbol_decls, **variable_decls;
};

/* Fills `entities` and the tables back from them. */
void join_entities(SyntaxJoin *join);

/* Fills `calls`, after the entities. */
void join_calls(SyntaxJoin *join);

/* The code made from a definition, or zero. */
IrFunctionId join_function(const SyntaxJoin *join, const SyntaxDecl *definition);

#endif
