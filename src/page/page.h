/* The `report` command: all that whither knows of a program, as a page to browse. */
#ifndef WHITHER_PAGE_PAGE_H
#define WHITHER_PAGE_PAGE_H

#include "clients/filter.h"
#include "clients/resolve.h"

/* Fails if the page could not be made, or if `path` holds something else than a report. */
bool page_may_write(const char *path, GError **error);

/* What the page shows of a rewrite. Without one, `reason` says why. */
json_t *page_describe_rewrite(const Resolved *resolved, const char *reason);

/* A path that ends in .html gets one file, and any other a folder. Only what the filter selects has
 * details and graphs. The report's own text gets the totals. */
bool page_write(Report *report, const Filter *filter, char **entries, const char *path,
                GError **error);

#endif
