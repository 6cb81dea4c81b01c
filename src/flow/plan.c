/* Loops are strongly connected components, and their inner loops those that remain without the
 * head. Every edge leads forward in the order, or to the head of a loop around it. */
#include "flow/plan.h"

#include "base/components.h"
#include "ir/values.h"

#include <string.h>

enum {
    MOST_NESTED_LOOPS = 14,
    MOST_THREADED_INSTS = 12,
    MOST_THRESHOLDS = 30,
    MOST_THRESHOLD_CALLS = 2,
    MOST_THRESHOLD_INSTS = 150
};

typedef struct {
    const IrProgram *program;
    Plan *plan;
    uint32_t *vertex_of; /* By block: its vertex in the graph at hand plus one, or zero. */
} Planner;

static const IdVec *successors_in(void *graph, uint32_t vertex)
{
    return (IdVec *)graph + vertex;
}

static Components components_among(const Planner *planner, const IdVec *blocks)
{
    IrBlockId first = planner->plan->function->blocks.first;
    IdVec *graph = g_new0(IdVec, blocks->count + 1);
    for (uint32_t i = 0; i < blocks->count; i++)
        planner->vertex_of[blocks->items[i] - first] = i + 1;
    for (uint32_t i = 0; i < blocks->count; i++) {
        IR_EACH(edge, ir_block(planner->program, blocks->items[i])->successors) {
            uint32_t to = planner->vertex_of[planner->program->edges.items[edge] - first];
            if (to)
                vec_push(&graph[i], to - 1);
        }
    }
    Components components = components_find(graph, blocks->count, successors_in);
    for (uint32_t i = 0; i < blocks->count; i++) {
        planner->vertex_of[blocks->items[i] - first] = 0;
        vec_free(&graph[i]);
    }
    g_free(graph);
    return components;
}

static bool is_own_successor(const IrProgram *program, IrBlockId block)
{
    IR_EACH(edge, ir_block(program, block)->successors)
        if (program->edges.items[edge] == block)
            return true;
    return false;
}

static void place(Plan *plan, IrBlockId block, LoopId loop)
{
    *plan_block(plan, block) = (BlockPlan){.position = plan->order.count, .loop = loop};
    vec_push(&plan->order, block);
}

static bool order_blocks(const Planner *planner, const IdVec *blocks, LoopId around,
                         unsigned depth);

/* False if loops nest too deep in it. An outermost loop is then made flat, as a state machine
 * written with goto is. */
static bool order_loop(const Planner *planner, const IdVec *members, LoopId around, unsigned depth)
{
    Plan *plan = planner->plan;
    LoopId id = plan->loops.count;
    uint32_t start = plan->order.count;
    vec_push(&plan->loops, (Loop){start, .parent = around});
    place(plan, members->items[0], id);
    IdVec rest = {members->items + 1, members->count - 1, 0};
    bool nests = depth < MOST_NESTED_LOOPS && order_blocks(planner, &rest, id, depth + 1);
    if (!nests && !around) {
        plan->loops.count = id + 1;
        plan->order.count = start;
        plan->loops.items[id].flat = plan->loops.items[id].side_entry = true;
        VEC_EACH(block, members)
            place(plan, *block, id);
    }
    plan->loops.items[id].end = plan->order.count;
    return nests || !around;
}

static bool order_blocks(const Planner *planner, const IdVec *blocks, LoopId around, unsigned depth)
{
    Components components = components_among(planner, blocks);
    IdVec members = {0};
    bool ordered = true;
    for (uint32_t i = components.count; ordered && i-- > 0;) {
        members.count = 0;
        for (uint32_t at = components.starts.items[i]; at < components.starts.items[i + 1]; at++)
            vec_push(&members, blocks->items[components.members.items[at]]);
        ids_sort_unique(&members);
        if (members.count == 1 && !is_own_successor(planner->program, members.items[0]))
            place(planner->plan, members.items[0], around);
        else
            ordered = order_loop(planner, &members, around, depth);
    }
    vec_free(&members);
    components_free(&components);
    return ordered;
}

/* A block comes after its dominator, so neither pass needs a stack. */
static void number_dominated(const Planner *planner)
{
    const Plan *plan = planner->plan;
    IrRange blocks = plan->function->blocks;
    g_autofree uint32_t *next = g_new(uint32_t, blocks.count);
    for (IrBlockId id = blocks.first + blocks.count; id-- > blocks.first;) {
        uint32_t count = ++plan_block(plan, id)->dominated.count;
        if (id > blocks.first)
            plan_block(plan, ir_block(planner->program, id)->dominator)->dominated.count += count;
    }
    IR_EACH(id, blocks) {
        IrRange *own = &plan_block(plan, id)->dominated;
        if (id > blocks.first) {
            uint32_t *sibling = &next[ir_block(planner->program, id)->dominator - blocks.first];
            own->first = *sibling;
            *sibling += own->count;
        }
        next[id - blocks.first] = own->first + 1;
    }
}

