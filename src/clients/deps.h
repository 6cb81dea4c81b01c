/* `whither deps`: which outputs of a function depend on which inputs. */
#ifndef WHITHER_CLIENTS_DEPS_H
#define WHITHER_CLIENTS_DEPS_H

#include "clients/report.h"
#include "deps/deps.h"

/* The lists hold what the user typed; each may be null. */
typedef struct {
    char **from, **to;
    char **forbid, **forbid_files;
    gboolean delayed, once, why, disjoint;
} DepsQuestion;

/* `entry` is null for main. */
bool deps_run(Report *report, const char *entry, const DepsQuestion *question, GError **error);

#endif
