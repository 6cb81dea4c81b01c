/* What a compilation depended on in the file system, and whether that is still so.
 *
 * A watch list is a run of NUL-terminated strings: a path, then the digest of that file's content,
 * or "" for a path where clang may have looked for a header and found nothing. */
#ifndef WHITHER_FRONT_WATCH_H
#define WHITHER_FRONT_WATCH_H

#include "front/compile.h"

#include <time.h>

/* Null if the result cannot be reused: a file changed after `start`, or the source asks for the
 * time or for a header whose name we cannot tell. */
GString *watch_list_new(const Source *source, const Compilation *compilation,
                        struct timespec start);

/* Remembers what it sees, so that a run reads each header once. */
GHashTable *watch_memory_new(void);

/* The digest of a file, "" if there is none, or "?" if it cannot be read. */
const char *watch_state(GHashTable *memory, const char *path);

bool watch_list_holds(GHashTable *memory, const char *list, size_t size);

#endif
