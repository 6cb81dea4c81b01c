/* Runs blocks in their order, logs what they compute, and carries states along edges. */
#include "flow/engine.h"

#include <string.h>

static void run_block(Frame *frame, IrBlockId id);

static uint32_t predecessor_index(const IrProgram *program, const IrBlock *block, IrBlockId from)
{
    const IrBlockId *edges = program->edges.items + block->predecessors.first;
    uint32_t low = 0;
    for (uint32_t high = block->predecessors.count - 1; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (edges[middle] < from)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void set_phis(Frame *frame, IrBlockId from, IrBlockId to, bool first)
{
    Flow *flow = frame->flow;
    const IrBlock *block = ir_block(flow->program, to);
    uint32_t count = plan_block(frame->plan, to)->phi_count;
    uint32_t index = count ? predecessor_index(flow->program, block, from) : 0;
    for (IrValue phi = block->insts.first; phi < block->insts.first + count; phi++) {
        ValueId *arriving = frame_slot(frame, frame->arriving, phi);
        ValueId value = frame_operand(frame, ir_inst(flow->program, phi), index);
        *arriving = first ? value : value_join(flow->values, *arriving, value);
    }
    flow->steps += count;
}

/* Later trips will overwrite the loop's values, so the state takes along those that it needs. */
static void leave_loop(Frame *frame, IrBlockId from, IrBlockId to)
{
    VEC_EACH(value, &frame->plan->loops.items[frame->loop->loop].outliving)
        if (plan_dominates(frame->plan, ir_inst(frame->flow->program, *value)->block, from) &&
            frame_value(frame, *value))
            refine_set(frame, *value, frame_value(frame, *value));
    frame->flow->steps +=
        frame->plan->loops.items[frame->loop->loop].outliving.count / VALUES_PER_STEP;
    vec_push(&frame->loop->exits, (LoopExit){from, to, frame->state});
}

/* Sends the frame's state along an edge, and may change it. */
void blocks_deliver(Frame *frame, IrBlockId from, IrBlockId to)
{
    if (frame->loop && !plan_contains(frame->plan, frame->loop->loop, to)) {
        leave_loop(frame, from, to);
        return;
    }
    State *arrival = &frame->arrivals[to - frame->plan->function->blocks.first];
    set_phis(frame, from, to, !arrival->live);
    if (!plan_block(frame->plan, to)->threaded) {
        *arrival = states_merge(frame->flow, *arrival, frame->state, NULL);
        return;
    }
    IrBlockId block = frame->block;
    IrBlockId came_from = frame->came_from;
    frame->came_from = from;
    run_block(frame, to);
    frame->block = block;
    frame->came_from = came_from;
}

static IrBlockId successor(const Frame *frame, IrBlockId block, uint32_t index)
{
    const IrProgram *program = frame->flow->program;
    return program->edges.items[ir_block(program, block)->successors.first + index];
}

static void follow(Frame *frame, const IrInst *inst, State state, uint32_t index,
                   const Number *condition)
{
    frame->state = state;
    frame->saw_null = false;
    if (condition && !refine_to(frame, flow_operand(frame->flow, inst, 0), condition))
        return;
    IrBlockId next = successor(frame, inst->block, index);
    if (frame->saw_null && !budget_is_tight(frame))
        clones_drop_unused(frame, next);
    blocks_deliver(frame, inst->block, next);
}

static void branch(Frame *frame, const IrInst *inst, ValueId condition)
{
    State state = frame->state;
    int64_t constant;
    if (value_constant(frame->flow->values, condition, &constant)) {
        if (plan_block(frame->plan, inst->block)->tests_exit)
            loops_note_test(frame, flow_operand(frame->flow, inst, 0));
        follow(frame, inst, state, !constant, NULL);
        return;
    }
    for (uint32_t index = 0; index < 2; index++) {
        Number truth = number_of(1, !index);
        follow(frame, inst, state, index, &truth);
    }
}

static void jump_to_all(Frame *frame, const IrInst *inst)
{
    State state = frame->state;
    for (uint32_t i = 0; i < ir_block(frame->flow->program, inst->block)->successors.count; i++)
        follow(frame, inst, state, i, NULL);
}

static void choose_case(Frame *frame, const IrInst *inst, ValueId value)
{
    const IrProgram *program = frame->flow->program;
    uint32_t bits = ir_inst(program, flow_operand(frame->flow, inst, 0))->bits;
    uint32_t count = ir_block(program, inst->block)->successors.count;
    Number all = value_number(frame->flow->values, value, bits);
    Number rest = all;
    g_autofree Number *taken = g_new(Number, count);
    for (uint32_t i = 0; i < count; i++)
        taken[i] = number_empty(bits);
    const IrCase *cases = program->cases.items + inst->detail;
    for (int64_t i = 0; i < inst->number; i++) {
        Number match = number_of(bits, cases[i].value);
        Number mirrored = number_of(bits, cases[inst->number - 1 - i].value);
        if (number_has(&all, cases[i].value))
            taken[cases[i].successor] = number_join(&taken[cases[i].successor], &match);
        rest = number_assume(&rest, NUMBER_NE, &match);
        rest = number_assume(&rest, NUMBER_NE, &mirrored);
    }
    taken[0] = number_join(&taken[0], &rest);
    frame->flow->steps += (uint64_t)inst->number;
    State state = frame->state;
    for (uint32_t i = 0; i < count; i++)
        follow(frame, inst, state, i, &taken[i]);
}

static void finish_block(Frame *frame, const IrInst *inst)
{
    Flow *flow = frame->flow;
    ValueId operand = inst->operands.count ? frame_operand(frame, inst, 0) : VALUE_ANY;
    if (inst->op == IR_RETURN) {
        activations_return(frame, operand);
    } else if (inst->op == IR_BRANCH) {
        branch(frame, inst, operand);
    } else if (inst->op == IR_SWITCH &&
               ir_inst(flow->program, flow_operand(flow, inst, 0))->bits <= 64) {
        choose_case(frame, inst, operand);
    } else {
        jump_to_all(frame, inst);
    }
}

/* A call that may unwind gets to the block's second successor at any moment. */
static void unwind(Frame *frame, IrValue call)
{
    const IrInst *jump = ir_inst(frame->flow->program, call + 1);
    if (jump->op != IR_JUMP || ir_block(frame->flow->program, jump->block)->successors.count != 2)
        return;
    State state = frame->state;
    *frame_slot(frame, frame->values, call) = VALUE_ANY;
    calls_forget_own_effects(frame);
    follow(frame, jump, frame->state, 1, NULL);
    frame->state = state;
}

/* Where code runs several times in one pass, each state keeps its own results. In a flat loop a
 * state may have left the definition in any earlier pass. */
static void define(Frame *frame, IrValue value, ValueId result)
{
    ValueId *slot = frame_slot(frame, frame->values, value);
    bool several = frame->repeats && bitmap_has(&frame->flow->lasting, value);
    if (several)
        refine_set(frame, value, result);
    bool flat = frame->loop && frame->plan->loops.items[frame->loop->loop].flat &&
                bitmap_has(&frame->flow->lasting, value);
    *slot = several || flat ? value_join(frame->flow->values, *slot, result) : result;
}

/* False if the instruction never completes. */
static bool run_instruction(Frame *frame, IrValue value, uint32_t at)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    if (inst->op == IR_CALL)
        unwind(frame, value);
    uint32_t *entry = frame->activation->log.items + at;
    ValueId *operands = entry + 1;
    if (flow->options.keep_states) {
        *operands++ = frame->state.memory.globals;
        *operands++ = frame->state.memory.clones;
        *operands++ = frame->state.known;
    }
    for (uint32_t i = 0; inst->op != IR_PHI && i < inst->operands.count; i++)
        operands[i] = frame_operand(frame, inst, i);
    *entry = inst->op == IR_PHI    ? *frame_slot(frame, frame->arriving, value)
             : inst->op >= IR_JUMP ? VALUE_ANY
                                   : evaluate_instruction(frame, value, operands);
    if (*entry && inst->op < IR_JUMP)
        define(frame, value, *entry);
    return *entry;
}

static uint32_t log_offset(const Frame *frame, IrValue value)
{
    return *frame_slot(frame, frame->plan->log_offsets, value);
}

static uint32_t start_visit(Frame *frame, IrBlockId id)
{
    IdVec *log = &frame->activation->log;
    uint32_t start = log->count;
    vec_reserve(log, (size_t)start + plan_block(frame->plan, id)->log_size);
    log->count += plan_block(frame->plan, id)->log_size;
    log->items[start] = id;
    log->items[start + 1] = 0;
    return start;
}

/* Goes on with the visit at `start` up to `end`. False if it does not get that far. */
static bool run_until(Frame *frame, uint32_t start, IrValue end)
{
    const IdVec *log = &frame->activation->log;
    IrValue first = ir_block(frame->flow->program, log->items[start])->insts.first;
    for (IrValue value = first + log->items[start + 1]; value < end; value++) {
        log->items[start + 1]++;
        frame->flow->steps++;
        if (!run_instruction(frame, value, start + log_offset(frame, value)))
            return false;
    }
    return true;
}

static void run_rest(Frame *frame, uint32_t start, bool repeats)
{
    frame->block = frame->activation->log.items[start];
    frame->repeats = repeats;
    IrRange insts = ir_block(frame->flow->program, frame->block)->insts;
    if (run_until(frame, start, insts.first + insts.count))
        finish_block(frame, ir_inst(frame->flow->program, insts.first + insts.count - 1));
}

/* The block's branch may tell the outcomes of its last call apart, so each gets a visit. */
static void run_split(Frame *frame, uint32_t start, IrValue call)
{
    Outcome outcomes[OUTCOME_COUNT] = {0};
    frame->alternatives = outcomes;
    bool returns = run_until(frame, start, call + 1);
    frame->alternatives = NULL;
    if (!returns)
        return;
    IdVec *log = &frame->activation->log;
    uint32_t reached = log->items[start + 1];
    outcomes[0] = (Outcome){frame->state, log->items[start + log_offset(frame, call)]};
    bool repeats = outcomes[OUTCOME_ZERO].result || outcomes[OUTCOME_NEGATIVE].result;
    for (unsigned i = 0; i < OUTCOME_COUNT; i++) {
        if (!outcomes[i].result)
            continue;
        uint32_t visit = i ? start_visit(frame, log->items[start]) : start;
        memmove(log->items + visit, log->items + start,
                log_offset(frame, call + 1) * sizeof *log->items);
        log->items[visit + 1] = reached;
        frame->state = outcomes[i].state;
        frame->repeats = repeats;
        define(frame, call,
               log->items[visit + log_offset(frame, call)] =
                   evaluate_as(frame->flow, outcomes[i].result, call));
        run_rest(frame, visit, repeats);
    }
}

static void run_block(Frame *frame, IrBlockId id)
{
    uint32_t start = start_visit(frame, id);
    IrValue call = plan_block(frame->plan, id)->status_call;
    frame->block = id;
    frame->repeats = false;
    if (!call)
        run_rest(frame, start, frame->came_from);
    else if (run_until(frame, start, call))
        run_split(frame, start, call);
    budget_charge(frame);
}

void blocks_run_arrival(Frame *frame, IrBlockId block)
{
    State *arrival = &frame->arrivals[block - frame->plan->function->blocks.first];
    frame->state = *arrival;
    arrival->live = false;
    if (frame->state.live)
        run_block(frame, block);
}

/* One pass over the blocks of a loop, or of the whole function. */
void blocks_run_range(Frame *frame, LoopId loop)
{
    const Plan *plan = frame->plan;
    for (uint32_t at = plan->loops.items[loop].start; at < plan->loops.items[loop].end;) {
        IrBlockId block = plan->order.items[at];
        LoopId inner = plan_block(plan, block)->loop;
        if (inner != loop) {
            loops_run(frame, inner);
            at = plan->loops.items[inner].end;
            continue;
        }
        blocks_run_arrival(frame, block);
        at++;
    }
}
