/* Writes several files as one change: all of them, or none. */
#ifndef WHITHER_OUTPUT_TREE_H
#define WHITHER_OUTPUT_TREE_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *path; /* Absolute. Missing folders are made; a symbolic link is replaced. */
    GBytes *bytes;
    const char *like; /* The file whose permissions it gets; null for the usual ones. */
    GBytes *expected; /* If not null, what the file must hold now. It keeps its owner. */
} TreeFile;

/* Signals wait until it returns, so the caller must have no other threads. */
bool tree_write(const TreeFile *files, size_t count, GError **error);

/* Shortens the absolute `folder` until the absolute `path` lies below it. */
void tree_widen(char *folder, const char *path);

/* The part of `path` below `folder`, or null if it lies elsewhere. */
const char *tree_below(const char *folder, const char *path);

#endif
