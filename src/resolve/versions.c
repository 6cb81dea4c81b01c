/* Groups the contexts of each function into versions.
 *
 * Groups only ever merge. A call in one text names one callee, so when two groups merge, so do
 * those that each of their calls leads to. Contexts whose caller cannot be edited merge into the
 * version that keeps the name. Beyond that, groups merge when they want the same text. */
#include "resolve/state.h"

enum {
    MAX_GROUPS = 128, /* Of one function, that are planned one by one. */
    MAX_TRIAL = 512,  /* Pairs of groups that are compared to decide one merge. */
};

/* What a group wants of an access; any other number stands for a target. */
enum {
    WISH_NONE,
    WISH_KEPT,
};

typedef struct {
    const SyntaxNode *call;
    IrFunctionId callee;
    ContextId context;
} Edge;

typedef VEC(Edge) Edges;

typedef struct {
    ContextId parent;
    IrFunctionId function;
    Edges edges;      /* One for each call and callee, in order. */
    uint32_t *wishes; /* By access. */
    Version *version; /* Null until it is planned. */
} Group;

typedef struct {
    Resolver *resolver;
    Group *groups;
    uint32_t count;
    ContextId *pinned; /* By function. */
    IdVec pending;     /* Pairs. */
    bool changed;
} Grouping;

static ContextId root_of(Grouping *grouping, ContextId context)
{
    Group *groups = grouping->groups;
    while (groups[context].parent != context)
        context = groups[context].parent = groups[groups[context].parent].parent;
    return context;
}

static int compare_edges(const void *left, const void *right, void *unused)
{
    (void)unused;
    const Edge *a = left;
    const Edge *b = right;
    if (a->call != b->call)
        return a->call->index < b->call->index ? -1 : 1;
    return (a->callee > b->callee) - (a->callee < b->callee);
}

static void push_pair(IdVec *pairs, ContextId a, ContextId b)
{
    vec_push(pairs, a);
    vec_push(pairs, b);
}

static void fold_edges(Grouping *grouping, Edges *edges)
{
    vec_sort(edges, compare_edges, NULL);
    uint32_t kept = 0;
    VEC_EACH(edge, edges)
        if (kept && !compare_edges(&edges->items[kept - 1], edge, NULL))
            push_pair(&grouping->pending, edges->items[kept - 1].context, edge->context);
        else
            edges->items[kept++] = *edge;
    edges->count = kept;
}

static uint32_t wish_count(const Grouping *grouping, const Group *group)
{
    const Function *function = grouping->resolver->by_body[group->function];
    return function ? function->accesses.count : 0;
}

static void absorb(Grouping *grouping, ContextId kept, ContextId gone)
{
    Group *into = &grouping->groups[kept];
    Group *from = &grouping->groups[gone];
    from->parent = kept;
    VEC_EACH(edge, &from->edges)
        vec_push(&into->edges, *edge);
    vec_free(&from->edges);
    fold_edges(grouping, &into->edges);
    for (uint32_t i = 0; into->wishes && from->wishes && i < wish_count(grouping, into); i++)
        if (from->wishes[i] && from->wishes[i] != into->wishes[i])
            into->wishes[i] = into->wishes[i] ? WISH_KEPT : from->wishes[i];
    g_clear_pointer(&into->version, version_free);
    g_clear_pointer(&from->version, version_free);
    grouping->changed = true;
}

static void merge(Grouping *grouping, ContextId first, ContextId second)
{
    push_pair(&grouping->pending, first, second);
    while (grouping->pending.count) {
        ContextId a = root_of(grouping, vec_pop(&grouping->pending));
        ContextId b = root_of(grouping, vec_pop(&grouping->pending));
        if (a != b)
            absorb(grouping, MIN(a, b), MAX(a, b));
    }
}

static void pin(Grouping *grouping, ContextId context)
{
    ContextId *pinned = &grouping->pinned[grouping->groups[context].function];
    if (!*pinned)
        *pinned = context;
    merge(grouping, *pinned, context);
}

