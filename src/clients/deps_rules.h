/* Patterns that name groups of variables, and the rules that forbid one to influence another. */
#ifndef WHITHER_CLIENTS_DEPS_RULES_H
#define WHITHER_CLIENTS_DEPS_RULES_H

#include "base/idset.h"
#include "deps/deps.h"

typedef struct {
    char *text;
    Bitmap from, to; /* Indices of variables. */
} DepsRule;

typedef VEC(DepsRule) DepsRules;

/* Adds the variables that patterns name, which have commas between them. A pattern that names
 * none is a mistake that would let a rule pass, so it fails; `origin` starts the message. */
bool deps_rules_select(const DepsVariables *variables, const char *patterns, const char *origin,
                       Bitmap *selected, GError **error);

/* These append `FROM:TO`, and the rules of a file. */
bool deps_rules_add(const DepsVariables *variables, const char *text, const char *origin,
                    DepsRules *rules, GError **error);
bool deps_rules_read(const DepsVariables *variables, const char *path, DepsRules *rules,
                     GError **error);

void deps_rules_free(DepsRules *rules);

#endif
