/* A block lies where the model of its allocator says, which may be where an argument points. So
 * the tiers of blocks are a least fixpoint. Whatever no model places is DRAM. */
#include "pmem/tiers.h"

#include "base/idset.h"
#include "base/map.h"
#include "pmem/events.h"
#include "points/targets.h"

struct Tiers {
    Facts *facts;
    uint8_t *by_object;
    uint32_t all;
    Bitmap carved;
    Map by_set; /* The tiers, plus one. */
};

static uint32_t union_of(const Tiers *tiers, const TargetSet *set)
{
    uint32_t all = set && set->unknown ? TIER_UNKNOWN : 0;
    for (uint32_t i = 0; set && i < set->count; i++)
        all |= tiers->by_object[target_set_at(set, i).object];
    return all;
}

static const TargetSet *argument_targets(const Tiers *tiers, Point call, const ModelExpr *expr)
{
    bool given = expr->number + 1 < ir_inst(facts_program(tiers->facts), call.inst)->operands.count;
    return given ? facts_value(tiers->facts, call, (uint32_t)expr->number + 1).targets : NULL;
}

/* Where the pointer in a word of an argument's object leads. */
static uint32_t held_at(const Tiers *tiers, Point call, const ModelExpr *address)
{
    int64_t offset = 0;
    if (address->kind == MODEL_SUM && address->right->kind == MODEL_WORDS) {
        offset = address->right->number * facts_program(tiers->facts)->pointer_size;
        address = address->left;
    }
    const TargetSet *holders =
        address->kind == MODEL_ARGUMENT ? argument_targets(tiers, call, address) : NULL;
    uint32_t all = !holders || holders->unknown ? TIER_UNKNOWN : 0;
    for (uint32_t i = 0; holders && i < holders->count; i++) {
        Target holder = target_set_at(holders, i);
        g_autoptr(GArray) contents = facts_contents(tiers->facts, holder.object);
        for (guint at = 0; at < contents->len; at++) {
            HeldPointers held = g_array_index(contents, HeldPointers, at);
            if (holder.stride || target_has_offset(held.where, holder.low + offset))
                all |= union_of(tiers, held.targets);
        }
    }
    return all;
}

/* Recurses as deep as a statement has parts. */
static uint32_t pointed_to(const Tiers *tiers, Point call, const ModelExpr *expr)
{
    switch (expr->kind) {
    case MODEL_ARGUMENT:
        return union_of(tiers, argument_targets(tiers, call, expr));
    case MODEL_EITHER:
        return pointed_to(tiers, call, expr->left) | pointed_to(tiers, call, expr->right);
    case MODEL_SUM:
    case MODEL_INSIDE:
        return pointed_to(tiers, call, expr->left);
    case MODEL_LOAD:
        return held_at(tiers, call, expr->left);
    case MODEL_MEMORY:
        return expr->memory->tiers ? expr->memory->tiers : TIER_DRAM;
    default:
        return TIER_UNKNOWN;
    }
}

/* Where a guard may fail, some other statement must surely apply, or the call may give DRAM. */
static uint32_t placed_by(const Tiers *tiers, Point call, const Model *model)
{
    uint32_t all = 0;
    bool sure = false;
    for (uint32_t i = 0; model && i < model->statement_count; i++) {
        const ModelStatement *statement = &model->statements[i];
        Answer holds = statement->kind == MODEL_TIER
                           ? pmem_guard_holds(tiers->facts, call, statement)
                           : ANSWER_NEVER;
        if (holds != ANSWER_NEVER)
            all |= statement->value ? pointed_to(tiers, call, statement->value) : statement->tiers;
        sure |= holds == ANSWER_ALWAYS;
    }
    return sure ? all : all | TIER_DRAM;
}

static uint32_t placed_at(const Tiers *tiers, Point call)
{
    const TargetSet *callees = facts_callees(tiers->facts, call);
    uint32_t all = callees->unknown ? TIER_UNKNOWN : 0;
    for (uint32_t i = 0; i < callees->count; i++) {
        ObjectId callee = target_set_at(callees, i).object;
        IrSymbolId symbol = facts_object(tiers->facts, callee)->symbol;
        const Model *model = facts_model(tiers->facts, callee);
        if (!ir_symbol(facts_program(tiers->facts), symbol)->function)
            all |= model ? placed_by(tiers, call, model) : TIER_UNKNOWN;
    }
    return all;
}

