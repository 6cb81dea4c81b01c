/* Gives each counter of a loop a symbol, so that other values and notes can move along with it.
 *
 * On the way round, the counter is its symbol plus a constant. Putting that into every bound makes
 * the symbol the counter again. What then holds at the head in terms of it is an invariant. */
#include "flow/symbols.h"

enum {
    MOST_COUNTERS = 8,
    MOST_STEPS_BACK = 12,
    MOST_PATHS_BACK = 64
};

/* ---- Which phis count ---- */

typedef struct {
    Flow *flow;
    const Plan *plan;
    IrValue head;
    bool any_step;
    uint32_t tries;
} Tracer;

/* Whether the value may be the head's phi plus constants. `step` gets the largest such sum. */
static bool trace(Tracer *tracer, IrValue value, int64_t sum, unsigned depth, int64_t *step)
{
    Flow *flow = tracer->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    LoopId loop = plan_block(tracer->plan, ir_inst(flow->program, tracer->head)->block)->loop;
    if (value == tracer->head && depth) {
        *step = ABS(sum) > ABS(*step) ? sum : *step;
        return true;
    }
    if (depth == MOST_STEPS_BACK || ++tracer->tries > MOST_PATHS_BACK ||
        plan_block(tracer->plan, inst->block)->loop != loop)
        return false;
    int64_t constant = inst->op == IR_OFFSET ? inst->number : 0;
    bool adds = (inst->op == IR_ADD || inst->op == IR_SUB) &&
                ir_constant(flow->program, flow_operand(flow, inst, 1), &constant);
    if ((adds || inst->op == IR_OFFSET || (inst->op >= IR_TRUNC && inst->op <= IR_SEXT)) &&
        constant == (int16_t)constant)
        return trace(tracer, flow_operand(flow, inst, 0),
                     inst->op == IR_SUB ? sum - constant : sum + constant, depth + 1, step);
    /* A step by a length that was just found counts as one. */
    if ((inst->op == IR_INDEX || inst->op == IR_ADD || inst->op == IR_SUB) && tracer->any_step)
        return trace(tracer, flow_operand(flow, inst, 0),
                     sum + (inst->op == IR_SUB   ? -1
                            : inst->op == IR_ADD ? 1
                                                 : (int16_t)inst->number),
                     depth + 1, step);
    bool inner = inst->op == IR_PHI && plan_block(tracer->plan, inst->block)->position !=
                                           tracer->plan->loops.items[loop].start;
    bool found = false;
    for (uint32_t i = 0; (inner || !depth) && i < inst->operands.count; i++)
        found |= trace(tracer, flow_operand(flow, inst, i), sum, depth + 1, step);
    if (found && inner)
        bitmap_add(&flow->passes_counter, value);
    return found;
}

/* Zero if the phi is no counter. A cursor, which moves by lengths, is one in a small program. */
static int64_t find_step(Flow *flow, const Plan *plan, IrValue phi)
{
    const IrInst *inst = ir_inst(flow->program, phi);
    int64_t step = 0;
    if (inst->bits <= 64)
        trace(&(Tracer){flow, plan, phi, false, 0}, phi, 0, 0, &step);
    bool cursor = inst->class == IR_POINTER || bitmap_has(&flow->wanted, phi);
    if (!step && inst->bits <= 64 && cursor && budget_is_small(flow))
        trace(&(Tracer){flow, plan, phi, true, 0}, phi, 0, 0, &step);
    return step;
}

static void find_addends(Flow *flow, const Plan *plan, IrValue value)
{
    const IrInst *inst = ir_inst(flow->program, value);
    for (uint32_t i = 0; inst->op == IR_ADD && inst->class == IR_INT && inst->bits <= 64 && i < 2;
         i++) {
        const IrInst *phi = flow_operand_inst(flow, inst, i);
        const BlockPlan *block = plan_block(plan, phi->block);
        if (phi->op == IR_PHI && block->loop &&
            plan->loops.items[block->loop].start == block->position &&
            flow_operand_inst(flow, inst, !i)->op != IR_CONST)
            map_put(&flow->addends, flow_operand(flow, inst, i), flow_operand(flow, inst, !i));
    }
}

