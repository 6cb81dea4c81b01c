/* A spot is something in the source that can be clicked: an access, a variable that is read or set,
 * or a pointer that is passed on. */
#include "clients/observe_values.h"
#include "clients/why.h"
#include "facts/source.h"
#include "ir/spell.h"
#include "page/builder.h"

#define NO_OPERAND (FACT_RESULT - 1)

enum {
    SHARES = 64, /* A pointer's further targets get one of these, of its function's budget. */
    MOST_EXPLAINED = 200, /* Objects. Why one of many more is there costs much and says little. */
    MOST_SEEN = 20,
};

typedef struct {
    const char *role;
    Access access;  /* Its operand is the pointer, or NO_OPERAND. */
    bool touches;   /* It goes through that pointer. */
    uint32_t value; /* The operand that is shown as its value, or FACT_RESULT, or NO_OPERAND. */
    IrTypeId type;
    IrPosition position;
    const char *expression;
} Spot;

static const TargetSet *claimed(Facts *facts, const Spot *spot, Point point)
{
    const Access *access = &spot->access;
    if (!spot->touches)
        return facts_value(facts, point, access->operand).targets;
    return access->kind == ACCESS_CALL
               ? facts_callees(facts, point)
               : facts_accessed(facts, point, access->operand, access->kind == ACCESS_WRITE);
}

/* [targets, value], each an answer or null; or null if no run gets there. */
static json_t *answer(Builder *builder, const Spot *spot, const IdVec *contexts)
{
    Facts *facts = builder->report->facts;
    Point point = {spot->access.inst, .contexts = contexts};
    if (!facts_reachable_in(facts, point))
        return json_null();
    json_t *targets = NULL;
    json_t *value = NULL;
    if (spot->touches)
        targets = json_integer(answers_targets(builder, claimed(facts, spot, point),
                                               facts_value(facts, point, spot->access.operand).null,
                                               spot->access.size));
    if (spot->value != NO_OPERAND) {
        Fact fact = facts_value(facts, point, spot->value);
        value = json_integer(answers_value(builder, &fact, spot->type));
    }
    return json_pack("[o?o?]", targets, value);
}

/* Null if every group has the merged answer. */
static json_t *answers_by_group(Builder *builder, const Spot *spot, const CallGroups *groups,
                                const json_t *merged)
{
    g_autoptr(json_t) all = json_array();
    bool differ = false;
    for (uint32_t i = 0; groups->groups.count > 1 && i < groups->groups.count; i++) {
        json_t *one = answer(builder, spot, &groups->groups.items[i].contexts);
        differ |= !json_equal(one, merged);
        json_array_append_new(all, one);
    }
    return differ ? g_steal_pointer(&all) : NULL;
}

static void add_chain(Builder *builder, const Spot *spot, ObjectId object, json_t *chains)
{
    Positions chain = why_chain(builder->report, builder->memssa, &spot->access, object);
    json_t *steps = json_array();
    VEC_EACH(position, &chain)
        json_array_append_new(steps, builder_place(*position));
    g_autofree char *key = g_strdup_printf("%u", object);
    json_object_set_new(chains, key, steps);
    vec_free(&chain);
}

/* By object, with zero for "unknown". */
static json_t *explain(Builder *builder, const Spot *spot)
{
    const TargetSet *set =
        spot->access.operand == NO_OPERAND
            ? NULL
            : claimed(builder->report->facts, spot, (Point){.inst = spot->access.inst});
    if (!set || (!set->count && !set->unknown))
        return NULL;
    json_t *chains = json_object();
    uint64_t start = memssa_why_work(builder->memssa);
    const FilterOptions *wanted = builder->filter->options;
    if (start >= builder->why_limit || (set->object_count > MOST_EXPLAINED && !wanted->function)) {
        builder->unexplained++;
        return chains;
    }
    uint64_t limit = start + ((builder->why_limit - start) / SHARES);
    if (set->unknown)
        add_chain(builder, spot, 0, chains);
    for (uint32_t i = 0;
         i < answers_shown(builder, set) && memssa_why_work(builder->memssa) <= limit; i++)
        if (!i || target_set_at(set, i).object != target_set_at(set, i - 1).object)
            add_chain(builder, spot, target_set_at(set, i).object, chains);
    return chains;
}

