/* Unrolls a loop while its exit test is decided and the end is near, and then iterates it to a
 * fixpoint with widening and one narrowing pass.
 *
 * What a pass logs, and the states in which it leaves the loop, are kept only if its head covers
 * all remaining trips. Narrowing needs no check: if a state covers every arrival at the head, so
 * does the join of the entry with one trip from that state. */
#include "flow/symbols.h"

#include <string.h>

enum {
    MOST_TRIPS = 300,
    MOST_BLIND_TRIPS = 40, /* Where the test does not tell how many remain. */
    MOST_UNROLL_WORK = 60000,
    /* These three apply while there is work to spare. */
    MOST_SPARE_TRIPS = 20000,
    MOST_OPEN_TRIPS = 66,
    SPARE_WIDENINGS = 9,
    MOST_FOUND_THRESHOLDS = 15,
    WIDENINGS_TO_THRESHOLDS = 3
};

typedef struct {
    Frame *frame;
    LoopId id;
    const Loop *loop;
    IrBlockId head;
    uint32_t phi_count;
    uint32_t entries;
    IdMap known;   /* At the entry. It holds throughout, since SSA values never change. */
    Memory before; /* At the entry. A clone that it lacks is the loop's. */
    IdVec symbols; /* By phi: those of the counters. */
    LoopRun run;
    bool costly;  /* Some trip was, with its calls. */
    bool relates; /* Its numbers are held against the sizes of blocks. */
} Looper;

typedef struct {
    uint32_t log, calls, losses, exits;
} Mark;

static uint32_t keep_second(G_GNUC_UNUSED void *context, G_GNUC_UNUSED uint32_t a, uint32_t b)
{
    return b;
}

static uint32_t keep_outer(void *context, G_GNUC_UNUSED uint32_t a, uint32_t b)
{
    const Looper *looper = context;
    return symbols_within(looper->frame->flow, b, looper->before);
}

/* The next trip defines the loop's own values anew, so only what is known of others may stay. */
static void take_arrivals(const Looper *looper, Arrivals *to)
{
    Flow *flow = looper->frame->flow;
    lanes_take(looper->frame, looper->head, to);
    VEC_EACH(arrival, to)
        arrival->state.known = looper->entries == 1
                                   ? looper->known
                                   : idmap_merge(&flow->maps, looper->known, arrival->state.known,
                                                 &(IdMerge){keep_outer, (void *)looper, false});
}

/* One trip from `from`; `back` gets what comes round again. */
static void make_trip(Looper *looper, const Arrivals *from, Arrivals *back)
{
    lanes_put(looper->frame, looper->head, from);
    looper->run.tests = looper->run.distance = looper->run.gaps.count = 0;
    Flow *flow = looper->frame->flow;
    uint64_t start = flow_work(flow);
    blocks_run_range(looper->frame, looper->id);
    looper->costly |= budget_is_costly(flow, flow_work(flow) - start);
    take_arrivals(looper, back);
    for (uint32_t lane = 0; looper->symbols.count && lane < back->count; lane++)
        counters_go_round(looper->frame, looper->head, &back->items[lane], looper->before,
                          &looper->symbols);
}

static bool are_alike(const Looper *looper, const Arrival *a, const Arrival *b)
{
    return memory_equal(a->state.memory, b->state.memory) && a->state.known == b->state.known &&
           memcmp(a->phis, b->phis, looper->phi_count * sizeof(ValueId)) == 0;
}

static bool absorb_one(const Looper *looper, Arrival *into, const Arrival *from,
                       const Widening *widening)
{
    Flow *flow = looper->frame->flow;
    State before = into->state;
    into->state = states_merge(flow, into->state, from->state, widening);
    bool grew = !memory_equal(before.memory, into->state.memory);
    if (into->state.known != before.known) {
        grew = true;
        /* Joins alone need not end. */
        if (widening && widening->coarse)
            into->state.known = 0;
    }
    /* Counters cost few rounds, and all indices depend on them. */
    Widening gently = widening ? *widening : (Widening){0};
    gently.coarse &= !flow->options.thorough;
    for (uint32_t i = 0; i < looper->phi_count; i++) {
        ValueId old = into->phis[i];
        into->phis[i] = value_merge(flow->values, old, from->phis[i], widening ? &gently : NULL);
        grew |= into->phis[i] != old;
    }
    return grew;
}

