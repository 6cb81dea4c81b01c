/* The sources in runtime/, which the build embeds. */
#ifndef WHITHER_INSTRUMENT_RUNTIME_FILES_H
#define WHITHER_INSTRUMENT_RUNTIME_FILES_H

#include <stddef.h>

typedef struct {
    const char *name;
    const char *text;
    size_t size;
} RuntimeFile;

/* Ends with a row that has no name. */
extern const RuntimeFile RUNTIME_FILES[];

#endif
