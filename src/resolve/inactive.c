/* Finds the values that could differ in a configuration that was not analysed.
 *
 * Code that #if leaves out has no tree, so it is taken to change every variable and member that it
 * names, and to call every function that it names. From there the doubt follows assignments,
 * arguments and results by name, and stores and calls through pointers by type. Code that is dead
 * under a doubtful condition may run after all, and is treated alike, as is active code
 * under an #if. So is an argument that a macro drops. A function that nothing calls may make its
 * stores at any time. */
#include "resolve/state.h"

#include <string.h>

/* A declaration, a Function for its result, a store, or an interned name. */
typedef const void *Key;

typedef struct {
    Resolver *resolver;
    GHashTable *readers; /* Key to a GPtrArray of nodes. */
    GHashTable *marked;  /* Keys. */
    GHashTable *revived; /* Functions and statements. */
    GHashTable *writers; /* Functions whose shared stores are marked. */
    SyntaxNodes waiting, to_revive, to_write;
    KeptReason reason; /* Of the doubt that is being followed. */
} Trace;

static bool has_inactive_text(const SyntaxUnit *unit)
{
    return unit->skipped.count || unit->hidden.count;
}

/* A library's headers are configured as they are, like the system's. */
static bool files_mention(const Resolver *resolver, const SyntaxUnit *unit,
                          const SyntaxRange *ranges, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++) {
        const SyntaxFile *file = ranges[i].file;
        if ((!i || file != ranges[i - 1].file) && file_is_own(resolver, file) &&
            syntax_skipped_mentions(unit, range_between(file, 0, file->size), name))
            return true;
    }
    return false;
}

static bool unit_mentions(const Resolver *resolver, const SyntaxUnit *unit, const char *name)
{
    return has_inactive_text(unit) && syntax_skipped_mentions(unit, (SyntaxRange){0}, name) &&
           (files_mention(resolver, unit, unit->skipped.items, unit->skipped.count, name) ||
            files_mention(resolver, unit, unit->hidden.items, unit->hidden.count, name));
}

static bool program_mentions(Resolver *resolver, const char *name)
{
    gpointer known;
    if (g_hash_table_lookup_extended(resolver->mentioned, name, NULL, &known))
        return known;
    bool found = false;
    VEC_EACH(unit, &resolver->syntax->units)
        found = found || unit_mentions(resolver, *unit, name);
    g_hash_table_insert(resolver->mentioned, (char *)name, GUINT_TO_POINTER(found));
    return found;
}

bool inactive_mentions(Resolver *resolver, const SyntaxDecl *decl)
{
    if (!*decl->name)
        return false;
    if (decl->linkage == SYNTAX_EXTERNAL || decl->kind == SYNTAX_FIELD)
        return program_mentions(resolver, decl->name);
    if (!decl->function)
        return unit_mentions(resolver, decl->unit, decl->name);
    return has_inactive_text(decl->unit) && file_is_own(resolver, decl->function->whole.file) &&
           syntax_skipped_mentions(decl->unit, decl->function->whole, decl->name);
}

static Key key_of(Trace *trace, const SyntaxDecl *decl)
{
    if (decl->kind == SYNTAX_FIELD)
        return resolver_format(trace->resolver, ".%s", decl->name);
    if (decl->linkage == SYNTAX_EXTERNAL)
        return resolver_format(trace->resolver, "%s", decl->name);
    return decl->first;
}

/* Stands for all pointers of this type that a pointer can reach. */
static Key memory_key(Trace *trace, const SyntaxType *type)
{
    while (type && type->kind == SYNTAX_TYPE_ARRAY)
        type = type->base;
    return type_is_pointer(type)
               ? resolver_format(trace->resolver, "*%s", type->unqualified->spelling)
               : NULL;
}

/* The same for integers too, which may be indices. */
static Key stored_key(Trace *trace, const SyntaxType *type)
{
    while (type && type->kind == SYNTAX_TYPE_ARRAY)
        type = type->base;
    return type && type->kind == SYNTAX_TYPE_INTEGER
               ? resolver_format(trace->resolver, "*%s", type->unqualified->spelling)
               : memory_key(trace, type);
}