/* Returns whether values or memory grew. */
static bool absorb(const Looper *looper, Arrivals *into, const Arrivals *from,
                   const Widening *widening)
{
    bool grew = false;
    uint32_t room = looper->loop->flat ? 1 : budget_lanes(looper->frame);
    VEC_EACH(arrival, from) {
        LaneKey keys[MOST_LANES];
        for (uint32_t i = 0; i < into->count; i++)
            keys[i] = into->items[i].key;
        uint32_t lane = lanes_choose(keys, into->count, arrival->key, room);
        if (lane < into->count) {
            grew |= absorb_one(looper, &into->items[lane], arrival, widening);
        } else {
            lanes_copy(&into->items[into->count++], *arrival, looper->phi_count);
            grew = true;
        }
    }
    return grew;
}

static void age(const Looper *looper, Arrivals *arrivals, Memory before)
{
    VEC_EACH(arrival, arrivals) {
        clones_age(looper->frame, before, arrival, looper->phi_count);
        if (looper->relates)
            lanes_rekey(looper->frame->flow, arrival, looper->phi_count);
    }
    if (!looper->relates)
        return;
    Arrivals merged = {0};
    absorb(looper, &merged, arrivals, NULL);
    lanes_clear(arrivals);
    *arrivals = merged;
}

/* A clone that exists here is not the loop's. */
static Memory memory_of(const Looper *looper, const Arrivals *arrivals)
{
    Memory all = arrivals->items[0].state.memory;
    VEC_EACH(arrival, arrivals)
        all = states_merge_memory(looper->frame->flow, all, arrival->state.memory, NULL);
    return all;
}

/* The visits of the head that start from these come after all that `fork` gathers. */
static void lead_from(Arrivals *arrivals, Trail fork)
{
    VEC_EACH(arrival, arrivals)
        arrival->state.trail = fork;
}

static void lead_to(const Looper *looper, const Arrivals *arrivals, Trail fork)
{
    VEC_EACH(arrival, arrivals)
        graph_gather(looper->frame->flow, fork, arrival->state.trail);
}

static Widening widening_for(const Looper *looper, uint32_t count)
{
    bool spare = budget_spare(looper->frame->flow);
    count -= spare ? MIN(count, SPARE_WIDENINGS) : 0;
    Widening widening = budget_widening(count, looper->costly);
    widening.patient = spare && !count;
    const Thresholds *thresholds =
        looper->run.thresholds.count ? &looper->run.thresholds : &looper->loop->thresholds;
    widening.thresholds = thresholds->items;
    widening.count = count < WIDENINGS_TO_THRESHOLDS + (looper->run.thresholds.count ? 1 : 0)
                         ? thresholds->count
                         : 0;
    return widening;
}

static void add_threshold(const Frame *frame, LoopRun *run, int64_t constant)
{
    const Thresholds *planned = &frame->plan->loops.items[run->loop].thresholds;
    for (uint32_t i = run->thresholds.count; i < planned->count; i++)
        vec_push(&run->thresholds, planned->items[i]);
    plan_add_thresholds(&run->thresholds, constant, planned->count + MOST_FOUND_THRESHOLDS);
}

/* A variable may stop at this number. With work to spare, the loops further out hear of it too. */
void loops_note_threshold(Frame *frame, int64_t constant)
{
    bool spare = budget_spare(frame->flow);
    for (const Frame *at = frame; at; at = spare ? at->caller : NULL)
        for (LoopRun *run = at->loop; run; run = spare ? run->parent : NULL)
            add_threshold(at, run, constant);
}

/* A test may be against a constant that the code does not spell out. */
void loops_note_limits(Frame *frame, const IrInst *test)
{
    Flow *flow = frame->flow;
    bool spare = budget_spare(flow);
    int64_t constant;
    const IrInst *side = flow_operand_inst(flow, test, 0);
    if (frame->loop && products_is_square(flow, side) && side->bits <= 64)
        loops_note_threshold(
            frame,
            products_root(quantity_of(flow, frame_operand(frame, test, 1), side->bits, true).high));
    if (flow_operand_inst(flow, test, 1)->op == IR_CONST ||
        (!spare && (!frame->loop || test->detail > IR_NE)))
        return;
    ValueId limit = frame_operand(frame, test, 1);
    if (!symbols_in(flow, limit) && value_constant(flow->values, limit, &constant))
        loops_note_threshold(frame, constant);
}

