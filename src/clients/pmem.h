/* `whither pmem`: which accesses touch persistent memory, and how often. */
#ifndef WHITHER_CLIENTS_PMEM_H
#define WHITHER_CLIENTS_PMEM_H

#include "clients/filter.h"
#include "clients/report.h"

bool pmem_run(Report *report, const Filter *filter, bool why, GError **error);

#endif
