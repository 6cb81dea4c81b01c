/* Holds the bounds that `metrics` gives on loops and on the heap against a profile. */
#ifndef WHITHER_CLIENTS_OBSERVE_BOUNDS_H
#define WHITHER_CLIENTS_OBSERVE_BOUNDS_H

#include "clients/observe_check.h"

/* The facts must have contexts. */
void observe_bounds(Facts *facts, const Profile *profile, Comparison *comparison);

#endif
