/* Keeps states apart where they wait at a block: those in which a later test comes out differently,
 * and those in which different heap blocks are live. While there is work to spare, lanes that these
 * leave free go to any states that differ. */
#include "flow/engine.h"

#include <string.h>

/* The low bits of a key are for outcomes_key. */
enum {
    HEAP_SHIFT = 16,
    HEAP_BITS = 12,
    QUESTION_SHIFT = HEAP_SHIFT + HEAP_BITS
};

enum {
    SPARE_LANES_IN_TRIP = 4
};

G_STATIC_ASSERT(QUESTION_SHIFT + 2 * MOST_QUESTIONS <= 64);

Lane *lanes_get(Frame *frame, uint32_t index)
{
    const IrFunction *function = frame->plan->function;
    Lane *lane = &frame->lanes[index];
    if (!lane->states)
        *lane =
            (Lane){g_new0(State, function->blocks.count), g_new0(LaneKey, function->blocks.count),
                   g_new0(ValueId, function->insts.count)};
    return lane;
}

void lanes_free(Frame *frame)
{
    for (Lane *lane = frame->lanes; lane < frame->lanes + MOST_LANES && lane->states; lane++) {
        g_free(lane->states);
        g_free(lane->keys);
        g_free(lane->phis);
    }
}

uint32_t lanes_waiting(const Frame *frame, IrBlockId block)
{
    uint32_t count = 0;
    while (count < MOST_LANES && frame->lanes[count].states &&
           frame->lanes[count].states[block - frame->plan->function->blocks.first].live)
        count++;
    return count;
}

/* ---- Keys ---- */

static ValueId cell_of(Frame *frame, const Question *question, ValueId pointer)
{
    Flow *flow = frame->flow;
    const Value *address = flow_value(flow, pointer);
    if (address->count != 1 || !range_is_constant(address->pointees[0].offsets))
        return VALUE_ANY;
    ContentId content =
        states_content(flow, frame->state.memory, (AreaId)address->pointees[0].block);
    int64_t start = address->pointees[0].offsets.low + question->offset;
    if (!content || start < 0 || start > CONTENT_END / 2)
        return VALUE_ANY;
    return content_read(flow->values, content, range_of(start), question->size, KIND_INT);
}

/* One if the test fails, two if it holds, zero if that is open. */
static LaneKey answer(Frame *frame, const Question *question, IrBlockId from, IrBlockId to)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, question->value);
    IrValue value = question->value;
    if (inst->op == IR_PHI && inst->block == to)
        value = flow_operand(
            flow, inst, ir_predecessor_index(flow->program, ir_block(flow->program, to), from));
    ValueId known =
        inst->op == IR_ADDRESS ? globals_address(flow, inst->detail, 0) : frame_value(frame, value);
    if (known && question->size)
        known = cell_of(frame, question, known);
    if (known <= VALUE_NEVER_SET)
        return 0;
    uint32_t bits = question->size ? question->size * 8 : inst->bits;
    Number own = value_number(flow->values, known, bits);
    Number other = number_of(bits, question->constant);
    Number holds = number_assume(&own, (Relation)question->relation, &other);
    Number fails = number_assume(&own, relation_negated((Relation)question->relation), &other);
    return number_is_empty(&holds) ? 1 : number_is_empty(&fails) ? 2 : 0;
}

/* A block that one call makes in several sizes keeps its tie to the numbers beside it only if the
 * sizes stay apart. */
static uint64_t size_key(const Flow *flow, AreaId clone, const Allocation *allocation)
{
    bool fixed =
        range_is_constant(allocation->size) && areas_name(flow, clone).variant != VARIANT_OLD;
    return fixed && budget_is_exact(flow) ? (uint64_t)allocation->size.low << 32 : 0;
}

static LaneKey heap_key(const Flow *flow, const State *state)
{
    uint64_t hash = 0;
    IDSET_EACH(area, flow->sets, state->written) {
        const Allocation *allocation =
            area_is_clone(flow, area.id) ? states_allocation(flow, state->memory, area.id) : NULL;
        if (allocation && (allocation->flags & ALLOCATION_OWED) &&
            !(allocation->flags & ALLOCATION_MANY))
            hash = hash_mix(hash_mix(hash, area.id | size_key(flow, area.id, allocation)),
                            (allocation->flags & ALLOCATION_MAY_BE_FREED) |
                                allocation->flags >> ALLOCATION_STATE_SHIFT << 2);
    }
    return hash >> (64 - HEAP_BITS) << HEAP_SHIFT;
}

/* For the frame's state on its way along an edge. If `to` is zero, for where it is in `from`. */
LaneKey lanes_key(Frame *frame, IrBlockId from, IrBlockId to)
{
    if (budget_lanes(frame) == 1)
        return 0;
    const BlockPlan *block = plan_block(frame->plan, to ? to : from);
    LaneKey key = heap_key(frame->flow, &frame->state);
    for (uint32_t i = 0; i < block->questions.count; i++)
        key |= answer(frame, &block->questions.items[i], from, to) << (QUESTION_SHIFT + 2 * i);
    frame->flow->steps += block->questions.count / VALUES_PER_STEP;
    return key;
}

