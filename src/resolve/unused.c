/* Removes what the rewrite has left without a reader.
 *
 * Writing the program counts the uses; dropping one thing may free another, so the two alternate.
 * What was unused before is the author's business and stays. */
#include "resolve/state.h"

void usage_init(Usage *usage)
{
    usage->tallies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    usage->dropped = pointer_table_new();
}

void usage_clear(Usage *usage)
{
    g_hash_table_unref(usage->tallies);
    g_hash_table_unref(usage->dropped);
}

/* The store into the lvalue, if nothing depends on what the lvalue held. */
static const SyntaxNode *blind_store(const SyntaxNode *lvalue)
{
    if (!lvalue || node_use(lvalue) != USE_WRITE)
        return NULL;
    const SyntaxNode *store = node_user(node_largest_part(lvalue), NULL);
    return node_is_discarded(store) || (store->kind == SYNTAX_ASSIGN && !store->op) ? store : NULL;
}

/* A call can stay behind as a statement, unless an attribute may make compilers warn of that. */
static bool can_stand_alone(const SyntaxNode *value)
{
    if (value->kind != SYNTAX_CALL)
        return false;
    const SyntaxDecl *callee = syntax_callee(value);
    for (const SyntaxDecl *decl = callee ? callee->first : NULL; decl; decl = decl->next)
        if (decl->has_attributes)
            return false;
    return true;
}

static bool can_discard(const SyntaxNode *value)
{
    return node_is_plain(value) && (node_is_pure(value) || can_stand_alone(syntax_strip(value)));
}

static bool can_remove_store(const SyntaxNode *store)
{
    return node_is_own_statement(store) && node_is_pure(store->children[0]) &&
           (store->kind != SYNTAX_ASSIGN || can_discard(store->children[1]));
}

void unused_note(Resolver *resolver, Version *version, const SyntaxDecl *decl,
                 const SyntaxNode *lvalue, bool whole)
{
    bool local = decl->linkage == SYNTAX_NO_LINKAGE;
    if (decl->linkage == SYNTAX_EXTERNAL || (local && !version))
        return;
    GHashTable *tallies = local ? version->usage.tallies : resolver->usage.tallies;
    Tally *tally = g_hash_table_lookup(tallies, decl->first);
    if (!tally)
        g_hash_table_insert(tallies, (gpointer)decl->first, tally = g_new0(Tally, 1));
    const SyntaxNode *store = blind_store(lvalue);
    if (!store)
        tally->reads++;
    else if (whole && node_largest_part(lvalue) == lvalue && can_remove_store(store) && version &&
             function_is_editable(version->function))
        tally->stores++;
    else
        tally->fixed_stores++;
}

bool unused_is_dropped(const Resolver *resolver, const Version *version, const SyntaxDecl *decl)
{
    if (decl->linkage == SYNTAX_NO_LINKAGE)
        return version && g_hash_table_contains(version->usage.dropped, decl->first);
    return g_hash_table_contains(resolver->usage.dropped, decl->first);
}

static Tally tally_of(const Usage *usage, const SyntaxDecl *decl)
{
    const Tally *tally = g_hash_table_lookup(usage->tallies, decl->first);
    return tally ? *tally : (Tally){0};
}

static bool has_lost_its_readers(const Resolver *resolver, const Usage *usage,
                                 const SyntaxDecl *decl)
{
    if (tally_of(usage, decl).reads || g_hash_table_contains(usage->dropped, decl->first) ||
        move_in_use(resolver, decl))
        return false;
    VEC_EACH(use, &decl->first->uses)
        if (!blind_store(*use))
            return true;
    return false;
}

/* Stores into anything but a pointer are what the program is about, so they stay. */
static bool can_drop_stores(Resolver *resolver, const Usage *usage, const SyntaxDecl *decl)
{
    Tally tally = tally_of(usage, decl);
    return !tally.fixed_stores && (!tally.stores || type_is_pointer(decl->type)) &&
           !decl->has_attributes && !(decl->type->qualifiers & SYNTAX_VOLATILE) &&
           !inactive_mentions(resolver, decl) && !alias_names(resolver, decl);
}

static bool can_drop_local(Resolver *resolver, const Version *version, const SyntaxDecl *decl)
{
    if (!can_drop_stores(resolver, &version->usage, decl))
        return false;
    if (decl->kind == SYNTAX_PARAMETER)
        return signature_can_lose(version, decl);
    return decl_is_separable(decl) && node_is_own_statement(decl->node->parent) &&
           (!decl->initializer || can_discard(decl->initializer));
}

static bool sweep_version(Resolver *resolver, Version *version)
{
    bool changed = false;
    uint32_t silenced = version->silenced.count;
    version->silenced.count = 0;
    VEC_EACH(at, &version->function->variables) {
        const SyntaxDecl *decl = *at;
        if (decl->linkage != SYNTAX_NO_LINKAGE ||
            !has_lost_its_readers(resolver, &version->usage, decl))
            continue;
        if (can_drop_local(resolver, version, decl))
            changed |= g_hash_table_add(version->usage.dropped, (gpointer)decl->first);
        else
            vec_push(&version->silenced, decl);
    }
    return changed || silenced != version->silenced.count;
}

static bool can_drop_static(Resolver *resolver, const SyntaxDecl *decl)
{
    if (decl->kind == SYNTAX_FUNCTION) {
        const Function *function = function_of(resolver, decl);
        return function && function->redeclarable && function->versions.count == 1 &&
               !decl->is_inline && !(function->decl->holds & SYNTAX_HAS_DIRECTIVE) &&
               !range_counts(decl->unit, function->decl->whole) &&
               range_is_balanced(function->decl->whole);
    }
    return decl->kind == SYNTAX_VARIABLE && !decl->next && decl->whole.file == decl->unit->file &&
           decl->unit->file->units.count == 1 && decl_is_separable(decl) &&
           can_drop_stores(resolver, &resolver->usage, decl);
}

bool unused_sweep(Resolver *resolver)
{
    bool changed = false;
    VEC_EACH(function, &resolver->functions)
        VEC_EACH(version, &(*function)->versions)
            if (function_is_editable(*function) &&
                !unused_is_dropped(resolver, NULL, (*function)->decl))
                changed |= sweep_version(resolver, *version);
    VEC_EACH(unit, &resolver->syntax->units)
        VEC_EACH(at, &(*unit)->decls) {
            const SyntaxDecl *decl = *at;
            if (decl->first == decl && decl->linkage == SYNTAX_INTERNAL &&
                has_lost_its_readers(resolver, &resolver->usage, decl) &&
                can_drop_static(resolver, decl))
                changed |= g_hash_table_add(resolver->usage.dropped, (gpointer)decl);
        }
    return changed;
}