/* ---- Unrolling ---- */

static bool position_of(const Flow *flow, ValueId id, int64_t *position)
{
    const Value *value = flow_value(flow, id);
    if (value->count != 1)
        return value_constant(flow->values, id, position);
    *position = value->pointees[0].offsets.low;
    return range_is_constant(value->pointees[0].offsets);
}

static bool is_call_in_loop(const Frame *frame, const IrInst *inst)
{
    return inst->op == IR_CALL && plan_contains(frame->plan, frame->loop->loop, inst->block);
}

/* The exit test of the innermost loop was decided. That says nothing of the trips to come if it
 * only tells the outcomes of a call apart. */
void loops_note_test(Frame *frame, IrValue condition)
{
    const IrInst *test = ir_inst(frame->flow->program, condition);
    if (!frame->loop || (test->op != IR_COMPARE && test->op != IR_FCOMPARE))
        return;
    const IrInst *side = flow_operand_inst(frame->flow, test, 0);
    if (frame->flow->options.thorough && frame->repeats && is_call_in_loop(frame, side))
        return;
    ValueId left = frame_operand(frame, test, 0);
    ValueId right = frame_operand(frame, test, 1);
    int64_t a;
    int64_t b;
    frame->loop->tests = hash_mix(hash_mix(frame->loop->tests, left), right);
    if (!frame->loop->distance && position_of(frame->flow, left, &a) &&
        position_of(frame->flow, right, &b))
        frame->loop->distance = (uint64_t)MAX(a, b) - (uint64_t)MIN(a, b);
}

static bool is_table_entry(const Frame *frame, const IrInst *test, uint32_t side)
{
    const Flow *flow = frame->flow;
    const IrInst *inst = flow_operand_inst(flow, test, side);
    while (inst->op == IR_ZEXT || inst->op == IR_SEXT)
        inst = flow_operand_inst(flow, inst, 0);
    int64_t entry;
    return inst->op == IR_LOAD &&
           value_constant(flow->values, frame_operand(frame, test, side), &entry);
}

/* An exit test of the innermost loop was not decided. `goes_on` is its result for another trip. */
void loops_note_gap(Frame *frame, IrValue condition, bool goes_on)
{
    Flow *flow = frame->flow;
    const IrInst *test = ir_inst(flow->program, condition);
    const IrInst *side =
        ir_inst(flow->program, test->op == IR_COMPARE ? flow_operand(flow, test, 0) : 0);
    if (side->class != IR_INT || side->bits > 64 || is_call_in_loop(frame, side) ||
        test->block != frame->block)
        return;
    Relation relation = goes_on ? (Relation)test->detail : relation_negated((Relation)test->detail);
    Quantity left =
        quantity_of(flow, frame_operand(frame, test, 0), side->bits, relation < NUMBER_ULT);
    Quantity right =
        quantity_of(flow, frame_operand(frame, test, 1), side->bits, relation < NUMBER_ULT);
    Orders orders = relation_orders(relation);
    Wide width = MAX(orders & ORDER_LESS ? right.high - left.low : 0,
                     orders & ORDER_GREATER ? left.high - right.low : 0);
    Gaps *gaps = &frame->loop->gaps;
    VEC_EACH(gap, gaps) {
        if (gap->test == condition) {
            gap->width = MAX(gap->width, width);
            return;
        }
    }
    if (gaps->count < MOST_GAPS)
        gaps->items[gaps->count++] = (Gap){
            condition, width, is_table_entry(frame, test, 0) || is_table_entry(frame, test, 1)};
}

/* Whether an open exit test will soon be decided, as when a number loses a digit on each trip. */
static bool closes_soon(const Gaps *now, const Gaps *before, uint32_t trips)
{
    VEC_EACH(gap, now)
        VEC_EACH(old, before)
            if (gap->test == old->test && gap->width < old->width &&
                trips + (gap->listed ? 0 : gap->width / (old->width - gap->width)) <=
                    MOST_OPEN_TRIPS)
                return true;
    return false;
}