/* Which block each phi points to, as when two buffers change places on every trip. */
static LaneKey holder_key(const Flow *flow, const Arrival *arrival, uint32_t phi_count)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < phi_count; i++) {
        const Value *value = flow_value(flow, arrival->phis[i]);
        AreaId area = value->count == 1 ? (AreaId)value->pointees[0].block : 0;
        if (area_is_clone(flow, area) && areas_name(flow, area).variant < VARIANT_OLD)
            hash = hash_mix(hash_mix(hash, i), area);
    }
    return hash >> (64 - HEAP_BITS) << HEAP_SHIFT;
}

/* At a loop's head, after an arrival's blocks have been renamed. */
void lanes_rekey(const Flow *flow, Arrival *arrival, uint32_t phi_count)
{
    LaneKey heap = (((LaneKey)1 << HEAP_BITS) - 1) << HEAP_SHIFT;
    arrival->key = (arrival->key & ~heap) |
                   (heap_key(flow, &arrival->state) ^ holder_key(flow, arrival, phi_count));
}

/* The index of the same key; or `count` for a new one, if there is room; or that of the nearest. */
uint32_t lanes_choose(const LaneKey *keys, uint32_t count, LaneKey key, uint32_t room)
{
    uint32_t nearest = 0;
    for (uint32_t i = 1; i < count; i++)
        if (__builtin_popcountll(keys[i] ^ key) < __builtin_popcountll(keys[nearest] ^ key))
            nearest = i;
    return count && (keys[nearest] == key || count >= room) ? nearest : count;
}

/* Whether a key is new, while two others are equal and so can make room for it. */
bool lanes_find_twins(const LaneKey *keys, uint32_t count, LaneKey key, uint32_t twins[2])
{
    bool found = false;
    for (uint32_t i = 0; i < count; i++) {
        if (keys[i] == key)
            return false;
        for (uint32_t j = 0; j < i; j++) {
            if (keys[j] == keys[i]) {
                twins[0] = j;
                twins[1] = i;
                found = true;
            }
        }
    }
    return found;
}

/* ---- Spare lanes ---- */

static ValueId *phis_in(const Frame *frame, const Lane *lane, IrBlockId block)
{
    return frame_slot(frame, lane->phis, ir_block(frame->flow->program, block)->insts.first);
}

static State *state_in(const Frame *frame, uint32_t lane, IrBlockId block)
{
    return &frame->lanes[lane].states[block - frame->plan->function->blocks.first];
}

static void merge_twins(Frame *frame, IrBlockId block, const uint32_t twins[2])
{
    State *kept = state_in(frame, twins[0], block);
    State *freed = state_in(frame, twins[1], block);
    *kept = states_merge(frame->flow, *kept, *freed, NULL);
    freed->live = false;
    ValueId *phis = phis_in(frame, &frame->lanes[twins[0]], block);
    for (uint32_t i = 0; i < plan_block(frame->plan, block)->phi_count; i++)
        phis[i] = value_join(frame->flow->values, phis[i],
                             phis_in(frame, &frame->lanes[twins[1]], block)[i]);
}

/* Whether the frame's state brings the same memory and phis as the one that waits in a lane. */
static bool brings_same(Frame *frame, uint32_t lane, IrBlockId from, IrBlockId to)
{
    Flow *flow = frame->flow;
    const IrBlock *block = ir_block(flow->program, to);
    bool same = memory_equal(state_in(frame, lane, to)->memory, frame->state.memory);
    for (uint32_t i = 0; same && i < plan_block(frame->plan, to)->phi_count; i++)
        same = phis_in(frame, &frame->lanes[lane], to)[i] ==
               frame_operand(frame, ir_inst(flow->program, block->insts.first + i),
                             ir_predecessor_index(flow->program, block, from));
    return same;
}

/* Unrolled trips are many, so they get fewer lanes and hand none on to the next. A fixpoint merges
 * what comes round by its keys. */
static uint32_t spare_room(const Frame *frame, IrBlockId from, IrBlockId to)
{
    const BlockPlan *block = plan_block(frame->plan, to);
    if (!budget_spare(frame->flow) || frame->plan->loops.items[block->loop].side_entry)
        return 0;
    if (!frame->loop || frame->loop->may_settle)
        return MOST_LANES;
    return block->position > plan_block(frame->plan, from)->position ? SPARE_LANES_IN_TRIP : 0;
}

/* Of the ways in which a state was split, the latest is given up first. */
static uint32_t choose_freely(Frame *frame, IrBlockId from, IrBlockId to, const LaneKey *keys,
                              LaneKey key)
{
    uint32_t count = lanes_waiting(frame, to);
    uint32_t sibling = count;
    for (uint32_t i = 0; i < count; i++) {
        if (keys[i] != key || state_in(frame, i, to)->strand != frame->state.strand)
            continue;
        if (brings_same(frame, i, from, to))
            return i;
        sibling = i;
    }
    if (count >= spare_room(frame, from, to))
        return sibling < count ? sibling : lanes_choose(keys, count, key, budget_lanes(frame));
    if (sibling < count)
        frame->state.strand = ++frame->flow->strands;
    return count;
}

