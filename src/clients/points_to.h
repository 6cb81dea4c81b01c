/* The `points-to` command: the targets of each access. */
#ifndef WHITHER_CLIENTS_POINTS_TO_H
#define WHITHER_CLIENTS_POINTS_TO_H

#include "clients/filter.h"
#include "clients/report.h"

typedef struct {
    char *target; /* Keep only the accesses that can reach this object, and explain only it. */
    gboolean why;
} PointsToOptions;

bool points_to_run(Report *report, const Filter *filter, const PointsToOptions *options,
                   GError **error);

#endif
