/* Answers each question from the analysis that knows best. */
#include "facts/facts.h"

#include "ir/values.h"
#include "points/points.h"
#include "points/targets.h"

struct Facts {
    const IrProgram *program;
    Points *points;
};

Facts *facts_new(const IrProgram *program, const Models *models, const FactsOptions *options,
                 GError **error)
{
    Points *points = points_new(program, models, options->entries, options->explain, error);
    if (!points)
        return NULL;
    Facts *facts = g_new0(Facts, 1);
    *facts = (Facts){program, points};
    return facts;
}

void facts_free(Facts *facts)
{
    points_free(facts->points);
    g_free(facts);
}

const IrProgram *facts_program(const Facts *facts)
{
    return facts->program;
}

uint32_t facts_object_count(const Facts *facts)
{
    return points_object_count(facts->points);
}

const Object *facts_object(const Facts *facts, ObjectId object)
{
    return points_object(facts->points, object);
}

bool facts_function_reachable(const Facts *facts, IrFunctionId function)
{
    return points_reachable(facts->points, function);
}

bool facts_reachable(const Facts *facts, IrValue inst)
{
    return facts_function_reachable(facts, ir_function_of(facts->program, inst));
}

bool facts_is_entry(const Facts *facts, IrFunctionId function)
{
    return points_is_entry(facts->points, function);
}

const TargetSet *facts_targets(Facts *facts, IrValue value)
{
    return points_targets(facts->points, value, POINTS_ANY);
}

const TargetSet *facts_accessed(Facts *facts, IrValue address, bool write)
{
    return points_targets(facts->points, address, write ? POINTS_WRITE : POINTS_READ);
}

const TargetSet *facts_callees(Facts *facts, IrValue call)
{
    return points_callees(facts->points, call, false);
}

const TargetSet *facts_callbacks(Facts *facts, IrValue call)
{
    return points_callees(facts->points, call, true);
}

GArray *facts_contents(Facts *facts, ObjectId object)
{
    return points_contents(facts->points, object);
}

const TargetSet *facts_modified(Facts *facts, IrFunctionId function)
{
    return points_effects(facts->points, function, true);
}

const TargetSet *facts_referenced(Facts *facts, IrFunctionId function)
{
    return points_effects(facts->points, function, false);
}

/* Devices may overlap, and the linker merges equal literals and their tails. */
static bool may_share_storage(const Facts *facts, const Object *a, const Object *b)
{
    uint32_t mergeable = IR_SYMBOL_STRING | IR_SYMBOL_UNNAMED;
    if (a->kind != b->kind)
        return false;
    return a->kind == OBJECT_DEVICE || a->kind == OBJECT_LIBRARY ||
           (a->read_only && (ir_symbol(facts->program, a->symbol)->flags & mergeable) &&
            b->read_only && (ir_symbol(facts->program, b->symbol)->flags & mergeable));
}

/* Unknown code can hand back what escaped, and any library's or device's memory or code. */
static bool meets_unknown(const Facts *facts, const TargetSet *set)
{
    for (uint32_t i = 0; i < set->count; i++) {
        const Object *object = facts_object(facts, target_set_at(set, i).object);
        bool foreign =
            object->kind == OBJECT_FUNCTION && !ir_symbol(facts->program, object->symbol)->function;
        if (object->escaped || foreign || object->kind == OBJECT_LIBRARY ||
            object->kind == OBJECT_DEVICE)
            return true;
    }
    return set->unknown;
}

static bool are_distinct_registers(const Facts *facts, Target a, Target b)
{
    const Object *x = facts_object(facts, a.object);
    const Object *y = facts_object(facts, b.object);
    return x->fixed && y->fixed && !a.stride && !b.stride &&
           x->address + (uint64_t)a.low != y->address + (uint64_t)b.low;
}

static bool target_meets(const Facts *facts, Target target, const TargetSet *set)
{
    const Object *object = facts_object(facts, target.object);
    IR_EACH(at, target_set_find(set, target.object))
        if (target_offsets_meet(target, target_set_at(set, at)))
            return true;
    for (uint32_t i = 0; may_share_storage(facts, object, object) && i < set->count; i++) {
        Target other = target_set_at(set, i);
        if (other.object != target.object &&
            may_share_storage(facts, object, facts_object(facts, other.object)) &&
            !are_distinct_registers(facts, target, other))
            return true;
    }
    return false;
}

static bool sets_meet(const Facts *facts, const TargetSet *a, const TargetSet *b)
{
    if ((a->unknown && meets_unknown(facts, b)) || (b->unknown && meets_unknown(facts, a)))
        return true;
    for (uint32_t i = 0; i < a->count; i++)
        if (target_meets(facts, target_set_at(a, i), b))
            return true;
    return false;
}

Alias facts_alias(Facts *facts, IrValue first, IrValue second)
{
    if (!sets_meet(facts, facts_targets(facts, first), facts_targets(facts, second)) &&
        !(points_may_be_mark(facts->points, first) && points_may_be_mark(facts->points, second)))
        return ALIAS_NO;
    bool same = ir_strip(facts->program, first) == ir_strip(facts->program, second);
    return same ? ALIAS_MUST : ALIAS_MAY;
}

GArray *facts_why(Facts *facts, IrValue value, ObjectId object)
{
    return points_why(facts->points, value, object);
}

const Assumptions *facts_assumptions(const Facts *facts)
{
    return points_assumptions(facts->points);
}

const Counters *facts_counters(const Facts *facts)
{
    return points_counters(facts->points);
}
