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

/* One run of the interpreter through a block. A context has several for a block where loops were
 * unrolled or states kept apart. IDs count from one, and ascend within a context as the visits were
 * made, so only the edges of loops lead back.
 *
 * Each execution of a call in a context is a path from one of its visits without predecessors. */
typedef uint32_t VisitId;

typedef struct {
    ContextId context;
    IrBlockId block;
    uint32_t start; /* In the context's log. */
    IrValue last;   /* The last instruction that begins. If no terminator, it never completes. */
    IdVec predecessors, successors;
} Visit;

/* One function that a call enters in one visit. */
typedef struct {
    ObjectId callee;   /* Zero for unknown code. */
    ContextId context; /* Zero for a function without source. */
    uint32_t outcomes; /* For facts_returns_by: which of the callee's returns lead on from here. */
    uint32_t cases;    /* For a model: a bit for each of its cases that leads on from here. */
} Entering;

typedef VEC(Entering) Enterings;

/* The moment before an instruction runs. */
typedef struct {
    IrValue inst;
    const IdVec *contexts; /* Ascending. Null for all. */
    VisitId visit;         /* If not zero, only this visit of the instruction's block. */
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