/* Stands for all functions whose address is taken, of the type that this one leads to. */
static Key callable_key(Trace *trace, const SyntaxType *type)
{
    while (type && (type->kind == SYNTAX_TYPE_ARRAY || type->kind == SYNTAX_TYPE_POINTER))
        type = type->base;
    return type && type->kind == SYNTAX_TYPE_FUNCTION
               ? resolver_format(trace->resolver, "(%s", type->unqualified->spelling)
               : NULL;
}

static void mark_node(Trace *trace, const SyntaxNode *node)
{
    if (g_hash_table_contains(trace->resolver->unsettled, node))
        return;
    g_hash_table_insert(trace->resolver->unsettled, (gpointer)node,
                        GUINT_TO_POINTER(trace->reason));
    vec_push(&trace->waiting, node);
}

static void mark_key(Trace *trace, Key key)
{
    if (!key || !g_hash_table_add(trace->marked, (gpointer)key))
        return;
    const GPtrArray *readers = g_hash_table_lookup(trace->readers, key);
    for (guint i = 0; readers && i < readers->len; i++)
        mark_node(trace, readers->pdata[i]);
}

static void add_reader(Trace *trace, Key key, const SyntaxNode *node)
{
    if (!key)
        return;
    GPtrArray *readers = g_hash_table_lookup(trace->readers, key);
    if (!readers)
        g_hash_table_insert(trace->readers, (gpointer)key, readers = g_ptr_array_new());
    g_ptr_array_add(readers, (gpointer)node);
}

/* The variable or member that an lvalue is, or is an element of. */
static const SyntaxDecl *named_by(const SyntaxNode *lvalue)
{
    lvalue = syntax_strip(lvalue);
    while (lvalue->kind == SYNTAX_SUBSCRIPT && syntax_pointer_of(lvalue) &&
           !node_access_pointer(lvalue))
        lvalue = syntax_strip(syntax_pointer_of(lvalue));
    return lvalue->kind == SYNTAX_NAME || lvalue->kind == SYNTAX_MEMBER ? lvalue->decl : NULL;
}

static void mark_store(Trace *trace, const SyntaxNode *lvalue)
{
    const SyntaxDecl *decl = named_by(lvalue);
    mark_key(trace, decl ? key_of(trace, decl) : stored_key(trace, lvalue->type));
    for (uint32_t i = 0; i < lvalue->type->member_count; i++)
        mark_key(trace, key_of(trace, lvalue->type->members[i]));
}

static void mark_parameter(Trace *trace, const Function *callee, uint32_t position)
{
    if (callee && position < callee->decl->parameter_count)
        mark_key(trace, callee->decl->parameters[position]->first);
}

/* The Functions that the analysis saw it enter, or the one that it names. */
static GPtrArray *callees_of(Resolver *resolver, const SyntaxNode *call)
{
    GPtrArray *found = g_ptr_array_new();
    const Function *named = function_of(resolver, syntax_callee(call));
    if (named)
        g_ptr_array_add(found, (gpointer)named);
    SyntaxValues values = syntax_calls(resolver->join, call);
    for (uint32_t i = 0; !syntax_callee(call) && i < values.count; i++) {
        const TargetSet *callees = facts_callees(resolver->facts, (Point){.inst = values.items[i]});
        for (uint32_t j = 0; j < callees->count; j++) {
            const Object *object = facts_object(resolver->facts, target_set_at(callees, j).object);
            IrFunctionId body = ir_symbol(resolver->program, object->symbol)->function;
            if (resolver->by_body[body])
                g_ptr_array_add(found, (gpointer)resolver->by_body[body]);
        }
    }
    return found;
}

static void mark_argument(Trace *trace, const SyntaxNode *call, uint32_t position)
{
    g_autoptr(GPtrArray) callees = callees_of(trace->resolver, call);
    for (guint i = 0; i < callees->len; i++)
        mark_parameter(trace, callees->pdata[i], position);
}

/* It may be called at other times, with other arguments. */
static void revive_function(Trace *trace, const Function *function)
{
    if (!function || !g_hash_table_add(trace->revived, (gpointer)function))
        return;
    vec_push(&trace->to_revive, function->decl->body);
}

