/* What held of parameters and results in every recorded call. */
#ifndef WHITHER_CLIENTS_INVARIANTS_H
#define WHITHER_CLIENTS_INVARIANTS_H

#include "clients/filter.h"
#include "clients/report.h"
#include "profile/profile.h"

typedef struct {
    IrFunctionId function;
    bool at_exit;
    const char *kind;
    char *text; /* A C expression. */
    uint64_t samples;
    bool proved; /* The facts show that it holds in every run. */
} Invariant;

typedef VEC(Invariant) Invariants;

/* By function; those at its entry come first. */
Invariants invariants_find(Facts *facts, const Profile *profile, const Filter *filter);
void invariants_clear(Invariants *invariants);

json_t *invariants_json(Report *report, const Invariants *invariants);
void invariants_print(Report *report, const Invariants *invariants);

#endif
