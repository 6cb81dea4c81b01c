/* The parts from which a Move is put together. Each of these appends. */
#ifndef WHITHER_CHECK_TAINT_CALL_H
#define WHITHER_CHECK_TAINT_CALL_H

#include "check/taint_state.h"

typedef struct {
    Taints *taints;
    Point point;
    const Model *model;
    const TaintRule *rules;
    uint32_t cases; /* A bit for each that can occur; zero for all. */
    Move move;
} Call;

/* ---- taint_moves.c ---- */

void taint_add_stretch(Stretches *stretches, const TargetSet *targets, Stretch stretch);
bool taint_is_made_here(Taints *taints, Point point, ObjectId id, uint32_t depth);
void taint_add_operand_stretch(Taints *taints, Point point, uint32_t operand,
                               const TargetSet *targets, Stretch stretch, Stretches *stretches);
void taint_add_value(const Taints *taints, IrValue value, Intake *intake);
void taint_add_operands(const Taints *taints, IrValue value, uint32_t first, uint32_t end,
                        Intake *intake);

/* ---- taint_library.c ---- */

uint32_t taint_argument_count(const Call *call);
IrValue taint_argument(const Call *call, uint32_t index);
void taint_add_argument(Call *call, uint32_t index, Stretch stretch, Stretches *stretches);
void taint_add_pointed_to(const Call *call, const Stretches *holders, Stretch stretch,
                          Stretches *stretches);
void taint_add_printed(Call *call, uint32_t format_index, uint32_t first, Intake *intake);
void taint_add_model(Call *call);
void taint_add_unknown_code(Call *call);

#endif