static void call_unseen(Trace *trace, const Function *function)
{
    revive_function(trace, function);
    for (uint32_t i = 0; function && i < function->decl->parameter_count; i++)
        mark_parameter(trace, function, i);
}

/* At another time, a pointer may hold any function of its type. */
static void revive_callees(Trace *trace, const SyntaxNode *call)
{
    g_autoptr(GPtrArray) callees = callees_of(trace->resolver, call);
    for (guint i = 0; i < callees->len; i++)
        revive_function(trace, callees->pdata[i]);
    if (!syntax_callee(call))
        mark_key(trace, callable_key(trace, call->children[0]->type));
}

/* Whether it is an automatic variable or a part of one. */
static bool is_local(const SyntaxNode *lvalue)
{
    lvalue = syntax_strip(lvalue);
    if (lvalue->kind == SYNTAX_MEMBER && lvalue->op == SYNTAX_DOT)
        return is_local(lvalue->children[0]);
    if (lvalue->kind == SYNTAX_SUBSCRIPT && syntax_pointer_of(lvalue) &&
        !node_access_pointer(lvalue))
        return is_local(syntax_pointer_of(lvalue));
    const SyntaxDecl *variable = node_variable(lvalue);
    return variable && decl_is_automatic(variable);
}

/* A function without a body may write the `x` of an argument `&x`. */
static void mark_lent(Trace *trace, const SyntaxNode *call, bool locals)
{
    if (function_of(trace->resolver, syntax_callee(call)))
        return;
    for (uint32_t i = 1; i < call->child_count; i++) {
        const SyntaxNode *argument = syntax_strip(call->children[i]);
        while (argument->kind == SYNTAX_CAST)
            argument = syntax_strip(argument->children[0]);
        if (argument->op == SYNTAX_ADDRESS && (locals || !is_local(argument->children[0])))
            mark_store(trace, argument->children[0]);
    }
}

static bool is_dead(const Trace *trace, SyntaxValues values)
{
    for (uint32_t i = 0; i < values.count; i++)
        if (facts_reachable(trace->resolver->facts, values.items[i]))
            return false;
    return true;
}

/* Only a probe shows that a value is computed, and only pointers have one. */
static bool may_be_dead(const Trace *trace, const SyntaxNode *value)
{
    return !syntax_can_probe(value) || is_dead(trace, syntax_values(trace->resolver->join, value));
}

static bool reads_shared_state(const SyntaxNode *node)
{
    const SyntaxDecl *variable = node->kind == SYNTAX_NAME ? node_variable(node) : NULL;
    if (variable ? decl_is_automatic(variable) : !syntax_pointer_of(node))
        return false;
    return node_use(node) == USE_READ && !(node->type->qualifiers & SYNTAX_CONST);
}

/* With `anytime`, live code too may run where the analysis saw it not. */
static void revive(Trace *trace, const SyntaxNode *node, bool anytime)
{
    const SyntaxJoin *join = trace->resolver->join;
    if (!anytime && !g_hash_table_add(trace->revived, (gpointer)node))
        return;
    if (node_is_store(node)) {
        const SyntaxNode *value =
            node->kind == SYNTAX_ASSIGN && !node->op ? node->children[1] : node;
        if ((anytime && !is_local(node->children[0])) || may_be_dead(trace, value))
            mark_store(trace, node->children[0]);
    } else if (anytime && reads_shared_state(node)) {
        mark_node(trace, node);
    } else if (node->kind == SYNTAX_RETURN && node->child_count) {
        if (may_be_dead(trace, node->children[0]))
            mark_key(trace, function_of(trace->resolver, node->function));
    } else if (node->kind == SYNTAX_CALL) {
        bool dead = is_dead(trace, syntax_calls(join, node));
        if (dead || anytime) {
            revive_callees(trace, node);
            mark_lent(trace, node, dead);
        }
        for (uint32_t i = 1; dead && i < node->child_count; i++)
            mark_argument(trace, node, i - 1);
    }
    for (uint32_t i = 0; i < node->child_count; i++)
        revive(trace, node->children[i], anytime);
}

