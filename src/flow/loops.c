/* Unrolls a loop while its exit test is decided and the end is near, and then iterates it to a
 * fixpoint with widening and one narrowing pass.
 *
 * What a pass logs, and the states in which it leaves the loop, are kept only if its head covers
 * all remaining trips. Narrowing needs no check: if a state covers every arrival at the head, so
 * does the join of the entry with one trip from that state. */
#include "flow/engine.h"

#include <string.h>

enum {
    MOST_TRIPS = 300,
    MOST_BLIND_TRIPS = 40, /* Where the test does not tell how many remain. */
    MOST_UNROLL_WORK = 60000,
    WIDENINGS_TO_THRESHOLDS = 3
};

typedef struct {
    Frame *frame;
    LoopId id;
    const Loop *loop;
    IrBlockId head;
    uint32_t phi_count;
    IdMap known; /* At the entry. It holds throughout, since SSA values never change. */
    LoopRun run;
    bool costly; /* Some trip was, with its calls. */
} Looper;

typedef struct {
    uint32_t log, calls, exits;
} Mark;

static ValueId *head_phis(const Looper *looper)
{
    Frame *frame = looper->frame;
    return frame_slot(frame, frame->arriving,
                      ir_block(frame->flow->program, looper->head)->insts.first);
}

static State *head_state(const Looper *looper)
{
    return &looper->frame->arrivals[looper->head - looper->frame->plan->function->blocks.first];
}

static void copy_arrival(const Looper *looper, Arrival *to, Arrival from)
{
    if (!to->phis)
        to->phis = g_new0(ValueId, looper->phi_count + 1);
    to->state = from.state;
    memcpy(to->phis, from.phis, looper->phi_count * sizeof(ValueId));
}

static void take_arrival(const Looper *looper, Arrival *to)
{
    copy_arrival(looper, to, (Arrival){*head_state(looper), head_phis(looper)});
    to->state.known = looper->known;
    head_state(looper)->live = false;
}

static void put_arrival(const Looper *looper, Arrival from)
{
    *head_state(looper) = from.state;
    head_state(looper)->known = looper->known;
    memcpy(head_phis(looper), from.phis, looper->phi_count * sizeof(ValueId));
}

/* One trip from `from`; `back` gets what comes round again. */
static void make_trip(Looper *looper, Arrival from, Arrival *back)
{
    put_arrival(looper, from);
    looper->run.tests = looper->run.distance = 0;
    Flow *flow = looper->frame->flow;
    uint64_t start = flow_work(flow);
    blocks_run_range(looper->frame, looper->id);
    looper->costly |= budget_is_costly(flow, flow_work(flow) - start);
    take_arrival(looper, back);
}

/* Returns whether values or memory grew. */
static bool absorb(const Looper *looper, Arrival *into, Arrival from, const Widening *widening)
{
    Flow *flow = looper->frame->flow;
    if (!from.state.live || !into->state.live) {
        if (from.state.live)
            copy_arrival(looper, into, from);
        return from.state.live;
    }
    Memory before = into->state.memory;
    into->state = states_merge(flow, into->state, from.state, widening);
    bool grew = memcmp(&before, &into->state.memory, sizeof before) != 0;
    for (uint32_t i = 0; i < looper->phi_count; i++) {
        ValueId old = into->phis[i];
        into->phis[i] = value_merge(flow->values, old, from.phis[i], widening);
        grew |= into->phis[i] != old;
    }
    return grew;
}

