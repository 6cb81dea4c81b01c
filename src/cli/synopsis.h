/* A command's options as its help lists them. The manual page, the shells' completions and the
 * guesses at mistyped words all read this, so they cannot differ from what is accepted. */
#ifndef WHITHER_CLI_SYNOPSIS_H
#define WHITHER_CLI_SYNOPSIS_H

#include "cli/commands.h"

typedef struct {
    char *name;   /* Without dashes. */
    char *letter; /* Empty if it has no short form. */
    char *value;  /* What help calls its value; empty if it takes none. */
    char *purpose;
} ListedOption;

typedef VEC(ListedOption) Synopsis;

Synopsis synopsis_of(const Command *command);
void synopsis_clear(Synopsis *synopsis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Synopsis, synopsis_clear)

/* These give "; did you mean ...?", or null if nothing is near. */
char *synopsis_guess_command(const char *typed);
char *synopsis_guess_option(const Command *command, const char *typed);

#endif
