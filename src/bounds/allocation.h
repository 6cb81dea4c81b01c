/* The most that one call of a library allocates, by its model. */
#ifndef WHITHER_BOUNDS_ALLOCATION_H
#define WHITHER_BOUNDS_ALLOCATION_H

#include "bounds/amount.h"
#include "facts/facts.h"

Amount allocation_bytes(Facts *facts, Point call, ObjectId callee);

/* The greatest size that an operand can be. */
Amount allocation_most(Facts *facts, Point point, uint32_t operand);

#endif
