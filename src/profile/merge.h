/* Adds checked records to a profile. The result does not depend on the order of the additions. */
#ifndef WHITHER_PROFILE_MERGE_H
#define WHITHER_PROFILE_MERGE_H

#include "profile/profile.h"

Profile *merge_start(const IrProgram *program);

/* Finds the object, or adds it with no blocks. */
SeenObjectId merge_object(Profile *profile, ProfileObjectKind kind, uint32_t id,
                          CallStringId calls);

/* Keeps nothing of `seen` itself. */
void merge_record(Profile *profile, const Seen *seen);

#endif