static void find_early_steps(Flow *flow, const Plan *plan, IrBlockId block)
{
    IrRange insts = ir_block(flow->program, block)->insts;
    const IrInst *last = ir_inst(flow->program, insts.first + insts.count - 1);
    const IrInst *test =
        ir_inst(flow->program, last->op == IR_BRANCH ? flow_operand(flow, last, 0) : 0);
    for (IrValue value = insts.first; test->op == IR_COMPARE && value < insts.first + insts.count;
         value++) {
        const IrInst *inst = ir_inst(flow->program, value);
        if ((inst->op == IR_ADD || inst->op == IR_SUB) && inst->class == IR_INT &&
            inst->bits <= 64 && bitmap_has(&flow->lasting, value) &&
            flow_operand(flow, inst, 0) == flow_operand(flow, test, 0))
            vec_push(&plan_block(plan, block)->early_steps, value);
    }
}

/* As in `while ((c = *p++))`: the byte's test tells where the step began. */
static void find_steps_past_bytes(Flow *flow, const Plan *plan, IrBlockId block)
{
    IrRange insts = ir_block(flow->program, block)->insts;
    bool reads_byte = false;
    IR_EACH(value, insts) {
        const IrInst *inst = ir_inst(flow->program, value);
        reads_byte |= inst->op == IR_LOAD && inst->bits == 8;
    }
    for (IrValue value = insts.first; reads_byte && value < insts.first + insts.count; value++) {
        const IrInst *inst = ir_inst(flow->program, value);
        bool steps = inst->op == IR_OFFSET ||
                     (inst->op == IR_ADD && inst->class == IR_INT && inst->bits <= 64 &&
                      flow_operand_inst(flow, inst, 1)->op == IR_CONST);
        if (!steps || !bitmap_has(&flow->lasting, value) ||
            flow_operand_inst(flow, inst, 0)->op != IR_PHI)
            continue;
        flow_make_lasting(flow, flow_operand(flow, inst, 0));
        vec_push(&plan_block(plan, block)->early_steps, value);
    }
}

void counters_plan(Flow *flow, const Plan *plan)
{
    IR_EACH(block, plan->function->blocks) {
        find_early_steps(flow, plan, block);
        if (plan_block(plan, block)->loop && budget_is_small(flow))
            find_steps_past_bytes(flow, plan, block);
    }
    IR_EACH(value, plan->function->insts)
        find_addends(flow, plan, value);
    for (LoopId id = 1; id < plan->loops.count; id++) {
        IrBlockId head = plan->order.items[plan->loops.items[id].start];
        IrValue first = ir_block(flow->program, head)->insts.first;
        uint32_t count = 0;
        for (IrValue phi = first; !plan->loops.items[id].side_entry && count < MOST_COUNTERS &&
                                  phi < first + plan_block(plan, head)->phi_count;
             phi++) {
            int64_t step = find_step(flow, plan, phi);
            if (step) {
                map_put(&flow->counter_steps, phi, (uint32_t)step);
                count++;
            }
        }
    }
}

/* Zero if the phi is no counter. */
int64_t counters_step(const Flow *flow, IrValue phi)
{
    return (int32_t)map_get(&flow->counter_steps, phi);
}

/* ---- Entering ---- */

static void enter_one(Frame *frame, IrValue first, Arrival *arrival, const IdVec *symbols)
{
    Flow *flow = frame->flow;
    g_autofree ValueId *starts = g_memdup2(arrival->phis, symbols->count * sizeof(ValueId));
    frame->state = arrival->state;
    for (uint32_t i = 0; i < symbols->count; i++)
        if (symbols->items[i])
            arrival->phis[i] = symbols_bind(frame, symbols->items[i], starts[i],
                                            ir_inst(flow->program, first + i)->bits);
    for (uint32_t i = 0; i < symbols->count; i++)
        if (symbols->items[i])
            paces_guess(&(StartLine){frame, first, symbols, starts, arrival->phis}, i);
    arrival->state = frame->state;
}

/* `symbols` gets one for each phi that counts, and zero for the others. It stays empty if none
 * does. */
