/* Builds an executable that behaves as the program does, and records what it does. */
#ifndef WHITHER_INSTRUMENT_INSTRUMENT_H
#define WHITHER_INSTRUMENT_INSTRUMENT_H

#include "ir/ir.h"

typedef struct {
    const char *output;
    char **link; /* Flags for the linker, each split into words as by the shell; may be null. */
    unsigned jobs;
} InstrumentOptions;

/* `program` and `sources` are from front_load_sources. The caller must have no other threads. */
bool instrument_build(const IrProgram *program, const GPtrArray *sources,
                      const InstrumentOptions *options, GError **error);

#endif
