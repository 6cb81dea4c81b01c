/* Delivers a finished result. */
#ifndef WHITHER_OUTPUT_FILE_H
#define WHITHER_OUTPUT_FILE_H

#include <glib.h>
#include <stdbool.h>

/* A null path, or "-", is standard output. A regular file is replaced whole or not at all. */
bool file_write(const char *path, const GString *bytes, GError **error);

#endif
