/* `whither resolve`: the patch, and an account of the accesses that stay. */
#ifndef WHITHER_CLIENTS_RESOLVE_H
#define WHITHER_CLIENTS_RESOLVE_H

#include "clients/report.h"
#include "resolve/resolve.h"

typedef struct {
    const Rewrite *rewrite;
    const char *root; /* The folder from which files are named; it holds all that changed. */
    bool written;     /* The new text is on disk, so text has no patch. */
    const char *tree; /* Where it was written, unless in place. */
} Resolved;

void resolve_write_patch(const Resolved *resolved, Text *text);

/* Where the result is a patch, what is meant for people goes to `aside`. */
void resolve_report(Report *report, const Resolved *resolved, Text *aside);

#endif
