/* The files in web/, which the build embeds. */
#ifndef WHITHER_PAGE_WEB_FILES_H
#define WHITHER_PAGE_WEB_FILES_H

#include <stddef.h>

typedef struct {
    const char *name;
    const char *text;
    size_t size;
} WebFile;

/* Ends with a row that has no name. */
extern const WebFile WEB_FILES[];

#endif