static Widening widening_for(const Looper *looper, uint32_t count)
{
    Widening widening = budget_widening(count, looper->costly);
    widening.thresholds = looper->loop->thresholds.items;
    widening.count = count < WIDENINGS_TO_THRESHOLDS ? looper->loop->thresholds.count : 0;
    return widening;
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

/* The exit test of the innermost loop was decided. */
void loops_note_test(Frame *frame, IrValue condition)
{
    const IrInst *test = ir_inst(frame->flow->program, condition);
    if (!frame->loop || (test->op != IR_COMPARE && test->op != IR_FCOMPARE))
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

static bool is_worth_another(const Looper *looper, LoopRun before, uint32_t trips, uint64_t work)
{
    const LoopRun *run = &looper->run;
    if (!run->tests || run->tests == before.tests || budget_is_tight(looper->frame))
        return false;
    bool approaches = run->distance < before.distance;
    uint64_t remaining = approaches ? run->distance / (before.distance - run->distance) : 1;
    /* The first trips of a long loop show nothing that the rest will not blur. */
    return remaining < (approaches ? MOST_TRIPS : MOST_BLIND_TRIPS) &&
           trips + remaining <= (approaches ? MOST_TRIPS : MOST_BLIND_TRIPS) &&
           work + work / trips * remaining <= MOST_UNROLL_WORK;
}

/* Makes at least one trip. `entry` becomes the state for those that remain. */
static void unroll(Looper *looper, Arrival *entry)
{
    uint64_t start = flow_work(looper->frame->flow);
    Memory memory = entry->state.memory;
    for (uint32_t trips = 1;; trips++) {
        LoopRun before = looper->run;
        make_trip(looper, *entry, entry);
        /* Once the names run out, the newest block is the one worth keeping apart. */
        if (entry->state.live && trips % CLONE_VARIANTS == 0)
            clones_age(looper->frame, memory, entry, looper->phi_count);
        if (!entry->state.live ||
            !is_worth_another(looper, before, trips, flow_work(looper->frame->flow) - start))
            return;
    }
}

/* ---- Fixpoints ---- */

static Mark mark(const Looper *looper)
{
    const Activation *activation = looper->frame->activation;
    return (Mark){activation->log.count, activation->calls.count, looper->run.exits.count};
}

static void roll_back(Looper *looper, Mark to)
{
    looper->frame->activation->log.count = to.log;
    looper->frame->activation->calls.count = to.calls;
    looper->run.exits.count = to.exits;
}

/* Earlier trips wrote what the last pass wrote, whichever way the loop is left. */
static void share_effects(Looper *looper, uint32_t first_exit, State head)
{
    IdSets *sets = looper->frame->flow->sets;
    for (uint32_t i = first_exit; i < looper->run.exits.count; i++) {
        State *state = &looper->run.exits.items[i].state;
        state->written = idset_union(sets, state->written, head.written);
        state->forgotten = idset_union(sets, state->forgotten, head.forgotten);
    }
}

/* When the budget is tight, a loop goes on from where it last settled, so that the passes of
 * nested loops add up and do not multiply. */
static Head *resume(Frame *frame, uint32_t index)
{
    Head *head = &frame->heads[index];
    if (!budget_is_tight(frame)) {
        head->arrival.state.live = false;
        head->widenings = 0;
    }
    return head;
}

static void settle(Looper *looper, Arrival entry)
{
    Frame *frame = looper->frame;
    Arrival *head = &resume(frame, looper->id)->arrival;
    uint32_t *widenings = &frame->heads[looper->id].widenings;
    Widening widening = widening_for(looper, *widenings);
    *widenings += absorb(looper, head, entry, &widening) && budget_is_tight(frame);
    Mark start = mark(looper);
    Arrival next = {0};
    for (;; ++*widenings) {
        make_trip(looper, *head, &next);
        if (next.state.live)
            clones_age(frame, entry.state.memory, &next, looper->phi_count);
        widening = widening_for(looper, *widenings);
        if (!absorb(looper, head, next, &widening))
            break;
        roll_back(looper, start);
    }
    absorb(looper, &next, entry, NULL);
    bool narrower = memcmp(&next.state.memory, &head->state.memory, sizeof(Memory)) != 0 ||
                    memcmp(next.phis, head->phis, looper->phi_count * sizeof(ValueId)) != 0;
    if (narrower && !looper->costly && !budget_is_tight(frame)) {
        roll_back(looper, start);
        make_trip(looper, next, &next);
    }
    share_effects(looper, start.exits, head->state);
    g_free(next.phis);
}

/* States that entered past the head are used up by the first pass, so every pass is kept. */
static void accumulate(Looper *looper, Arrival *entry)
{
    Arrival *head = &resume(looper->frame, looper->id)->arrival;
    uint32_t *widenings = &looper->frame->heads[looper->id].widenings;
    for (bool first = true;; first = false) {
        Widening widening = widening_for(looper, *widenings);
        bool was_live = head->state.live;
        bool grew = absorb(looper, head, *entry, &widening);
        if (!grew && !first)
            break;
        *widenings += grew && was_live;
        make_trip(looper, head->state.live ? *head : *entry, entry);
    }
    if (head->state.live)
        share_effects(looper, 0, head->state);
}

/* Adds what has arrived at a head of a flat loop to what it has had, and makes that the arrival. */
static bool gather(const Looper *flat, IrBlockId block, uint32_t pass)
{
    const BlockPlan *plan = plan_block(flat->frame->plan, block);
    Arrival *head = &flat->frame->heads[plan->head].arrival;
    Looper looper = {flat->frame, flat->id, flat->loop, block, .phi_count = plan->phi_count};
    Widening widening = widening_for(&looper, pass);
    head_state(&looper)->known = 0;
    bool grew =
        absorb(&looper, head, (Arrival){*head_state(&looper), head_phis(&looper)}, &widening);
    if (head->state.live)
        put_arrival(&looper, *head);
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
            resume(frame, plan_block(frame->plan, *block)->head);
    bool grew = true;
    for (uint32_t pass = 0; grew; pass++) {
        VEC_EACH(block, &blocks) {
            if (plan_block(frame->plan, *block)->head)
                gather(looper, *block, pass);
            blocks_run_arrival(frame, *block);
        }
        grew = false;
        VEC_EACH(block, &blocks)
            grew |= plan_block(frame->plan, *block)->head && gather(looper, *block, pass);
    }
    State effects = {0};
    VEC_EACH(block, &blocks) {
        State *state = &frame->arrivals[*block - frame->plan->function->blocks.first];
        if (state->live) {
            effects.written = idset_union(frame->flow->sets, effects.written, state->written);
            effects.forgotten = idset_union(frame->flow->sets, effects.forgotten, state->forgotten);
        }
        state->live = false;
    }
    share_effects(looper, 0, effects);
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
        blocks_deliver(frame, exit->from, exit->to);
    }
}

void loops_run(Frame *frame, LoopId id)
{
    const Loop *loop = &frame->plan->loops.items[id];
    Looper looper = {frame, id, loop, frame->plan->order.items[loop->start],
                     .run = {id, .parent = frame->loop}};
    looper.phi_count = plan_block(frame->plan, looper.head)->phi_count;
    if (!loop->side_entry && !head_state(&looper)->live)
        return;
    looper.known = loop->side_entry ? 0 : head_state(&looper)->known;
    Arrival entry = {0};
    if (!loop->flat)
        take_arrival(&looper, &entry);
    frame->loop = &looper.run;
    if (loop->flat) {
        iterate_flat(&looper);
    } else if (loop->side_entry) {
        accumulate(&looper, &entry);
    } else {
        if (!budget_is_tight(frame))
            unroll(&looper, &entry);
        if (entry.state.live)
            settle(&looper, entry);
    }
    frame->loop = looper.run.parent;
    deliver_exits(&looper);
    vec_free(&looper.run.exits);
    g_free(entry.phis);
}
