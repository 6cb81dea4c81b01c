/* Joins the tree to the IR, exactly.
 *
 * The units are compiled once more with a probe around each pointer expression of interest. Each
 * probe becomes an IR_EXPECT of the pointer that nothing uses, so the program means what it did,
 * and the facts about that instruction are the facts about the expression. Analyse this program.
 * Its lines are the source's; its columns count the probes too. */
#ifndef WHITHER_SYNTAX_JOIN_H
#define WHITHER_SYNTAX_JOIN_H

#include "ir/ir.h"
#include "syntax/syntax.h"

typedef struct SyntaxJoin SyntaxJoin;

typedef struct {
    const IrValue *items;
    uint32_t count;
} SyntaxValues;

/* Whether the node is an evaluated pointer value with text of its own, or a macro's parentheses
 * around such text. An array or a function counts through the SYNTAX_IMPLICIT that decays it, and a
 * pointer variable through the one that reads it. These do not: constants such as null, pointers to
 * incomplete types, stringified or pasted arguments, the name of a called function, and the array
 * in `a[i]`. After syntax_join, nor do those whose probes did not compile. */
bool syntax_can_probe(const SyntaxNode *node);

/* Probes those of `nodes` that can be; if `nodes` is null, every one that can be. Calls need not
 * be listed. The caller must have no other threads. `notes` is as for front_load. */
SyntaxJoin *syntax_join(const Syntax *syntax, const SyntaxNodes *nodes, unsigned jobs,
                        GPtrArray *notes, GError **error);
void syntax_join_free(SyntaxJoin *join);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SyntaxJoin, syntax_join_free)

/* The linked program, which the join owns. */
IrProgram *syntax_program(const SyntaxJoin *join);

/* The instructions whose result is the pointer, in the node's own unit, for all the expansions of
 * its text. None if it was not probed, or clang made no code for it. */
SyntaxValues syntax_values(const SyntaxJoin *join, const SyntaxNode *node);

/* The IR_CALLs of a SYNTAX_CALL, also in a macro's body. Where several calls of one function on a
 * line cannot be told apart, as in a macro, each node gets them all. None for a builtin that
 * becomes no call. */
SyntaxValues syntax_calls(const SyntaxJoin *join, const SyntaxNode *call);

/* Of a function, a global or a static local; zero if the program has none. */
IrSymbolId syntax_symbol(const SyntaxJoin *join, const SyntaxDecl *decl);

/* Of a parameter or an automatic local; zero if it has none or cannot be told from another.
 * IrVariable.slot is its memory. */
IrVariableId syntax_variable(const SyntaxJoin *join, const SyntaxDecl *decl);

/* The other way: the definition if there is one, or else some declaration; null if none is known.
 */
const SyntaxDecl *syntax_decl_of_symbol(const SyntaxJoin *join, IrSymbolId symbol);
const SyntaxDecl *syntax_decl_of_variable(const SyntaxJoin *join, IrVariableId variable);

#endif
