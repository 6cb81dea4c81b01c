/* Small questions about the shape of a tree. */
#include "syntax/syntax.h"

const SyntaxNode *syntax_strip(const SyntaxNode *node)
{
    while (node->kind == SYNTAX_PAREN || node->kind == SYNTAX_IMPLICIT)
        node = node->children[0];
    return node;
}

const SyntaxNode *syntax_pointer_of(const SyntaxNode *node)
{
    if (node->op == SYNTAX_DEREF || node->op == SYNTAX_ARROW)
        return node->children[0];
    if (node->kind != SYNTAX_SUBSCRIPT)
        return NULL;
    for (uint32_t i = 0; i < node->child_count; i++)
        if (node->children[i]->type->kind == SYNTAX_TYPE_POINTER)
            return node->children[i];
    return NULL; /* An element of a vector. */
}

const SyntaxDecl *syntax_callee(const SyntaxNode *call)
{
    const SyntaxNode *callee = syntax_strip(call->children[0]);
    while (callee->op == SYNTAX_DEREF || callee->op == SYNTAX_ADDRESS)
        callee = syntax_strip(callee->children[0]);
    return callee->kind == SYNTAX_NAME && callee->decl->kind == SYNTAX_FUNCTION ? callee->decl
                                                                                : NULL;
}
