/* Asks clang whether sources still compile once some files have other contents. */
#ifndef WHITHER_FRONT_RECHECK_H
#define WHITHER_FRONT_RECHECK_H

#include "base/vec.h"
#include "front/compile.h"

typedef struct {
    const char *path; /* Absolute. */
    const char *bytes;
    size_t size;
} Substitute;

typedef struct {
    const Source *source;
    VEC(Substitute) substitutes;
    Compilation compilation; /* The outcome. */
    GError *error;
} Recheck;

/* Fails with the error of the first that does not compile. Nothing on disk changes. */
bool recheck_all(Recheck *checks, unsigned count, unsigned jobs, GError **error);
void recheck_clear(Recheck *check);

#endif
