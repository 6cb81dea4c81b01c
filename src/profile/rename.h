/* Turns the IDs of a file that another lowering of the same sources wrote into today's. */
#ifndef WHITHER_PROFILE_RENAME_H
#define WHITHER_PROFILE_RENAME_H

#include "base/map.h"
#include "ir/ir.h"
#include "runtime/profile.h"

/* What all files of a profile are held against. */
typedef struct {
    const IrProgram *program;
    uint8_t fingerprint[PROFILE_FINGERPRINT_SIZE];
    Map ids; /* By name; filled when the first file needs it. */
} Renamer;

Renamer renamer_new(const IrProgram *program);
void renamer_clear(Renamer *renamer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Renamer, renamer_clear)

/* From (space, the file's ID) to today's ID. What the program no longer has is absent. */
Map renamer_map(Renamer *renamer, const ProfileName *names, uint32_t count);

#endif
