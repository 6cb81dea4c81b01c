/* Brings a rewrite to the user's disk, once it is known to compile. */
#ifndef WHITHER_CLI_DELIVER_H
#define WHITHER_CLI_DELIVER_H

#include "cli/options.h"

/* Compiles the new text, and then writes it if the options ask for that. Sets `*root` to the folder
 * from which the patch, or the tree, names its files. */
bool deliver(const Syntax *syntax, const Rewrite *rewrite, const Options *options, char **root,
             GError **error);

#endif