static void spread_to_call(Trace *trace, const SyntaxNode *call, const SyntaxNode *node)
{
    bool is_callee = call->children[0] == node;
    if (is_callee)
        revive_callees(trace, call);
    for (uint32_t i = 1; i < call->child_count; i++)
        if (is_callee || call->children[i] == node)
            mark_argument(trace, call, i - 1);
}

static bool names_function(const SyntaxNode *node)
{
    return node->kind == SYNTAX_NAME && node->decl && node->decl->kind == SYNTAX_FUNCTION;
}

static void spread(Trace *trace, const SyntaxNode *node)
{
    const SyntaxNode *parent = node->parent;
    if (names_function(node)) {
        call_unseen(trace, function_of(trace->resolver, node->decl));
        mark_key(trace, function_of(trace->resolver, node->decl));
    }
    if (type_is_pointer(node->type))
        mark_key(trace, memory_key(trace, node->type->base));
    if (!parent || node_is_discarded(node))
        return;
    if (parent->kind == SYNTAX_DECLARATOR) {
        if (parent->decl && parent->decl->initializer == node)
            mark_key(trace, key_of(trace, parent->decl));
    } else if (parent->kind == SYNTAX_RETURN) {
        mark_key(trace, function_of(trace->resolver, parent->function));
    } else if (!syntax_is_expression(parent)) {
        /* A branch that leaves early decides about the rest of the function too. */
        if (parent->function)
            revive(trace, parent->function->body, false);
    } else {
        if (parent->kind == SYNTAX_CALL)
            spread_to_call(trace, parent, node);
        if (parent->kind == SYNTAX_ASSIGN) {
            if (parent->children[0] == node && !parent->op && node_variable(node))
                return;
            mark_store(trace, parent->children[0]);
            mark_key(trace, parent);
        }
        if (parent->op == SYNTAX_AND || parent->op == SYNTAX_OR ||
            parent->kind == SYNTAX_CONDITIONAL)
            revive(trace, parent, false);
        mark_node(trace, parent);
    }
}

/* Whether the node comes from a macro that inactive code defines or uses. */
static bool is_from_unsettled_macro(Trace *trace, const SyntaxNode *node)
{
    const SyntaxFile *file = node->range.file;
    if (node->child_count || !syntax_is_expression(node) || !file || !file->bytes)
        return false;
    SyntaxRange token = syntax_token(file, node->range.begin);
    const char *text = file->bytes + token.begin;
    if ((!g_ascii_isalpha(*text) && *text != '_') || range_is(token, "NULL") ||
        (node->decl && range_is(token, node->decl->name)))
        return false;
    const char *name = resolver_format(trace->resolver, "%.*s", token.end - token.begin, text);
    return unit_mentions(trace->resolver, node->unit, name);
}

static bool is_simple_statement(const SyntaxNode *node)
{
    return syntax_is_expression(node) && node->origin == SYNTAX_WRITTEN;
}

/* The store in the statement just above, if it alone gives this read of a pointer its value. */
static const SyntaxNode *store_above(Trace *trace, const SyntaxNode *name)
{
    const SyntaxDecl *variable = node_variable(name);
    const SyntaxNode *statement = name;
    while (statement->parent && syntax_is_expression(statement->parent))
        statement = statement->parent;
    const SyntaxNode *block = statement->parent;
    if (!variable || !type_is_pointer(variable->type) || !decl_is_automatic(variable) || !block ||
        block->kind != SYNTAX_BLOCK || !is_simple_statement(statement))
        return NULL;
    const SyntaxNode *above = NULL;
    for (uint32_t i = 0; block->children[i] != statement; i++)
        above = block->children[i];
    if (!above || !is_simple_statement(above) || above->kind != SYNTAX_ASSIGN || above->op ||
        node_variable(above->children[0]) != variable ||
        above->range.file != statement->range.file ||
        range_has_directive(
            range_between(above->range.file, above->range.begin, statement->range.end)) ||
        decl_is_address_taken(variable) || inactive_mentions(trace->resolver, variable))
        return NULL;
    VEC_EACH(use, &variable->uses)
        if (syntax_contains(statement->range, (*use)->range) && node_use(*use) != USE_READ)
            return NULL;
    return above;
}

