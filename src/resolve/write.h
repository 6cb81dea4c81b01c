/* Turns the plans into edits, and counts what the new text still uses. */
#ifndef WHITHER_RESOLVE_WRITE_H
#define WHITHER_RESOLVE_WRITE_H

#include "resolve/edits.h"
#include "resolve/state.h"

typedef VEC(Move *) Moves;

typedef struct {
    Resolver *resolver;
    Version *version; /* Null at file scope. */
    Edits *edits;
    Moves *moves;             /* Those that the text relies on. */
    const SyntaxNode *chosen; /* An access inside one arm of a test of its pointer, */
    const Path *choice;       /* and its target there. */
} Writer;

/* ---- write_expressions.c ---- */

void write_node(Writer *writer, const SyntaxNode *node);

/* The new text of a range that holds the node. Like all such text, it is the Resolver's. */
const char *write_spelled(const Writer *writer, SyntaxRange range, const SyntaxNode *node);
const char *write_applied(Resolver *resolver, Edits *edits, SyntaxRange range);

/* `lvalue` is the node that it stands for; null if it only serves as an address. */
const char *write_path(Writer *writer, const Path *path, const SyntaxNode *lvalue, bool whole);

/* ---- write_indices.c ---- */

/* `array[index]`, or the object, for the node `lvalue`. */
const char *write_place(Writer *writer, const Place *place, const SyntaxNode *lvalue);

/* The index of a pointer for which offset_can_express holds, or of a null constant. */
const char *write_offset(Writer *writer, const SyntaxNode *pointer, const Path *array);

/* False if the node has nothing to do with an offset variable. */
bool write_offset_use(Writer *writer, const SyntaxNode *node);
const char *write_offset_type(Resolver *resolver, const SyntaxDecl *variable);

/* ---- lines.c ---- */

/* Adds the #line directives that the finished edits of a file call for. */
void write_line_numbers(Resolver *resolver, const SyntaxFile *file, Edits *edits);

/* ---- write_statements.c ---- */

/* These return false if the node is to be written as any other. */
bool write_declaration(Writer *writer, const SyntaxDecl *first);
bool write_dropped_store(Writer *writer, const SyntaxNode *node);

/* The offsets of parameters, and the casts that keep unread variables quiet. */
void write_preamble(Writer *writer);
void write_unrestricted(Writer *writer, const SyntaxDecl *variable);
bool write_lacks_parameter(const Resolver *resolver, const Version *version, uint32_t position);

#endif
