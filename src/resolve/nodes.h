/* What the rewriter asks of the tree alone: how a node is used, and whether its text may change. */
#ifndef WHITHER_RESOLVE_NODES_H
#define WHITHER_RESOLVE_NODES_H

#include "syntax/syntax.h"

typedef enum {
    USE_READ,
    USE_WRITE, /* Also when it is read first, as by `+=`. */
    USE_ADDRESS,
} Use;

/* Whether the bytes are exactly `text`. */
bool range_is(SyntaxRange range, const char *text);
bool range_has_directive(SyntaxRange range);

/* Whether it holds a use of __LINE__, or lies in the arguments of a macro that has one. */
bool range_reads_line(const SyntaxUnit *unit, SyntaxRange range);

/* Likewise for __COUNTER__, whose later values change if the text is dropped or repeated. */
bool range_counts(const SyntaxUnit *unit, SyntaxRange range);

/* Whether every #if in the range ends there, and no other one does. */
bool range_is_balanced(SyntaxRange range);

/* How many more #ifs start in the range than end there. */
int range_nesting(SyntaxRange range);

static inline SyntaxRange range_between(const SyntaxFile *file, uint32_t begin, uint32_t end)
{
    return (SyntaxRange){file, begin, end};
}

/* Whether other text can stand in its place, in every expansion of the macros around it. */
bool node_is_editable(const SyntaxNode *node);

/* Editable, and expanded only once. */
bool node_is_plain(const SyntaxNode *node);

/* A plain SYNTAX_NAME that no macro spells. */
bool node_is_plain_name(const SyntaxNode *node);

/* Whether leaving it out changes nothing. */
bool node_is_pure(const SyntaxNode *node);

/* The nearest node above it that is no parenthesis or implicit conversion. `*child` is the way. */
const SyntaxNode *node_user(const SyntaxNode *node, const SyntaxNode **child);

/* The largest lvalue that is part of this one: `x.a[i]` for `x`. */
const SyntaxNode *node_largest_part(const SyntaxNode *lvalue);
Use node_use(const SyntaxNode *lvalue);

/* An assignment, increment or decrement. */
bool node_is_store(const SyntaxNode *node);
bool node_is_discarded(const SyntaxNode *node);

/* Whether it is plain and stands directly in a block, which can do without it. */
bool node_is_own_statement(const SyntaxNode *node);

/* With its semicolon. */
SyntaxRange node_statement_range(const SyntaxNode *node);

/* The pointer behind `*p`, `p[i]`, `p->m` or `p()`; null for all else, and for parts of arrays. */
const SyntaxNode *node_access_pointer(const SyntaxNode *node);

/* The index of `p[i]`; null for any other node. */
const SyntaxNode *node_index(const SyntaxNode *node);

/* The pointer operand of `p + i`, `i + p`, `p - i` or `&p[i]`, and in `*term` the other. */
const SyntaxNode *node_sum_base(const SyntaxNode *node, const SyntaxNode **term);

/* The variable that the node names, as its first declaration; or null. */
const SyntaxDecl *node_variable(const SyntaxNode *node);
bool node_is_null_constant(const SyntaxNode *node);

/* Whether the text alone shows that the pointer can only be into a local of this very call. */
bool node_points_into_own_frame(const SyntaxNode *pointer);

bool type_is_pointer(const SyntaxType *type);

/* But for qualifiers. The two may come from different units. */
bool type_is_same(const SyntaxType *a, const SyntaxType *b);

/* A parameter, or a local that is neither static nor extern. */
bool decl_is_automatic(const SyntaxDecl *decl);
bool decl_is_address_taken(const SyntaxDecl *decl);

/* Whether the declaration that holds this variable can be taken apart. */
bool decl_is_separable(const SyntaxDecl *decl);
const SyntaxDecl *decl_first_in_group(const SyntaxDecl *decl);

#endif
