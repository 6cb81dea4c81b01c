/* What `deps` has chosen to show, and its forms. */
#ifndef WHITHER_CLIENTS_DEPS_RESULT_H
#define WHITHER_CLIENTS_DEPS_RESULT_H

#include "clients/deps.h"

typedef struct {
    uint32_t output;
    Dependencies inputs; /* Data, then control, then delayed ones. */
} DepsRow;

typedef struct {
    const char *rule;
    uint32_t output;
    Dependency dependency;
} DepsViolation;

typedef struct {
    Report *report;
    const DepsQuestion *question;
    const char *entry;
    Deps *deps;
    const DepsVariables *variables;
    bool delayed; /* The rows have delayed dependencies. */
    uint32_t rule_count;
    VEC(DepsRow) rows; /* By name. */
    VEC(DepsViolation) violations;
} DepsResult;

typedef struct {
    const char *key, *message;
} DepsWording;

DepsWording deps_note_wording(DepsNoteKind kind);

void deps_write_text(const DepsResult *result);
void deps_write_json(const DepsResult *result);

#endif
