/* Chooses the pointer variables that become indices.
 *
 * Every value that such a variable is given lies in one array, and every use of it is text that can
 * be edited. The index is set wherever the pointer was, so jumps need no thought. */
#include "resolve/state.h"

const Offset *offset_of(const Version *version, const SyntaxNode *node)
{
    if (!version || !g_hash_table_size(version->offsets))
        return NULL;
    const SyntaxDecl *variable = node_variable(node_is_store(node) ? node->children[0] : node);
    return variable ? g_hash_table_lookup(version->offsets, variable) : NULL;
}

bool offset_can_express(Resolver *resolver, const Version *version, const SyntaxNode *pointer,
                        const Path *array)
{
    if (!node_is_plain(pointer) || !type_is_pointer(pointer->type))
        return false;
    KeptReason reason;
    const Place *place = plan_place(resolver, version, pointer, &reason);
    if (place && place->kind != PLACE_OBJECT && !place->nullable &&
        path_is_same(&place->path, array))
        return true;
    /* Otherwise it is written as `pointer - array`. */
    const SyntaxType *type = syntax_strip(pointer)->type;
    Aim aim = aim_of(resolver, version, pointer);
    return !aim.reason && !aim.unsettled && !aim.nullable && path_holds(array, aim.target, true) &&
           type->base && type_is_same(type->base, array->type->base) &&
           path_is_visible(resolver, pointer, array);
}

/* The expression that hands the variable's value on: its reading, or the store that sets it. */
static const SyntaxNode *value_of_use(const SyntaxNode *use)
{
    if (node_use(use) == USE_WRITE)
        return node_user(use, NULL);
    while (use->parent->kind == SYNTAX_PAREN)
        use = use->parent;
    return use->parent->kind == SYNTAX_IMPLICIT ? use->parent : use;
}

/* The access that goes through this value, or through a sum that starts with it; or null. */
static const SyntaxNode *access_through(const SyntaxNode *value)
{
    for (;;) {
        const SyntaxNode *child;
        const SyntaxNode *term;
        value = node_user(value, &child);
        if (!value || node_access_pointer(value) == child)
            return value;
        if (value->kind != SYNTAX_BINARY || node_sum_base(value, &term) != child)
            return NULL;
    }
}

/* A test of `&array[i]` for null would draw a warning, and says that the author expects one. */
static bool is_null_test(const SyntaxNode *value)
{
    const SyntaxNode *child;
    const SyntaxNode *user = node_user(value, &child);
    if (user->op == SYNTAX_EQ || user->op == SYNTAX_NE)
        return node_is_null_constant(user->children[user->children[0] == child]);
    if (user->kind == SYNTAX_CONDITIONAL)
        return user->children[0] == child;
    return user->op == SYNTAX_NOT || user->op == SYNTAX_AND || user->op == SYNTAX_OR ||
           (user->kind >= SYNTAX_IF && user->kind <= SYNTAX_FOR) || user->kind == SYNTAX_OTHER ||
           user->kind == SYNTAX_OTHER_STATEMENT;
}

/* Null may be stored, as index zero, since fits_use sees to it that no use can tell. */
static bool fits_value(Resolver *resolver, const Version *version, const SyntaxNode *value,
                       const Path *array)
{
    return node_is_null_constant(value) ? node_is_plain(value)
                                        : offset_can_express(resolver, version, value, array);
}

static bool fits_use(Resolver *resolver, const Version *version, const SyntaxNode *use,
                     const Path *array)
{
    if (!node_is_plain_name(use) || (use->flags & (SYNTAX_UNEVALUATED | SYNTAX_CONSTANT_ONLY)))
        return false;
    const SyntaxNode *value = value_of_use(use);
    bool assigns = value->kind == SYNTAX_ASSIGN;
    if (!node_is_plain(value) || (assigns && !node_is_plain(value->children[1])) ||
        (assigns && !value->op && !fits_value(resolver, version, value->children[1], array)))
        return false;
    if (node_is_discarded(value))
        return true;
    Aim aim = aim_of(resolver, version, value);
    const SyntaxNode *access = access_through(value);
    bool dereferenced = access && node_use(access) != USE_ADDRESS;
    if (aim.exists
            ? aim.reason || !path_holds(array, aim.target, true) || (aim.nullable && !dereferenced)
            : aim.reason == KEPT_MACRO)
        return false;
    return !aim.unsettled && !is_null_test(value) && path_is_visible(resolver, use, array) &&
           (!access || (plan_replaced_range(access).file &&
                        plan_stays_inside(resolver, version, access, array) &&
                        !order_is_open(resolver, access, array->object)));
}

static bool fits_start(Resolver *resolver, const Version *version, const SyntaxDecl *variable,
                       Offset *offset)
{
    const Path *array = &offset->array;
    if (variable->kind == SYNTAX_VARIABLE)
        return decl_is_separable(variable) && node_is_plain(variable->node->parent) &&
               (!variable->initializer ||
                fits_value(resolver, version, variable->initializer, array));
    Aim aim = aim_at_entry(resolver, version, variable);
    if (aim.reason || aim.nullable || !path_holds(array, aim.target, true))
        return false;
    offset->has_start = aim.target.low == aim.target.high;
    if (offset->has_start)
        offset->start = (aim.target.low - array->start) / (int64_t)array->type->base->size;
    return path_is_visible(resolver, variable->function->body, array);
}

