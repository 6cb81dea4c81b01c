/* Guesses which of some known words a mistyped one was meant to be. */
#ifndef WHITHER_BASE_SPELLING_H
#define WHITHER_BASE_SPELLING_H

#include <glib.h>

/* The first of the nearest among the strings in `known`; null if none is near. */
const char *spelling_nearest(const char *typed, const GPtrArray *known);

#endif
