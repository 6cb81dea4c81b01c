/* Walks back from a use to the definitions that it can see, nearest first.
 *
 * Calls and returns are matched: a walk that went into a callee comes out only at the calls that
 * led it there, and only if some path through the callee leaves the bytes alone. Where the order
 * of events is not known, as with threads, setjmp and callbacks, it takes every definition of the
 * functions concerned. */
#include "facts/memssa_graph.h"

#include "ir/values.h"

enum {
    MOST_SPLIT = 8 /* So many targets are followed one by one, which lets each be overwritten. */
};

typedef enum {
    HOME,   /* In the use's own frame. */
    CALLER, /* In a frame that led to it. */
    CALLEE, /* In a call that has returned. */
    SWEEP,  /* Anywhere in a function, in no order. */
} Way;

typedef struct {
    MemoryId id;
    Way way;
} Place;

/* A call that the walk gets past once it reaches its callee's entry. */
typedef struct {
    Place call;
    uint32_t next; /* For the same callee, counted from one. */
} Waiter;

typedef struct {
    IrValue base;
    int64_t offset;
} Address;

typedef struct {
    Memssa *ssa;
    MemoryQuestion question;
    Clobbers result;
    Map found;
    Address address; /* Of the use; no base if the question has no size. */
    Bytes bytes;
    const Target *cell; /* Set if `bytes` is one piece of memory, the same for every access. */
    bool swept_open;
    VEC(Place) queue;
    VEC(Waiter) waiters;
    Map last_waiters; /* By function. */
} Walk;

static Address address_of(const IrProgram *program, IrValue inst, uint32_t operand)
{
    Address address = {ir_strip(program, ir_operand(program, ir_inst(program, inst), operand)), 0};
    for (;;) {
        const IrInst *step = ir_inst(program, address.base);
        if (step->op != IR_OFFSET || step->number < INT32_MIN || step->number > INT32_MAX)
            return address;
        address = (Address){ir_strip(program, ir_operand(program, step, 0)),
                            address.offset + step->number};
    }
}

static IrFunctionId function_of(const Walk *walk, MemoryId id)
{
    return ir_block(walk->ssa->program, walk->ssa->nodes[id]->block)->function;
}

static bool was_visited(const Walk *walk, MemoryId id, Way way)
{
    Mark mark = walk->ssa->marks[id];
    return mark.walk == walk->ssa->walks && mark.ways >> way & 1;
}

static void visit(Walk *walk, MemoryId id, Way way)
{
    if (was_visited(walk, id, way))
        return;
    Mark *mark = &walk->ssa->marks[id];
    *mark = (Mark){walk->ssa->walks, (mark->walk == walk->ssa->walks ? mark->ways : 0) | 1U << way};
    vec_push(&walk->queue, (Place){id, way});
    walk->result.steps++;
}

static void visit_all(Walk *walk, const IdVec *ids, Way way)
{
    VEC_EACH(id, ids)
        visit(walk, *id, way);
}

static void pass(Walk *walk, Place place)
{
    visit_all(walk, &memssa_node(walk->ssa, place.id)->inputs, place.way);
}

static void sweep(Walk *walk, IrFunctionId function)
{
    if (memssa_function(walk->ssa, function)->count)
        visit(walk, memssa_entry(walk->ssa, function), SWEEP);
}

static void sweep_all(Walk *walk, const IdVec *functions)
{
    VEC_EACH(function, functions)
        sweep(walk, *function);
}

static void find(Walk *walk, MemoryId id)
{
    if (map_get(&walk->found, id))
        return;
    if (walk->question.most_found && walk->result.found.count == walk->question.most_found) {
        walk->result.cut = true;
        return;
    }
    map_put(&walk->found, id, 1);
    vec_push(&walk->result.found, id);
}

/* ---- Certain writes ---- */

/* The function whose calls each make an instance of the object, if there is one. */
static IrFunctionId owner_of(const IrProgram *program, const Object *object)
{
    if (object->kind == OBJECT_STACK)
        return ir_function_of(program, object->site);
    return object->kind == OBJECT_VARARGS ? ir_symbol(program, object->symbol)->function : 0;
}

/* Whether no two instances of the object can exist at once. */
static bool is_single(Memssa *ssa, ObjectId id)
{
    const Object *object = facts_object(ssa->facts, id);
    if (object->kind == OBJECT_GLOBAL)
        return !object->shared ||
               !(ir_symbol(ssa->program, object->symbol)->flags & IR_SYMBOL_THREAD_LOCAL);
    if (object->kind != OBJECT_STACK)
        return false;
    IrFunctionId owner = owner_of(ssa->program, object);
    Calling calling = facts_calling(ssa->facts, owner);
    return !calling.recursive && !calling.concurrent &&
           ir_inst(ssa->program, object->site)->block ==
               ir_function(ssa->program, owner)->blocks.first;
}

static bool covers(int64_t start, uint64_t size, int64_t inner, uint64_t inner_size)
{
    return inner_size && inner_size <= size && start <= inner &&
           (uint64_t)inner - (uint64_t)start <= size - inner_size;
}

