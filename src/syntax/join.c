/* Compiles the probed copies, and finds the probes in the result. */
#include "front/front.h"
#include "syntax/joined.h"
#include "syntax/tables.h"

enum {
    ALL_PROBES,
    OUTSIDE_MACROS,
    VARIANTS
};

static void add_probe(SyntaxJoin *join, const SyntaxNode *node)
{
    if (!syntax_can_probe(node))
        return;
    const SyntaxNode *text = probes_text(node);
    bool near_macro = text->origin == SYNTAX_ARGUMENT || (text->flags & SYNTAX_EXPANDED);
    vec_push(&join->units[node->unit->index].probes, (Probe){text->range, near_macro, text});
}

static void choose_probes(SyntaxJoin *join, const SyntaxNodes *nodes)
{
    if (nodes)
        VEC_EACH(node, nodes)
            add_probe(join, *node);
    VEC_EACH(unit, &join->syntax->units) {
        for (uint32_t i = 0; !nodes && i < (*unit)->nodes.count; i++)
            add_probe(join, (*unit)->nodes.items[i]);
        probes_arrange(&join->units[(*unit)->index].probes);
    }
}

/* A macro may use an argument where no tree shows it, as a label or a designator. If a probe then
 * breaks the unit, it does without those near macros, and at worst without any. */
static IrProgram *compile(const SyntaxJoin *join, unsigned jobs, GPtrArray *notes, GError **error)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_autoptr(GPtrArray) overlays =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autoptr(GPtrArray) variants = g_ptr_array_new_with_free_func(g_free);
    VEC_EACH(unit, &join->syntax->units) {
        const Probes *probes = &join->units[(*unit)->index].probes;
        const Source *source = (*unit)->source;
        for (int level = VARIANTS; probes->count && level-- > 0;) {
            Source *variant = g_memdup2(source, sizeof *source);
            variant->overlay = probes_overlay(probes, level == ALL_PROBES);
            variant->fallback = source;
            g_ptr_array_add(overlays, variant->overlay);
            g_ptr_array_add(variants, variant);
            source = variant;
        }
        g_ptr_array_add(sources, (Source *)source);
    }
    return front_link(sources, &(FrontOptions){.jobs = jobs, .use_cache = false}, notes, error);
}

static void find_probes(SyntaxJoin *join)
{
    const IrProgram *program = join->program;
    for (uint32_t i = 0; i < join->syntax->units.count; i++)
        join->units[i].values = g_new0(IdVec, join->units[i].probes.count);
    VEC_EACH(function, &program->functions) {
        IR_EACH(value, function->insts) {
            JoinedUnit *unit = &join->units[function->unit];
            const IrInst *inst = ir_inst(program, value);
            if (inst->op == IR_EXPECT && (inst->flags & IR_PROBE) &&
                (uint64_t)inst->number < unit->probes.count)
                vec_push(&unit->values[inst->number], value);
        }
    }
}

/* Probes that a unit had to do without must not pass for dead code. */
static void withdraw_dropped(const JoinedUnit *unit)
{
    bool any = false;
    bool any_near_macro = false;
    for (uint32_t id = 0; id < unit->probes.count; id++) {
        any |= unit->values[id].count > 0;
        any_near_macro |= unit->values[id].count > 0 && unit->probes.items[id].near_macro;
    }
    VEC_EACH(probe, &unit->probes)
        if (!any || (probe->near_macro && !any_near_macro))
            g_hash_table_add(probe->text->unit->tables->ambiguous, (void *)probe->text);
}

SyntaxJoin *syntax_join(const Syntax *syntax, const SyntaxNodes *nodes, unsigned jobs,
                        GPtrArray *notes, GError **error)
{
    g_autoptr(SyntaxJoin) join = g_new0(SyntaxJoin, 1);
    join->syntax = syntax;
    join->units = arena_new(&join->arena, JoinedUnit, syntax->units.count);
    join->calls = g_hash_table_new(NULL, NULL);
    choose_probes(join, nodes);
    join->program = compile(join, jobs, notes, error);
    if (!join->program)
        return NULL;
    find_probes(join);
    for (uint32_t i = 0; i < syntax->units.count; i++)
        withdraw_dropped(&join->units[i]);
    join_entities(join);
    join_calls(join);
    return g_steal_pointer(&join);
}

void syntax_join_free(SyntaxJoin *join)
{
    if (!join)
        return;
    for (uint32_t i = 0; i < join->syntax->units.count; i++) {
        JoinedUnit *unit = &join->units[i];
        for (uint32_t id = 0; unit->values && id < unit->probes.count; id++)
            vec_free(&unit->values[id]);
        g_free(unit->values);
        vec_free(&unit->probes);
    }
    g_clear_pointer(&join->program, ir_program_free);
    g_hash_table_unref(join->calls);
    arena_free(&join->arena);
    g_free(join);
}

IrProgram *syntax_program(const SyntaxJoin *join)
{
    return join->program;
}

SyntaxValues syntax_values(const SyntaxJoin *join, const SyntaxNode *node)
{
    const JoinedUnit *unit = &join->units[node->unit->index];
    const SyntaxNode *text = probes_text(node);
    const Probe *probe = text ? probes_find(&unit->probes, text->range) : NULL;
    if (!probe)
        return (SyntaxValues){0};
    const IdVec *values = &unit->values[probe - unit->probes.items];
    return (SyntaxValues){values->items, values->count};
}