static bool is_worth_another(const Looper *looper, LoopRun before, uint32_t trips, uint64_t work)
{
    const LoopRun *run = &looper->run;
    uint64_t spare = budget_spare(looper->frame->flow) / 2;
    if (work < spare / 2 && closes_soon(&run->gaps, &before.gaps, trips))
        return true;
    if (!run->tests || run->tests == before.tests || budget_is_tight(looper->frame))
        return false;
    bool approaches = run->distance < before.distance;
    uint64_t remaining = approaches ? run->distance / (before.distance - run->distance) : 1;
    if (approaches && remaining < MOST_SPARE_TRIPS && trips + remaining <= MOST_SPARE_TRIPS &&
        work / trips * remaining < spare)
        return true;
    /* The first trips of a long loop show nothing that the rest will not blur. */
    return remaining < (approaches ? MOST_TRIPS : MOST_BLIND_TRIPS) &&
           trips + remaining <= (approaches ? MOST_TRIPS : MOST_BLIND_TRIPS) &&
           work + work / trips * remaining <= MOST_UNROLL_WORK;
}

/* Only a second trip shows whether a gap closes, and only a loop's own variables can close it. */
static bool may_close_gap(const Looper *looper)
{
    return looper->run.gaps.count && looper->phi_count;
}

/* Once the names run out, the newest block is the one worth keeping apart. */
static bool runs_out_of_names(const Looper *looper, const LoopRun *before, uint32_t trips)
{
    uint64_t distance = looper->run.distance;
    if (trips % CLONE_VARIANTS || (trips == CLONE_VARIANTS && distance == 1))
        return false;
    uint32_t names = budget_variants(looper->frame->flow);
    return names == CLONE_VARIANTS || !distance || distance >= before->distance ||
           distance / (before->distance - distance) + trips > names;
}

/* Makes at least one trip. `entry` becomes the states for those that remain. */
static void unroll(Looper *looper, Arrivals *entry)
{
    uint64_t start = flow_work(looper->frame->flow);
    Memory memory = memory_of(looper, entry);
    for (uint32_t trips = 1;; trips++) {
        LoopRun before = looper->run;
        looper->run.may_settle = trips <= 2;
        make_trip(looper, entry, entry);
        for (uint32_t lane = 0; trips == 1 && looper->symbols.count && lane < entry->count; lane++)
            counters_bound_sums(looper->frame, looper->head, &entry->items[lane], &looper->symbols);
        if (runs_out_of_names(looper, &before, trips))
            age(looper, entry, memory);
        bool may_close = trips == 1 && may_close_gap(looper);
        if (!entry->count ||
            !(may_close ||
              is_worth_another(looper, before, trips, flow_work(looper->frame->flow) - start)))
            return;
    }
}

/* ---- Fixpoints ---- */

static Mark mark(const Looper *looper)
{
    const Activation *activation = looper->frame->activation;
    return (Mark){activation->log.count, activation->calls.count, activation->losses.count,
                  looper->run.exits.count};
}

static void roll_back(Looper *looper, Mark to)
{
    looper->frame->activation->log.count = to.log;
    looper->frame->activation->calls.count = to.calls;
    looper->frame->activation->losses.count = to.losses;
    looper->run.exits.count = to.exits;
}

/* Earlier trips wrote what the last pass wrote, whichever way the loop is left. */
static void share_effects(Looper *looper, uint32_t first_exit, const Arrivals *heads)
{
    IdSets *sets = looper->frame->flow->sets;
    for (uint32_t i = first_exit; i < looper->run.exits.count; i++) {
        State *state = &looper->run.exits.items[i].state;
        VEC_EACH(head, heads) {
            state->written = idset_union(sets, state->written, head->state.written);
            state->disturbed = idset_union(sets, state->disturbed, head->state.disturbed);
            state->forgotten = idset_union(sets, state->forgotten, head->state.forgotten);
        }
    }
}

/* When the budget is tight, a loop goes on from where it last settled, so that the passes of
 * nested loops add up and do not multiply. */
static Head *resume(const Looper *looper, uint32_t index)
{
    Head *head = &looper->frame->heads[index];
    if (!budget_is_tight(looper->frame))
        head->arrivals.count = head->widenings = 0;
    VEC_EACH(arrival, &head->arrivals)
        arrival->state.known = looper->entries == 1 ? looper->known : 0;
    head->trail = graph_fork(looper->frame->flow, 0, 0);
    return head;
}

