/* Holds each record of a profile, by site and call string, against the facts. */
#ifndef WHITHER_CLIENTS_OBSERVE_CHECK_H
#define WHITHER_CLIENTS_OBSERVE_CHECK_H

#include "check/finding.h"
#include "clients/accesses.h"
#include "clients/observe_match.h"

typedef enum {
    CONTRADICTED_OBJECT,
    CONTRADICTED_OFFSET,
    CONTRADICTED_TIER,
    CONTRADICTED_CALLEE,
    CONTRADICTED_UNREACHABLE,
    CONTRADICTED_CONTEXT,
    CONTRADICTED_PROOF,
    CONTRADICTED_CERTAINTY,
    CONTRADICTED_TRIPS,
    CONTRADICTED_HEAP,
    CONTRADICTED_RANGE,
    CONTRADICTED_NULL,
} ContradictionKind;

/* One for each kind, site and object, however many call strings show it. */
typedef struct {
    ContradictionKind kind;
    Access access;          /* Without `claim`, only `inst`. */
    const TargetSet *claim; /* Null unless it is about targets. */
    SeenTarget seen;        /* In `context`. Without `claim`, only `count`, if that is known. */
    CallStringId context;   /* The least of those that show it. */
    uint64_t count;         /* The sum of `seen.count` over all of them. */
    /* Of a range or of null: the record, what is claimed in `context`, and a value outside it. */
    SeenKey key;
    Fact fact;
    int64_t value;
    uint64_t bound, measured; /* Of trips, or of bytes on the heap. */
    /* Of a verdict: what it is about, and what the run did. */
    CheckKind check;
    const char *event;
} Contradiction;

typedef VEC(Contradiction) Contradictions;

/* Executions of recorded accesses and calls. The parts add up to `all`. */
typedef struct {
    uint64_t all, agreed, contradicted, undecided, unattributed, lost;
} Executions;

typedef struct {
    Contradictions contradictions;
    Executions executions;
    uint64_t values; /* Records of integers and pointers that were checked. */
    uint64_t bounds; /* Those of loops and of the heap that were. */
} Comparison;

/* Without `thorough` facts, no verdict is checked. The caller frees the contradictions. */
Comparison observe_check(Facts *facts, Facts *thorough, const Matches *matches);

#endif
