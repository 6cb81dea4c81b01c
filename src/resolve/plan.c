/* Decides what each access of one version becomes.
 *
 * A null pointer does not stop a read or a write from being resolved, since that run would have
 * ended there. It does where only an address is computed. */
#include "resolve/state.h"

Version *version_new(Function *function)
{
    Version *version = g_new0(Version, 1);
    version->function = function;
    version->name = function->decl->name;
    version->accesses = pointer_table_new();
    version->offsets = pointer_table_new();
    version->callees = pointer_table_new();
    usage_init(&version->usage);
    return version;
}

void version_free(Version *version)
{
    if (!version)
        return;
    g_hash_table_unref(version->accesses);
    g_hash_table_unref(version->offsets);
    g_hash_table_unref(version->callees);
    usage_clear(&version->usage);
    vec_free(&version->contexts);
    vec_free(&version->sites);
    vec_free(&version->silenced);
    g_free(version);
}

static const Place *keep_place(Resolver *resolver, Place place)
{
    return arena_copy(&resolver->arena, &place, sizeof place);
}

static bool is_literal(const SyntaxNode *node)
{
    return (node->flags & SYNTAX_HAS_VALUE) && syntax_strip(node)->kind == SYNTAX_LITERAL &&
           g_ascii_isdigit(node->range.file->bytes[node->range.begin]);
}

/* Named constants stay in the text; digits are added up. */
static const Place *add_term(Resolver *resolver, const Place *base, const SyntaxNode *term,
                             bool negative)
{
    if (!node_is_editable(term))
        return NULL;
    const SyntaxNode *negated = term->op == SYNTAX_MINUS ? term->children[0] : NULL;
    if (negated && term->type->is_signed && node_is_editable(negated) && is_literal(negated))
        return add_term(resolver, base, negated, !negative);
    if (is_literal(term) && !term->value)
        return base;
    if (base->kind == PLACE_OBJECT)
        return NULL;
    Place sum = *base;
    if (base->kind == PLACE_ELEMENT && is_literal(term) && term->value > 0 &&
        term->value <= INT32_MAX) {
        sum.constant += negative ? -term->value : term->value;
    } else {
        sum.kind = PLACE_SUM;
        sum.base = base;
        sum.node = term;
        sum.negative = negative;
    }
    return keep_place(resolver, sum);
}

static const Place *exact_place(Resolver *resolver, const Version *version,
                                const SyntaxNode *pointer, KeptReason *reason)
{
    Aim aim = aim_of(resolver, version, pointer);
    *reason = aim.reason;
    if (aim.reason)
        return NULL;
    Place place;
    bool exact = aim.target.low == aim.target.high;
    *reason = path_find(resolver, pointer, aim.target.object, exact ? aim.target.low : 0,
                        pointer->type->base, &place);
    if (!exact && (!*reason || *reason == KEPT_TYPE_DIFFERS))
        *reason = KEPT_OFFSET_VARIES;
    if (!*reason && !node_is_pure(pointer))
        *reason = KEPT_SIDE_EFFECTS;
    if (aim.unsettled && (!*reason || *reason == KEPT_OFFSET_VARIES))
        *reason = aim.unsettled;
    place.nullable = aim.nullable;
    return *reason ? NULL : keep_place(resolver, place);
}

/* The `a` of `&a[i]` has no probe, but the address that starts from it tells its object. */
static const Place *named_array(Resolver *resolver, const Version *version, const SyntaxNode *sum,
                                const SyntaxNode *array)
{
    const SyntaxDecl *variable = node_variable(array);
    if (!variable || variable->type->kind != SYNTAX_TYPE_ARRAY ||
        !node_is_plain_name(syntax_strip(array)))
        return NULL;
    ObjectId object = aim_of(resolver, version, sum).target.object;
    Place place;
    if (!object || path_find(resolver, array, object, 0, array->type->base, &place))
        return NULL;
    bool same = place.path.root->first == variable && !*place.path.suffix;
    return same && place.kind == PLACE_ELEMENT ? keep_place(resolver, place) : NULL;
}

