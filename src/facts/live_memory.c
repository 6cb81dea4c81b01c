/* Looks for a read of some bytes in all that can run after a point: the rest of its function, what
 * that calls, and what its callers go on to do. A path ends only where a named variable is
 * certainly overwritten. Where control is not followed, the bytes count as read. */
#include "facts/liveness.h"

#include "base/idset.h"
#include "base/map.h"
#include "facts/source.h"
#include "points/targets.h"

typedef enum {
    STAGE_OWN,    /* The rest of the point's own call. */
    STAGE_CALLER, /* The rest of a call that is under way. */
    STAGE_CALLEE, /* A later call, whose caller is followed anyway. */
} Stage;

typedef struct {
    IrValue from;
    Stage stage;
} Trail;

typedef struct {
    Facts *facts;
    const IrProgram *program;
    Point point;
    const TargetSet *places;
    uint64_t size;
    IrValue slot; /* If the bytes lie in a variable of the point's own call. */
    VEC(Trail) open;
    Map seen;
    bool returns; /* The point's own call may, with the bytes intact. */
} Search;

static void follow(Search *search, IrValue from, Stage stage)
{
    if (map_get(&search->seen, map_key(from, stage)))
        return;
    map_put(&search->seen, map_key(from, stage), true);
    vec_push(&search->open, (Trail){from, stage});
}

/* ---- Bytes ---- */

static bool ends_before(Target target, uint64_t size, Target other)
{
    return size && (Wide)target.high + size <= other.low;
}

/* Unknown memory needs no look: what can be reached that way has escaped, and counts as read. */
static bool overlaps(const Search *search, const TargetSet *read, uint64_t size)
{
    for (uint32_t i = 0; read && i < search->places->count; i++) {
        Target place = target_set_at(search->places, i);
        IR_EACH(at, target_set_find(read, place.object)) {
            Target other = target_set_at(read, at);
            if (!ends_before(place, search->size, other) && !ends_before(other, size, place))
                return true;
        }
    }
    return false;
}

static bool overwrites(const Search *search, Point point, Stage stage)
{
    const IrProgram *program = search->program;
    const IrInst *store = ir_inst(program, point.inst);
    if (store->op != IR_STORE || (store->flags & IR_PARTIAL) || search->places->count != 1 ||
        !search->size)
        return false;
    IrValue base = ir_operand(program, store, 0);
    Wide offset = 0;
    for (; ir_inst(program, base)->op == IR_OFFSET;
         base = ir_operand(program, ir_inst(program, base), 0))
        offset += ir_inst(program, base)->number;
    Target place = target_set_at(search->places, 0);
    IrSymbolId symbol = facts_object(search->facts, place.object)->symbol;
    bool is_same = ir_inst(program, base)->op == IR_ADDRESS
                       ? facts_object(search->facts, place.object)->kind == OBJECT_GLOBAL &&
                             ir_inst(program, base)->detail == symbol &&
                             !(ir_symbol(program, symbol)->flags & IR_SYMBOL_THREAD_LOCAL)
                       : base == search->slot && stage == STAGE_OWN;
    return is_same && offset <= place.low &&
           (Wide)place.high + search->size <=
               offset + ir_size(ir_inst(program, ir_operand(program, store, 1)));
}

/* ---- Instructions ---- */

static bool call_reads(Search *search, Point call)
{
    const IrProgram *program = search->program;
    const TargetSet *callees = facts_callees(search->facts, call);
    for (uint32_t i = 0; i < callees->count; i++) {
        const Object *callee = facts_object(search->facts, target_set_at(callees, i).object);
        IrFunctionId id = ir_symbol(program, callee->symbol)->function;
        const IrFunction *function = ir_function(program, id);
        /* The call itself copies a large struct that is passed behind an ellipsis. */
        for (uint32_t at = function->parameter_count + 1;
             function->variadic && at < ir_inst(program, call.inst)->operands.count; at++)
            if (overlaps(search, facts_value(search->facts, call, at).targets, 0))
                return true;
        if (id && overlaps(search, facts_referenced(search->facts, id), 0))
            follow(search, function->insts.first, STAGE_CALLEE);
    }
    return overlaps(search, facts_library_reads(search->facts, call.inst), 0);
}

static uint64_t copied_size(Facts *facts, Point copy)
{
    Fact size = facts_value(facts, copy, 2);
    return size.has_number && !number_is_empty(&size.number)
               ? (uint64_t)number_unsigned(&size.number).high
               : 0;
}

static bool reads(Search *search, Point point)
{
    Facts *facts = search->facts;
    const IrInst *inst = ir_inst(search->program, point.inst);
    switch (inst->op) {
    case IR_LOAD:
    case IR_EXCHANGE:
    case IR_CAS:
        return overlaps(search, facts_accessed(facts, point, 0, false), ir_size(inst));
    case IR_VA_ARG:
        return overlaps(search, facts_accessed(facts, point, 0, false), 0);
    case IR_COPY:
        return overlaps(search, facts_accessed(facts, point, 1, false), copied_size(facts, point));
    case IR_CALL:
        return facts_reachable_in(facts, point) && call_reads(search, point);
    case IR_ASM:
        return !(inst->flags & IR_BLANK) && facts_reachable_in(facts, point);
    default:
        return false;
    }
}