/* Constants and pointers lose most when they are joined. */
static bool is_table(Frame *frame, AreaId area)
{
    Flow *flow = frame->flow;
    if (!area_is_clone(flow, area) && globals_is_constant(flow, area))
        return true;
    ContentId id = memory_tracked(frame, area);
    for (uint32_t i = 0; id && i < content_get(flow->values, id)->count; i++)
        if (flow_value(flow, content_get(flow->values, id)->pieces[i].value)->count)
            return true;
    return false;
}

static Choice choice_of_element(Frame *frame, const IrInst *step)
{
    Flow *flow = frame->flow;
    const Value *table = flow_value(flow, frame_operand(frame, step, 0));
    const Value *index = flow_value(flow, frame_operand(frame, step, 1));
    if (table->count != 1 || index->kind != KIND_INT || index->flags)
        return (Choice){0};
    Range all = number_signed(&index->number);
    bool few = all.stride && all.low >= 0 && all.high <= INT32_MAX &&
               (uint64_t)(all.high - all.low) / all.stride < MOST_LANES;
    return few && is_table(frame, (AreaId)table->pointees[0].block)
               ? (Choice){flow_operand(flow, step, 1), all}
               : (Choice){0};
}

/* The index into a small table, or the condition that the compiler has made no branch of. */
Choice lanes_choice(Frame *frame, IrValue value)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    if (frame->loop || !budget_spare(flow))
        return (Choice){0};
    if (inst->op == IR_INDEX)
        return choice_of_element(frame, inst);
    bool open = inst->op == IR_SELECT && frame_operand(frame, inst, 0) == VALUE_ANY &&
                !reals_is_magnitude(flow, inst) && flow_operand_inst(flow, inst, 0)->bits == 1;
    return open ? (Choice){flow_operand(flow, inst, 0), {-1, 0, 1}} : (Choice){0};
}

/* Where the frame's state is to wait. */
Lane *lanes_for(Frame *frame, IrBlockId from, IrBlockId to)
{
    if (!frame->flow->options.thorough ||
        frame->plan->loops.items[plan_block(frame->plan, to)->loop].flat)
        return frame->lanes;
    uint32_t index = to - frame->plan->function->blocks.first;
    uint32_t count = lanes_waiting(frame, to);
    LaneKey keys[MOST_LANES];
    for (uint32_t i = 0; i < count; i++)
        keys[i] = frame->lanes[i].keys[index];
    LaneKey key = lanes_key(frame, from, to);
    uint32_t twins[2];
    bool crowded = count == MOST_LANES && lanes_find_twins(keys, count, key, twins);
    if (crowded)
        merge_twins(frame, to, twins);
    uint32_t chosen = crowded ? twins[1]
                      : spare_room(frame, from, to)
                          ? choose_freely(frame, from, to, keys, key)
                          : lanes_choose(keys, count, key, budget_lanes(frame));
    Lane *lane = lanes_get(frame, chosen);
    if (!lane->states[index].live)
        lane->keys[index] = key;
    return lane;
}

/* ---- Arrivals ---- */

void lanes_copy(Arrival *to, Arrival from, uint32_t phi_count)
{
    if (!to->phis)
        to->phis = g_new0(ValueId, phi_count + 1);
    to->state = from.state;
    to->key = from.key;
    memcpy(to->phis, from.phis, phi_count * sizeof(ValueId));
}

/* Moves what waits at a block to `to`. */
void lanes_take(Frame *frame, IrBlockId block, Arrivals *to)
{
    uint32_t index = block - frame->plan->function->blocks.first;
    to->count = lanes_waiting(frame, block);
    for (uint32_t i = 0; i < to->count; i++) {
        Lane *lane = &frame->lanes[i];
        lanes_copy(&to->items[i],
                   (Arrival){lane->states[index], phis_in(frame, lane, block), lane->keys[index]},
                   plan_block(frame->plan, block)->phi_count);
        lane->states[index].live = false;
    }
}

/* Nothing must wait there yet. States that differ only in their phis must stay apart further on. */
void lanes_put(Frame *frame, IrBlockId block, const Arrivals *from)
{
    uint32_t index = block - frame->plan->function->blocks.first;
    for (uint32_t i = 0; i < from->count; i++) {
        Lane *lane = lanes_get(frame, i);
        lane->states[index] = from->items[i].state;
        lane->states[index].strand = ++frame->flow->strands;
        lane->keys[index] = from->items[i].key;
        memcpy(phis_in(frame, lane, block), from->items[i].phis,
               plan_block(frame->plan, block)->phi_count * sizeof(ValueId));
    }
}

void lanes_clear(Arrivals *arrivals)
{
    for (uint32_t i = 0; i < MOST_LANES && arrivals->items[i].phis; i++)
        g_clear_pointer(&arrivals->items[i].phis, g_free);
    arrivals->count = 0;
}
