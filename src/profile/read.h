/* Reads one process's file. */
#ifndef WHITHER_PROFILE_READ_H
#define WHITHER_PROFILE_READ_H

#include "profile/profile.h"
#include "profile/rename.h"

/* After a failure the profile holds a part of the file, and is good only for freeing. */
bool read_profile(Profile *profile, const char *path, Renamer *renamer, GError **error);

#endif
