/* Keeps states apart where they wait at a block: those in which a later test comes out differently,
 * and those in which different heap blocks are live. */
#include "flow/engine.h"

#include <string.h>

/* The low bits of a key are for outcomes_key. */
enum {
    HEAP_SHIFT = 16,
    HEAP_BITS = 12,
    QUESTION_SHIFT = HEAP_SHIFT + HEAP_BITS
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
    ValueId known = frame_value(frame, value);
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

static LaneKey heap_key(const Frame *frame)
{
    const Flow *flow = frame->flow;
    uint64_t hash = 0;
    IDSET_EACH(area, flow->sets, frame->state.written) {
        const Allocation *allocation = area_is_clone(flow, area.id)
                                           ? states_allocation(flow, frame->state.memory, area.id)
                                           : NULL;
        if (allocation && (allocation->flags & ALLOCATION_OWED) &&
            !(allocation->flags & ALLOCATION_MANY))
            hash = hash_mix(hash_mix(hash, area.id),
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
    LaneKey key = heap_key(frame);
    for (uint32_t i = 0; i < block->questions.count; i++)
        key |= answer(frame, &block->questions.items[i], from, to) << (QUESTION_SHIFT + 2 * i);
    frame->flow->steps += block->questions.count / VALUES_PER_STEP;
    return key;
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
    Lane *lane = lanes_get(frame, lanes_choose(keys, count, key, budget_lanes(frame)));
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

static ValueId *phis_in(const Frame *frame, const Lane *lane, IrBlockId block)
{
    return frame_slot(frame, lane->phis, ir_block(frame->flow->program, block)->insts.first);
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

/* Nothing must wait there yet. */
void lanes_put(Frame *frame, IrBlockId block, const Arrivals *from)
{
    uint32_t index = block - frame->plan->function->blocks.first;
    for (uint32_t i = 0; i < from->count; i++) {
        Lane *lane = lanes_get(frame, i);
        lane->states[index] = from->items[i].state;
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
