/* What a loop may count with: a variable, or a cell at a fixed address that only the loop's own
 * stores change. */
#ifndef WHITHER_BOUNDS_COUNTER_H
#define WHITHER_BOUNDS_COUNTER_H

#include "bounds/rounds.h"

typedef struct {
    IrValue origin; /* The variable's phi at the head, or one load of the cell. */
    uint32_t bits;
    bool pointer;
    IdVec writes; /* Every assignment or store to it in the loop. */
} LoopCounter;

typedef VEC(LoopCounter) LoopCounters;

/* Those that the branches which leave the loop are computed from, then other variables. */
LoopCounters counters_find(const Rounds *rounds);
void counters_clear(LoopCounters *counters);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LoopCounters, counters_clear)

/* Whether the value is one that the counter has at some point of the loop. */
bool counter_is_read_by(const Rounds *rounds, const LoopCounter *counter, IrValue value);

/* What an assignment or a store writes. */
IrValue counter_written(const IrProgram *program, IrValue write);

/* A value that is the counter plus `step`, modulo the counter's width. */
typedef struct {
    IrValue user; /* Takes the counter itself, as this operand. Zero if the value is no such. */
    uint32_t operand;
    Number step;
} Shifted;

/* Both are about an instruction's operand: in terms of what the counter is when `now` runs, or of
 * what it was at the head. */
Shifted counter_shift(const Rounds *rounds, const LoopCounter *counter, IrValue inst,
                      uint32_t operand, IrValue now);
Shifted counter_shift_from_head(const Rounds *rounds, const LoopCounter *counter, IrValue inst,
                                uint32_t operand);

/* What one write adds. */
Shifted counter_step(const Rounds *rounds, const LoopCounter *counter, IrValue write);

static inline bool counter_is_itself(const Shifted *shifted)
{
    int64_t step;
    return shifted->user && number_constant(&shifted->step, &step) && !step;
}

/* The one live write, if every round passes it exactly once; otherwise zero. */
IrValue counter_only_write(const Rounds *rounds, const LoopCounter *counter);

#endif