void counters_enter(Frame *frame, IrBlockId head, Arrivals *arrivals, Memory before, IdVec *symbols)
{
    Flow *flow = frame->flow;
    IrValue first = ir_block(flow->program, head)->insts.first;
    uint32_t count = 0;
    for (uint32_t i = 0; i < plan_block(frame->plan, head)->phi_count; i++) {
        vec_push(symbols, counters_step(flow, first + i)
                              ? clones_new_symbol(flow, before, first + i, 0)
                              : 0);
        count = vec_last(symbols) ? i + 1 : count;
    }
    symbols->count = count;
    for (uint32_t lane = 0; count && lane < arrivals->count; lane++)
        enter_one(frame, first, &arrivals->items[lane], symbols);
}

/* ---- Going on ---- */

typedef struct {
    AreaId from, to;
} Handover;

static AreaId hand_over(void *context, AreaId area)
{
    const Handover *handover = context;
    return area == handover->from ? handover->to : area == handover->to ? 0 : area;
}

/* Whether the value can become a symbol in turn, unlike a pointer that has stepped to before its
 * block. */
static bool may_count(const Flow *flow, ValueId id)
{
    const Value *value = flow_value(flow, id);
    return value->bounds && !value->flags &&
           quantity_in_full(flow, id, value->bits, false).low >= 0;
}

/* The value as the symbol of a phi, perhaps `own`, plus a constant. Null if it is none. */
static const Bound *as_counter(const Flow *flow, ValueId id, AreaId own)
{
    if (!may_count(flow, id))
        return NULL;
    VEC_EACH(bound, value_bounds(flow->values, id)) {
        AreaId symbol = bound->terms[0].symbol;
        bool passed = bitmap_has(&flow->passes_counter, areas_name(flow, symbol).site);
        bool counts = own ? symbol == own : counters_step(flow, areas_name(flow, symbol).site);
        if (bound->kind == BOUND_EXACT && bound->terms[0].scale == 1 && !bound->terms[1].symbol &&
            (passed || counts))
            return bound;
    }
    return NULL;
}

/* The most that one trip adds to a sum, by the trip that has just ended; zero if it is no sum. */
static Wide greatest_addend(Frame *frame, IrValue phi)
{
    Flow *flow = frame->flow;
    IrValue addend = map_get(&flow->addends, phi);
    ValueId seen = addend ? *frame_slot(frame, frame->values, addend) : 0;
    if (!seen || flow_value(flow, seen)->count)
        return 0;
    const IrInst *inst = ir_inst(flow->program, addend);
    uint32_t narrow = inst->op == IR_ZEXT ? flow_operand_inst(flow, inst, 0)->bits : 0;
    return narrow && narrow <= 16 ? 1 << narrow : quantity_of(flow, seen, inst->bits, true).high;
}

/* `sum` with a bound that grows by `addend` with each step of a counter, which is now `count`. */
static ValueId paced_sum(Flow *flow, ValueId sum, uint32_t bits, int32_t addend, AreaId counter,
                         int32_t count)
{
    Quantity quantity = quantity_of(flow, sum, bits, true);
    if (flow_value(flow, sum)->count || quantity.high > INT64_MAX / 2)
        return sum;
    Bound bound = {
        {{counter, addend}}, (int64_t)(quantity.high - ((Wide)addend * count)), BOUND_SIGNED};
    bounds_add(&quantity.bounds, &bound);
    ValueId bounded = quantity_onto(flow, &quantity, sum, bits);
    return bounded ? bounded : sum;
}

/* After the first trip, guesses that each sum grows no faster than the trips are counted. The guess
 * is true now, and the fixpoint tests it. */
void counters_bound_sums(Frame *frame, IrBlockId head, Arrival *arrival, const IdVec *symbols)
{
    Flow *flow = frame->flow;
    IrValue first = ir_block(flow->program, head)->insts.first;
    for (uint32_t i = 0; i < plan_block(frame->plan, head)->phi_count; i++) {
        Wide addend = greatest_addend(frame, first + i);
        uint32_t bits = ir_inst(flow->program, first + i)->bits;
        for (uint32_t j = 0; addend > 0 && addend <= INT32_MAX && j < symbols->count; j++) {
            int64_t count;
            if (symbols->items[j] && counters_step(flow, first + j) == 1 &&
                value_constant(flow->values, arrival->phis[j], &count) && count >= 0 &&
                count <= INT32_MAX)
                arrival->phis[i] = paced_sum(flow, arrival->phis[i], bits, (int32_t)addend,
                                             symbols->items[j], (int32_t)count);
        }
    }
}

