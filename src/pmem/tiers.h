/* Which kinds of memory each object may lie in, as sets of the models' TIER_ bits. */
#ifndef WHITHER_PMEM_TIERS_H
#define WHITHER_PMEM_TIERS_H

#include "facts/facts.h"

enum {
    TIER_UNKNOWN = TIER_PERSISTENT << 1,
    TIERS_PM = TIER_FAR | TIER_PERSISTENT
};

typedef struct Tiers Tiers;

Tiers *tiers_new(Facts *facts);
void tiers_free(Tiers *tiers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tiers, tiers_free)

/* Those of all objects together. */
uint32_t tiers_in_program(const Tiers *tiers);

/* Whether the program evidently gets such memory: not only by a call through a pointer that may,
 * among other things, be `mmap` with flags that are not known. */
bool tiers_asks_for(const Tiers *tiers, uint32_t tier);

uint32_t tiers_of_object(const Tiers *tiers, ObjectId object);

/* Zero for an empty set. */
uint32_t tiers_of_set(Tiers *tiers, const TargetSet *set);

/* Of what the library that is called at `calls[0]` maps or allocates, when the other calls led
 * there. */
uint32_t tiers_of_call(Tiers *tiers, const IrValue *calls, uint32_t count);

/* Whether the object may be a part of a mapping that some other call made. */
bool tiers_is_carved(const Tiers *tiers, ObjectId object);

/* The share of persistent memory if each object of the set, and each tier, were as likely. */
double tiers_even_share(const Tiers *tiers, const TargetSet *set);

#endif
