/* Totals that tell how precise the facts are, for --stats. */
#ifndef WHITHER_CLIENTS_PRECISION_H
#define WHITHER_CLIENTS_PRECISION_H

#include "facts/facts.h"

/* The caller frees the result. */
Counters precision_count(Facts *facts);

#endif
