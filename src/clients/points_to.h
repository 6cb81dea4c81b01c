/* The `points-to` command: the targets of each access. */
#ifndef WHITHER_CLIENTS_POINTS_TO_H
#define WHITHER_CLIENTS_POINTS_TO_H

#include "clients/report.h"

bool points_to_run(Report *report, GError **error);

#endif
