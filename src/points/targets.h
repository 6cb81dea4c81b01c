/* Sets of targets in their one normal form, stored once each. */
#ifndef WHITHER_POINTS_TARGETS_H
#define WHITHER_POINTS_TARGETS_H

#include "points/object.h"

typedef VEC(Target) Targets;
typedef struct TargetSets TargetSets;

TargetSets *target_sets_new(void);
void target_sets_free(TargetSets *sets);

/* Sorts and merges `targets` on the way. */
const TargetSet *target_sets_add(TargetSets *sets, Targets *targets, const TargetSet *rest,
                                 bool unknown);
const TargetSet *target_sets_get(const TargetSets *sets, uint32_t id);

static inline Target target_at(ObjectId object, int64_t offset)
{
    return (Target){object, .low = offset, .high = offset};
}

bool target_has_offset(Target target, int64_t offset);

/* Whether the two may share an offset; their objects are not compared. */
bool target_offsets_meet(Target a, Target b);

/* Appends the set's targets, except for its rest if that is `known`. */
void target_set_list(const TargetSet *set, const TargetSet *known, Targets *targets);

/* The indices of the set's targets in one object. */
IrRange target_set_find(const TargetSet *set, ObjectId object);

#endif
