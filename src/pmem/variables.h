/* Where the pointer variables of the source may lead. */
#ifndef WHITHER_PMEM_VARIABLES_H
#define WHITHER_PMEM_VARIABLES_H

#include "pmem/tiers.h"

typedef struct {
    IrText name;
    IrPosition position;
    IrFunctionId function; /* Zero for a global. */
    uint32_t tiers;        /* Of all that it ever holds. */
} PmemVariable;

typedef VEC(PmemVariable) PmemVariables;

/* Those that some run gives an address: globals, and then locals by function. */
PmemVariables pmem_variables(Facts *facts, Tiers *tiers);

#endif
