/* Loops whose counter is a cell that their callees move, or test.
 *
 * If all that the loop and its callees write to a cell are steps one way that do not wrap, and each
 * round makes one, the loop ends. That holds for a cell of many blocks too, as long as the loop
 * makes no more of them. */
#include "bounds/trips.h"

#include "ir/values.h"

enum {
    MOST_VISITS = 400, /* Of the callees. */
    MOST_CELLS = 4
};

/* A store of what was just loaded from there, plus a number. */
typedef struct {
    Target cell;
    IrValue load; /* Zero if the instruction is no such store. */
    Number old, added;
} Step;

typedef struct {
    const Rounds *rounds;
    const IrProgram *program;
    VEC(Point) points; /* The instructions that the loop and its callees run. */
    IdVec contexts;    /* Those callees. */
    Step first;        /* It names the cell at hand. */
    bool is_signed, up;
    Map moving;     /* The visits that surely move it. */
    Wide low, high; /* What it may be before such a step. */
} Stepper;

/* ---- The code that runs ---- */

static void add_visit(Stepper *stepper, VisitId id, Enterings *entered)
{
    Facts *facts = stepper->rounds->facts;
    const Visit *visit = facts_visit(facts, id);
    for (IrValue at = ir_block(stepper->program, visit->block)->insts.first; at <= visit->last;
         at++) {
        Point point = {at, .visit = id};
        vec_push(&stepper->points, point);
        if (ir_inst(stepper->program, at)->op != IR_CALL)
            continue;
        facts_enterings(facts, point, entered);
        VEC_EACH(entering, entered) {
            bool known = !entering->context;
            VEC_EACH(context, &stepper->contexts)
                known |= *context == entering->context;
            if (!known)
                vec_push(&stepper->contexts, entering->context);
        }
    }
}

/* False if there are no callees, or too many. */
static bool find_points(Stepper *stepper)
{
    Enterings entered = {0};
    VEC_EACH(visit, &stepper->rounds->visits)
        add_visit(stepper, visit->id, &entered);
    uint32_t count = 0;
    for (uint32_t i = 0; i < stepper->contexts.count && count <= MOST_VISITS; i++)
        IR_EACH(id, facts_visits(stepper->rounds->facts, stepper->contexts.items[i]))
            if (++count <= MOST_VISITS)
                add_visit(stepper, id, &entered);
    vec_free(&entered);
    return count && count <= MOST_VISITS;
}

/* ---- Steps ---- */

/* Whether a value is a load through the store's own address, with no write in between. */
static bool reads_before(const IrProgram *program, IrValue load, IrValue store)
{
    const IrInst *inst = ir_inst(program, load);
    bool same = inst->op == IR_LOAD && inst->block == ir_inst(program, store)->block &&
                code_operand(program, load, 0) == code_operand(program, store, 0) &&
                !((inst->flags | ir_inst(program, store)->flags) & IR_PARTIAL);
    for (IrValue between = load + 1; same && between < store; between++)
        same = ir_inst(program, between)->op <= IR_LOAD;
    return same;
}

static Step step_at(const Stepper *stepper, Point point)
{
    const IrProgram *program = stepper->program;
    Facts *facts = stepper->rounds->facts;
    if (ir_inst(program, point.inst)->op != IR_STORE)
        return (Step){0};
    IrValue sum = code_operand(program, point.inst, 1);
    const IrInst *inst = ir_inst(program, sum);
    if ((inst->op != IR_ADD && inst->op != IR_SUB) || inst->class != IR_INT || inst->bits > 64 ||
        !reads_before(program, code_operand(program, sum, 0), point.inst))
        return (Step){0};
    const TargetSet *cells = facts_accessed(facts, point, 0, true);
    Fact old = facts_value(facts, (Point){sum, .visit = point.visit}, 0);
    Fact other = facts_value(facts, (Point){sum, .visit = point.visit}, 1);
    if (!cells || cells->unknown || cells->count != 1 || target_set_at(cells, 0).stride ||
        !old.has_number || number_is_empty(&old.number) || !other.has_number ||
        number_is_empty(&other.number))
        return (Step){0};
    Number zero = number_of(inst->bits, 0);
    return (Step){target_set_at(cells, 0), code_operand(program, sum, 0), old.number,
                  number_apply((NumberOp)(inst->op - IR_ADD), &zero, &other.number)};
}

static bool are_of_one_cell(const Step *a, const Step *b)
{
    return a->load && a->cell.object == b->cell.object && a->cell.low == b->cell.low &&
           a->old.bits == b->old.bits;
}

static bool stores_to_cell(const Stepper *stepper, Point point)
{
    const TargetSet *written = facts_accessed(stepper->rounds->facts, point, 0, true);
    Target cell = stepper->first.cell;
    Wide size = ir_size(ir_inst(stepper->program, code_operand(stepper->program, point.inst, 1)));
    bool meets = !written || written->unknown;
    for (uint32_t i = 0; !meets && i < written->count; i++) {
        Target target = target_set_at(written, i);
        meets =
            target.object == cell.object && target.high + size > cell.low &&
            target.low < (Wide)cell.low + ir_size(ir_inst(stepper->program, stepper->first.load));
    }
    return meets;
}

