/* Which of the analysis's objects stand for the memory that a run touched. */
#ifndef WHITHER_CLIENTS_OBSERVE_MATCH_H
#define WHITHER_CLIENTS_OBSERVE_MATCH_H

#include "facts/names.h"
#include "pmem/pmem.h"

typedef struct {
    IdVec objects; /* Those that are this very memory, so that offsets can be compared. */
    bool escaped;  /* One of them is. */
    bool foreign;  /* The program did not make it. */
    bool
        incidental; /* Its call makes a block besides its result, so it may be the library's own. */
    bool vague;     /* The run kept too few of the allocating calls to tell. */
    uint32_t tiers;
} Match;

typedef struct {
    Facts *facts;
    const Profile *profile;
    Tiers *tiers;
    Match *by_object;      /* By SeenObjectId. */
    IdVec foreign_objects; /* Those that the program does not make. */
} Matches;

/* From worst to best. */
typedef enum {
    FIT_OTHER_TIER, /* Persistent memory where only DRAM is claimed, or the reverse. */
    FIT_OTHER_OBJECT,
    FIT_OTHER_OFFSET,
    FIT_UNDECIDED, /* The record is too coarse to tell. */
    FIT_ALLOWED,
} Fit;

Matches matches_find(Facts *facts, const Profile *profile);
void matches_clear(Matches *matches);

/* Whether `claim` allows all that `target` records. Appends the claimed objects that it was in to
 * `met`, unless that is null. */
Fit matches_fit(const Matches *matches, const TargetSet *claim, const SeenTarget *target,
                IdVec *met);

/* As names_object would call it, with all of a block's calls. The caller frees the result. */
char *matches_name(const Matches *matches, Names *names, SeenObjectId object);

#endif