static uint32_t placed_via(const Tiers *tiers, IrValue site, const IrValue *via, uint32_t count)
{
    IdVec contexts = {0};
    if (facts_has_contexts(tiers->facts))
        contexts = facts_contexts_via(
            tiers->facts, ir_function_of(facts_program(tiers->facts), site), via, count);
    uint32_t all = placed_at(tiers, (Point){site, .contexts = contexts.count ? &contexts : NULL});
    vec_free(&contexts);
    return all;
}

static bool is_placed(Tiers *tiers, ObjectId id)
{
    const Object *object = facts_object(tiers->facts, id);
    if (object->kind != OBJECT_HEAP || !object->site)
        return false;
    const TargetSet *callees = facts_callees(tiers->facts, (Point){.inst = object->site});
    bool placed = false;
    for (uint32_t i = 0; i < callees->count; i++) {
        const Model *model = facts_model(tiers->facts, target_set_at(callees, i).object);
        placed |= model_has_statement(model, MODEL_TIER);
        if (model && (model->flags & MODEL_CARVES))
            bitmap_add(&tiers->carved, id);
    }
    return placed;
}

static void place_blocks(Tiers *tiers, const IdVec *blocks)
{
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH(id, blocks) {
            const Object *block = facts_object(tiers->facts, *id);
            uint32_t found = placed_via(tiers, block->site, block->via, block->via_count);
            changed |= (found & ~tiers->by_object[*id]) != 0;
            tiers->by_object[*id] |= found;
        }
    }
}

Tiers *tiers_new(Facts *facts)
{
    Tiers *tiers = g_new(Tiers, 1);
    *tiers = (Tiers){facts, .by_object = g_new0(uint8_t, facts_object_count(facts))};
    IdVec blocks = {0};
    for (ObjectId id = 1; id < facts_object_count(facts); id++) {
        uint32_t declared = facts_object(facts, id)->tiers;
        if (is_placed(tiers, id))
            vec_push(&blocks, id);
        else
            tiers->by_object[id] = (uint8_t)(declared ? declared : TIER_DRAM);
    }
    place_blocks(tiers, &blocks);
    for (ObjectId id = 1; id < facts_object_count(facts); id++) {
        if (!tiers->by_object[id])
            tiers->by_object[id] = TIER_DRAM;
        tiers->all |= tiers->by_object[id];
    }
    vec_free(&blocks);
    return tiers;
}

void tiers_free(Tiers *tiers)
{
    g_free(tiers->by_object);
    vec_free(&tiers->carved);
    map_free(&tiers->by_set);
    g_free(tiers);
}

uint32_t tiers_in_program(const Tiers *tiers)
{
    return tiers->all;
}

bool tiers_asks_for(const Tiers *tiers, uint32_t tier)
{
    for (ObjectId id = 1; id < facts_object_count(tiers->facts); id++) {
        const Object *object = facts_object(tiers->facts, id);
        if ((tiers->by_object[id] & tier) &&
            (object->kind != OBJECT_HEAP || !(tiers->by_object[id] & TIER_DRAM) ||
             facts_callees(tiers->facts, (Point){.inst = object->site})->count == 1))
            return true;
    }
    return false;
}

uint32_t tiers_of_object(const Tiers *tiers, ObjectId object)
{
    return tiers->by_object[object];
}

uint32_t tiers_of_set(Tiers *tiers, const TargetSet *set)
{
    if (!set)
        return 0;
    if (!map_get(&tiers->by_set, set->id))
        map_put(&tiers->by_set, set->id, union_of(tiers, set) + 1);
    return map_get(&tiers->by_set, set->id) - 1;
}

uint32_t tiers_of_call(Tiers *tiers, const IrValue *calls, uint32_t count)
{
    uint32_t all = placed_via(tiers, calls[0], calls + 1, count - 1);
    return all ? all : TIER_DRAM;
}

bool tiers_is_carved(const Tiers *tiers, ObjectId object)
{
    return bitmap_has(&tiers->carved, object);
}

static double share_of(uint32_t tiers)
{
    if (!(tiers & (TIERS_PM | TIER_UNKNOWN)))
        return 0;
    return tiers & ~TIERS_PM ? 0.5 : 1;
}

double tiers_even_share(const Tiers *tiers, const TargetSet *set)
{
    if (!set || !(tiers->all & TIERS_PM))
        return 0;
    double sum = set->unknown ? share_of(TIER_UNKNOWN) : 0;
    for (uint32_t i = 0; i < set->count; i++)
        if (!i || target_set_at(set, i).object != target_set_at(set, i - 1).object)
            sum += share_of(tiers->by_object[target_set_at(set, i).object]);
    return sum ? sum / (set->object_count + set->unknown) : 0;
}
