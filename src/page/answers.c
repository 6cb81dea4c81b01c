/* What is known of values, in words. Many spots have the same answer, so a part holds each once. */
#include "clients/ask_question.h"
#include "clients/observe_values.h"
#include "ir/types.h"
#include "page/builder.h"

static uint32_t keep(Part *part, uint64_t key, json_t *answer)
{
    json_array_append_new(part->answers, answer);
    map_put(&part->known, key, (uint32_t)json_array_size(part->answers));
    return (uint32_t)json_array_size(part->answers) - 1;
}

static IrPosition origin_of(const IrProgram *program, const Object *object)
{
    const IrInst *site = ir_inst(program, object->site);
    if (!object->site)
        return ir_symbol(program, object->symbol)->position;
    return site->op == IR_SLOT && site->detail ? program->variables.items[site->detail].position
                                               : site->position;
}

static json_t *target_json(Report *report, Target target, uint64_t size)
{
    g_autofree char *name = names_target(report->names, target, size);
    IrPosition origin = origin_of(report->program, facts_object(report->facts, target.object));
    return json_pack("{so sI so*}", "name", json_text(name), "object", (json_int_t)target.object,
                     "at", origin.line ? builder_place(origin) : NULL);
}

uint32_t answers_shown(const Builder *builder, const TargetSet *set)
{
    return builder->report->limit ? MIN(set->count, builder->report->limit) : set->count;
}

uint32_t answers_targets(Builder *builder, const TargetSet *set, Answer null, uint64_t size)
{
    static const char *const nulls[] = {[ANSWER_NEVER] = "never null",
                                        [ANSWER_MAYBE] = "may be null",
                                        [ANSWER_ALWAYS] = "always null"};
    Report *report = builder->report;
    uint64_t key = hash_mix(hash_mix(1, map_key(set->id, null)), size);
    if (map_get(&builder->part.known, key))
        return map_get(&builder->part.known, key) - 1;
    uint32_t shown = answers_shown(builder, set);
    json_t *targets = json_array();
    for (uint32_t i = 0; i < shown; i++)
        json_array_append_new(targets, target_json(report, target_set_at(set, i), size));
    return keep(&builder->part, key,
                json_pack("{so sI sb ss}", "targets", targets, "more",
                          (json_int_t)set->count - shown, "unknown", set->unknown, "null",
                          nulls[null]));
}

static char *describe(const IrProgram *program, const Fact *fact, IrTypeId type)
{
    IrTypeKind kind = ir_type(program, type)->kind;
    if (!fact->exists)
        return g_strdup("never computed");
    if (fact->initialized == ANSWER_NEVER)
        return g_strdup("not initialised");
    if (fact->has_number && !number_is_any(&fact->number))
        return observed_number_text(&fact->number,
                                    kind != IR_TYPE_UNSIGNED && kind != IR_TYPE_BOOL);
    if (!fact->has_real || real_is_any(fact->real))
        return g_strdup("any value");
    GString *text = g_string_new(NULL);
    ask_print_real(&(Text){text, false}, fact->real);
    return g_string_free(text, false);
}

uint32_t answers_value(Builder *builder, const Fact *fact, IrTypeId type)
{
    const IrProgram *program = builder->report->program;
    if (fact->exists && fact->targets && fact->initialized != ANSWER_NEVER)
        return answers_targets(builder, fact->targets, fact->null,
                               ir_type(program, ir_pointee(program, type))->size);
    g_autofree char *value = describe(program, fact, type);
    g_autofree char *text = g_strconcat(
        value, fact->exists && fact->initialized == ANSWER_MAYBE ? ", or not initialised" : "",
        NULL);
    uint64_t key = 0;
    for (const char *at = text; *at; at++)
        key = hash_mix(key, (uint8_t)*at);
    uint32_t known = map_get(&builder->part.known, key);
    return known ? known - 1 : keep(&builder->part, key, json_pack("{ss}", "text", text));
}