static bool dominates(const IrProgram *program, IrValue first, IrValue second)
{
    IrBlockId block = ir_inst(program, second)->block;
    while (block > ir_inst(program, first)->block)
        block = ir_block(program, block)->dominator;
    return first < second && block == ir_inst(program, first)->block;
}

/* A write that dominates the use has run since their common base was last computed, so the two
 * mean the same block, however many the object stands for. A function's first block runs once. */
static bool has_same_address(const Walk *walk, IrValue write, uint64_t size)
{
    const IrProgram *program = walk->ssa->program;
    Address address = address_of(program, write, 0);
    return address.base == walk->address.base &&
           covers(address.offset, size, walk->address.offset, walk->bytes.size) &&
           (!ir_block(program, ir_inst(program, address.base)->block)->dominator ||
            dominates(program, write, walk->question.use));
}

static bool overwrites(const Walk *walk, Place place, const MemoryNode *node)
{
    if (!node->certain)
        return false;
    const Target *target = memssa_exact(node->writes.targets);
    if (walk->cell && target && target->object == walk->cell->object &&
        covers(target->low, node->writes.size, walk->cell->low, walk->bytes.size))
        return true;
    return place.way == HOME && has_same_address(walk, place.id, node->writes.size);
}

/* ---- Calls ---- */

static void enter_callee(Walk *walk, Place call, IrFunctionId callee)
{
    memssa_function(walk->ssa, callee);
    if (was_visited(walk, memssa_entry(walk->ssa, callee), CALLEE)) {
        pass(walk, call);
        return;
    }
    vec_push(&walk->waiters, (Waiter){call, map_get(&walk->last_waiters, callee)});
    map_put(&walk->last_waiters, callee, walk->waiters.count);
    visit_all(walk, &walk->ssa->functions[callee].exits, CALLEE);
}

static void leave_callee(Walk *walk, IrFunctionId callee)
{
    for (uint32_t at = map_get(&walk->last_waiters, callee); at;) {
        Waiter waiter = walk->waiters.items[at - 1];
        pass(walk, waiter.call);
        at = waiter.next;
    }
}

static void sweep_open(Walk *walk)
{
    if (!walk->swept_open)
        sweep_all(walk, &walk->ssa->open);
    walk->swept_open = true;
}

static void sweep_program(Walk *walk)
{
    if (walk->ssa->main)
        sweep(walk, walk->ssa->main);
    sweep_open(walk);
}

/* The one object that the walk is about, or null. */
static const Object *object_of(const Walk *walk)
{
    const TargetSet *set = walk->bytes.targets;
    return set->count == 1 && !set->unknown
               ? facts_object(walk->ssa->facts, target_set_at(set, 0).object)
               : NULL;
}

/* Whether the bytes can get their first content at the start of this function. */
static bool may_begin_at(Walk *walk, IrFunctionId function)
{
    const Object *object = object_of(walk);
    if (object && owner_of(walk->ssa->program, object))
        return owner_of(walk->ssa->program, object) == function;
    if (object && object->kind == OBJECT_HEAP && object->site)
        return false;
    Calling calling = facts_calling(walk->ssa->facts, function);
    return calling.first || (calling.open && !walk->ssa->main) ||
           (ir_function(walk->ssa->program, function)->variadic &&
            memssa_traits(walk->ssa, walk->bytes.targets) & HAS_VARARGS);
}

static bool is_new_at(Walk *walk, IrFunctionId function, Way way)
{
    const IrProgram *program = walk->ssa->program;
    const Object *object = object_of(walk);
    Calling calling = facts_calling(walk->ssa->facts, function);
    return (way == HOME && ir_inst(program, walk->address.base)->op == IR_SLOT) ||
           (object && owner_of(program, object) == function && !calling.recursive &&
            !calling.concurrent);
}

static void at_entry(Walk *walk, Place place)
{
    IrFunctionId function = function_of(walk, place.id);
    Calling calling = facts_calling(walk->ssa->facts, function);
    if (!walk->question.across_calls || may_begin_at(walk, function))
        find(walk, place.id);
    if (place.way == SWEEP) {
        const IdVec *nodes = memssa_function(walk->ssa, function);
        VEC_EACH(id, nodes)
            if (walk->ssa->nodes[*id]->writes.targets)
                visit(walk, *id, SWEEP);
    } else if (place.way == CALLEE) {
        leave_callee(walk, function);
    } else if (walk->question.across_calls && !is_new_at(walk, function, place.way)) {
        const IdVec *calls = memssa_calls_of(walk->ssa, function);
        VEC_EACH(call, calls)
            pass(walk, (Place){*call, CALLER});
        if (calling.open)
            sweep_program(walk);
        else if (calling.first)
            sweep_all(walk, &walk->ssa->early);
    }
}

