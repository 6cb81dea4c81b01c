/* Guesses, as a loop is entered, that its counters keep pace with one another. Each guess is true
 * when it is made, and the fixpoint keeps only those that last. */
#include "flow/symbols.h"

/* Whether two phis come into the loop as one value, as after `int i = low, j = low`. */
static bool start_together(const StartLine *line, uint32_t a, uint32_t b)
{
    const Flow *flow = line->frame->flow;
    const Plan *plan = line->frame->plan;
    const IrInst *phis = ir_inst(flow->program, line->first);
    IrRange edges = ir_block(flow->program, phis->block)->predecessors;
    bool same = true;
    for (uint32_t i = 0; i < edges.count; i++)
        if (!plan_contains(plan, plan_block(plan, phis->block)->loop,
                           flow->program->edges.items[edges.first + i]))
            same &= flow_operand(flow, &phis[a], i) == flow_operand(flow, &phis[b], i);
    return same;
}

/* A value that is not set, or a pointer before its block, cannot be its symbol. */
static bool is_bound(const StartLine *line, uint32_t phi)
{
    AreaId symbol = line->symbols->items[phi];
    VEC_EACH(bound, value_bounds(line->frame->flow->values, line->phis[phi]))
        if (symbol && bound->kind == BOUND_EXACT && bound_scale(bound, symbol) == 1)
            return true;
    return false;
}

/* How many times as fast as `leader` a counter moves; zero if it cannot be tied to that one. */
static int64_t pace_of(const StartLine *line, uint32_t own, uint32_t leader)
{
    const Flow *flow = line->frame->flow;
    const IrInst *phis = ir_inst(flow->program, line->first);
    if (own == leader || !line->symbols->items[own] || !is_bound(line, leader))
        return 0;
    int64_t step = counters_step(flow, line->first + own);
    int64_t pace = counters_step(flow, line->first + leader);
    bool leads = phis[leader].class == IR_INT ||
                 (flow_value(flow, line->starts[leader])->count && budget_is_exact(flow));
    bool follows = phis[own].class == IR_INT || flow_value(flow, line->starts[own])->count;
    return leads && follows && step % pace == 0 ? step / pace : 0;
}

/* `position` plus so many times the way that a leader has come, which is none as yet. */
static Quantity led_by(const StartLine *line, const Quantity *position, uint32_t leader,
                       int64_t pace)
{
    Frame *frame = line->frame;
    uint32_t bits = ir_inst(frame->flow->program, line->first + leader)->bits;
    Quantity first = quantity_of(frame->flow, line->starts[leader], bits, false);
    Quantity now = quantity_between(first.low, first.high);
    now.bounds = (Bounds){1, {bound_of_symbol(line->symbols->items[leader])}};
    Quantity trips = quantity_sum(frame, &now, &first, -1);
    return quantity_sum(frame, position, &trips, pace);
}

/* Gives a counter the first of these bounds that has the symbol so many times. */
static void guess(const StartLine *line, uint32_t own, const Bounds *bounds, AreaId symbol,
                  int64_t scale)
{
    Flow *flow = line->frame->flow;
    uint32_t bits = ir_inst(flow->program, line->first + own)->bits;
    Quantity start = quantity_of(flow, line->starts[own], bits, true);
    start.bounds = (Bounds){0};
    VEC_EACH(bound, bounds)
        if (!start.bounds.count && bound_scale(bound, symbol) == scale)
            bounds_add(&start.bounds, bound);
    ValueId paced = quantity_onto(flow, &start, line->starts[own], bits);
    Bounds all = *value_bounds(flow->values, line->phis[own]);
    VEC_EACH(bound, value_bounds(flow->values, paced ? paced : line->starts[own]))
        bounds_add(&all, bound);
    line->phis[own] = value_with_bounds(flow->values, line->phis[own], bits, &all);
}

/* Ties a counter to each other one, and, as in a merge, to two together. */
void paces_guess(const StartLine *line, uint32_t own)
{
    Flow *flow = line->frame->flow;
    uint32_t bits = ir_inst(flow->program, line->first + own)->bits;
    const Quantity start = quantity_of(flow, line->starts[own], bits, true);
    Quantity by_all = start;
    uint32_t leaders = 0;
    AreaId last = 0;
    for (uint32_t leader = 0; leader < line->symbols->count; leader++) {
        int64_t pace = pace_of(line, own, leader);
        if (!pace)
            continue;
        AreaId symbol = line->symbols->items[leader];
        Quantity moved = led_by(line, &start, leader, pace);
        if (pace == 1 && start.low >= 0 && start_together(line, own, leader))
            moved.bounds = (Bounds){1, {bound_of_symbol(symbol)}};
        guess(line, own, &moved.bounds, symbol, pace);
        if (pace == 1 && leaders++ < 2) {
            by_all = led_by(line, &by_all, leader, pace);
            last = symbol;
        }
    }
    if (leaders == 2 && budget_is_exact(flow))
        guess(line, own, &by_all.bounds, last, 1);
}
