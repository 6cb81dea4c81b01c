/* How much precision each function can afford.
 *
 * A first stretch of work is free, which is all that a small program needs. After it, a function
 * is analysed less exactly the more has been spent on it for its size. Work is counted in
 * instructions run and cells merged, so every machine decides the same. */
#include "flow/engine.h"

enum {
    FREE_WORK = 1500000,
    WORK_PER_INSTRUCTION = 40,
    THOROUGH_FACTOR = 4,    /* Of the free work. */
    ASKED_DEPTH_FACTOR = 4, /* Whoever names a depth is prepared to wait. */
    ROUNDS_BEFORE_COARSE = 7,
    ROUNDS_BEFORE_GIVING_UP = 24,
    CHEAP_WORK = 600,
    COSTLY_WORK = 15000,
    COSTLY_SHARE = 25, /* Of the free work. */
    LEAST_SIZE = 100,
    SMALL_PROGRAM = 8000, /* Instructions. */
    TINY_PROGRAM = 3000,
    FEW_LANES = 3,
    /* How many times its own size a function may have cost. */
    LAST_ALLOWANCE = 3,
    LANES_ALLOWANCE = 8,
    EXACT_ALLOWANCE = 12,
    ONE_SITE_ALLOWANCE = 24,
    MERGED_ALLOWANCE = 40,
    GREATEST_ALLOWANCE = 600
};

static uint64_t factor(const Flow *flow)
{
    return flow->options.depth != DEPTH_AUTO ? ASKED_DEPTH_FACTOR : 1;
}

void budget_start(Flow *flow)
{
    if (flow->options.thorough && flow->program->insts.count <= TINY_PROGRAM)
        flow->spare_work = FREE_WORK;
    flow->free_work = flow->spare_work +
                      FREE_WORK * factor(flow) * (flow->options.thorough ? THOROUGH_FACTOR : 1);
    flow->most_work = flow->free_work + (FREE_WORK * 7 + (uint64_t)WORK_PER_INSTRUCTION *
                                                             flow->program->insts.count) *
                                            factor(flow);
}

/* All work since the last charge was the frame's. */
void budget_charge(Frame *frame)
{
    Flow *flow = frame->flow;
    flow->functions[frame->activation->function].spent += flow_work(flow) - flow->charged;
    flow->charged = flow_work(flow);
}

static bool is_within(const Flow *flow, IrFunctionId function, uint64_t allowance)
{
    uint64_t size = ir_function(flow->program, function)->insts.count + LEAST_SIZE;
    return flow_work(flow) < flow->free_work ||
           flow->functions[function].spent < size * allowance * factor(flow);
}

/* For the function's next call: a number of call sites, DEPTH_FULL or DEPTH_BASE. */
uint32_t budget_depth(const Flow *flow, IrFunctionId function)
{
    uint32_t wanted = flow->options.depth == DEPTH_AUTO ? DEPTH_FULL : flow->options.depth;
    /* Its own results will be those for any input, so more exact ones serve only its callers. */
    bool open_anyway = flow->functions[function].needs_open ||
                       points_is_called_from_outside(flow->points, function);
    if (open_anyway && !is_within(flow, function, LAST_ALLOWANCE))
        return DEPTH_BASE;
    if (flow_work(flow) >= flow->most_work) {
        bool last = flow_work(flow) >= flow->most_work * 3 / 2;
        return is_within(flow, function, last ? LAST_ALLOWANCE : GREATEST_ALLOWANCE) ? 0
                                                                                     : DEPTH_BASE;
    }
    /* A cheap call costs its caller little more than if it were written in place. */
    if (is_within(flow, function, EXACT_ALLOWANCE) ||
        (flow->functions[function].dearest <= CHEAP_WORK && flow_work(flow) < flow->most_work / 2))
        return wanted;
    return is_within(flow, function, ONE_SITE_ALLOWANCE) ? MIN(wanted, 1) : 0;
}

/* Whether loops should be settled quickly rather than well. */
bool budget_is_tight(const Frame *frame)
{
    const Flow *flow = frame->flow;
    return flow_work(flow) >= flow->most_work ||
           !is_within(flow, frame->activation->function, MERGED_ALLOWANCE);
}

/* Whether work that may have to be repeated many times is too much for that. */
bool budget_is_costly(const Flow *flow, uint64_t work)
{
    return flow_work(flow) >= flow->free_work ? work > COSTLY_WORK
                                              : work > flow->free_work / COSTLY_SHARE;
}

/* For the given round of a fixpoint. Later rounds give up ever more, so that it ends. */
Widening budget_widening(uint32_t round, bool costly)
{
    static const int64_t signs[] = {-1, 1};
    return (Widening){signs, G_N_ELEMENTS(signs), round >= ROUNDS_BEFORE_GIVING_UP,
                      .coarse = round >= (costly ? 1 : ROUNDS_BEFORE_COARSE)};
}

bool budget_is_small(const Flow *flow)
{
    return flow->program->insts.count <= SMALL_PROGRAM;
}

/* Whether no budget has yet made states or calls merge. */
bool budget_is_exact(const Flow *flow)
{
    return flow_work(flow) < flow->free_work && budget_is_small(flow);
}

/* What is left of the work that a tiny program may spend on precision which seldom pays: paths kept
 * apart with no test in view, and long or open loops unrolled. It comes on top of the free work. */
uint64_t budget_spare(const Flow *flow)
{
    return flow->spare_work - MIN(flow_work(flow), flow->spare_work);
}

/* How many blocks of one allocation may have a name each. */
uint32_t budget_variants(const Flow *flow)
{
    return budget_spare(flow) ? SPARE_VARIANTS : CLONE_VARIANTS;
}

bool budget_allows_symbols(const Frame *frame)
{
    return frame->flow->options.thorough && !frame->asking && !budget_is_tight(frame);
}

/* How many states may wait apart at a block. */
uint32_t budget_lanes(const Frame *frame)
{
    const Flow *flow = frame->flow;
    if (!flow->options.thorough || flow_work(flow) >= flow->most_work)
        return 1;
    if (budget_is_exact(flow))
        return MOST_LANES;
    uint64_t size = frame->plan->function->insts.count + LEAST_SIZE;
    return flow->functions[frame->activation->function].spent < size * LANES_ALLOWANCE ? FEW_LANES
                                                                                       : 1;
}
