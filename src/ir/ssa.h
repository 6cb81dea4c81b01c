/* Turns the stack slots whose address is never needed into SSA values. */
#ifndef WHITHER_IR_SSA_H
#define WHITHER_IR_SSA_H

#include "ir/build.h"

/* Promotes each slot that is only loaded and stored whole, as scalars of one width. A store to a
 * variable becomes IR_ASSIGN, and a read that no store reaches gives IR_UNDEF. Needs cfg_analyse.
 */
void ssa_promote(Draft *draft);

#endif
