/* The ways in which one call can return, kept apart by their keys. */
#include "flow/engine.h"

/* Each has so many bits that outcomes are nearest to those with a like result. */
enum {
    RESULT_ZERO = 0xFF,
    RESULT_NEGATIVE = 0xFF00,
    RESULT_MASK = 0xFFFF
};

LaneKey outcomes_key(const Flow *flow, ValueId result)
{
    uint32_t bits = flow_value(flow, result)->bits;
    if (!bits || bits > 64)
        return 0;
    Number number = value_number(flow->values, result, bits);
    Range all = number_signed(&number);
    return all.high < 0 ? RESULT_NEGATIVE : !all.low && !all.high ? RESULT_ZERO : 0;
}

Outcome outcomes_merge(Flow *flow, Outcome a, Outcome b, const Widening *widening)
{
    return (Outcome){states_merge(flow, a.state, b.state, widening),
                     value_merge(flow->values, a.result, b.result, widening), a.origins | b.origins,
                     a.key};
}

/* While there is work to spare, an outcome that differs at all stays apart, until a new key needs
 * its place. False if it has to be placed by its key. */
static bool add_freely(Flow *flow, Outcomes *outcomes, Outcome outcome, uint32_t room)
{
    LaneKey keys[MOST_OUTCOMES];
    for (uint32_t i = 0; i < outcomes->count; i++) {
        Outcome *old = &outcomes->items[i];
        keys[i] = old->key;
        if (old->key == outcome.key && old->result == outcome.result &&
            old->state.known == outcome.state.known &&
            memory_equal(old->state.memory, outcome.state.memory)) {
            *old = outcomes_merge(flow, *old, outcome, NULL);
            return true;
        }
    }
    uint32_t twins[2];
    if (outcomes->count < room && budget_spare(flow)) {
        outcomes->items[outcomes->count++] = outcome;
        return true;
    }
    if (outcomes->count < room || !lanes_find_twins(keys, outcomes->count, outcome.key, twins))
        return false;
    outcomes->items[twins[0]] =
        outcomes_merge(flow, outcomes->items[twins[0]], outcomes->items[twins[1]], NULL);
    outcomes->items[twins[1]] = outcome;
    return true;
}

/* Past `room`, which is at most MOST_LANES, only a new kind of result stays apart. */
void outcomes_add(Flow *flow, Outcomes *outcomes, Outcome outcome, uint32_t room)
{
    if (flow->spare_work && add_freely(flow, outcomes, outcome, room))
        return;
    LaneKey keys[MOST_OUTCOMES];
    uint32_t indices[MOST_OUTCOMES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < outcomes->count; i++) {
        if ((outcomes->items[i].key ^ outcome.key) & RESULT_MASK)
            continue;
        keys[count] = outcomes->items[i].key;
        indices[count++] = i;
    }
    uint32_t chosen = lanes_choose(keys, count, outcome.key, outcomes->count < room ? room : 0);
    if (chosen == count)
        outcomes->items[outcomes->count++] = outcome;
    else
        outcomes->items[indices[chosen]] =
            outcomes_merge(flow, outcomes->items[indices[chosen]], outcome, NULL);
}

/* The caller goes on from these: from each if it takes alternatives, or else from their join.
 * Returns the call's result, or zero if there is none. */
ValueId outcomes_resume(Frame *frame, const Outcomes *outcomes)
{
    Outcome all = {0};
    bool apart = frame->alternatives && outcomes->count > 1;
    if (apart)
        *frame->alternatives = *outcomes;
    for (uint32_t i = 0; i < (apart ? 1 : outcomes->count); i++)
        all = outcomes_merge(frame->flow, all, outcomes->items[i], NULL);
    vec_last(&frame->activation->calls).origins = all.origins;
    frame->state = all.state;
    return all.result;
}
