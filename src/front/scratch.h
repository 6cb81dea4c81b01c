/* Files in memory. They have no name, so nothing is left if we are interrupted. */
#ifndef WHITHER_FRONT_SCRATCH_H
#define WHITHER_FRONT_SCRATCH_H

#include <glib.h>
#include <stdbool.h>
#include <unistd.h>

/* With g_auto, it is closed at the end of its scope unless it is -1. */
typedef int Descriptor;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Descriptor, close, -1)

/* These two give -1 if they fail. */
int scratch_file(GError **error);
int scratch_copy(const void *bytes, size_t size, GError **error);

bool scratch_empty(int file);

/* All the bytes of an open file, or null. */
GBytes *file_bytes(int file);

#endif
