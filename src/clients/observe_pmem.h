/* Holds the estimated shares of persistent memory against the measured ones. */
#ifndef WHITHER_CLIENTS_OBSERVE_PMEM_H
#define WHITHER_CLIENTS_OBSERVE_PMEM_H

#include "clients/report.h"
#include "pmem/pmem.h"

/* JSON lists each access that ran; text the weak ones, with the largest error first. */
json_t *observed_shares_json(Report *report, const Pmem *pmem);
void observed_shares_print(Report *report, const Pmem *pmem);

json_t *observed_error_json(const Pmem *pmem);
void observed_error_print(Text *text, const Pmem *pmem);

#endif