static bool is_read_on(Search *search, Trail trail)
{
    const IrProgram *program = search->program;
    IrBlockId id = ir_inst(program, trail.from)->block;
    const IrBlock *block = ir_block(program, id);
    Point point = {trail.from,
                   .contexts = trail.stage == STAGE_OWN ? search->point.contexts : NULL};
    bool unwinds = ir_inst(program, block->insts.first + block->insts.count - 1)->op == IR_JUMP &&
                   block->successors.count > 1;
    for (; point.inst < block->insts.first + block->insts.count; point.inst++) {
        if (reads(search, point))
            return true;
        if (!unwinds && overwrites(search, point, trail.stage))
            return false;
        if (trail.stage == STAGE_OWN && ir_inst(program, point.inst)->op == IR_RETURN)
            search->returns |= facts_reachable_in(search->facts, point);
    }
    IR_EACH(edge, block->successors)
        if (source_edge_taken(search->facts, point.contexts, id, program->edges.items[edge]))
            follow(search, ir_block(program, program->edges.items[edge])->insts.first, trail.stage);
    return false;
}

static bool is_read_on_trails(Search *search)
{
    while (search->open.count)
        if (is_read_on(search, vec_pop(&search->open)))
            return true;
    return false;
}

/* ---- Beyond the point's own call ---- */

/* A long jump may go back to any setjmp, and unwinding leaves calls without returning. */
static void follow_jumps(Search *search)
{
    const IrProgram *program = search->program;
    for (IrValue value = 1; value < program->insts.count; value++) {
        const IrInst *inst = ir_inst(program, value);
        bool lands = inst->op == IR_CALL && (inst->flags & IR_RETURNS_TWICE);
        bool unwinds = inst->op == IR_JUMP && ir_block(program, inst->block)->successors.count > 1;
        search->returns |= lands || unwinds;
        if (lands && facts_reachable(search->facts, value))
            follow(search, value + 1, STAGE_CALLER);
    }
}

/* False if control may return to code that is not the program's, other than by leaving main. */
static bool follow_callers(Search *search)
{
    Facts *facts = search->facts;
    IrFunctionId own = ir_function_of(search->program, search->point.inst);
    const IdVec *contexts = search->point.contexts;
    Callers open = {0};
    Bitmap seen = {0};
    bool followed = true;
    VEC_EACH(context, contexts ? contexts : facts_contexts(facts, own))
        vec_push(&open, (Caller){search->point.inst, *context});
    while (followed && open.count) {
        Caller callee = vec_pop(&open);
        if (bitmap_has(&seen, callee.context))
            continue;
        bitmap_add(&seen, callee.context);
        Calling calling = facts_calling(facts, ir_function_of(search->program, callee.site));
        bool ends = calling.first && !calling.open;
        followed = ends || facts_callers(facts, callee.context)->count;
        VEC_EACH(caller, facts_callers(facts, callee.context)) {
            followed &= ends || caller->site;
            if (!caller->site)
                continue;
            follow(search, caller->site + 1, STAGE_CALLER);
            vec_push(&open, *caller);
        }
    }
    vec_free(&open);
    vec_free(&seen);
    return followed;
}

static bool is_read_elsewhere(const Search *search)
{
    Facts *facts = search->facts;
    const IrProgram *program = search->program;
    bool concurrent = facts_calling(facts, ir_function_of(program, search->point.inst)).concurrent;
    for (uint32_t i = 0; i < search->places->count; i++) {
        const Object *object = facts_object(facts, target_set_at(search->places, i).object);
        if (object->escaped || object->library_sets || object->kind >= OBJECT_LIBRARY ||
            (concurrent && object->shared))
            return true;
    }
    for (IrFunctionId id = 1; id < program->functions.count; id++)
        if ((ir_symbol(program, ir_function(program, id)->symbol)->flags & IR_SYMBOL_DESTRUCTOR) &&
            overlaps(search, facts_referenced(facts, id), 0))
            return true;
    return search->places->unknown || overlaps(search, facts_background_reads(facts), 0);
}

static IrValue own_slot(const IrProgram *program, const Expression *address)
{
    while (address->kind == EXPRESSION_MEMBER || address->kind == EXPRESSION_INDEX)
        address = address->left;
    bool is_one = address->kind == EXPRESSION_VALUE && address->values.count == 1;
    return is_one && ir_inst(program, address->values.items[0])->op == IR_SLOT
               ? address->values.items[0]
               : 0;
}

bool liveness_of_memory(Facts *facts, Point point, const Expression *address, uint64_t size)
{
    const IrProgram *program = facts_program(facts);
    Search search = {facts, program,
                     point, facts_evaluate(facts, point, address).targets,
                     size,  .slot = own_slot(program, address)};
    if (!facts_has_contexts(facts) || is_read_elsewhere(&search))
        return true;
    follow(&search, point.inst, STAGE_OWN);
    bool read = is_read_on_trails(&search);
    if (!read) {
        follow_jumps(&search);
        read = (search.returns && !search.slot && !follow_callers(&search)) ||
               is_read_on_trails(&search);
    }
    vec_free(&search.open);
    map_free(&search.seen);
    return read;
}
