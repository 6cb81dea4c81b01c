/* The plain records in which the flow analysis is asked, and answers. */
#ifndef WHITHER_FLOW_RESULT_H
#define WHITHER_FLOW_RESULT_H

#include "domains/real.h"
#include "points/expression.h"
#include "points/object.h"

/* Depths other than a number of call sites. */
#define DEPTH_FULL UINT32_MAX
#define DEPTH_AUTO (UINT32_MAX - 1)
#define DEPTH_BASE (UINT32_MAX - 2) /* Analysed once, with the base facts for all outside it. */

/* One analysis of a function, which holds for all the calls that lead to it. Calls that pass the
 * same share one, so contexts form a graph whose paths are the call strings. */
typedef uint32_t ContextId;

typedef struct {
    IrValue site;      /* Zero if the loader, a library or unknown code makes the call. */
    ContextId context; /* The caller's. */
} Caller;

typedef VEC(Caller) Callers;

/* The moment before an instruction runs. */
typedef struct {
    IrValue inst;
    const IdVec *contexts; /* Ascending. Null for all. */
} Point;

#define FACT_RESULT UINT32_MAX

typedef enum {
    ANSWER_NEVER,
    ANSWER_MAYBE,
    ANSWER_ALWAYS
} Answer;

/* What is known of one value. */
typedef struct {
    bool exists; /* If not, no run computes it and the rest means nothing. */
    Answer initialized;
    bool has_number, has_real; /* For integers of up to 64 bits, and floats and doubles. */
    Number number;
    Real real;
    const TargetSet *targets; /* Only for a pointer. */
    Answer null;
    bool stray; /* It may be an address that is neither null nor in any object. */
} Fact;

typedef enum {
    ALIAS_NO,
    ALIAS_MAY,
    ALIAS_MUST
} Alias;

#endif
