/* What a result takes on trust, and where a budget lowered its precision. */
#ifndef WHITHER_CLIENTS_ASSUMPTIONS_H
#define WHITHER_CLIENTS_ASSUMPTIONS_H

#include "clients/report.h"

/* All of them. */
json_t *assumptions_json(Report *report);

/* One line for each kind, with its first few subjects. */
void assumptions_print(Report *report);

#endif