const Place *plan_place(Resolver *resolver, const Version *version, const SyntaxNode *pointer,
                        KeptReason *reason)
{
    *reason = KEPT_MACRO;
    if (!type_is_pointer(pointer->type) || !node_is_editable(pointer))
        return NULL;
    const SyntaxNode *inner = syntax_strip(pointer);
    const SyntaxType *element = pointer->type->base;
    bool same_type = inner->type->base && type_is_same(inner->type->base, element) &&
                     !((inner->type->base->qualifiers ^ element->qualifiers) & SYNTAX_VOLATILE);
    const Offset *offset = same_type ? offset_of(version, inner) : NULL;
    if (offset)
        return keep_place(resolver,
                          (Place){PLACE_OFFSET, offset->array, .has_offset = true, .node = inner});
    const SyntaxNode *term;
    const SyntaxNode *from = same_type ? node_sum_base(inner, &term) : NULL;
    const Place *base = from ? plan_place(resolver, version, from, reason) : NULL;
    if (from && !base)
        base = named_array(resolver, version, pointer, from);
    const Place *sum = base ? add_term(resolver, base, term, inner->op == SYNTAX_SUB) : NULL;
    return sum ? sum : exact_place(resolver, version, pointer, reason);
}

static int64_t shifted(int64_t offset, int64_t bytes)
{
    int64_t sum;
    return __builtin_add_overflow(offset, bytes, &sum) ? offset : sum;
}

bool plan_stays_inside(Resolver *resolver, const Version *version, const SyntaxNode *access,
                       const Path *array)
{
    if (!*array->suffix)
        return true;
    const SyntaxNode *pointer = node_access_pointer(access);
    const SyntaxNode *index = node_index(access);
    bool constant = !index || ((index->flags & SYNTAX_HAS_VALUE) && ABS(index->value) < INT32_MAX);
    Aim aim =
        constant ? aim_of(resolver, version, pointer) : aim_of_element(resolver, version, pointer);
    if (index && constant) {
        int64_t bytes = index->value * (int64_t)array->type->base->size;
        aim.target.low = shifted(aim.target.low, bytes);
        aim.target.high = shifted(aim.target.high, bytes);
    }
    if (aim.reason)
        return !aim.exists;
    return path_holds(array, aim.target, node_use(access) == USE_ADDRESS && index);
}

SyntaxRange plan_replaced_range(const SyntaxNode *access)
{
    const SyntaxNode *pointer = node_access_pointer(access);
    const SyntaxNode *written = access->kind == SYNTAX_CALL ? access->children[0] : access;
    while (written->kind == SYNTAX_MEMBER && !*written->decl->name && written->parent)
        written = written->parent;
    if (!node_is_editable(written) || !node_is_editable(pointer))
        return (SyntaxRange){0};
    SyntaxRange range = written->range;
    const char *bytes = range.file->bytes;
    bool is_written = true;
    if (access->op == SYNTAX_ARROW) {
        uint32_t arrow = syntax_token(range.file, pointer->range.end).begin;
        is_written = arrow < range.end && bytes[arrow] == '-' && bytes[arrow + 1] == '>';
        range.end = arrow + 2;
    } else if (access->kind != SYNTAX_CALL) {
        is_written = node_index(access) ? bytes[range.end - 1] == ']' : bytes[range.begin] == '*';
    }
    return is_written ? range : (SyntaxRange){0};
}

/* All expansions of the text share their facts, so they agree if they have the same types. */
static bool expansions_agree(const SyntaxNode *access)
{
    for (const SyntaxNode *twin = access->twin; twin && twin != access; twin = twin->twin)
        if (twin->type != access->type || twin->kind != access->kind ||
            (twin->flags & (SYNTAX_UNEVALUATED | SYNTAX_CONSTANT_ONLY)) ||
            twin->function != access->function)
            return false;
    return true;
}

static KeptReason check_use(Resolver *resolver, const SyntaxNode *access, const Place *place)
{
    const SyntaxType *wanted = node_access_pointer(access)->type->base;
    Use use = access->kind == SYNTAX_CALL ? USE_READ : node_use(access);
    if (use != USE_READ && (place->path.qualifiers & ~wanted->qualifiers & SYNTAX_CONST))
        return KEPT_TYPE_DIFFERS;
    if (use == USE_ADDRESS && place->nullable)
        return KEPT_SEVERAL_TARGETS;
    uint64_t count = place->path.type->count;
    if (place->kind == PLACE_ELEMENT &&
        (place->constant < 0 || (count && (uint64_t)place->constant >= count)))
        return KEPT_NO_TARGET;
    return order_is_open(resolver, access, place->path.object) ? KEPT_OPEN_ORDER : KEPT_NOT;
}