/* The groups of a function, with the one that keeps its name first. */
static IdVec groups_of(Grouping *grouping, IrFunctionId function)
{
    IdVec roots = {0};
    ContextId pinned = root_of(grouping, grouping->pinned[function]);
    if (pinned)
        vec_push(&roots, pinned);
    VEC_EACH(context, facts_contexts(grouping->resolver->facts, function))
        if (grouping->groups[*context].parent == *context && *context != pinned)
            vec_push(&roots, *context);
    return roots;
}

/* By IR_CALL: the one node that makes it, if that node can be made to call something else. */
static const SyntaxNode **find_sites(Resolver *resolver)
{
    const SyntaxNode **sites = g_new0(const SyntaxNode *, resolver->program->insts.count);
    g_autofree uint32_t *claims = g_new0(uint32_t, resolver->program->insts.count);
    VEC_EACH(function, &resolver->functions)
        VEC_EACH(call, &(*function)->calls) {
            SyntaxValues values = syntax_calls(resolver->join, *call);
            for (uint32_t i = 0; i < values.count; i++)
                claims[values.items[i]]++;
        }
    VEC_EACH(function, &resolver->functions)
        VEC_EACH(call, &(*function)->calls) {
            SyntaxValues values = syntax_calls(resolver->join, *call);
            bool usable = function_is_editable(*function) && call_is_editable(*call);
            for (uint32_t i = 0; i < values.count; i++)
                usable &= claims[values.items[i]] == 1;
            for (uint32_t i = 0; usable && i < values.count; i++)
                sites[values.items[i]] = *call;
        }
    return sites;
}

static void link_contexts(Grouping *grouping)
{
    Resolver *resolver = grouping->resolver;
    g_autofree const SyntaxNode **sites = find_sites(resolver);
    IdVec fixed = {0};
    for (ContextId context = 1; context < grouping->count; context++) {
        IrFunctionId body = grouping->groups[context].function;
        if (!body)
            continue;
        const Function *function = resolver->by_body[body];
        VEC_EACH(caller, facts_callers(resolver->facts, context)) {
            const SyntaxNode *call = sites[caller->site];
            const SyntaxDecl *named = call ? syntax_callee(call) : NULL;
            if (call && function && (!named || function_of(resolver, named) == function))
                vec_push(&grouping->groups[caller->context].edges, (Edge){call, body, context});
            else
                vec_push(&fixed, context);
        }
    }
    for (ContextId context = 1; context < grouping->count; context++)
        fold_edges(grouping, &grouping->groups[context].edges);
    merge(grouping, 0, 0);
    VEC_EACH(context, &fixed)
        pin(grouping, *context);
    vec_free(&fixed);
}

/* Leaves each function at most `limit` groups. The first takes in the rest, or with `all` all. */
static void limit_groups(Grouping *grouping, uint64_t limit, bool all)
{
    VEC_EACH(at, &grouping->resolver->functions) {
        Function *function = *at;
        IdVec roots = function->body ? groups_of(grouping, function->body) : (IdVec){0};
        if (!function->copyable || roots.count > limit) {
            function->capped |= function->copyable;
            grouping->resolver->rewrite.cap_hit |= function->copyable && !all;
            for (uint64_t i = all || !function->copyable ? 1 : limit; i < roots.count; i++)
                merge(grouping, roots.items[0], roots.items[i]);
        }
        vec_free(&roots);
    }
}

/* A recursion that walks an array wants an offset, not a copy for each step. */
static uint32_t wish_of(const Access *access, const SyntaxNode *node, bool recursive)
{
    if (!access || !access->reachable ||
        (node->kind != SYNTAX_CALL && node_use(node) == USE_ADDRESS))
        return WISH_NONE;
    const Place *place = access->place;
    if (!place)
        return WISH_KEPT;
    while (place->kind == PLACE_SUM)
        place = place->base;
    uint32_t hash = g_str_hash(place->path.suffix) * 31 + place->path.object;
    if (!recursive)
        hash = hash * 65599 + (uint32_t)place->constant * 4 + place->kind;
    return hash | 1U << 31;
}

