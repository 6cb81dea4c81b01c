/* The `observe` command: the facts beside what runs did. */
#ifndef WHITHER_CLIENTS_OBSERVE_H
#define WHITHER_CLIENTS_OBSERVE_H

#include "clients/filter.h"
#include "clients/report.h"

/* The filter selects invariants only: no contradiction can be hidden. */
void observe_run(Report *report, const Filter *filter, bool invariants);

#endif
