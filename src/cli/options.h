/* The command line, checked and in plain values. */
#ifndef WHITHER_CLI_OPTIONS_H
#define WHITHER_CLI_OPTIONS_H

#include "clients/ask.h"
#include "clients/check.h"
#include "clients/deps.h"
#include "clients/points_to.h"
#include "clients/resolve.h"
#include "clients/show.h"
#include "front/front.h"

typedef struct Command Command;

typedef struct {
    const Command *command;
    char *reply; /* If set, the whole answer: the help or the version. */

    FrontOptions front;
    FactsOptions facts;
    bool skip_analysis;
    bool unroll;         /* Short loops, before the analysis. */
    bool needs_verdicts; /* From thorough facts, whatever `facts` says. */
    char **models;
    char *output;
    Format format;
    bool color;
    int limit;
    gboolean summary, stats, quiet;

    FilterOptions filter;
    char *at, *line; /* As typed; `filter` holds what they mean. */
    PointsToOptions points_to;
    char **profiles, **runs;
    gboolean invariants;
    AskOptions ask;
    CheckOptions check;
    char **kinds, **no_kinds, *baseline; /* As typed. */
    DepsQuestion deps;
    char **calibration;
    const View *view;
    gboolean marks;
    char **link;
    ResolveOptions resolve;
    gboolean in_place, promote_locals, dispatch, keep_statics;
    char *max_duplicates; /* As typed. */
    char *tree;           /* The folder that -o names for resolve; `output` is then null. */
    char *page;           /* The same for report. */
    gboolean no_rewrite;
} Options;

/* Call options_clear afterwards, whether or not this fails. */
bool options_parse(Options *options, char **arguments, GError **error);
void options_clear(Options *options);

/* What `whither COMMAND --help` prints. */
char *options_help(const Command *command);

#endif
