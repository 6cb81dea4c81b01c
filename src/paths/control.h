/* Control dependence within some contexts of one function (Ferrante, Ottenstein and Warren).
 *
 * It is taken over the edges that they can take, so a branch that always goes one way
 * decides nothing. Only executions that come back count: whether one traps, exits or loops for ever
 * is no decision about the rest. */
#ifndef WHITHER_PATHS_CONTROL_H
#define WHITHER_PATHS_CONTROL_H

#include "facts/facts.h"

typedef struct Control Control;

/* Whether the visit may leave its function other than by a return, as by a longjmp. */
typedef bool ControlLeaves(void *self, VisitId visit);

/* There is at least one context. `leaves` may be null. */
Control *control_new(Facts *facts, const IdVec *contexts, ControlLeaves *leaves, void *self);
void control_free(Control *control);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Control, control_free)

/* The blocks whose ends directly decide whether, or how often, `block` runs. */
const IdVec *control_deciders(const Control *control, IrBlockId block);

/* Whether the end of `block` decides anything. */
bool control_decides(const Control *control, IrBlockId block);

/* Whether a run can go straight from one block to the other. */
bool control_takes(const Control *control, IrBlockId from, IrBlockId to);

#endif
