/* Kinds of finding, as users name them. */
#ifndef WHITHER_CLIENTS_CHECK_KINDS_H
#define WHITHER_CLIENTS_CHECK_KINDS_H

#include "clients/check.h"

#define CHECK_ALL_KINDS ((1U << CHECK_KIND_COUNT) - 1)

/* Adds the kinds in a list with commas or spaces between. Fails on a word that is no kind, but
 * adds the others. */
bool check_kinds_parse(const char *list, CheckKinds *kinds, GError **error);

/* From the lists of --kind and --no-kind, which may be null. */
bool check_kinds_choose(CheckOptions *options, char **wanted, char **unwanted, GError **error);

#endif
