/* The plain records in which an analysis reports about itself and about memory. */
#ifndef WHITHER_POINTS_RESULT_H
#define WHITHER_POINTS_RESULT_H

#include "points/object.h"

typedef enum {
    ASSUME_UNKNOWN_FUNCTION, /* symbol: reachable, with neither source nor model. */
    ASSUME_UNKNOWN_VARIABLE, /* symbol: used, with neither definition nor model. */
    ASSUME_ASSEMBLY,         /* site: touches only its operands and what they lead to. */
    ASSUME_OPEN_PROGRAM,     /* Execution does not start at main, so callers are unknown. */
    ASSUME_FIELDS_MERGED,    /* object: a budget merged its offsets. */
    ASSUME_OBJECTS_POOLED,   /* count: so many objects share one summary in the widest sets. */
    ASSUME_WRAPPER_MERGED,   /* symbol: an allocation wrapper whose calls a budget merged. */
    ASSUME_CONTEXTS_MERGED,  /* symbol: a budget told its calls apart by only `count` sites. */
    ASSUME_BASE_FACTS,       /* symbol: a budget left some of its calls to the base analysis. */
} AssumptionKind;

typedef struct {
    AssumptionKind kind;
    IrSymbolId symbol;
    IrValue site;
    ObjectId object;
    uint32_t count;
} Assumption;

typedef VEC(Assumption) Assumptions;

typedef struct {
    const char *name;
    uint64_t value;
} Counter;

typedef VEC(Counter) Counters;

typedef struct {
    Target where;
    const TargetSet *targets;
} HeldPointers;

/* Either an instruction, or the initial value of a global. */
typedef struct {
    IrValue inst;
    IrSymbolId initializer;
} WhyStep;

#endif
