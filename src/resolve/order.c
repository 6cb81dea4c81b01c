/* Finds accesses whose meaning depends on an order that C leaves open.
 *
 * In `*p + next()` a compiler may read `p`, and `*p`, before or after the call. The facts follow
 * clang's choice, and others choose differently for `*p` and for a name. Such a program is not
 * portable, but its output must not change. */
#include "resolve/state.h"

typedef struct {
    Resolver *resolver;
    const SyntaxNode *access;
    ObjectId read; /* The target, if the access reads it here. */
} Order;

static bool has_object(const TargetSet *targets, ObjectId object)
{
    for (uint32_t i = 0; i < targets->count; i++)
        if (target_set_at(targets, i).object == object)
            return true;
    return false;
}

static bool is_object_of(const Resolver *resolver, const SyntaxDecl *variable, ObjectId id)
{
    const Object *object = facts_object(resolver->facts, id);
    if (decl_is_automatic(variable))
        return object->kind == OBJECT_STACK && ir_inst(resolver->program, object->site)->detail ==
                                                   syntax_variable(resolver->join, variable);
    return object->kind == OBJECT_GLOBAL &&
           object->symbol == syntax_symbol(resolver->join, variable);
}

/* Whether the operands of the node may read the object. */
static bool operands_read(Resolver *resolver, const SyntaxNode *node, ObjectId object)
{
    for (uint32_t i = 0; i < (node->kind == SYNTAX_CALL ? 1 : node->child_count); i++) {
        const SyntaxNode *child = node->children[i];
        const SyntaxDecl *variable = child->kind == SYNTAX_NAME ? node_variable(child) : NULL;
        if (variable && is_object_of(resolver, variable, object) && node_use(child) != USE_ADDRESS)
            return true;
        const SyntaxNode *pointer = node_access_pointer(child);
        SyntaxValues values = pointer ? syntax_values(resolver->join, pointer) : (SyntaxValues){0};
        for (uint32_t j = 0; j < values.count; j++)
            if (has_object(facts_targets(resolver->facts, values.items[j]), object))
                return true;
        if (operands_read(resolver, child, object))
            return true;
    }
    return false;
}

static bool disturbs(const Order *order, const SyntaxNode *node)
{
    Resolver *resolver = order->resolver;
    if (!(node->flags & SYNTAX_EFFECTS))
        return false;
    SyntaxValues calls =
        node->kind == SYNTAX_CALL ? syntax_calls(resolver->join, node) : (SyntaxValues){0};
    for (uint32_t i = 0; i < calls.count; i++) {
        const TargetSet *written = facts_call_modifies(resolver->facts, calls.items[i]);
        for (uint32_t j = 0; j < written->count; j++) {
            ObjectId object = target_set_at(written, j).object;
            if (object == order->read || operands_read(resolver, order->access, object))
                return true;
        }
    }
    for (uint32_t i = 0; i < node->child_count; i++)
        if (disturbs(order, node->children[i]))
            return true;
    return false;
}

bool order_is_open(Resolver *resolver, const SyntaxNode *access, ObjectId object)
{
    bool is_call = access->kind == SYNTAX_CALL;
    Order order = {resolver, access, !is_call && node_use(access) == USE_READ ? object : 0};
    /* A call around the access is no more ordered against its own neighbours than the access. */
    for (const SyntaxNode *node = is_call ? access->children[0] : access; node->parent;
         node = node->parent) {
        const SyntaxNode *parent = node->parent;
        bool unordered = parent->kind == SYNTAX_CALL || parent->kind == SYNTAX_ASSIGN ||
                         parent->kind == SYNTAX_SUBSCRIPT || parent->kind == SYNTAX_LIST ||
                         (parent->kind == SYNTAX_BINARY && parent->op < SYNTAX_AND);
        for (uint32_t i = 0; unordered && i < parent->child_count; i++)
            if (parent->children[i] != node && disturbs(&order, parent->children[i]))
                return true;
    }
    return false;
}

bool order_unsettles(Resolver *resolver, const SyntaxNode *node)
{
    const SyntaxNode *call = node->parent;
    return call && call->kind == SYNTAX_CALL && call->children[0] != node &&
           node->kind != SYNTAX_CALL && type_is_pointer(node->type) &&
           order_is_open(resolver, node, 0);
}