static void find_side_entries(const Planner *planner, IrBlockId from)
{
    Plan *plan = planner->plan;
    IR_EACH(edge, ir_block(planner->program, from)->successors) {
        BlockPlan *to = plan_block(plan, planner->program->edges.items[edge]);
        if (plan->loops.items[to->loop].flat && !to->head &&
            to->position <= plan_block(plan, from)->position)
            to->head = plan->head_count++;
        for (LoopId id = to->loop; !plan_contains(plan, id, from);
             id = plan->loops.items[id].parent)
            plan->loops.items[id].side_entry |= plan->loops.items[id].start != to->position;
    }
}

static bool is_plumbing(IrOp op)
{
    return op == IR_PHI || op == IR_ASSIGN || op == IR_EXPECT || op == IR_COMPARE || op == IR_XOR ||
           op == IR_ZEXT || op == IR_SEXT || op == IR_TRUNC || op == IR_MARK;
}

/* Marks must make no difference. */
static bool is_short(const IrProgram *program, IrValue from, IrValue to)
{
    uint32_t count = 0;
    for (IrValue value = from; value < to && count <= MOST_THREADED_INSTS; value++)
        count += ir_inst(program, value)->op != IR_MARK;
    return count <= MOST_THREADED_INSTS;
}

static bool can_thread(const Planner *planner, IrBlockId id)
{
    const IrBlock *block = ir_block(planner->program, id);
    const BlockPlan *own = plan_block(planner->plan, id);
    const Loop *loop = &planner->plan->loops.items[own->loop];
    IrValue last = block->insts.first + block->insts.count - 1;
    IrOp op = ir_inst(planner->program, last)->op;
    bool can = own->phi_count && is_short(planner->program, block->insts.first, last + 1) &&
               !loop->side_entry && loop->start != own->position &&
               (op == IR_BRANCH || op == IR_SWITCH);
    for (IrValue value = block->insts.first; can && value < last; value++)
        can = is_plumbing(ir_inst(planner->program, value)->op);
    /* A chain of such blocks would run once for each path through it. */
    IR_EACH(edge, block->predecessors)
        can = can && !plan_block(planner->plan, planner->program->edges.items[edge])->threaded;
    return can;
}

/* Blocks come last to first, so successors are done. */
static void find_ending(const Planner *planner, IrBlockId id)
{
    const IrProgram *program = planner->program;
    const IrBlock *block = ir_block(program, id);
    BlockPlan *own = plan_block(planner->plan, id);
    IrValue last = block->insts.first + block->insts.count - 1;
    IrOp op = ir_inst(program, last)->op;
    bool ends = op == IR_RETURN ||
                (op == IR_JUMP && block->successors.count == 1 &&
                 plan_block(planner->plan, program->edges.items[block->successors.first])->ending);
    IrValue call = last;
    while (call > block->insts.first && ir_inst(program, call)->op != IR_CALL)
        call--;
    const IrInst *inst = ir_inst(program, call);
    if ((ends || op == IR_BRANCH || op == IR_SWITCH) && inst->op == IR_CALL && inst->bits &&
        is_short(program, call, last))
        own->status_call = call;
    ends = ends && own->position && planner->plan->function->result_bits;
    for (IrValue value = block->insts.first; ends && value < last; value++)
        ends = is_plumbing(ir_inst(program, value)->op) || ir_inst(program, value)->op == IR_DEAD;
    own->ending = ends;
    own->threaded |= ends;
}

static void note_uses(const Planner *planner, const IrInst *inst)
{
    const Plan *plan = planner->plan;
    IR_EACH(at, inst->operands) {
        IrValue used = ir_strip(planner->program, planner->program->operands.items[at]);
        LoopId id = plan_block(plan, ir_inst(planner->program, used)->block)->loop;
        for (; !plan_contains(plan, id, inst->block); id = plan->loops.items[id].parent)
            if (!plan->loops.items[id].flat)
                vec_push(&plan->loops.items[id].outliving, used);
        /* A use in a loop that the definition is outside of comes again until that loop ends. */
        const BlockPlan *user = plan_block(plan, inst->block);
        uint32_t *last = &plan->last_uses[used - plan->function->insts.first];
        *last = MAX(*last, user->position);
        for (LoopId around = user->loop; around != id; around = plan->loops.items[around].parent)
            *last = MAX(*last, plan->loops.items[around].end);
        if (inst->op == IR_PHI && user->loop)
            *last = MAX(*last, plan->loops.items[user->loop].end);
    }
}

void plan_add_thresholds(Thresholds *thresholds, int64_t bound, uint32_t room)
{
    for (int64_t step = -1; step <= 1 && bound != INT64_MIN && bound != INT64_MAX; step++) {
        uint32_t at = 0;
        while (at < thresholds->count && thresholds->items[at] < bound + step)
            at++;
        if (thresholds->count >= room ||
            (at < thresholds->count && thresholds->items[at] == bound + step))
            continue;
        vec_push(thresholds, 0);
        memmove(thresholds->items + at + 1, thresholds->items + at,
                (thresholds->count - 1 - at) * sizeof bound);
        thresholds->items[at] = bound + step;
    }
}

