/* The call graph with what each function may read and write, shared by the files on effects.
 *
 * Three extra vertices stand for unknown code, which may call whatever escaped; for the library's
 * queue of callbacks; and for threads and handlers, which belong to no call. */
#ifndef WHITHER_POINTS_SUMMARIES_H
#define WHITHER_POINTS_SUMMARIES_H

#include "points/analysis.h"

enum {
    TOUCH_READ,
    TOUCH_WRITE,
    TOUCH_ALLOCATE,
    TOUCH_FREE,
    TOUCH_COUNT
};

/* Its sets are of places that mean "anywhere in the object". */
struct Summaries {
    uint32_t count, outside, queue, concurrent;
    IdVec *callees;
    IdSet (*touched)[TOUCH_COUNT];
    IdSet written; /* By anything, frames included. */
    IdSet freed;
    IdVec (*parts)[TOUCH_COUNT]; /* Of `touched`, while they are being found. */
    IdVec written_objects;       /* By place, as far as they were asked for. */
    Map by_call;                 /* From (instruction, CallEffects) to what is written. */
    Map call_uses[2];            /* By instruction: what is read; what is written or allocated. */
    bool has_call_uses;
    Map library_reads; /* From a call to what it reads, but for its callees with source. */
    Bitmap runs_concurrently, recursive;
    Bitmap waits, waiting_calls; /* By vertex, and by instruction: see points_waits. */
    const TargetSet *escaped;
};

static inline bool is_concurrent(const Call *call)
{
    return call->timing == MODEL_THREAD || call->timing == MODEL_SIGNAL;
}

/* The vertex that an edge leads to; zero for a model that runs no callbacks. */
uint32_t effects_callee(const Points *points, CallEdge edge);

/* Whether the function or model that an edge leads to lets other code run. */
bool effects_edge_waits(const Points *points, CallEdge edge);

IdSet effects_whole_object(Points *points, ObjectId object);
IrValue effects_allocating_call(const Points *points, ObjectId id);

void call_effects_sum(Points *points);

/* Sets the objects' `written`, `shared` and `racy`. */
void sharing_find(Points *points);

#endif
