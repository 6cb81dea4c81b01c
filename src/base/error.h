/* Bad input is reported as a GError whose message names the file and the cause.
 *
 * Only the command line prints errors and exits; broken invariants assert. */
#ifndef WHITHER_BASE_ERROR_H
#define WHITHER_BASE_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Sets `*error` and returns false, so that a caller can `return fail(error, ...)`. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