static void plan_groups(Grouping *grouping, Function *function)
{
    Resolver *resolver = grouping->resolver;
    bool recursive = facts_calling(resolver->facts, function->body).recursive;
    IdVec roots = groups_of(grouping, function->body);
    VEC_EACH(root, &roots) {
        Group *group = &grouping->groups[*root];
        if (group->version)
            continue;
        Version *version = group->version = version_new(function);
        VEC_EACH(context, facts_contexts(resolver->facts, function->body))
            if (root_of(grouping, *context) == *root)
                vec_push(&version->contexts, *context);
        version->has_all_contexts = roots.count == 1;
        plan_version(resolver, version);
        group->wishes = g_renew(uint32_t, group->wishes, function->accesses.count);
        for (uint32_t i = 0; i < function->accesses.count; i++) {
            const SyntaxNode *node = function->accesses.items[i];
            group->wishes[i] =
                wish_of(g_hash_table_lookup(version->accesses, node), node, recursive);
        }
    }
    vec_free(&roots);
}

static bool wishes_agree(const Grouping *grouping, const Group *a, const Group *b)
{
    for (uint32_t i = 0; i < wish_count(grouping, a); i++)
        if (a->wishes[i] && b->wishes[i] && a->wishes[i] != b->wishes[i])
            return false;
    return true;
}

static void add_callee_pairs(Grouping *grouping, const Edges *a, const Edges *b, IdVec *pairs)
{
    for (uint32_t i = 0, j = 0; i < a->count && j < b->count;) {
        int order = compare_edges(&a->items[i], &b->items[j], NULL);
        ContextId left = root_of(grouping, a->items[i].context);
        ContextId right = root_of(grouping, b->items[j].context);
        bool is_new = !order && left != right && pairs->count < 2 * MAX_TRIAL;
        for (uint32_t k = 0; is_new && k < pairs->count; k += 2)
            is_new = pairs->items[k] != left || pairs->items[k + 1] != right;
        if (is_new)
            push_pair(pairs, left, right);
        i += order <= 0;
        j += order >= 0;
    }
}

/* Whether merging them, and all that must merge with them, loses nothing. */
static bool can_share(Grouping *grouping, ContextId first, ContextId second)
{
    IdVec pairs = {0};
    push_pair(&pairs, root_of(grouping, first), root_of(grouping, second));
    bool agree = true;
    for (uint32_t i = 0; agree && i < pairs.count; i += 2) {
        const Group *a = &grouping->groups[pairs.items[i]];
        const Group *b = &grouping->groups[pairs.items[i + 1]];
        agree = wishes_agree(grouping, a, b);
        if (agree)
            add_callee_pairs(grouping, &a->edges, &b->edges, &pairs);
    }
    vec_free(&pairs);
    return agree;
}

/* Where the analysis gave up following a recursion, copies would only peel off its first steps. */
static bool only_peels(Grouping *grouping, const Function *function, const IdVec *roots)
{
    if (!facts_calling(grouping->resolver->facts, function->body).recursive)
        return false;
    VEC_EACH(root, roots) {
        const Version *version = grouping->groups[*root].version;
        VEC_EACH(node, &function->accesses) {
            const Access *access = version ? g_hash_table_lookup(version->accesses, *node) : NULL;
            if (access && access->reachable &&
                (access->reason == KEPT_SEVERAL_TARGETS || access->reason == KEPT_OFFSET_VARIES))
                return true;
        }
    }
    return false;
}

static void share_groups(Grouping *grouping, const Function *function)
{
    IdVec roots = groups_of(grouping, function->body);
    bool peels = only_peels(grouping, function, &roots);
    for (uint32_t i = 1; i < roots.count; i++)
        for (uint32_t j = 0; j < i; j++)
            if ((!j || grouping->groups[roots.items[j]].parent == roots.items[j]) &&
                (peels || can_share(grouping, roots.items[j], roots.items[i]))) {
                merge(grouping, roots.items[j], roots.items[i]);
                break;
            }
    vec_free(&roots);
}