/* ---- What runs saw ---- */

static int commonest_first(gconstpointer left, gconstpointer right)
{
    const json_t *a = *(json_t *const *)left;
    const json_t *b = *(json_t *const *)right;
    json_int_t more = json_integer_value(json_object_get(b, "count")) -
                      json_integer_value(json_object_get(a, "count"));
    int order =
        json_is_true(json_object_get(a, "allowed")) - json_is_true(json_object_get(b, "allowed"));
    order = order ? order : (more > 0) - (more < 0);
    return order ? order
                 : g_strcmp0(json_string_value(json_object_get(a, "name")),
                             json_string_value(json_object_get(b, "name")));
}

static void add_seen_targets(Builder *builder, const Spot *spot, json_t *item)
{
    Report *report = builder->report;
    const Seen *seen = profile_access(report->profile, spot->access.inst, spot->access.operand);
    if (!seen)
        return;
    const TargetSet *claim = access_targets(report->facts, &spot->access);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)json_delete);
    IdVec met = {0};
    VEC_EACH(target, &seen->access.targets) {
        g_autofree char *name = matches_name(&builder->matches, report->names, target->object);
        bool allowed = matches_fit(&builder->matches, claim, target, &met) >= FIT_UNDECIDED;
        g_ptr_array_add(all, json_pack("{so sI sb}", "name", json_text(name), "count",
                                       (json_int_t)target->count, "allowed", allowed));
    }
    g_ptr_array_sort(all, commonest_first);
    ids_sort_unique(&met);
    json_t *targets = json_array();
    json_t *objects = json_array();
    for (guint i = 0; i < MIN(all->len, MOST_SEEN); i++)
        json_array_append_new(targets, json_deep_copy(all->pdata[i]));
    VEC_EACH(object, &met)
        json_array_append_new(objects, json_integer(*object));
    json_object_update_new(item, json_pack("{so sI so sI}", "targets", targets, "more",
                                           (json_int_t)(all->len - json_array_size(targets)),
                                           "objects", objects, "unattributed",
                                           (json_int_t)seen->access.unattributed));
    vec_free(&met);
}

static json_t *seen_json(Builder *builder, const Spot *spot)
{
    const Profile *profile = builder->report->profile;
    if (!profile)
        return NULL;
    const IrProgram *program = profile->program;
    const IrInst *inst = ir_inst(program, spot->access.inst);
    json_t *item =
        json_pack("{sI}", "count", (json_int_t)profile_block_count(profile, inst->block));
    if (spot->touches)
        add_seen_targets(builder, spot, item);
    SeenKey key = {PROFILE_SITE_VALUE, ir_function_of(program, spot->access.inst),
                   .id = spot->access.inst};
    const Seen *seen =
        spot->value != NO_OPERAND && inst->op != IR_CALL ? profile_find(profile, key) : NULL;
    if (seen) {
        uint32_t bits = inst->op == IR_STORE ? ir_inst(program, ir_operand(program, inst, 1))->bits
                                             : inst->bits;
        g_autofree char *range = observed_range_text(
            observed_hull(&seen->range, bits, observed_spell(program, key, NULL)));
        json_object_set_new(item, "range", json_string(range));
    }
    return item;
}

/* ---- Finding spots ---- */

