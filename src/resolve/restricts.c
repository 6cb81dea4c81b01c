/* Keeps the promise of `restrict`, or takes it back.
 *
 * Naming an object breaks the promise of any restrict pointer that still reaches it. Leaving the
 * keyword out never changes a meaning, so that is done where it can be. Elsewhere the object is
 * never named. */
#include "resolve/state.h"

static SyntaxRange keyword_of(const SyntaxDecl *variable)
{
    SyntaxRange last = {0};
    const SyntaxFile *file = variable->declarator.file;
    if (variable->origin != SYNTAX_WRITTEN || !file)
        return last;
    for (SyntaxRange token = syntax_token(file, variable->declarator.begin);
         token.begin < variable->name_range.begin; token = syntax_token(file, token.end))
        if (range_is(token, "restrict") || range_is(token, "__restrict") ||
            range_is(token, "__restrict__"))
            last = range_between(file, token.begin, syntax_token(file, token.end).begin);
    return last;
}

static void add_targets(Resolver *resolver, const SyntaxNode *pointer, Bitmap *objects)
{
    SyntaxValues values = syntax_values(resolver->join, pointer);
    for (uint32_t i = 0; i < values.count; i++) {
        const TargetSet *targets = facts_targets(resolver->facts, values.items[i]);
        for (uint32_t j = 0; j < targets->count; j++)
            bitmap_add(objects, target_set_at(targets, j).object);
    }
}

void restricts_find(Resolver *resolver)
{
    VEC_EACH(probe, &resolver->probes) {
        const SyntaxNode *read = syntax_strip(*probe);
        if (node_is_store(read))
            read = syntax_strip(read->children[0]);
        if (!(read->type->qualifiers & SYNTAX_RESTRICT))
            continue;
        const SyntaxDecl *variable = node_variable(read);
        if (!variable || !decl_is_automatic(variable) ||
            function_of(resolver, read->function)->locked || !keyword_of(variable).file)
            add_targets(resolver, *probe, &resolver->restricted);
    }
}

SyntaxRange restricts_broken(Resolver *resolver, const SyntaxDecl *variable)
{
    if (!(variable->type->qualifiers & SYNTAX_RESTRICT) || !decl_is_automatic(variable))
        return (SyntaxRange){0};
    Bitmap objects = {0};
    VEC_EACH(use, &variable->uses) {
        const SyntaxNode *value;
        const SyntaxNode *user = node_user(*use, &value);
        add_targets(resolver, node_use(*use) == USE_WRITE ? user : value, &objects);
    }
    bool broken = false;
    for (uint32_t i = 0; i < MIN(objects.count, resolver->named.count); i++)
        broken |= (objects.items[i] & resolver->named.items[i]) != 0;
    vec_free(&objects);
    return broken ? keyword_of(variable) : (SyntaxRange){0};
}
