/* Reads one process's file. */
#ifndef WHITHER_PROFILE_READ_H
#define WHITHER_PROFILE_READ_H

#include "profile/profile.h"

/* After a failure the profile holds a part of the file, and is good only for freeing. */
bool read_profile(Profile *profile, const char *path, const uint8_t *fingerprint, GError **error);

#endif
