/* The library built from preload/, which the build embeds. */
#ifndef WHITHER_FRONT_SERVER_LIBRARY_H
#define WHITHER_FRONT_SERVER_LIBRARY_H

#include <stddef.h>

typedef struct {
    const char *name;
    const char *bytes;
    size_t size;
} ServerLibrary;

/* It is the first row. */
extern const ServerLibrary SERVER_LIBRARIES[];

#endif