/* What a loop's variables stop at may also be written in a small function that it calls. */
static void note_thresholds(const Planner *planner, LoopId loop, const IrInst *inst, unsigned depth)
{
    const IrProgram *program = planner->program;
    IrFunctionId callee =
        inst->op == IR_CALL ? ir_symbol(program, ir_direct_callee(program, inst))->function : 0;
    IrRange body = ir_function(program, callee)->insts;
    if (depth < MOST_THRESHOLD_CALLS && body.count <= MOST_THRESHOLD_INSTS)
        IR_EACH(value, body)
            note_thresholds(planner, loop, ir_inst(program, value), depth + 1);
    int64_t bound;
    bool bounds =
        inst->op == IR_COMPARE || inst->op == IR_AND || inst->op == IR_SREM || inst->op == IR_UREM;
    /* In `i + 1 < n`, the counter stops before the sum can wrap. */
    const IrInst *sum = ir_inst(
        program, inst->op == IR_COMPARE ? ir_strip(program, ir_operand(program, inst, 0)) : 0);
    if (sum->op == IR_ADD && sum->bits == 32 &&
        ir_constant(program, ir_operand(program, sum, 1), &bound) && bound > 0)
        plan_add_thresholds(&planner->plan->loops.items[loop].thresholds, INT32_MAX - bound - 1,
                            MOST_THRESHOLDS);
    for (uint32_t i = 0; bounds && i < 2; i++)
        if (ir_constant(program, ir_operand(program, inst, i), &bound) && bound)
            plan_add_thresholds(&planner->plan->loops.items[loop].thresholds, bound,
                                MOST_THRESHOLDS);
}

static bool may_write(IrOp op)
{
    return op > IR_LOAD && op <= IR_CALL;
}

static void lay_out(const Planner *planner, IrBlockId id, bool keep_states, bool hazards)
{
    BlockPlan *block = plan_block(planner->plan, id);
    block->log_size = LOG_HEADER;
    IR_EACH(value, ir_block(planner->program, id)->insts) {
        const IrInst *inst = ir_inst(planner->program, value);
        planner->plan->log_offsets[value - planner->plan->function->insts.first] = block->log_size;
        block->log_size += 1 + (keep_states ? LOG_STATE : 0);
        block->log_size += inst->op == IR_PHI ? 0 : inst->operands.count;
        block->log_size += hazards && inst->op >= IR_LOAD && inst->op <= IR_CALL;
        block->phi_count += inst->op == IR_PHI;
        if (may_write(inst->op))
            block->last_write = value;
        if (block->loop)
            note_thresholds(planner, block->loop, inst, 0);
        note_uses(planner, inst);
    }
}

/* Blocks come last to first, so a threaded successor is known to be a test by then. */
static void find_test(const Planner *planner, IrBlockId id)
{
    BlockPlan *block = plan_block(planner->plan, id);
    IR_EACH(edge, ir_block(planner->program, id)->successors) {
        IrBlockId to = planner->program->edges.items[edge];
        const BlockPlan *next = plan_block(planner->plan, to);
        block->tests_exit |=
            !plan_contains(planner->plan, block->loop, to) || (next->threaded && next->tests_exit);
    }
}

Plan *plan_new(const IrProgram *program, IrFunctionId id, bool keep_states, bool hazards)
{
    const IrFunction *function = ir_function(program, id);
    Plan *plan = g_new0(Plan, 1);
    plan->function = function;
    plan->blocks = g_new0(BlockPlan, function->blocks.count);
    plan->last_uses = g_new0(uint32_t, function->insts.count);
    plan->log_offsets = g_new(uint32_t, function->insts.count);
    Planner planner = {program, plan, g_new0(uint32_t, function->blocks.count)};
    IdVec blocks = {0};
    IR_EACH(block, function->blocks)
        vec_push(&blocks, block);
    vec_push(&plan->loops, (Loop){.end = blocks.count});
    order_blocks(&planner, &blocks, 0, 0);
    plan->head_count = plan->loops.count;
    number_dominated(&planner);
    IR_EACH(block, function->blocks) {
        find_side_entries(&planner, block);
        lay_out(&planner, block, keep_states, hazards);
    }
    VEC_EACH(block, &plan->order)
        plan_block(plan, *block)->threaded = can_thread(&planner, *block);
    for (uint32_t i = plan->order.count; i-- > 0;) {
        find_test(&planner, plan->order.items[i]);
        find_ending(&planner, plan->order.items[i]);
    }
    VEC_EACH(loop, &plan->loops) {
        ids_sort_unique(&loop->outliving);
        plan_add_thresholds(&loop->thresholds, 0, UINT32_MAX);
    }
    vec_free(&blocks);
    g_free(planner.vertex_of);
    return plan;
}

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    VEC_EACH(loop, &plan->loops) {
        vec_free(&loop->outliving);
        vec_free(&loop->thresholds);
    }
    IR_EACH(block, plan->function->blocks) {
        vec_free(&plan_block(plan, block)->questions);
        vec_free(&plan_block(plan, block)->early_steps);
    }
    vec_free(&plan->loops);
    vec_free(&plan->order);
    g_free(plan->blocks);
    g_free(plan->last_uses);
    g_free(plan->log_offsets);
    g_free(plan);
}
