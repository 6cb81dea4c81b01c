/* Keeps apart the paths that leave a scope for different places.
 *
 * Clang sends every exit of a scope through one block that ends the variables' lifetimes and then
 * switches on a number which the exit stored in a slot. Analysed as it is, a `break` would seem to
 * reach the target of a `continue`. */
#ifndef WHITHER_IR_CLEANUP_H
#define WHITHER_IR_CLEANUP_H

#include "ir/build.h"

/* Gives each destination its own copy of such blocks, with the origin of the block it copies.
 * `slot` must only be stored to, and loaded for a switch. Phis must have no operands yet.
 * Needs cfg_analyse, and runs it again. */
void cleanup_thread(Draft *draft, IrValue slot);

#endif
