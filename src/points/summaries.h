/* The call graph with what each function may read and write, shared by effects.c and sharing.c.
 *
 * Three extra vertices stand for unknown code, which may call whatever escaped; for the library's
 * queue of callbacks; and for threads and handlers, which belong to no call. */
#ifndef WHITHER_POINTS_SUMMARIES_H
#define WHITHER_POINTS_SUMMARIES_H

#include "points/analysis.h"

/* Its sets are of places that mean "anywhere in the object". */
struct Summaries {
    uint32_t count, outside, queue, concurrent;
    IdVec *callees;
    IdSet (*touched)[2]; /* Read and written. */
    IdSet written;       /* By anything, frames included. */
    Map by_call;         /* From (instruction, CallEffects) to what is written. */
    Bitmap runs_concurrently;
    const TargetSet *escaped;
};

static inline bool is_concurrent(const Call *call)
{
    return call->timing == MODEL_THREAD || call->timing == MODEL_SIGNAL;
}

/* Sets the objects' `written`, `shared` and `racy`. */
void sharing_find(Points *points);

#endif
