/* Turns sources into units, from the cache or in worker processes. */
#ifndef WHITHER_FRONT_WORKERS_H
#define WHITHER_FRONT_WORKERS_H

#include "front/front.h"

/* One unit for each Source, or null and the error of the first source that fails. The caller
 * must have no other threads. */
IrProgram **workers_load(const GPtrArray *sources, const FrontOptions *options, FrontStats *stats,
                         GPtrArray *notes, GError **error);

#endif
