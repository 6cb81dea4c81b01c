/* A function under construction.
 *
 * A draft numbers its values and blocks by itself, from one, and links each block's instructions
 * in lists, so that passes can add and drop them anywhere. Finishing lays it out as ir.h says. */
#ifndef WHITHER_IR_BUILD_H
#define WHITHER_IR_BUILD_H

#include "base/map.h"
#include "ir/ir.h"

#define DRAFT_ENTRY 1

typedef struct {
    IrInst inst; /* Its operands are in the draft's array. IR_NOP if dropped. */
    IrValue next;
    IrValue replacement; /* What the uses of a dropped instruction read instead. */
} DraftInst;

typedef struct {
    IrValue first, last;
} DraftList;

typedef struct {
    DraftList phis, body;
    IrValue terminator;
    IrRange successors; /* In `edges`. */
    uint32_t origin;

    /* Set by cfg_analyse. */
    uint32_t rank;        /* Place in reverse postorder, from one; zero if unreachable. */
    IrRange predecessors; /* In `predecessors`; only those that can be reached. */
    IrBlockId dominator;
    uint32_t enter, leave; /* It dominates the blocks whose `enter` is in [enter, leave). */
} DraftBlock;

typedef struct {
    IrProgram *program; /* Variables and cases go straight there. */
    VEC(DraftInst) insts;
    VEC(DraftBlock) blocks;
    IdVec operands, edges, predecessors;
    IdVec order; /* The reachable blocks, in reverse postorder. */
    DraftList leaves;
    Map known_leaves;
} Draft;

/* Empties the draft for the next function, keeping its memory. */
void draft_start(Draft *draft, IrProgram *program);
void draft_free(Draft *draft);

IrBlockId draft_add_block(Draft *draft, uint32_t origin);

/* Adds a phi, an ordinary instruction or the terminator to `inst.block`, after those of its kind.
 * `operands` must not point into the draft. */
IrValue draft_add(Draft *draft, IrInst inst, const IrValue *operands, uint32_t count);
IrValue draft_add_after(Draft *draft, IrValue previous, IrInst inst, IrValue operand);

/* Equal leaves are one value, except IR_ANY. Add the parameters first. */
IrValue draft_leaf(Draft *draft, IrInst leaf);

/* Gives a phi one blank operand per predecessor. */
void draft_size_phi(Draft *draft, IrValue phi);

/* Appends the blocks and instructions to the program, and `function` with their ranges.
 * cfg_analyse must have run since the last change of an edge. */
IrFunctionId draft_finish(Draft *draft, IrFunction function);

/* These pointers last until the next addition. */
static inline IrInst *draft_inst(const Draft *draft, IrValue value)
{
    return &draft->insts.items[value].inst;
}

static inline DraftBlock *draft_block(const Draft *draft, IrBlockId block)
{
    return &draft->blocks.items[block];
}

static inline IrValue *draft_operands(const Draft *draft, IrValue value)
{
    return draft->operands.items + draft_inst(draft, value)->operands.first;
}

static inline IrValue draft_next(const Draft *draft, IrValue value)
{
    return draft->insts.items[value].next;
}

#endif