static bool is_direct(const Version *version, const SyntaxNode *call)
{
    const Access *access = g_hash_table_lookup(version->accesses, call);
    return syntax_callee(call) || (access && access->place);
}

/* A call that still goes through a pointer reaches the function of the old name. */
static void pin_indirect_calls(Grouping *grouping)
{
    IdVec fixed = {0};
    for (ContextId context = 1; context < grouping->count; context++) {
        const Group *group = &grouping->groups[context];
        VEC_EACH(edge, &group->edges)
            if (!is_direct(group->version, edge->call))
                vec_push(&fixed, edge->context);
    }
    VEC_EACH(context, &fixed)
        pin(grouping, *context);
    vec_free(&fixed);
}

static void settle(Grouping *grouping)
{
    Resolver *resolver = grouping->resolver;
    uint64_t limit = (uint64_t)resolver->options->max_duplicates + 1;
    limit_groups(grouping, MAX(limit, MAX_GROUPS), true);
    do {
        grouping->changed = false;
        VEC_EACH(function, &resolver->functions)
            if ((*function)->body)
                plan_groups(grouping, *function);
        pin_indirect_calls(grouping);
        if (grouping->changed)
            continue;
        VEC_EACH(function, &resolver->functions)
            if ((*function)->body)
                share_groups(grouping, *function);
        if (!grouping->changed)
            limit_groups(grouping, limit, false);
    } while (grouping->changed);
}

static void publish(Grouping *grouping, Function *function)
{
    Resolver *resolver = grouping->resolver;
    IdVec roots = groups_of(grouping, function->body);
    function->pinned = grouping->pinned[function->body];
    VEC_EACH(root, &roots) {
        const Group *group = &grouping->groups[*root];
        vec_push(&function->versions, group->version);
        if (function->versions.count > 1)
            group->version->name = resolver_new_name(
                resolver, resolver_format(resolver, "%s_duplicate%u", function->decl->name,
                                          function->versions.count));
        VEC_EACH(edge, &group->edges)
            if (is_direct(group->version, edge->call))
                g_hash_table_insert(group->version->callees, (gpointer)edge->call,
                                    grouping->groups[root_of(grouping, edge->context)].version);
    }
    vec_free(&roots);
}

static void group_contexts(Resolver *resolver)
{
    uint32_t function_count = resolver->program->functions.count;
    Grouping grouping = {resolver, .count = 1, .pinned = g_new0(ContextId, function_count)};
    for (IrFunctionId body = 1; body < function_count; body++)
        VEC_EACH(context, facts_contexts(resolver->facts, body))
            grouping.count = MAX(grouping.count, *context + 1);
    grouping.groups = g_new0(Group, grouping.count);
    for (IrFunctionId body = 1; body < function_count; body++)
        VEC_EACH(context, facts_contexts(resolver->facts, body))
            grouping.groups[*context] = (Group){*context, .function = body};
    link_contexts(&grouping);
    settle(&grouping);
    VEC_EACH(function, &resolver->functions)
        if ((*function)->body)
            publish(&grouping, *function);
    for (ContextId context = 0; context < grouping.count; context++) {
        vec_free(&grouping.groups[context].edges);
        g_free(grouping.groups[context].wishes);
    }
    vec_free(&grouping.pending);
    g_free(grouping.groups);
    g_free(grouping.pinned);
}

void versions_build(Resolver *resolver)
{
    if (facts_has_contexts(resolver->facts))
        group_contexts(resolver);
    VEC_EACH(function, &resolver->functions)
        if (!(*function)->versions.count) {
            Version *version = version_new(*function);
            version->has_all_contexts = true;
            plan_version(resolver, version);
            vec_push(&(*function)->versions, version);
        }
}
