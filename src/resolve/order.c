/* Finds reads whose value depends on an order that C leaves open.
 *
 * In `*p + next()` a compiler may read before or after the call, and real ones choose differently
 * for `*p` and for a name. Such a program is not portable, but its output must not change. */
#include "resolve/state.h"

static bool may_write(Resolver *resolver, const SyntaxNode *node, ObjectId object)
{
    if (!(node->flags & SYNTAX_EFFECTS))
        return false;
    SyntaxValues calls =
        node->kind == SYNTAX_CALL ? syntax_calls(resolver->join, node) : (SyntaxValues){0};
    for (uint32_t i = 0; i < calls.count; i++) {
        const TargetSet *written = facts_call_modifies(resolver->facts, calls.items[i]);
        for (uint32_t j = 0; j < written->count; j++)
            if (target_set_at(written, j).object == object)
                return true;
    }
    for (uint32_t i = 0; i < node->child_count; i++)
        if (may_write(resolver, node->children[i], object))
            return true;
    return false;
}

bool order_is_open(Resolver *resolver, const SyntaxNode *access, ObjectId object)
{
    if (access->kind == SYNTAX_CALL || node_use(access) != USE_READ)
        return false;
    /* An argument is read before its own call, wherever that comes. */
    for (const SyntaxNode *node = access;
         node->parent && syntax_is_expression(node->parent) && node->kind != SYNTAX_CALL;
         node = node->parent) {
        const SyntaxNode *parent = node->parent;
        bool unordered = parent->kind == SYNTAX_CALL ||
                         (parent->kind == SYNTAX_BINARY && parent->op < SYNTAX_AND);
        for (uint32_t i = 0; unordered && i < parent->child_count; i++)
            if (parent->children[i] != node && may_write(resolver, parent->children[i], object))
                return true;
    }
    return false;
}
