/* What the interpreter works out once about a function: a weak topological order of its blocks
 * (after Bourdoncle), its loops, and the layout of its log. */
#ifndef WHITHER_FLOW_PLAN_H
#define WHITHER_FLOW_PLAN_H

#include "base/idset.h"
#include "ir/ir.h"

typedef uint32_t LoopId; /* Zero is the function's body. */

typedef VEC(int64_t) Thresholds; /* Ascending. */

typedef struct {
    uint32_t start, end; /* In `order`. The block at `start` is the head. */
    LoopId parent;
    bool side_entry; /* It can be entered past its head. */
    bool flat; /* It nests too deep to be taken apart, so it has many heads and no inner loops. */
    IdVec outliving; /* Values that it defines and that are used after it. */
    Thresholds thresholds;
} Loop;

/* A test that some later code makes of a value, or of the `size` bytes at `offset` from it. States
 * in which it comes out differently are worth keeping apart. */
typedef struct {
    IrValue value;
    uint32_t relation; /* IrRelation */
    int64_t constant;
    int32_t offset;
    uint32_t size;
} Question;

enum {
    MOST_QUESTIONS = 18
};

typedef struct {
    VEC(Question) questions;
    IdVec early_steps; /* Sums that are computed from a value which its branch then tests. */
    uint32_t position;
    LoopId loop;       /* The innermost. */
    IrRange dominated; /* In a preorder of the dominator tree, with itself first. */
    uint32_t
        head; /* If an edge of a flat loop leads back here, its index after the loops' heads. */
    uint32_t phi_count;
    uint32_t log_size;
    IrValue last_write;  /* Loads after this still show memory as it is at the block's end. */
    IrValue status_call; /* Its last call, if the result may decide where the block goes or what it
                            returns. */
    bool ending;         /* It does nothing but lead to the return. */
    bool threaded;       /* It is an ending or only branches on a phi, so it runs apart for each
                            predecessor. */
    bool tests_exit;
} BlockPlan;

/* A visit of a block is logged as the block, the number of instructions reached, its trail, and for
 * each instruction its result, perhaps the state before it, its operands, and perhaps its hazards.
 */
enum {
    LOG_BLOCK,
    LOG_REACHED,
    LOG_TRAIL,
    LOG_HEADER,
    LOG_STATE = 3
};

typedef struct {
    const IrFunction *function;
    IdVec order;
    VEC(Loop) loops;
    uint32_t head_count; /* One for each loop, and those within flat ones. */
    BlockPlan *blocks;
    uint32_t *last_uses;   /* By instruction: the last position in `order` at which it is needed. */
    uint32_t *log_offsets; /* By instruction, within a visit. */
} Plan;

Plan *plan_new(const IrProgram *program, IrFunctionId id, bool keep_states, bool hazards);
/* Adds a number and its neighbours, if there is room. */
void plan_add_thresholds(Thresholds *thresholds, int64_t bound, uint32_t room);

void plan_free(Plan *plan);

/* Fills in the blocks' questions. */
void questions_plan(const IrProgram *program, Plan *plan, bool into_callees);

static inline BlockPlan *plan_block(const Plan *plan, IrBlockId block)
{
    return &plan->blocks[block - plan->function->blocks.first];
}

static inline bool plan_dominates(const Plan *plan, IrBlockId above, IrBlockId below)
{
    IrRange dominated = plan_block(plan, above)->dominated;
    return plan_block(plan, below)->dominated.first - dominated.first < dominated.count;
}

static inline bool plan_contains(const Plan *plan, LoopId loop, IrBlockId block)
{
    uint32_t position = plan_block(plan, block)->position;
    return plan->loops.items[loop].start <= position && position < plan->loops.items[loop].end;
}

#endif
