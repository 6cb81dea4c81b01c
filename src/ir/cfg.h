/* The order, predecessors and dominators of a draft's blocks. */
#ifndef WHITHER_IR_CFG_H
#define WHITHER_IR_CFG_H

#include "ir/build.h"

/* Needs only the blocks' successors. Run it again after changing them. */
void cfg_analyse(Draft *draft);

/* Both blocks must be reachable. A block dominates itself. */
static inline bool cfg_dominates(const Draft *draft, IrBlockId above, IrBlockId below)
{
    const DraftBlock *block = draft_block(draft, above);
    uint32_t enter = draft_block(draft, below)->enter;
    return block->enter <= enter && enter < block->leave;
}

#endif
