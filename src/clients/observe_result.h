/* All that `observe` found, and its two forms. */
#ifndef WHITHER_CLIENTS_OBSERVE_RESULT_H
#define WHITHER_CLIENTS_OBSERVE_RESULT_H

#include "clients/invariants.h"
#include "clients/observe_check.h"
#include "clients/observe_measure.h"
#include "clients/observe_pmem.h"

typedef struct {
    Report *report;
    const Profile *profile;
    Matches matches;
    Comparison comparison;
    Measures measures;
    Pmem *pmem; /* Null for a program without persistent memory. */
    bool wants_invariants;
    Invariants invariants;
    char **names; /* By SeenObjectId. */
} Observation;

/* The distinct names of what a site touched, sorted. They belong to the observation. */
GPtrArray *observation_seen_names(const Observation *observation, const Seen *seen);

/* What a contradiction without targets claims, and what happened. The caller frees the results. */
char *contradiction_claim(const IrProgram *program, const Contradiction *found);
char *contradiction_event(const IrProgram *program, const Contradiction *found);

void observation_write_json(const Observation *observation);
void observation_write_text(const Observation *observation);

#endif
