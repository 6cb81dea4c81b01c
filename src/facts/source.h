/* From a line and a name in the source to instructions and values. */
#ifndef WHITHER_FACTS_SOURCE_H
#define WHITHER_FACTS_SOURCE_H

#include "facts/facts.h"

typedef struct {
    IrValue site;   /* Has the line and the scope. */
    IrValue before; /* The state before this one is the state before the line. */
} Stop;

typedef VEC(Stop) Stops;

/* Whether a line that holds this instruction has code. Receiving parameters is none. */
bool source_is_code(const IrProgram *program, IrValue value);

/* Adds where a line starts, given its instructions of one function in ascending order. That is
 * one place, unless the line's code was copied. */
void source_add_stops(const Facts *facts, const IdVec *line, Stops *stops);

/* A local variable, or else a static or global one, or a function. */
typedef struct {
    IrVariableId variable;
    IrSymbolId symbol;
} Binding;

typedef VEC(Binding) Bindings;

/* What a name means at an instruction; all zero if nothing. */
Binding source_lookup(const IrProgram *program, IrValue site, const char *name);

/* The locals in scope, then the globals that the function's unit defines or the function names. */
Bindings source_variables(const IrProgram *program, IrValue site);

const char *source_name(const IrProgram *program, Binding binding);

/* False only if no run goes from one block straight to the other in those contexts. */
bool source_edge_taken(Facts *facts, const IdVec *contexts, IrBlockId from, IrBlockId to);

/* The assignments and phis that may have set a promoted variable last; zero for "none did". */
IdVec source_reaching(Facts *facts, Point point, IrVariableId variable);

#endif