/* How a counter has moved by other symbols, as a cursor does by a length: its old count is the new
 * one plus `back`. False if that is not known. */
static bool find_way_back(const Flow *flow, ValueId id, AreaId symbol, Bound *back)
{
    if (!may_count(flow, id))
        return false;
    VEC_EACH(bound, value_bounds(flow->values, id)) {
        *back = bound_of_symbol(symbol);
        if (bound->kind == BOUND_EXACT && bound_scale(bound, symbol) == 1)
            return bound_add(back, bound, -1);
    }
    return false;
}

/* Whether a bound speaks of a symbol that one trip has made, other than a counter. */
static bool is_passing(const Flow *flow, const Bound *bound, Memory before)
{
    for (const Term *term = bound->terms; term < bound->terms + MOST_TERMS && term->symbol; term++)
        if (!states_get(flow, before, term->symbol) &&
            !counters_step(flow, areas_name(flow, term->symbol).site))
            return true;
    return false;
}

/* That a count is exactly the sum of its steps would only crowd out the bounds that last. */
static ValueId without_steps(Flow *flow, ValueId id, Memory before)
{
    Bounds kept = {0};
    VEC_EACH(bound, value_bounds(flow->values, id))
        if (bound->kind != BOUND_EXACT || !is_passing(flow, bound, before))
            bounds_add(&kept, bound);
    return value_with_bounds(flow->values, id, flow_value(flow, id)->bits, &kept);
}

/* Only what was written since the loop began can speak of its symbols. */
void counters_go_round(Frame *frame, IrBlockId head, Arrival *arrival, Memory before,
                       const IdVec *symbols)
{
    Flow *flow = frame->flow;
    frame->state = arrival->state;
    for (uint32_t i = 0; i < symbols->count; i++) {
        AreaId symbol = symbols->items[i];
        if (!symbol)
            continue;
        const Bound *bound = as_counter(flow, arrival->phis[i], symbol);
        if (bound && states_get(flow, before, bound->terms[0].symbol))
            bound = NULL;
        Bound back = {.offset = bound ? -bound->offset : 0};
        bool moved = !bound && find_way_back(flow, arrival->phis[i], symbol, &back);
        Handover handover = {bound ? bound->terms[0].symbol : moved ? symbol : 0, symbol};
        Renaming renaming = {hand_over, &handover, handover.from, back};
        clones_rebase(frame, &renaming);
        for (uint32_t j = 0; j < plan_block(frame->plan, head)->phi_count; j++)
            if (symbols_in(flow, arrival->phis[j]))
                arrival->phis[j] = value_renamed(flow->values, arrival->phis[j], &renaming);
        if (symbols_in(flow, arrival->phis[i]))
            arrival->phis[i] = without_steps(flow, arrival->phis[i], before);
        if (handover.from && handover.from != symbol)
            clones_forget_symbol(frame, handover.from);
        IrValue phi = ir_block(flow->program, head)->insts.first + i;
        arrival->phis[i] =
            symbols_bind(frame, symbol, arrival->phis[i], ir_inst(flow->program, phi)->bits);
    }
    arrival->state = frame->state;
}

/* The value of a phi along an edge. Where a counter has moved on one path only, as after
 * `if (ok) items[count++] = item`, the phi gets a symbol that the notes of all paths can share. */
ValueId counters_pass(Frame *frame, IrValue phi, IrValue operand)
{
    Flow *flow = frame->flow;
    ValueId value = frame_value(frame, operand);
    if (!symbols_in(flow, value))
        return value;
    value = symbols_refresh(frame, value);
    const Bound *bound = bitmap_has(&flow->passes_counter, phi) ? as_counter(flow, value, 0) : NULL;
    AreaId symbol = bound ? clones_new_symbol(flow, frame->state.memory, phi, 0) : 0;
    if (!symbol)
        return value;
    Handover handover = {bound->terms[0].symbol, symbol};
    notes_rename(frame,
                 &(Renaming){hand_over, &handover, handover.from, {.offset = -bound->offset}});
    return symbols_bind(frame, symbol, value, ir_inst(flow->program, phi)->bits);
}