static KeptReason find_place(Resolver *resolver, const Version *version, const SyntaxNode *access,
                             const Place **found)
{
    if (!plan_replaced_range(access).file || !expansions_agree(access))
        return KEPT_MACRO;
    KeptReason reason;
    const Place *place = plan_place(resolver, version, node_access_pointer(access), &reason);
    if (!place)
        return reason;
    if (node_index(access))
        place = add_term(resolver, place, node_index(access), false);
    if (!place || (place->kind != PLACE_OBJECT &&
                   !plan_stays_inside(resolver, version, access, &place->path)))
        return KEPT_OFFSET_VARIES;
    const SyntaxNode *twin = access;
    do {
        reason = check_use(resolver, twin, place);
        twin = twin->twin;
    } while (!reason && twin && twin != access);
    *found = reason ? NULL : place;
    return reason;
}

const SyntaxNode *plan_dispatched(const SyntaxNode *access)
{
    if (access->kind == SYNTAX_CALL)
        return access;
    const SyntaxNode *part = node_largest_part(access);
    return node_use(access) == USE_WRITE ? node_user(part, NULL) : part;
}

static bool is_pointer_test(const SyntaxNode *node)
{
    return node->op == SYNTAX_EQ && type_is_pointer(node->children[0]->type);
}

/* Each copy of a block would have its own statics and labels, and tests within tests multiply. */
static bool can_repeat_operands(Resolver *resolver, const Version *version, const SyntaxNode *node)
{
    for (uint32_t i = 0; i < node->child_count; i++) {
        const SyntaxNode *child = node->children[i];
        const SyntaxNode *callee = child->kind == SYNTAX_CALL ? node_access_pointer(child) : NULL;
        KeptReason reason;
        if (child->kind == SYNTAX_STATEMENT_VALUE ||
            (callee && !plan_place(resolver, version, callee, &reason)) ||
            (child->kind == SYNTAX_CONDITIONAL && !node_is_pure(child) &&
             is_pointer_test(syntax_strip(child->children[0]))) ||
            !can_repeat_operands(resolver, version, child))
            return false;
    }
    return true;
}

/* The test comes first, so nothing else in the expression may be able to change the pointer. */
static bool can_dispatch(const SyntaxNode *access)
{
    const SyntaxNode *whole = plan_dispatched(access);
    if (node_index(access) || !node_is_plain(whole) || range_counts(whole->unit, whole->range) ||
        !node_is_pure(node_access_pointer(access)))
        return false;
    if (access->kind == SYNTAX_CALL)
        return true;
    for (uint32_t i = 0; i < whole->child_count; i++)
        if (!node_is_pure(whole->children[i]))
            return false;
    return node_use(access) != USE_ADDRESS;
}

static void try_dispatch(Resolver *resolver, const Version *version, const SyntaxNode *node,
                         Access *access)
{
    const SyntaxNode *pointer = node_access_pointer(node);
    Target targets[MAX_CHOICES];
    Path paths[MAX_CHOICES];
    if (!can_dispatch(node) || !can_repeat_operands(resolver, version, plan_dispatched(node)))
        return;
    uint32_t count = aim_choices(resolver, version, pointer, targets);
    for (uint32_t i = 0; i < count; i++) {
        Place place = {0};
        if (path_find(resolver, pointer, targets[i].object, targets[i].low, pointer->type->base,
                      &place) ||
            check_use(resolver, node, &place))
            return;
        paths[i] = path_of_place(resolver, &place);
    }
    if (count > 1)
        *access = (Access){access->reachable, KEPT_NOT, NULL,
                           arena_copy(&resolver->arena, paths, sizeof paths), count};
}

static const char *operand_text(Resolver *resolver, const Version *version, const SyntaxNode *node);

