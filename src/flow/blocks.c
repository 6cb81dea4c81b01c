/* Runs blocks in their order, logs what they compute, and carries states along edges. */
#include "flow/symbols.h"

#include "ir/code.h"

#include <string.h>

enum {
    MOST_CASE_PASSES = 16
};

static void run_block(Frame *frame, IrBlockId id, const ValueId *phis, bool repeats);

static IrValue first_inst(const Frame *frame, IrBlockId block)
{
    return ir_block(frame->flow->program, block)->insts.first;
}

static void set_phis(Frame *frame, IrBlockId from, IrBlockId to, ValueId *phis, bool first)
{
    Flow *flow = frame->flow;
    const IrBlock *block = ir_block(flow->program, to);
    uint32_t count = plan_block(frame->plan, to)->phi_count;
    uint32_t index = count ? ir_predecessor_index(flow->program, block, from) : 0;
    for (IrValue phi = block->insts.first; phi < block->insts.first + count; phi++) {
        ValueId *arriving = frame_slot(frame, phis, phi);
        IrValue operand = flow_operand(flow, ir_inst(flow->program, phi), index);
        ValueId value = flow->options.thorough ? counters_pass(frame, phi, operand)
                                               : frame_value(frame, operand);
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
    losses_see_edge(frame, from, to);
    bool threaded = plan_block(frame->plan, to)->threaded;
    Lane *lane = threaded ? frame->lanes : lanes_for(frame, from, to);
    State *arrival = &lane->states[to - frame->plan->function->blocks.first];
    set_phis(frame, from, to, lane->phis, !arrival->live);
    if (!threaded) {
        *arrival = states_merge(frame->flow, *arrival, frame->state, NULL);
        return;
    }
    IrBlockId block = frame->block;
    IrBlockId came_from = frame->came_from;
    uint32_t visit = frame->visit;
    frame->came_from = from;
    run_block(frame, to, frame_slot(frame, lane->phis, first_inst(frame, to)), true);
    frame->visit = visit;
    frame->block = block;
    frame->came_from = came_from;
}

static void follow(Frame *frame, const IrInst *inst, State state, uint32_t index,
                   const Number *condition)
{
    frame->state = state;
    frame->saw_null = false;
    if (condition && !refine_to(frame, flow_operand(frame->flow, inst, 0), condition))
        return;
    if (condition)
        refine_steps(frame);
    IrBlockId next = code_successor(frame->flow->program, inst->block, index);
    if (frame->saw_null && !budget_is_tight(frame))
        clones_drop_unused(frame, next);
    blocks_deliver(frame, inst->block, next);
}

static void branch(Frame *frame, const IrInst *inst, ValueId condition)
{
    State state = frame->state;
    const IrInst *test = flow_operand_inst(frame->flow, inst, 0);
    if (frame->flow->options.thorough && test->op == IR_COMPARE && test->block == inst->block)
        loops_note_limits(frame, test);
    int64_t constant;
    if (value_constant(frame->flow->values, condition, &constant)) {
        if (plan_block(frame->plan, inst->block)->tests_exit)
            loops_note_test(frame, flow_operand(frame->flow, inst, 0));
        if (refine_decided(frame, flow_operand(frame->flow, inst, 0), constant))
            follow(frame, inst, frame->state, !constant, NULL);
        return;
    }
    if (frame->loop && plan_block(frame->plan, inst->block)->tests_exit &&
        budget_spare(frame->flow))
        loops_note_gap(frame, flow_operand(frame->flow, inst, 0),
                       plan_contains(frame->plan, frame->loop->loop,
                                     code_successor(frame->flow->program, inst->block, 0)));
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

/* A set loses members only at its ends, so cases that are out of order take several passes. */
static Number without_cases(Number rest, const IrCase *cases, int64_t count)
{
    Number before = number_empty(rest.bits);
    for (unsigned pass = 0; pass < MOST_CASE_PASSES && !number_equal(&before, &rest); pass++) {
        before = rest;
        for (int64_t i = 0; i < count; i++) {
            int64_t value = cases[pass % 2 ? count - 1 - i : i].value;
            Number match = number_of(rest.bits, value);
            rest = number_has(&rest, value) ? number_assume(&rest, NUMBER_NE, &match) : rest;
        }
    }
    return rest;
}

static void choose_case(Frame *frame, const IrInst *inst, ValueId value)
{
    const IrProgram *program = frame->flow->program;
    uint32_t bits = ir_inst(program, flow_operand(frame->flow, inst, 0))->bits;
    uint32_t count = ir_block(program, inst->block)->successors.count;
    Number all = value_number(frame->flow->values, value, bits);
    g_autofree Number *taken = g_new(Number, count);
    for (uint32_t i = 0; i < count; i++)
        taken[i] = number_empty(bits);
    const IrCase *cases = program->cases.items + inst->detail;
    for (int64_t i = 0; i < inst->number; i++) {
        Number match = number_of(bits, cases[i].value);
        if (number_has(&all, cases[i].value))
            taken[cases[i].successor] = number_join(&taken[cases[i].successor], &match);
    }
    Number rest = without_cases(all, cases, inst->number);
    taken[0] = number_join(&taken[0], &rest);
    frame->flow->steps += (uint64_t)inst->number;
    State state = frame->state;
    for (uint32_t i = 0; i < count; i++)
        follow(frame, inst, state, i, &taken[i]);
}

/* A function that answers yes or no often does so about its arguments. */
static void give_back(Frame *frame, const IrInst *inst, ValueId result)
{
    Flow *flow = frame->flow;
    const Value *value = flow_value(flow, result);
    IrValue operand = inst->operands.count ? flow_operand(flow, inst, 0) : 0;
    uint32_t bits = ir_inst(flow->program, operand)->bits;
    bool truth =
        (bits == 1 && result == VALUE_ANY) ||
        (value->kind == KIND_INT && !value->flags && range_is_empty(value->number.halves[0]) &&
         range_equal(value->number.halves[1], (Range){0, 1, 1}));
    if (!truth || budget_lanes(frame) == 1) {
        activations_return(frame, result);
        return;
    }
    State state = frame->state;
    for (int answer = 0; answer < 2; answer++) {
        Number number = number_of(bits, answer);
        frame->state = state;
        if (refine_to(frame, operand, &number))
            activations_return(frame, value_of_number(flow->values, &number));
    }
}

static void finish_block(Frame *frame, const IrInst *inst)
{
    Flow *flow = frame->flow;
    ValueId operand = inst->operands.count ? frame_operand(frame, inst, 0) : VALUE_ANY;
    if (inst->op == IR_RETURN) {
        give_back(frame, inst, operand);
    } else if (inst->op == IR_BRANCH) {
        branch(frame, inst, operand);
    } else if (inst->op == IR_SWITCH && flow_operand_inst(flow, inst, 0)->bits <= 64) {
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
    Frame before = *frame;
    *frame_slot(frame, frame->values, call) = VALUE_ANY;
    calls_return_again(frame, call);
    follow(frame, jump, frame->state, 1, NULL);
    frame->state = before.state;
    frame->repeats = before.repeats;
    frame->alternatives = before.alternatives;
}

/* Where code runs several times in one pass, each state keeps its own results. In a flat loop a
 * state may have left the definition in any earlier pass. */
static void define(Frame *frame, IrValue value, ValueId result)
{
    if (symbols_in(frame->flow, result) && ir_inst(frame->flow->program, value)->op == IR_PHI)
        result = symbols_refresh(frame, result);
    if (bitmap_has(&frame->flow->wanted, value))
        result = symbols_define(frame, value, result);
    ValueId *slot = frame_slot(frame, frame->values, value);
    bool several = frame->repeats && bitmap_has(&frame->flow->lasting, value);
    if (several)
        refine_set(frame, value, result);
    bool flat = frame->loop && frame->plan->loops.items[frame->loop->loop].flat &&
                bitmap_has(&frame->flow->lasting, value);
    *slot = several || flat ? value_join(frame->flow->values, *slot, result) : result;
}

/* Logs the hazards of an access or a call, whose result is in `entry`. Returns the value that later
 * instructions see. */
static ValueId log_hazards(Frame *frame, IrValue value, ValueId *entry, uint32_t *word)
{
    Flow *flow = frame->flow;
    *word = hazards_take(frame);
    if (ir_inst(flow->program, value)->op != IR_LOAD || !*entry ||
        !(flow_value(flow, *entry)->flags & VALUE_UNSET))
        return *entry;
    ValueId trusted = accesses_trust(frame, value, *entry, *word);
    if (bitmap_has(&flow->shown_set, value))
        *entry = trusted;
    return trusted;
}

/* Zero if the instruction never completes. */
static ValueId run_instruction(Frame *frame, IrValue value, uint32_t at)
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
    for (uint32_t i = 0; inst->op != IR_PHI && i < inst->operands.count; i++) {
        operands[i] = frame_operand(frame, inst, i);
        if (flow->options.thorough && symbols_in(flow, operands[i]))
            operands[i] = symbols_refresh(frame, operands[i]);
    }
    *entry = inst->op == IR_PHI    ? frame->phis[value - first_inst(frame, inst->block)]
             : inst->op >= IR_JUMP ? VALUE_ANY
                                   : evaluate_instruction(frame, value, operands);
    if (flow->alike.count && *entry && inst->op >= IR_ADD && inst->op <= IR_COMPARE)
        *entry = alike_narrow(frame, value, operands, *entry);
    if (flow->options.thorough && *entry && inst->op >= IR_ADD && inst->op <= IR_FMUL)
        *entry = identities_narrow(frame, inst, *entry);
    if (flow->options.thorough && inst->op >= IR_LOAD && inst->op <= IR_CALL)
        return log_hazards(frame, value, entry, &operands[inst->operands.count]);
    return *entry;
}

static uint32_t log_offset(const Frame *frame, IrValue value)
{
    return *frame_slot(frame, frame->plan->log_offsets, value);
}

static void start_visit(Frame *frame, IrBlockId id)
{
    IdVec *log = &frame->activation->log;
    frame->visit = log->count;
    vec_reserve(log, (size_t)log->count + plan_block(frame->plan, id)->log_size);
    log->count += plan_block(frame->plan, id)->log_size;
    log->items[frame->visit + LOG_BLOCK] = id;
    log->items[frame->visit + LOG_REACHED] = 0;
    log->items[frame->visit + LOG_TRAIL] = frame->state.trail;
    frame->state.trail = trail_of_visit(frame->visit);
}

/* The records of the calls that the current visit has made. */
static IrRange calls_so_far(const Frame *frame)
{
    const Activation *activation = frame->activation;
    IrRange calls = {activation->calls.count, 0};
    for (; calls.first && activation->calls.items[calls.first - 1].visit == frame->visit;
         calls.count++)
        calls.first--;
    return calls;
}

/* A visit that is like `original` before `next`. `calls` are its records. */
static void copy_visit(Frame *frame, uint32_t original, IrValue next, IrRange calls)
{
    Activation *activation = frame->activation;
    start_visit(frame, ir_inst(frame->flow->program, next)->block);
    frame->state.strand = ++frame->flow->strands;
    memcpy(activation->log.items + frame->visit, activation->log.items + original,
           log_offset(frame, next) * sizeof(uint32_t));
    IR_EACH(at, calls) {
        CallRecord record = activation->calls.items[at];
        record.visit = frame->visit;
        vec_push(&activation->calls, record);
    }
}

/* The outcomes that what follows can tell apart. */
static Outcomes regroup(Frame *frame, IrValue call, const Outcomes *outcomes)
{
    Flow *flow = frame->flow;
    bool status = call == plan_block(frame->plan, frame->block)->status_call;
    Outcomes groups;
    groups.count = 0;
    ValueId *slot = frame_slot(frame, frame->values, call);
    ValueId joined = *slot;
    VEC_EACH(given, outcomes) {
        Outcome outcome = *given;
        *slot = outcome.result = evaluate_as(flow, outcome.result, call);
        frame->state = outcome.state;
        outcome.key = lanes_key(frame, frame->block, 0) | (status ? outcomes_key(flow, *slot) : 0);
        outcomes_add(flow, &groups, outcome, budget_lanes(frame));
    }
    *slot = joined;
    return groups;
}

static void run_from(Frame *frame, IrValue value, uint32_t room);

/* Each outcome gets a visit of its own. They share what `room` there is for further splits. */
static void run_split(Frame *frame, IrValue call, const Outcomes *outcomes, uint32_t room)
{
    Activation *activation = frame->activation;
    uint32_t original = frame->visit;
    IrRange calls = calls_so_far(frame);
    Outcomes groups = regroup(frame, call, outcomes);
    bool repeats = frame->repeats || groups.count > 1;
    for (uint32_t i = 0; i < groups.count; i++) {
        Outcome outcome = groups.items[i];
        frame->state = outcome.state;
        if (i)
            copy_visit(frame, original, call + 1, calls);
        vec_last(&activation->calls).origins = outcome.origins;
        activation->log.items[frame->visit + log_offset(frame, call)] = outcome.result;
        frame->block = ir_inst(frame->flow->program, call)->block;
        frame->repeats = repeats;
        define(frame, call, outcome.result);
        run_from(frame, call + 1, room / groups.count);
    }
}

/* Each number of a choice gets a visit of its own, from `next` on. False if none is possible. */
static bool run_each_choice(Frame *frame, IrValue next, Choice choice, uint32_t room)
{
    Flow *flow = frame->flow;
    uint32_t original = frame->visit;
    IrRange calls = calls_so_far(frame);
    State before = frame->state;
    bool ran = false;
    for (int64_t at = choice.numbers.low; at <= choice.numbers.high;
         at += (int64_t)choice.numbers.stride) {
        Number number = number_of(ir_inst(flow->program, choice.value)->bits, at);
        frame->block = ir_inst(flow->program, next)->block;
        frame->midway = true;
        bool possible = refine_to(frame, choice.value, &number);
        frame->midway = false;
        if (possible) {
            refine_set(frame, choice.value, value_of_number(flow->values, &number));
            if (ran)
                copy_visit(frame, original, next, calls);
            ran = frame->repeats = true;
            run_from(frame, next, room);
        }
        frame->state = before;
    }
    return ran;
}

static bool may_split(const Frame *frame, IrValue value, uint32_t room)
{
    const IrInst *inst = ir_inst(frame->flow->program, value);
    return inst->op == IR_CALL &&
           (room > 1 || value == plan_block(frame->plan, inst->block)->status_call);
}

/* Goes on with the current visit, to its end or to an instruction that never completes. */
static void run_from(Frame *frame, IrValue value, uint32_t room)
{
    IrRange insts = ir_block(frame->flow->program, frame->block)->insts;
    Outcomes outcomes;
    outcomes.count = 0;
    for (; value < insts.first + insts.count; value++) {
        frame->activation->log.items[frame->visit + LOG_REACHED] = value - insts.first + 1;
        frame->flow->steps += ir_inst(frame->flow->program, value)->op != IR_MARK;
        Choice choice =
            room > 1 && frame->flow->spare_work ? lanes_choice(frame, value) : (Choice){0};
        if (choice.value && run_each_choice(frame, value, choice, room / 2))
            return;
        frame->alternatives = may_split(frame, value, room) ? &outcomes : NULL;
        ValueId result = run_instruction(frame, value, frame->visit + log_offset(frame, value));
        frame->alternatives = NULL;
        if (!result)
            return;
        if (outcomes.count) {
            run_split(frame, value, &outcomes, room);
            return;
        }
        if (value + 1 < insts.first + insts.count)
            define(frame, value, result);
    }
    finish_block(frame, ir_inst(frame->flow->program, value - 1));
}

static void run_block(Frame *frame, IrBlockId id, const ValueId *phis, bool repeats)
{
    start_visit(frame, id);
    frame->block = id;
    frame->phis = phis;
    frame->repeats = repeats;
    run_from(frame, ir_block(frame->flow->program, id)->insts.first, budget_lanes(frame));
    budget_charge(frame);
}

/* The states are taken out first, since a block that leads back to itself refills its lanes. */
void blocks_run_arrival(Frame *frame, IrBlockId block)
{
    Lane *first = frame->lanes;
    State *only = &first->states[block - frame->plan->function->blocks.first];
    if (lanes_waiting(frame, block) == 1) {
        frame->state = *only;
        only->live = false;
        run_block(frame, block, frame_slot(frame, first->phis, first_inst(frame, block)), false);
    } else if (only->live) {
        Arrivals arrivals = {0};
        lanes_take(frame, block, &arrivals);
        VEC_EACH(arrival, &arrivals) {
            frame->state = arrival->state;
            run_block(frame, block, arrival->phis, true);
        }
        lanes_clear(&arrivals);
    }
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