static void index_call(Trace *trace, const SyntaxNode *call)
{
    g_autoptr(GPtrArray) callees = callees_of(trace->resolver, call);
    for (guint i = 0; i < callees->len; i++)
        add_reader(trace, callees->pdata[i], call);
}

static bool is_called_by_name(const SyntaxNode *name)
{
    const SyntaxNode *user = name->parent;
    while (user && (user->kind == SYNTAX_IMPLICIT || user->kind == SYNTAX_PAREN))
        user = user->parent;
    return user && user->kind == SYNTAX_CALL && syntax_strip(user->children[0]) == name;
}

static void index_node(Trace *trace, const SyntaxNode *node)
{
    bool named = (node->kind == SYNTAX_NAME || node->kind == SYNTAX_MEMBER) && node->decl &&
                 node->decl->kind != SYNTAX_FUNCTION;
    const SyntaxNode *store = node->kind == SYNTAX_NAME ? store_above(trace, node) : NULL;
    if (store)
        add_reader(trace, store, node);
    else if (node->kind == SYNTAX_CALL)
        index_call(trace, node);
    else if (names_function(node) && !is_called_by_name(node))
        add_reader(trace, callable_key(trace, node->type), node);
    else if (named && (node_use(node) != USE_ADDRESS || memory_key(trace, node->type)))
        add_reader(trace, key_of(trace, node->decl), node);
    else if (!named && node_access_pointer(node))
        add_reader(trace, stored_key(trace, node->type), node);
}

/* A variable whose address is taken changes with the memory of its type. */
static bool mark_aliases(Trace *trace, const SyntaxNodes *addresses)
{
    VEC_EACH(node, addresses)
        if (g_hash_table_contains(trace->marked, stored_key(trace, (*node)->type)))
            mark_key(trace, key_of(trace, (*node)->decl));
    return trace->waiting.count;
}

/* Another configuration may lack what stands under an #if, even one without #else. */
static void seed_optional(Trace *trace, const SyntaxNode *node, int depth)
{
    if (depth > 0 && node_is_store(node)) {
        mark_store(trace, node->children[0]);
    } else if (depth > 0 && node->kind == SYNTAX_CALL) {
        revive_callees(trace, node);
        mark_lent(trace, node, true);
    } else if (depth > 0 && node->kind >= SYNTAX_GOTO && node->kind <= SYNTAX_RETURN) {
        revive(trace, node->function->body, false);
    } else if (depth <= 0 && (!node->range.file || !node->range.file->bytes ||
                              !range_has_directive(node->range))) {
        return;
    }
    uint32_t done = node->range.begin;
    for (uint32_t i = 0; i < node->child_count; i++) {
        SyntaxRange range = node->children[i]->range;
        if (range.file && range.file == node->range.file && range.begin > done) {
            depth += range_nesting(range_between(range.file, done, range.begin));
            done = range.begin;
        }
        seed_optional(trace, node->children[i], depth);
    }
}

static void mark_shared_stores(Trace *trace, const SyntaxNode *node)
{
    if (node_is_store(node) && !is_local(node->children[0]))
        mark_store(trace, node->children[0]);
    if (node->kind == SYNTAX_CALL) {
        const Function *callee = function_of(trace->resolver, syntax_callee(node));
        if (callee && g_hash_table_add(trace->writers, (gpointer)callee))
            vec_push(&trace->to_write, callee->decl->body);
        if (!syntax_callee(node))
            revive_callees(trace, node);
        mark_lent(trace, node, false);
    }
    for (uint32_t i = 0; i < node->child_count; i++)
        mark_shared_stores(trace, node->children[i]);
}

/* Nothing here calls it, but a vector table or another program may. So its callees stay general,
 * and what it or they store may change at any time. */