/* Returns whether the walk goes on before the call whatever its callees do. */
static bool at_call(Walk *walk, Place place, const MemoryNode *node)
{
    if (node->opaque)
        find(walk, place.id);
    if (node->calls_back)
        sweep_open(walk);
    if (place.way == SWEEP || node->unwinds) {
        sweep_all(walk, &node->callees);
        return true;
    }
    VEC_EACH(callee, &node->callees)
        enter_callee(walk, place, *callee);
    return node->opaque;
}

static void at_definition(Walk *walk, Place place, const MemoryNode *node)
{
    bool goes_on = true;
    if (node->resumes)
        sweep(walk, function_of(walk, place.id));
    if (memssa_bytes_meet(walk->ssa, walk->bytes, node->writes)) {
        if (walk->question.across_calls && (node->opaque || node->callees.count)) {
            goes_on = at_call(walk, place, node);
        } else {
            find(walk, place.id);
            goes_on = !overwrites(walk, place, node);
        }
    }
    if (goes_on && place.way != SWEEP)
        pass(walk, place);
}

/* ---- Questions ---- */

static bool is_unstable(Memssa *ssa, IrValue use, const TargetSet *targets)
{
    uint32_t flags = ir_inst(ssa->program, use)->flags;
    uint32_t risks = HAS_RACY | HAS_DEVICE;
    if (facts_calling(ssa->facts, ir_function_of(ssa->program, use)).concurrent)
        risks |= HAS_SHARED_WRITTEN;
    if (flags & (IR_VOLATILE | IR_ATOMIC))
        risks |= HAS_FOREIGN;
    if (flags & IR_VOLATILE)
        risks |= HAS_GLOBAL;
    return memssa_traits(ssa, targets) & risks;
}

bool memssa_is_unstable(Memssa *ssa, IrValue use)
{
    const MemoryNode *node = memssa_node(ssa, use);
    return node && node->reads.targets && is_unstable(ssa, use, node->reads.targets);
}

bool memssa_may_change(Memssa *ssa, IrValue writer, IrValue use)
{
    const MemoryNode *node = memssa_node(ssa, use);
    return node && memssa_bytes_meet(ssa, memssa_node(ssa, writer)->writes, node->reads);
}

static void follow(Walk *walk, Bytes bytes)
{
    Memssa *ssa = walk->ssa;
    const Target *exact = memssa_exact(bytes.targets);
    walk->bytes = bytes;
    walk->cell = exact && is_single(ssa, exact->object) ? exact : NULL;
    walk->queue.count = walk->waiters.count = 0;
    walk->swept_open = false;
    ssa->walks++;
    if (is_unstable(ssa, walk->question.use, walk->bytes.targets)) {
        walk->result.concurrent = true;
        sweep(walk, function_of(walk, walk->question.use));
        if (walk->question.across_calls)
            sweep_program(walk);
    } else {
        pass(walk, (Place){walk->question.use, HOME});
    }
    for (uint32_t i = 0; i < walk->queue.count; i++) {
        walk->result.cut |=
            walk->question.most_steps && walk->result.steps > walk->question.most_steps;
        if (walk->result.cut)
            break;
        Place place = walk->queue.items[i];
        const MemoryNode *node = ssa->nodes[place.id];
        if (node->kind == MEMORY_ENTRY)
            at_entry(walk, place);
        else if (node->kind == MEMORY_PHI)
            pass(walk, place);
        else
            at_definition(walk, place, node);
    }
    map_free(&walk->last_waiters);
}

static void follow_target(Walk *walk, Target target, uint64_t size)
{
    if (walk->question.size && !target.stride) {
        target.low = target.high = (int64_t)((uint64_t)target.low + walk->question.skip);
        size = walk->question.size;
    }
    /* The address is that of the part only if the bytes are. */
    int64_t skipped = target.stride || !walk->question.size ? 0 : (int64_t)walk->question.skip;
    walk->address.offset += skipped;
    TargetSet alone = {.own = &target, .own_count = 1, .count = 1, .object_count = 1};
    walk->ssa->traits.items[0] = 0;
    follow(walk, (Bytes){&alone, size});
    walk->address.offset -= skipped;
}

Clobbers memssa_clobbers(Memssa *ssa, MemoryQuestion question)
{
    const MemoryNode *node = memssa_node(ssa, question.use);
    if (!node || !node->reads.targets)
        return (Clobbers){0};
    Walk walk = {ssa, .question = question};
    const TargetSet *set = node->reads.targets;
    if (node->reads.size)
        walk.address = address_of(ssa->program, question.use,
                                  ir_inst(ssa->program, question.use)->op == IR_COPY);
    if (set->unknown || set->count > MOST_SPLIT)
        follow(&walk, node->reads);
    else
        for (uint32_t i = 0; i < set->count && !walk.result.cut; i++)
            follow_target(&walk, target_set_at(set, i), node->reads.size);
    ids_sort_unique(&walk.result.found);
    vec_free(&walk.queue);
    vec_free(&walk.waiters);
    map_free(&walk.found);
    return walk.result;
}