static bool is_narrower(const Looper *looper, const Arrivals *next, const Arrivals *head)
{
    uint32_t alike = 0;
    VEC_EACH(a, next)
        VEC_EACH(b, head)
            alike += a->key == b->key && are_alike(looper, a, b);
    return alike < head->count;
}

static void relate_to_capacities(const Looper *looper, Arrivals *arrivals, Memory before)
{
    for (uint32_t i = 0; looper->relates && i < arrivals->count; i++)
        capacities_relate(looper->frame, looper->head, &arrivals->items[i], looper->before, before);
}

static void settle(Looper *looper, Arrivals *entry)
{
    Frame *frame = looper->frame;
    Memory before = memory_of(looper, entry);
    looper->relates = budget_allows_symbols(frame) && budget_is_exact(frame->flow);
    looper->run.may_settle = true;
    relate_to_capacities(looper, entry, before);
    for (uint32_t i = 0; looper->relates && i < entry->count; i++)
        lanes_rekey(frame->flow, &entry->items[i], looper->phi_count);
    Head *head = resume(looper, looper->id);
    Widening widening = widening_for(looper, head->widenings);
    head->widenings += absorb(looper, &head->arrivals, entry, &widening) && budget_is_tight(frame);
    Mark start = mark(looper);
    Arrivals next = {0};
    for (;; head->widenings++) {
        lead_from(&head->arrivals, head->trail);
        make_trip(looper, &head->arrivals, &next);
        relate_to_capacities(looper, &next, before);
        age(looper, &next, before);
        widening = widening_for(looper, head->widenings);
        if (!absorb(looper, &head->arrivals, &next, &widening))
            break;
        roll_back(looper, start);
    }
    absorb(looper, &next, entry, NULL);
    if (is_narrower(looper, &next, &head->arrivals) && !looper->costly && !budget_is_tight(frame)) {
        roll_back(looper, start);
        lead_from(&next, head->trail);
        make_trip(looper, &next, &next);
        if (frame->flow->options.thorough)
            age(looper, &next, before);
        lead_to(looper, entry, head->trail);
    }
    lead_to(looper, &next, head->trail);
    share_effects(looper, start.exits, &head->arrivals);
    lanes_clear(&next);
    looper->run.may_settle = looper->relates = false;
}

/* Adds to what a head has had. Returns whether that grew. */
static bool gather(const Looper *looper, Head *head, const Arrivals *arrivals, uint32_t round)
{
    Widening widening = widening_for(looper, round);
    lead_to(looper, arrivals, head->trail);
    bool grew = absorb(looper, &head->arrivals, arrivals, &widening);
    lead_from(&head->arrivals, head->trail);
    return grew;
}

/* States that entered past the head are used up by the first pass, so every pass is kept. */
static void accumulate(Looper *looper, Arrivals *entry)
{
    Head *head = resume(looper, looper->id);
    for (bool first = true;; first = false) {
        bool was_live = head->arrivals.count;
        bool grew = gather(looper, head, entry, head->widenings);
        if (!grew && !first)
            break;
        head->widenings += grew && was_live;
        make_trip(looper, &head->arrivals, entry);
    }
    share_effects(looper, 0, &head->arrivals);
}

/* Gathers what waits at a block of a flat loop, if that is one of its heads. */
static bool gather_flat(const Looper *flat, IrBlockId block, uint32_t pass, Arrivals *scratch)
{
    const BlockPlan *plan = plan_block(flat->frame->plan, block);
    if (!plan->head)
        return false;
    Looper looper = *flat;
    looper.head = block;
    looper.phi_count = plan->phi_count;
    take_arrivals(&looper, scratch);
    bool grew = gather(&looper, &flat->frame->heads[plan->head], scratch, pass);
    lanes_clear(scratch);
    return grew;
}

/* Every pass is kept, and runs from all heads. */
static void iterate_flat(Looper *looper)
{
    Frame *frame = looper->frame;
    IdVec blocks = {frame->plan->order.items + looper->loop->start,
                    looper->loop->end - looper->loop->start, 0};
    VEC_EACH(block, &blocks)
        if (plan_block(frame->plan, *block)->head)
            resume(looper, plan_block(frame->plan, *block)->head);
    Arrivals scratch = {0};
    bool grew = true;
    for (uint32_t pass = 0; grew; pass++) {
        VEC_EACH(block, &blocks) {
            uint32_t head = plan_block(frame->plan, *block)->head;
            gather_flat(looper, *block, pass, &scratch);
            if (head)
                lanes_put(frame, *block, &frame->heads[head].arrivals);
            blocks_run_arrival(frame, *block);
        }
        grew = false;
        VEC_EACH(block, &blocks)
            grew |= gather_flat(looper, *block, pass, &scratch);
    }
    VEC_EACH(block, &blocks)
        if (plan_block(frame->plan, *block)->head)
            share_effects(looper, 0, &frame->heads[plan_block(frame->plan, *block)->head].arrivals);
}