static const char *place_text(Resolver *resolver, const Version *version, const Place *place)
{
    if (place->kind <= PLACE_ELEMENT) {
        Path path = path_of_place(resolver, place);
        return resolver_format(resolver, "%s%s", path.root->name, path.suffix);
    }
    bool from_start = place->kind == PLACE_SUM && !place->negative &&
                      place->base->kind == PLACE_ELEMENT && !place->base->constant;
    const char *base =
        from_start || place->kind != PLACE_SUM ? "" : place_text(resolver, version, place->base);
    return resolver_format(resolver, "%s%s[%s%s%s]", place->path.root->name, place->path.suffix,
                           base, place->negative ? "-" : "",
                           operand_text(resolver, version, place->node));
}

/* A text that is the same for operands that will read the same. */
static const char *operand_text(Resolver *resolver, const Version *version, const SyntaxNode *node)
{
    node = syntax_strip(node);
    const Access *access = g_hash_table_lookup(version->accesses, node);
    if (access && access->place && node->kind != SYNTAX_CALL) {
        bool arrow = node->op == SYNTAX_ARROW;
        return resolver_format(resolver, "%s%s%s", place_text(resolver, version, access->place),
                               arrow ? "." : "", arrow ? node->decl->name : "");
    }
    if (node->flags & SYNTAX_HAS_VALUE)
        return resolver_format(resolver, "%" G_GINT64_FORMAT, node->value);
    if (node->kind == SYNTAX_NAME)
        return resolver_format(resolver, "%s", node->decl->name);
    if (node->kind != SYNTAX_MEMBER && node->kind != SYNTAX_SUBSCRIPT &&
        node->kind != SYNTAX_BINARY && node->kind != SYNTAX_UNARY)
        return resolver_format(resolver, "#%u", node->index);
    const char *first = operand_text(resolver, version, node->children[0]);
    if (node->kind == SYNTAX_MEMBER)
        return resolver_format(resolver, "%s%s%s", first, node->op == SYNTAX_DOT ? "." : "->",
                               node->decl->name);
    const char *second =
        node->child_count > 1 ? operand_text(resolver, version, node->children[1]) : "";
    return node->kind == SYNTAX_SUBSCRIPT
               ? resolver_format(resolver, "%s[%s]", first, second)
               : resolver_format(resolver, "(%s #%d %s)", first, node->op, second);
}

static bool is_comparison(const SyntaxNode *node)
{
    return node->kind == SYNTAX_BINARY && node->op >= SYNTAX_LT && node->op <= SYNTAX_NE;
}

/* Compilers warn of `x == x`, `x + 1 == x + 1` and `x = x`. */
static bool meets_itself(Resolver *resolver, const Version *version, const SyntaxNode *access)
{
    const SyntaxNode *user = node_user(node_largest_part(access), NULL);
    bool assigned = user && user->kind == SYNTAX_ASSIGN && !user->op;
    while (user && !is_comparison(user) &&
           (user->kind == SYNTAX_BINARY || user->kind == SYNTAX_UNARY))
        user = node_user(user, NULL);
    if (access->kind == SYNTAX_CALL || !user || !(assigned || is_comparison(user)))
        return false;
    const char *left = operand_text(resolver, version, user->children[0]);
    return left == operand_text(resolver, version, user->children[1]);
}

static void plan_accesses(Resolver *resolver, Version *version)
{
    const Function *function = version->function;
    VEC_EACH(node, &function->accesses) {
        Access *access = arena_new(&resolver->arena, Access, 1);
        access->reachable = aim_is_reached(resolver, version, *node);
        access->reason = function->locked ? function->locked
                                          : find_place(resolver, version, *node, &access->place);
        if (access->reason == KEPT_SEVERAL_TARGETS && resolver->options->dispatch)
            try_dispatch(resolver, version, *node, access);
        g_hash_table_insert(version->accesses, (gpointer)*node, access);
    }
    VEC_EACH(node, &function->accesses) {
        Access *access = g_hash_table_lookup(version->accesses, *node);
        if (access->place && !access->place->has_offset && meets_itself(resolver, version, *node))
            *access = (Access){access->reachable, .reason = KEPT_ITSELF};
    }
}

void plan_version(Resolver *resolver, Version *version)
{
    const Function *function = version->function;
    if (!function->chosen || !function->body ||
        !facts_function_reachable(resolver->facts, function->body))
        return;
    plan_accesses(resolver, version);
    if (!function->locked)
        offsets_choose(resolver, version);
    if (g_hash_table_size(version->offsets))
        plan_accesses(resolver, version);
}