/* Whether the instruction itself, and no callee with source, may write the cell or make it anew. */
static bool disturbs(const Stepper *stepper, Point point)
{
    const Rounds *rounds = stepper->rounds;
    const IrInst *inst = ir_inst(stepper->program, point.inst);
    IrValue made = inst->op == IR_LIVE ? code_operand(stepper->program, point.inst, 0) : point.inst;
    if (made == facts_object(rounds->facts, stepper->first.cell.object)->site)
        return true;
    const MemoryNode *node = memssa_node(rounds->memssa, point.inst);
    if (!node || !node->writes.targets || (inst->op == IR_CALL && !node->opaque) ||
        !memssa_may_change(rounds->memssa, point.inst, stepper->first.load))
        return false;
    return inst->op != IR_STORE || stores_to_cell(stepper, point);
}

static bool add_step(Stepper *stepper, const Step *step, VisitId visit)
{
    Progression type = trips_type(step->old.bits, stepper->is_signed);
    Progression old = trips_view(&step->old, stepper->is_signed);
    Progression stride = trips_stride(&step->added, stepper->up);
    if (stride.low) {
        map_put(&stepper->moving, visit, 1);
        stepper->low = MIN(stepper->low, old.low);
        stepper->high = MAX(stepper->high, old.high);
    }
    return !memssa_is_unstable(stepper->rounds->memssa, step->load) &&
           (stepper->up ? old.high + stride.high <= type.high : old.low - stride.high >= type.low);
}

/* ---- Whether each round makes one ---- */

/* A visit that an edge leads back to counts only by a step of its own. */
static bool always_moves(const Stepper *stepper, ContextId context)
{
    Facts *facts = stepper->rounds->facts;
    IrRange visits = facts_visits(facts, context);
    Bitmap moved = {0};
    bool always = true;
    IR_EACH(id, visits) {
        const Visit *visit = facts_visit(facts, id);
        bool before = visit->predecessors.count;
        VEC_EACH(from, &visit->predecessors)
            before &= bitmap_has(&moved, *from - visits.first);
        if (before || map_get(&stepper->moving, id))
            bitmap_add(&moved, id - visits.first);
        else
            always &= ir_inst(stepper->program, visit->last)->op != IR_RETURN;
    }
    vec_free(&moved);
    return always;
}

/* Callees come after the first of their callers. */
static void mark_calls(Stepper *stepper)
{
    Enterings entered = {0};
    for (uint32_t i = stepper->points.count; i--;) {
        Point point = stepper->points.items[i];
        if (ir_inst(stepper->program, point.inst)->op != IR_CALL)
            continue;
        facts_enterings(stepper->rounds->facts, point, &entered);
        bool moves = entered.count;
        VEC_EACH(entering, &entered)
            moves = moves && entering->context && always_moves(stepper, entering->context);
        if (moves)
            map_put(&stepper->moving, point.visit, 1);
    }
    vec_free(&entered);
}

static bool each_round_moves(Stepper *stepper)
{
    const Rounds *rounds = stepper->rounds;
    mark_calls(stepper);
    Bitmap visits = {0};
    for (uint32_t index = 0; index < rounds->visits.count; index++)
        if (map_get(&stepper->moving, rounds->visits.items[index].id))
            bitmap_add(&visits, index);
    bool always = rounds_all_pass(rounds, &visits);
    vec_free(&visits);
    return always;
}

/* ---- Cells ---- */

static bool is_one_block(Facts *facts, ObjectId id)
{
    const IrProgram *program = facts_program(facts);
    const Object *object = facts_object(facts, id);
    if (object->kind != OBJECT_STACK || object->shared)
        return object->kind == OBJECT_GLOBAL && !object->shared;
    return !facts_calling(facts, ir_function_of(program, object->site)).recursive &&
           !ir_block(program, ir_inst(program, object->site)->block)->dominator;
}

static Trips by_cell(Stepper *stepper)
{
    Facts *facts = stepper->rounds->facts;
    ObjectKind kind = facts_object(facts, stepper->first.cell.object)->kind;
    bool steady = kind == OBJECT_GLOBAL || kind == OBJECT_STACK || kind == OBJECT_HEAP;
    map_free(&stepper->moving);
    stepper->low = UINT64_MAX;
    stepper->high = INT64_MIN;
    for (uint32_t i = 0; steady && i < stepper->points.count; i++) {
        Point point = stepper->points.items[i];
        Step step = step_at(stepper, point);
        steady = are_of_one_cell(&step, &stepper->first) ? add_step(stepper, &step, point.visit)
                                                         : !disturbs(stepper, point);
    }
    if (!steady || !each_round_moves(stepper))
        return TRIPS_UNKNOWN;
    return trips_after(is_one_block(facts, stepper->first.cell.object)
                           ? amount_of(stepper->high - stepper->low + 1)
                           : UNBOUNDED,
                       NULL);
}

Trips callees_trips(const Rounds *rounds)
{
    Stepper stepper = {rounds, .program = rounds->program};
    Step tried[MOST_CELLS];
    uint32_t count = 0;
    Trips trips = TRIPS_UNKNOWN;
    bool found = find_points(&stepper);
    for (uint32_t i = 0; found && i < stepper.points.count && count < MOST_CELLS; i++) {
        stepper.first = step_at(&stepper, stepper.points.items[i]);
        bool fresh = stepper.first.load;
        for (uint32_t other = 0; other < count; other++)
            fresh &= !are_of_one_cell(&stepper.first, &tried[other]);
        if (!fresh)
            continue;
        tried[count++] = stepper.first;
        stepper.up = number_signed(&stepper.first.added).low >= 0;
        for (int is_signed = 0; is_signed < 2; is_signed++) {
            stepper.is_signed = is_signed;
            trips = trips_least(trips, by_cell(&stepper));
        }
    }
    vec_free(&stepper.points);
    vec_free(&stepper.contexts);
    map_free(&stepper.moving);
    return trips;
}