/* A later state may know nothing about a value of the loop, so that must cover every exit. */
static void deliver_exits(Looper *looper)
{
    Frame *frame = looper->frame;
    Flow *flow = frame->flow;
    VEC_EACH(value, &looper->loop->outliving) {
        ValueId all = 0;
        VEC_EACH(exit, &looper->run.exits)
            all = value_join(flow->values, all, idmap_get(&flow->maps, exit->state.known, *value));
        *frame_slot(frame, frame->values, *value) = all;
    }
    flow->steps +=
        (uint64_t)looper->loop->outliving.count * looper->run.exits.count / VALUES_PER_STEP;
    VEC_EACH(exit, &looper->run.exits) {
        frame->state = exit->state;
        if (looper->symbols.count)
            notes_leave_loop(frame, &looper->symbols);
        blocks_deliver(frame, exit->from, exit->to);
    }
}

/* With several states at the entry, `known` only says which values are from outside. */
static void note_entry(Looper *looper)
{
    Frame *frame = looper->frame;
    looper->entries = looper->loop->side_entry ? 1 : lanes_waiting(frame, looper->head);
    for (uint32_t lane = 0; !looper->loop->side_entry && lane < looper->entries; lane++) {
        State state = frame->lanes[lane].states[looper->head - frame->plan->function->blocks.first];
        looper->known = idmap_merge(&frame->flow->maps, looper->known, state.known,
                                    &(IdMerge){keep_second, NULL, true});
        looper->before = states_merge_memory(frame->flow, lane ? looper->before : state.memory,
                                             state.memory, NULL);
    }
}

static void run_entries(Looper *looper)
{
    Frame *frame = looper->frame;
    Arrivals entry = {0};
    if (!looper->loop->flat)
        take_arrivals(looper, &entry);
    if (looper->loop->flat) {
        iterate_flat(looper);
    } else if (looper->loop->side_entry) {
        accumulate(looper, &entry);
    } else {
        if (budget_allows_symbols(frame))
            counters_enter(frame, looper->head, &entry, looper->before, &looper->symbols);
        if (!budget_is_tight(frame))
            unroll(looper, &entry);
        if (entry.count)
            settle(looper, &entry);
    }
    lanes_clear(&entry);
}

/* Each state that waits gets the loop to itself, so that they are still apart after it. */
static void run_each_entry(Looper *looper)
{
    Arrivals all = {0};
    IdVec symbols = {0};
    lanes_take(looper->frame, looper->head, &all);
    VEC_EACH(arrival, &all) {
        lanes_put(looper->frame, looper->head, &(Arrivals){{*arrival}, 1});
        looper->known = looper->symbols.count = 0;
        note_entry(looper);
        run_entries(looper);
        VEC_EACH(symbol, &looper->symbols)
            vec_push(&symbols, *symbol);
    }
    ids_sort_unique(&symbols);
    vec_free(&looper->symbols);
    looper->symbols = symbols;
    lanes_clear(&all);
}

void loops_run(Frame *frame, LoopId id)
{
    const Loop *loop = &frame->plan->loops.items[id];
    Looper looper = {frame, id, loop, frame->plan->order.items[loop->start],
                     .run = {id, .parent = frame->loop}};
    looper.phi_count = plan_block(frame->plan, looper.head)->phi_count;
    note_entry(&looper);
    if (!looper.entries)
        return;
    frame->loop = &looper.run;
    if (looper.entries > 1 && !looper.run.parent && budget_spare(frame->flow))
        run_each_entry(&looper);
    else
        run_entries(&looper);
    frame->loop = looper.run.parent;
    deliver_exits(&looper);
    vec_free(&looper.run.exits);
    vec_free(&looper.run.thresholds);
    vec_free(&looper.symbols);
}
