#include "resolve/state.h"

const char *resolver_format(Resolver *resolver, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(resolver->strings, text);
}

const char *resolver_new_name(Resolver *resolver, const char *stem)
{
    const char *name = stem;
    for (int number = 2; syntax_program_uses(resolver->syntax, name) ||
                         !g_hash_table_add(resolver->new_names, (char *)name);
         number++)
        name = resolver_format(resolver, "%s_%d", stem, number);
    return name;
}

static void choose_probes(Resolver *resolver)
{
    VEC_EACH(unit, &resolver->syntax->units)
        VEC_EACH(node, &(*unit)->nodes)
            if ((*node)->function && syntax_can_probe(*node))
                vec_push(&resolver->probes, *node);
}

Resolver *resolver_new(const Syntax *syntax, const ResolveOptions *options, GError **error)
{
    g_autoptr(Resolver) resolver = g_new0(Resolver, 1);
    resolver->syntax = syntax;
    resolver->options = options;
    resolver->strings = g_string_chunk_new(1 << 16);
    resolver->by_definition = pointer_table_new();
    resolver->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    resolver->mentioned = g_hash_table_new(g_str_hash, g_str_equal);
    resolver->unsettled = pointer_table_new();
    resolver->aliased = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    resolver->moves = pointer_table_new();
    resolver->new_names = pointer_table_new();
    resolver->kept = pointer_table_new();
    usage_init(&resolver->usage);
    functions_collect(resolver);
    if (!functions_choose(resolver, error))
        return NULL;
    choose_probes(resolver);
    return g_steal_pointer(&resolver);
}

static void function_free(Function *function)
{
    VEC_EACH(version, &function->versions)
        version_free(*version);
    vec_free(&function->versions);
    vec_free(&function->prototypes);
    vec_free(&function->roots);
    vec_free(&function->accesses);
    vec_free(&function->calls);
    vec_free(&function->variables);
}

void resolver_free(Resolver *resolver)
{
    if (!resolver)
        return;
    VEC_EACH(function, &resolver->functions)
        function_free(*function);
    GHashTable *tables[] = {resolver->by_definition, resolver->by_name, resolver->mentioned,
                            resolver->unsettled,     resolver->moves,   resolver->new_names,
                            resolver->kept,          resolver->aliased};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    usage_clear(&resolver->usage);
    write_forget(&resolver->rewrite);
    vec_free(&resolver->rewrite.kept);
    vec_free(&resolver->functions);
    vec_free(&resolver->probes);
    vec_free(&resolver->restricted);
    vec_free(&resolver->named);
    g_string_chunk_free(resolver->strings);
    arena_free(&resolver->arena);
    g_free(resolver);
}

const SyntaxNodes *resolver_probes(const Resolver *resolver)
{
    return &resolver->probes;
}

/* An access may go from a copy and stay in the original. */
static bool resolves_any(const Resolver *resolver)
{
    return resolver->rewrite.resolved || resolver->rewrite.duplicates;
}

const Rewrite *resolver_rewrite(Resolver *resolver, const SyntaxJoin *join, Facts *facts)
{
    resolver->join = join;
    resolver->facts = facts;
    resolver->program = facts_program(facts);
    aliases_find(resolver);
    functions_join(resolver);
    aims_index(resolver);
    restricts_find(resolver);
    inactive_trace(resolver);
    versions_build(resolver);
    signatures_decide(resolver);
    while (write_program(resolver) || unused_sweep(resolver))
        continue;
    kept_report(resolver);
    if (!resolves_any(resolver))
        write_pragmas_only(resolver);
    return &resolver->rewrite;
}