static void add_spot(Builder *builder, const Spot *spot, const CallGroups *groups)
{
    Report *report = builder->report;
    IrPosition position = spot->position;
    if (!position.line || !builder->marks[position.file] || (!spot->touches && !*spot->expression))
        return;
    json_t *heat = spot->touches ? heat_of_access(builder, &spot->access) : NULL;
    json_array_append_new(builder->marks[position.file],
                          json_pack("[II s o II O*]", (json_int_t)position.line,
                                    (json_int_t)report_utf16_column(report, position), spot->role,
                                    json_text(spot->expression), (json_int_t)builder->part.number,
                                    (json_int_t)json_array_size(builder->part.spots),
                                    json_object_get(heat, "heat")));
    json_t *merged = answer(builder, spot, NULL);
    json_t *by_group = answers_by_group(builder, spot, groups, merged);
    json_t *why = explain(builder, spot);
    json_array_append_new(builder->part.spots,
                          json_pack("{sI so so* so* so* so*}", "in",
                                    (json_int_t)ir_function_of(report->program, spot->access.inst),
                                    "is", merged, "by", by_group, "why", why, "seen",
                                    seen_json(builder, spot), "pmem", heat));
}

static uint32_t value_operand(const IrInst *inst)
{
    if (inst->op == IR_STORE)
        return 1;
    return inst->op == IR_LOAD ? FACT_RESULT : NO_OPERAND;
}

static void add_memory(Builder *builder, IrValue value, uint32_t operand, bool touches,
                       const CallGroups *groups)
{
    const IrProgram *program = builder->report->program;
    const IrInst *inst = ir_inst(program, value);
    Access access = access_at(program, value, operand);
    g_autoptr(GString) spelt = g_string_new(NULL);
    IrTypeId type = access.kind == ACCESS_CALL
                        ? ir_spell_value(program, access.address, spelt)
                        : ir_spell_place(program, access.address, access.size, spelt);
    const char *role = touches                ? access_kind_name(access.kind)
                       : inst->op == IR_STORE ? "set"
                                              : "use";
    if (!touches)
        access.operand = inst->op == IR_STORE ? 1 : NO_OPERAND;
    add_spot(builder,
             &(Spot){role, access, touches, value_operand(inst), type, inst->position, spelt->str},
             groups);
}

static void add_assignment(Builder *builder, IrValue value, const CallGroups *groups)
{
    const IrProgram *program = builder->report->program;
    const IrInst *inst = ir_inst(program, value);
    const IrVariable *variable = &program->variables.items[inst->detail];
    bool receives = variable->parameter && !source_is_code(program, value);
    add_spot(builder,
             &(Spot){receives ? "parameter" : "set",
                     {.inst = value},
                     false,
                     FACT_RESULT,
                     variable->type,
                     receives ? variable->position : inst->position,
                     ir_text(program, variable->name)},
             groups);
}

/* Those that are variables; a pointer that is read from memory is a spot already. */
static void add_pointers_used(Builder *builder, IrValue value, const CallGroups *groups)
{
    const IrProgram *program = builder->report->program;
    const IrInst *inst = ir_inst(program, value);
    for (uint32_t i = inst->op == IR_CALL; i < inst->operands.count; i++) {
        const IrInst *used = ir_inst(program, ir_operand(program, inst, i));
        if (used->class != IR_POINTER || (used->op != IR_ASSIGN && used->op != IR_PHI) ||
            !used->detail)
            continue;
        const IrVariable *variable = &program->variables.items[used->detail];
        add_spot(builder,
                 &(Spot){"use",
                         {.inst = value, .operand = i},
                         false,
                         i,
                         variable->type,
                         inst->position,
                         ir_text(program, variable->name)},
                 groups);
    }
}

void spots_add(Builder *builder, IrFunctionId function, const CallGroups *groups)
{
    Report *report = builder->report;
    IR_EACH(value, ir_function(report->program, function)->insts) {
        const IrInst *inst = ir_inst(report->program, value);
        if (!facts_reachable(report->facts, value))
            continue;
        if (inst->flags & IR_ACCESS_FROM)
            add_memory(builder, value, 1, true, groups);
        if ((inst->flags & IR_ACCESS) || inst->op == IR_LOAD || inst->op == IR_STORE)
            add_memory(builder, value, 0, inst->flags & IR_ACCESS, groups);
        if (inst->op == IR_ASSIGN && inst->detail)
            add_assignment(builder, value, groups);
        if (inst->op == IR_CALL || inst->op == IR_COMPARE || inst->op == IR_RETURN)
            add_pointers_used(builder, value, groups);
    }
}
