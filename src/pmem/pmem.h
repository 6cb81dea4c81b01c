/* Which accesses touch persistent memory, how likely that is, and how often they run.
 *
 * Classes are sound. Probabilities and counts are estimates, unless a profile gave them. */
#ifndef WHITHER_PMEM_PMEM_H
#define WHITHER_PMEM_PMEM_H

#include "pmem/tiers.h"
#include "profile/profile.h"

typedef enum {
    PMEM_NOT,
    PMEM_WEAK,
    PMEM_STRONG
} PmemClass;

typedef enum {
    PMEM_BY_CLASS,
    PMEM_BY_CONSTANTS,  /* Trip counts and conditions, supposing that no call fails. */
    PMEM_BY_HEURISTICS, /* Some branch, trip count or target was guessed. */
    PMEM_BY_PROFILE,
} PmemSource;

/* Executions in recorded runs. An address in memory of either tier is in neither count. */
typedef struct {
    uint64_t persistent, dram;
} PmemSeen;

typedef struct {
    IrValue inst;
    uint32_t operand; /* The address: one for the source of a copy. */
    bool write;
    uint32_t tiers;
    PmemClass class;
    PmemSource source;
    double probability;
    double count; /* Executions: in all recorded runs, or else expected in one. */
    PmemSeen seen;
    double estimate; /* The probability, if there were no profile. */
} PmemAccess;

typedef struct {
    Tiers *tiers;
    /* The loads and stores through pointers that can be reached, in the order of the instructions.
     * In a program without persistent memory, their counts are not estimated. */
    VEC(PmemAccess) accesses;
} Pmem;

/* `options` are those of the facts. `profile` may be null. */
Pmem *pmem_new(Facts *facts, const FactsOptions *options, const Profile *profile);
void pmem_free(Pmem *pmem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pmem, pmem_free)

/* Null if that is no access. */
const PmemAccess *pmem_find(const Pmem *pmem, IrValue inst, uint32_t operand);

PmemClass pmem_class(uint32_t tiers);

/* The tiers of memory that a run touched. */
uint32_t pmem_seen_tiers(Tiers *tiers, const Profile *profile, SeenObjectId object);

/* As JSON spells them, and the class as people do. */
const char *pmem_class_name(PmemClass class);
const char *pmem_source_name(PmemSource source);
const char *pmem_class_title(PmemClass class);

#endif
