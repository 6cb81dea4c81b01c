/* Finds the calls of each version, and the parameters for which they can pass an offset. */
#include "resolve/state.h"

/* A call that no run of this version makes still names a function: the original. */
static void add_site(Resolver *resolver, Version *caller, const SyntaxNode *call)
{
    Version *callee = g_hash_table_lookup(caller->callees, call);
    if (!callee) {
        const Access *access = g_hash_table_lookup(caller->accesses, call);
        const SyntaxDecl *named = access && access->place ? access->place->path.root : NULL;
        const Function *function = function_of(resolver, named ? named : syntax_callee(call));
        if (!function)
            return;
        callee = function->versions.items[0];
        g_hash_table_insert(caller->callees, (gpointer)call, callee);
    }
    vec_push(&callee->sites, (Site){caller, call});
}

static bool has_free_signature(Resolver *resolver, const Version *version)
{
    const Function *function = version->function;
    if (!function->redeclarable || function->decl->type->variadic || !function->body)
        return false;
    VEC_EACH(site, &version->sites)
        if (site->call->child_count != function->decl->parameter_count + 1)
            return false;
    return version != function->versions.items[0] ||
           (function->only_called && !function->pinned &&
            !facts_is_entry(resolver->facts, function->body));
}

static bool can_pass(Resolver *resolver, const Version *version, const SyntaxDecl *parameter,
                     const Path *array)
{
    VEC_EACH(site, &version->sites)
        if (!offset_can_express(resolver, site->caller,
                                site->call->children[parameter->position + 1], array))
            return false;
    return true;
}

bool signature_can_lose(const Version *version, const SyntaxDecl *parameter)
{
    if (!version->free_signature)
        return false;
    VEC_EACH(site, &version->sites)
        if (!node_is_pure(site->call->children[parameter->position + 1]))
            return false;
    return true;
}

static void decide(Resolver *resolver, Version *version)
{
    const SyntaxDecl *decl = version->function->decl;
    version->free_signature = has_free_signature(resolver, version);
    for (uint32_t i = 0; i < decl->parameter_count; i++) {
        Offset *offset = g_hash_table_lookup(version->offsets, decl->parameters[i]);
        if (!offset)
            continue;
        offset->has_start = offset->has_start && signature_can_lose(version, decl->parameters[i]);
        offset->passed = !offset->has_start && version->free_signature &&
                         can_pass(resolver, version, decl->parameters[i], &offset->array);
    }
}

void signatures_decide(Resolver *resolver)
{
    VEC_EACH(function, &resolver->functions)
        VEC_EACH(version, &(*function)->versions)
            VEC_EACH(call, &(*function)->calls)
                add_site(resolver, *version, *call);
    VEC_EACH(function, &resolver->functions)
        VEC_EACH(version, &(*function)->versions)
            decide(resolver, *version);
}
