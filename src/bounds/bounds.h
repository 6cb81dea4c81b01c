/* Upper bounds on what loops and calls can take. The facts must have contexts. */
#ifndef WHITHER_BOUNDS_BOUNDS_H
#define WHITHER_BOUNDS_BOUNDS_H

#include "bounds/trips.h"

typedef enum {
    CAUSE_LOOP,      /* The site is in the head of a loop without a bound. */
    CAUSE_RECURSION, /* It is a call on a cycle. */
    CAUSE_SIZE,      /* It takes memory of a size that has no bound. */
    CAUSE_CALLBACK,  /* It calls a library, which calls back any number of times. */
    CAUSE_LONGJMP,   /* It returns any number of times. */
} CauseKind;

typedef struct {
    Amount most;
    CauseKind kind; /* With `site`: why it is UNBOUNDED. */
    IrValue site;
} Limit;

/* Of one call, with all that it calls. */
typedef struct {
    Limit frames;      /* Calls in progress at once, its own included. */
    Limit stack;       /* Bytes of their locals. */
    Limit heap;        /* Bytes allocated in all, whatever is freed. */
    Amount recursion;  /* Of those frames, the ones of its own cycle of functions. */
    Amount frame;      /* Bytes of its own locals. */
    bool unknown_code; /* Something with neither source nor model runs, and is not counted. */
} Costs;

typedef struct Bounds Bounds;

Bounds *bounds_new(Facts *facts);
void bounds_free(Bounds *bounds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bounds, bounds_free)

const Nest *bounds_nest(const Bounds *bounds);

/* These two hold for every context. */
Trips bounds_loop(Bounds *bounds, IrBlockId head);
Costs bounds_function(Bounds *bounds, IrFunctionId function);

/* Replaces the items of `cycle` with a shortest chain of calls from the function back to it,
 * without its last member. Empty if there is none. */
void bounds_cycle(Bounds *bounds, IrFunctionId function, IdVec *cycle);

#endif
