/* What `check` reads in the text of the user's files: code apart from comments, and the comments
 * that suppress findings. */
#ifndef WHITHER_CLIENTS_CHECK_SOURCE_H
#define WHITHER_CLIENTS_CHECK_SOURCE_H

#include "check/finding.h"
#include "clients/report.h"

typedef struct {
    IrPosition position; /* Of the comment. */
    uint32_t line;       /* The one that it covers; zero for none. */
    CheckKinds kinds;
    char *reason; /* Empty if none is given. */
} Suppression;

typedef struct CheckSource CheckSource;

CheckSource *check_source_new(Report *report);
void check_source_free(CheckSource *source);

/* Appends what is wrong with the suppressions in a file. */
void check_source_add_problems(CheckSource *source, IrFileId file, Steps *problems);

/* Null if no comment covers the finding. It lives as long as the CheckSource. */
const Suppression *check_source_suppression(CheckSource *source, const Finding *finding);

/* A line without its comments and white space. With a `step` of -1 or 1, the nearest line before or
 * after it that has code. Baselines depend on the result, so it must not change. */
const char *check_source_code(CheckSource *source, IrPosition position, int step);

#endif
