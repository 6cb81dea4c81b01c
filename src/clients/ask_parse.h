/* Reads the C expressions that a user asks about. */
#ifndef WHITHER_CLIENTS_ASK_PARSE_H
#define WHITHER_CLIENTS_ASK_PARSE_H

#include "clients/ask_terms.h"

bool ask_parse(const Scope *scope, const char *text, Term *term, GError **error);

#endif