static void seed_uncalled(Trace *trace, const Function *function)
{
    Resolver *resolver = trace->resolver;
    if (!function ||
        (function->body && facts_function_reachable(resolver->facts, function->body)) ||
        !g_hash_table_add(trace->revived, (gpointer)function->decl))
        return;
    vec_push(&trace->to_write, function->decl->body);
    while (trace->to_write.count)
        mark_shared_stores(trace, vec_pop(&trace->to_write));
    VEC_EACH(call, &function->calls) {
        for (uint32_t i = 1; i < (*call)->child_count; i++)
            mark_argument(trace, *call, i - 1);
        seed_uncalled(trace, function_of(resolver, syntax_callee(*call)));
    }
}

static void seed(Trace *trace, const SyntaxUnit *unit)
{
    Resolver *resolver = trace->resolver;
    VEC_EACH(at, &unit->decls) {
        const SyntaxDecl *decl = *at;
        const Function *function = decl->body ? function_of(resolver, decl) : NULL;
        if (decl->kind != SYNTAX_FUNCTION && decl->kind != SYNTAX_TYPEDEF &&
            g_hash_table_contains(trace->readers, callable_key(trace, decl->type)) &&
            inactive_mentions(resolver, decl))
            mark_key(trace, callable_key(trace, decl->type));
        if (!function && (decl->kind == SYNTAX_FUNCTION || decl->kind == SYNTAX_TYPEDEF ||
                          !g_hash_table_contains(trace->readers, key_of(trace, decl))))
            continue;
        if (function && file_is_own(resolver, decl->body->range.file))
            seed_optional(trace, decl->body, 0);
        if (function && decl->linkage == SYNTAX_EXTERNAL)
            seed_uncalled(trace, function);
        VEC_EACH(range, &unit->skipped)
            if (function && syntax_contains(decl->whole, *range) &&
                file_is_own(resolver, range->file)) {
                mark_key(trace, function);
                revive(trace, decl->body, false);
            }
        if (!inactive_mentions(resolver, decl))
            continue;
        mark_key(trace, function ? (Key)function : key_of(trace, decl));
        call_unseen(trace, function);
    }
    for (uint32_t i = 0; unit->skipped.count && i < unit->nodes.count; i++)
        if (is_from_unsettled_macro(trace, unit->nodes.items[i]))
            mark_node(trace, unit->nodes.items[i]);
}

/* An argument that another compiler may evaluate differently casts the same doubt. */
static void seed_open_order(Trace *trace)
{
    trace->reason = KEPT_OPEN_ORDER;
    VEC_EACH(unit, &trace->resolver->syntax->units)
        VEC_EACH(node, &(*unit)->nodes)
            if (order_unsettles(trace->resolver, *node))
                mark_node(trace, *node);
}

static void follow(Trace *trace, const SyntaxNodes *addresses)
{
    while (trace->waiting.count || trace->to_revive.count || mark_aliases(trace, addresses))
        if (trace->waiting.count)
            spread(trace, vec_pop(&trace->waiting));
        else
            revive(trace, vec_pop(&trace->to_revive), true);
}

void inactive_trace(Resolver *resolver)
{
    g_autoptr(GHashTable) readers =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) marked = pointer_table_new();
    g_autoptr(GHashTable) revived = pointer_table_new();
    g_autoptr(GHashTable) writers = pointer_table_new();
    Trace trace = {resolver,
                   readers,
                   marked,
                   .revived = revived,
                   .writers = writers,
                   .reason = KEPT_INACTIVE_CODE};
    SyntaxNodes addresses = {0};
    VEC_EACH(unit, &resolver->syntax->units)
        VEC_EACH(node, &(*unit)->nodes) {
            index_node(&trace, *node);
            if (syntax_is_expression(*node) && (*node)->decl && stored_key(&trace, (*node)->type) &&
                node_use(*node) == USE_ADDRESS)
                vec_push(&addresses, *node);
        }
    VEC_EACH(unit, &resolver->syntax->units)
        seed(&trace, *unit);
    follow(&trace, &addresses);
    seed_open_order(&trace);
    follow(&trace, &addresses);
    vec_free(&addresses);
    vec_free(&trace.waiting);
    vec_free(&trace.to_revive);
    vec_free(&trace.to_write);
}
