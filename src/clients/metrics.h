/* `whither metrics`: complexity, and bounds on loops, stack and heap, for each function. */
#ifndef WHITHER_CLIENTS_METRICS_H
#define WHITHER_CLIENTS_METRICS_H

#include "clients/filter.h"
#include "clients/report.h"

void metrics_run(Report *report, const Filter *filter);

#endif
