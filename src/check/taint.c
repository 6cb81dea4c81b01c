/* Runs the analysis for each label that has a source, and words the findings. */
#include "check/taint.h"

#include "check/code.h"
#include "check/phrases.h"
#include "check/taint_state.h"

#include <string.h>

Sink *taint_sink(Taints *taints, IrValue site)
{
    if (!map_get(&taints->sink_ids, site)) {
        vec_push(&taints->sinks, (Sink){.site = site});
        map_put(&taints->sink_ids, site, taints->sinks.count);
    }
    return &taints->sinks.items[map_get(&taints->sink_ids, site) - 1];
}

/* ---- Words ---- */

static const char *holder_name(const Taints *taints, ObjectId id)
{
    const Object *object = facts_object(taints->facts, id);
    if (object->kind == OBJECT_LIBRARY)
        return object->name;
    return object->kind == OBJECT_GLOBAL ? names_object(taints->checker->names, id) : "";
}

static const char *describe_source(const Taints *taints, Phrases *phrases, Trail first)
{
    if (!first.holder)
        return phrase_callee(phrases, first.inst);
    const char *name = holder_name(taints, first.holder);
    /* Models name the strings of a list, such as argv, after it. */
    int length = (int)strlen(name) - (g_str_has_suffix(name, "_text") ? (int)strlen("_text") : 0);
    return phrase(phrases, "`%.*s`", length, name);
}

static const char *describe_step(const Taints *taints, Phrases *phrases, IrValue value)
{
    const IrInst *inst = ir_inst(taints->program, value);
    if (inst->op == IR_CALL)
        return phrase(phrases, "it goes through %s", phrase_callee(phrases, value));
    return phrase(phrases, "it is stored in %s",
                  phrase_place(phrases, code_operand(taints->program, value, 0), 0, "memory"));
}

/* Returns the source. */
static const char *add_steps(const Taints *taints, Phrases *phrases, const Sink *sink, Steps *steps)
{
    VEC(Trail) trail = {0};
    for (uint32_t at = sink->trail; at; at = vec_last(&trail).previous)
        vec_push(&trail, taint_trail(taints, at));
    Trail first = vec_pop(&trail);
    const char *source = describe_source(taints, phrases, first);
    IrPosition last = ir_inst(taints->program, first.inst)->position;
    finding_add_step(steps, last, "%s is read from %s", sink->label->name, source);
    while (trail.count) {
        IrValue inst = vec_pop(&trail).inst;
        IrPosition position = ir_inst(taints->program, inst)->position;
        if (position.line && (position.line != last.line || position.file != last.file))
            finding_add_step(steps, position, "%s", describe_step(taints, phrases, inst));
        last = position;
    }
    vec_free(&trail);
    return source;
}

/* One check of the data where it comes in mends all the sinks of a kind that it reaches. */
static bool repeats(Taints *taints, const Sink *sink)
{
    uint32_t first = sink->trail;
    while (taint_trail(taints, first).previous)
        first = taint_trail(taints, first).previous;
    bool seen = map_get(&taints->reported, map_key(first, sink->sinks));
    map_put(&taints->reported, map_key(first, sink->sinks), 1);
    return seen;
}

static void report(Taints *taints, Phrases *phrases, Sink *sink)
{
    Finding finding = {CHECK_TAINTED_SINK, sink->verdict, sink->site, .context = sink->context};
    g_autofree char *kind = g_strdelimit(
        g_strdup(models_sink_name(taints->models, __builtin_ctz(sink->sinks))), "_", ' ');
    const char *callee = phrase_callee(phrases, sink->site);
    finding.repeats = sink->verdict == VERDICT_POSSIBLE && repeats(taints, sink);
    if (sink->verdict == VERDICT_POSSIBLE)
        finding.message =
            g_strdup_printf("%s from %s reaches the %s of %s", sink->label->name,
                            add_steps(taints, phrases, sink, &finding.steps), kind, callee);
    else
        finding.message = g_strdup_printf("the %s of %s is not known to be free of %s", kind,
                                          callee, sink->label->name);
    checker_report(taints->checker, finding);
    phrases_clear(phrases);
}

/* ---- Labels ---- */

static void find_holders(Taints *taints)
{
    vec_free(&taints->holders);
    for (ObjectId id = 1; id < facts_object_count(taints->facts); id++)
        VEC_EACH(name, &taints->label->holders)
            if (g_str_equal(*name, holder_name(taints, id)))
                bitmap_add(&taints->holders, id);
}

static bool has_source(const Taints *taints)
{
    for (ObjectId id = 1; id < facts_object_count(taints->facts); id++) {
        bool function = facts_object(taints->facts, id)->kind == OBJECT_FUNCTION;
        for (const TaintRule *rule = function ? taint_rules(taints, id) : NULL; rule;
             rule = rule->next)
            if (rule->action == TAINT_SOURCE && rule->label == taints->label)
                return true;
    }
    return taints->holders.count || taints->label == models_label(taints->models, 0);
}

static void find_blocks(Taints *taints)
{
    for (ObjectId id = 1; id < facts_object_count(taints->facts); id++) {
        const Object *object = facts_object(taints->facts, id);
        if (object->kind != OBJECT_HEAP)
            continue;
        void *site = GUINT_TO_POINTER(object->site);
        if (!g_hash_table_contains(taints->blocks, site))
            g_hash_table_insert(taints->blocks, site, g_array_new(false, false, sizeof id));
        g_array_append_val(g_hash_table_lookup(taints->blocks, site), id);
    }
}

static void check_labels(Taints *taints)
{
    find_blocks(taints);
    for (uint32_t i = 0; (taints->label = models_label(taints->models, i)); i++) {
        find_holders(taints);
        if (!has_source(taints))
            continue;
        taint_spread_doubt(taints, taint_reach(taints) && !taint_follow(taints));
        taint_free_reach(&taints->reach);
    }
}

void taint_check(Checker *checker)
{
    if (!checker_wants(checker, CHECK_TAINTED_SINK))
        return;
    g_autoptr(GHashTable) blocks =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) contents = g_hash_table_new(NULL, NULL);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 10);
    Taints taints = {
        checker,           checker->facts, checker->program, facts_models(checker->facts),
        target_sets_new(), blocks,         contents,         .trails = INTERNER_OF(Trail)};
    check_labels(&taints);
    VEC_EACH(sink, &taints.sinks) {
        if (sink->verdict == VERDICT_PROVED)
            checker_prove(checker, CHECK_TAINTED_SINK, sink->site);
        else
            report(&taints, &(Phrases){checker, texts}, sink);
    }
    target_sets_free(taints.target_sets);
    vec_free(&taints.sinks);
    map_free(&taints.sink_ids);
    map_free(&taints.reported);
    map_free(&taints.chains);
    map_free(&taints.chain_contexts);
    interner_free(&taints.trails);
    vec_free(&taints.holders);
    vec_free(&taints.watched);
    vec_free(&taints.ruled);
}
