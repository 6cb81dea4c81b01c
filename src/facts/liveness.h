/* Whether the value that something holds at a point may still be read. False is certain. */
#ifndef WHITHER_FACTS_LIVENESS_H
#define WHITHER_FACTS_LIVENESS_H

#include "facts/facts.h"

/* For a variable that was promoted to SSA values. */
bool liveness_of_variable(Facts *facts, Point point, IrVariableId variable);

/* For `size` bytes, or with zero for all the rest of their object. */
bool liveness_of_memory(Facts *facts, Point point, const Expression *address, uint64_t size);

#endif
