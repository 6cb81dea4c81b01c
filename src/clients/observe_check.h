/* Holds each record of a profile, by site and call string, against the facts. */
#ifndef WHITHER_CLIENTS_OBSERVE_CHECK_H
#define WHITHER_CLIENTS_OBSERVE_CHECK_H

#include "clients/accesses.h"
#include "clients/observe_match.h"

typedef enum {
    CONTRADICTED_OBJECT,
    CONTRADICTED_OFFSET,
    CONTRADICTED_CALLEE,
    CONTRADICTED_UNREACHABLE,
} ContradictionKind;

/* One for each kind, site and object, however many call strings show it. */
typedef struct {
    ContradictionKind kind;
    Access access;          /* For code that ran, only `inst`. */
    const TargetSet *claim; /* Null for code that ran. */
    SeenTarget seen;        /* In `context`. For code that ran, only `count`. */
    CallStringId context;   /* The least of those that show it. */
    uint64_t count;         /* The sum of `seen.count` over all of them. */
} Contradiction;

/* Executions of recorded accesses and calls. The parts add up to `all`. */
typedef struct {
    uint64_t all, agreed, contradicted, undecided, unattributed, lost;
} Executions;

typedef struct {
    VEC(Contradiction) contradictions;
    Executions executions;
} Verdict;

/* The caller frees the contradictions. */
Verdict observe_check(Facts *facts, const Matches *matches);

#endif
