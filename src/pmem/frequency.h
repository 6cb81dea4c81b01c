/* How often each part of the program is expected to run. The facts must have contexts.
 *
 * A *stop* is a visit in one stage of a transaction, which unrolls the loop that TX_BEGIN makes.
 * Elsewhere a visit has one stop. IDs count from one, and a context's are contiguous. */
#ifndef WHITHER_PMEM_FREQUENCY_H
#define WHITHER_PMEM_FREQUENCY_H

#include "pmem/branches.h"
#include "pmem/linear.h"

typedef uint32_t StopId;

typedef struct {
    VisitId visit;
    StopId twin;     /* The next stop of the same visit. */
    Weights from;    /* Each stop that leads here, with the chance that it does. */
    double start;    /* The chance that a call starts here. */
    double per_call; /* How often it runs in one call, */
    double count;    /* and in one run of the program. */
    bool guessed;    /* Some heuristic decides on the way here, other than that nothing fails. */
} FlowStop;

typedef struct {
    StopId stop;
    IrValue site;
    double chance; /* That the call enters this context. */
    bool callback;
} Arrival;

typedef struct {
    IrRange stops;
    IdVec returns; /* StopId */
    VEC(Arrival) arrivals;
} ContextStops;

typedef struct {
    Facts *facts;
    Branches *branches;
    VEC(FlowStop) stops;
    StopId *first_stops; /* By visit; zero for one that no stage leads to. */
    ContextStops *contexts;
} Frequency;

Frequency *frequency_new(Facts *facts);
void frequency_free(Frequency *frequency);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frequency, frequency_free)

/* Replaces the items of `stops` with those in which the instruction begins. */
void frequency_stops_of(const Frequency *frequency, IrValue inst, IdVec *stops);

double frequency_of(const Frequency *frequency, IrValue inst);

#endif
