/* What the base facts say of a user's expression, and of two sets of targets. */
#include "points/analysis.h"

#include "base/arith.h"

static IdSet places_of(Points *points, IrValue at, const Expression *expression);

static IdSet moved_places(Points *points, IrValue at, const Expression *expression)
{
    Move move = {expression->kind == EXPRESSION_MEMBER ? MOVE_MEMBER : MOVE_INDEX,
                 (int32_t)expression->number, expression->extent};
    if (magnitude(expression->number) >= PLACE_FAR)
        move = (Move){MOVE_ANYWHERE, 0, 0};
    return solver_moved(points->solver, places_of(points, at, expression->left),
                        solver_path(points->solver, 0, move));
}

static IdSet places_of(Points *points, IrValue at, const Expression *expression)
{
    const IrProgram *program = points->program;
    IdSet all = 0;
    switch (expression->kind) {
    case EXPRESSION_OPERAND:
        return answers_places(
            points, ir_operand(program, ir_inst(program, at), (uint32_t)expression->number));
    case EXPRESSION_VALUE:
        VEC_EACH(value, &expression->values)
            all = idset_union(points->sets, all, *value ? answers_places(points, *value) : 0);
        return all;
    case EXPRESSION_SYMBOL: {
        Region region = points->symbol_regions[expression->number];
        all = solver_places(points->solver, (Pointer){points->symbol_nodes[expression->number], 0});
        return all || !region
                   ? all
                   : idset_of(points->sets, solver_place_id(points->solver, place_at(region, 0)));
    }
    case EXPRESSION_LOAD:
        return solver_read(points->solver, places_of(points, at, expression->left),
                           (expression->bits + 7) / 8);
    case EXPRESSION_MEMBER:
    case EXPRESSION_INDEX:
        return moved_places(points, at, expression);
    default:
        return expression->kind == EXPRESSION_CONSTANT && !expression->number
                   ? 0
                   : idset_of(points->sets, CLOUD_EXPOSED);
    }
}

const TargetSet *points_evaluate(Points *points, IrValue at, const Expression *expression)
{
    return answers_for_places(points, places_of(points, at, expression), POINTS_ANY);
}

bool points_may_be_mark(Points *points, IrValue at, const Expression *expression)
{
    uint32_t first = idset_low_bits(points->sets, places_of(points, at, expression));
    return first & ((1U << FIRST_OBJECT) - 1) & ~(1U << CLOUD_POOL);
}

/* Devices may overlap, the linker merges equal literals and their tails, and a library may have
 * two names for one thing. */
bool points_may_share_storage(const Points *points, ObjectId first, ObjectId second)
{
    const Object *a = points_object(points, first);
    const Object *b = points_object(points, second);
    const IrSymbol *x = ir_symbol(points->program, a->symbol);
    const IrSymbol *y = ir_symbol(points->program, b->symbol);
    uint32_t mergeable = IR_SYMBOL_STRING | IR_SYMBOL_UNNAMED;
    if (a->kind != b->kind)
        return false;
    if (a->kind == OBJECT_FUNCTION)
        return !x->function && !y->function;
    return a->kind == OBJECT_DEVICE || a->kind == OBJECT_LIBRARY ||
           (a->read_only && (x->flags & mergeable) && b->read_only && (y->flags & mergeable));
}

/* Unknown code can hand back what escaped, and any library's or device's memory or code. */
static bool meets_unknown(const Points *points, const TargetSet *set)
{
    for (uint32_t i = 0; i < set->count; i++) {
        ObjectId id = target_set_at(set, i).object;
        const Object *object = points_object(points, id);
        if (object->escaped ||
            (object->kind != OBJECT_GLOBAL && points_may_share_storage(points, id, id)))
            return true;
    }
    return set->unknown;
}

static bool are_distinct_registers(const Points *points, Target a, Target b)
{
    const Object *x = points_object(points, a.object);
    const Object *y = points_object(points, b.object);
    return x->fixed && y->fixed && !a.stride && !b.stride &&
           x->address + (uint64_t)a.low != y->address + (uint64_t)b.low;
}

static bool target_meets(const Points *points, Target target, const TargetSet *set)
{
    IR_EACH(at, target_set_find(set, target.object))
        if (target_offsets_meet(target, target_set_at(set, at)))
            return true;
    bool shares = points_may_share_storage(points, target.object, target.object);
    for (uint32_t i = 0; shares && i < set->count; i++) {
        Target other = target_set_at(set, i);
        if (other.object != target.object &&
            points_may_share_storage(points, target.object, other.object) &&
            !are_distinct_registers(points, target, other))
            return true;
    }
    return false;
}

bool points_sets_meet(const Points *points, const TargetSet *a, const TargetSet *b)
{
    if ((a->unknown && meets_unknown(points, b)) || (b->unknown && meets_unknown(points, a)))
        return true;
    for (uint32_t i = 0; i < a->count; i++)
        if (target_meets(points, target_set_at(a, i), b))
            return true;
    return false;
}
