/* Which functions of the program may run inside a call of code without source. */
#ifndef WHITHER_PATHS_CALLBACKS_H
#define WHITHER_PATHS_CALLBACKS_H

#include "facts/facts.h"

typedef struct {
    Facts *facts;
    IdVec kept;    /* ObjectIds: handed to a library for later. */
    IdVec escaped; /* Those, and all else that unknown code can call. */
} Callbacks;

Callbacks callbacks_find(Facts *facts);
void callbacks_free(Callbacks *callbacks);

/* A bit for each ModelTiming with which the model calls something. */
uint32_t callbacks_timings(const Model *model);

/* Appends the functions that the call at `site` is handed or may run, when it enters `model`, or
 * unknown code if that is null. With `in_line`, only those that run before it returns. */
void callbacks_list(const Callbacks *callbacks, IrValue site, const Model *model, bool in_line,
                    Enterings *found);

#endif