static const char *offset_name(Resolver *resolver, const SyntaxDecl *variable)
{
    const char *name = resolver_format(resolver, "%s_off", variable->name);
    for (int number = 2;
         syntax_unit_uses(variable->unit, name) || g_hash_table_contains(resolver->new_names, name);
         number++)
        name = resolver_format(resolver, "%s_off%d", variable->name, number);
    return name;
}

static bool try_offset(Resolver *resolver, Version *version, const SyntaxDecl *variable, Path array)
{
    if (!decl_is_automatic(variable) || !type_is_pointer(variable->type) ||
        variable->has_attributes || !type_is_same(variable->type->base, array.type->base) ||
        g_hash_table_contains(version->offsets, variable) || decl_is_address_taken(variable) ||
        inactive_mentions(resolver, variable))
        return false;
    unsigned qualifiers = variable->type->base->qualifiers;
    if (((array.qualifiers ^ qualifiers) & SYNTAX_VOLATILE) ||
        (array.qualifiers & ~qualifiers & SYNTAX_CONST))
        return false;
    Offset *offset = arena_new(&resolver->arena, Offset, 1);
    *offset = (Offset){array, .name = offset_name(resolver, variable)};
    g_hash_table_insert(version->offsets, (gpointer)variable, offset);
    bool fits = fits_start(resolver, version, variable, offset);
    VEC_EACH(use, &variable->uses)
        fits = fits && fits_use(resolver, version, *use, &array);
    if (!fits)
        g_hash_table_remove(version->offsets, variable);
    return fits;
}

/* The array in which the variable first points, if one of its accesses needs an index. */
static bool wanted_array(Resolver *resolver, const Version *version, const SyntaxDecl *variable,
                         Path *array)
{
    const SyntaxNode *needy = NULL;
    Target lowest = {.low = OFFSET_MAX};
    VEC_EACH(use, &variable->uses) {
        const SyntaxNode *value = node_use(*use) == USE_ADDRESS ? NULL : value_of_use(*use);
        const SyntaxNode *node = value ? access_through(value) : NULL;
        const Access *access = node ? g_hash_table_lookup(version->accesses, node) : NULL;
        if (!access || !access->reachable)
            continue;
        Aim aim = aim_of(resolver, version, value);
        if (aim.reason)
            return false;
        if (aim.target.low <= lowest.low)
            lowest = aim.target;
        if (access->reason == KEPT_OFFSET_VARIES || access->reason == KEPT_SIDE_EFFECTS)
            needy = *use;
    }
    return needy && !path_find_array(resolver, needy, lowest, variable->type->base, array);
}

/* An end pointer follows the cursor that is compared with it. */
static bool add_companions(Resolver *resolver, Version *version, const SyntaxDecl *variable,
                           const Path *array)
{
    bool added = false;
    VEC_EACH(use, &variable->uses) {
        const SyntaxNode *child;
        const SyntaxNode *user = node_user(*use, &child);
        if (user->kind != SYNTAX_BINARY ||
            (user->op != SYNTAX_SUB && (user->op < SYNTAX_LT || user->op > SYNTAX_NE)))
            continue;
        const SyntaxDecl *other = node_variable(user->children[user->children[0] == child]);
        added |= other && try_offset(resolver, version, other, *array);
    }
    return added;
}

/* The start of a `for` has room for one declaration only. */
static bool splits_loop_start(const Version *version, const SyntaxDecl *variable)
{
    if (variable->kind != SYNTAX_VARIABLE || node_is_own_statement(variable->node->parent))
        return false;
    for (const SyntaxDecl *at = decl_first_in_group(variable); at; at = at->next_in_group)
        if (!g_hash_table_contains(version->offsets, at) ||
            at->type->qualifiers != variable->type->qualifiers)
            return true;
    return false;
}

static void choose_except(Resolver *resolver, Version *version, GHashTable *barred)
{
    const SyntaxDecls *variables = &version->function->variables;
    g_hash_table_remove_all(version->offsets);
    VEC_EACH(variable, variables) {
        Path array;
        if (type_is_pointer((*variable)->type) && !g_hash_table_contains(barred, *variable) &&
            wanted_array(resolver, version, *variable, &array))
            try_offset(resolver, version, *variable, array);
    }
    for (bool added = !g_hash_table_size(barred); added;) {
        added = false;
        VEC_EACH(variable, variables) {
            const Offset *offset = g_hash_table_lookup(version->offsets, *variable);
            added |= offset && add_companions(resolver, version, *variable, &offset->array);
        }
    }
}

/* Later choices may rest on earlier ones, so barring a variable means choosing anew. */
void offsets_choose(Resolver *resolver, Version *version)
{
    g_autoptr(GHashTable) barred = pointer_table_new();
    for (bool again = true; again;) {
        choose_except(resolver, version, barred);
        again = false;
        VEC_EACH(variable, &version->function->variables)
            if (g_hash_table_contains(version->offsets, *variable) &&
                splits_loop_start(version, *variable))
                again |= g_hash_table_add(barred, (gpointer)*variable);
    }
}
