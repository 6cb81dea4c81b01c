/* The state of memory SSA, shared by the files that build and search it. */
#ifndef WHITHER_FACTS_MEMSSA_GRAPH_H
#define WHITHER_FACTS_MEMSSA_GRAPH_H

#include "base/arena.h"
#include "base/idset.h"
#include "base/map.h"
#include "facts/memssa.h"

typedef struct {
    bool built;
    IdVec nodes;
    IdVec exits; /* The versions at its returns. */
    IdVec calls; /* Of it. */
} MemoryFunction;

/* Which walk last came by a node, and in which ways. */
typedef struct {
    uint32_t walk, ways;
} Mark;

struct Memssa {
    Facts *facts;
    const IrProgram *program;
    Arena arena;
    MemoryNode **nodes; /* By MemoryId: instructions, then the starts of blocks. */
    MemoryFunction *functions;
    bool has_calls;
    IrFunctionId main; /* If execution starts there. */
    IdVec open, early; /* Functions that may run at any time, and those that run before main. */

    Mark *marks; /* By MemoryId. */
    uint32_t walks;
    IdVec traits; /* By the IDs of target sets; zero is the one target that a walk follows. */
    Map meetings; /* By two of those. */
    const TargetSet **carried; /* By operand, for memssa_why. */
    GHashTable *writers;       /* Answers that memssa_why has had. */
    uint64_t why_work;
};

static inline MemoryId memssa_block_start(const Memssa *ssa, IrBlockId block)
{
    return ssa->program->insts.count + block;
}

static inline MemoryId memssa_entry(const Memssa *ssa, IrFunctionId function)
{
    return memssa_block_start(ssa, ir_function(ssa->program, function)->blocks.first);
}

/* memssa_bytes.c */
enum {
    HAS_FOREIGN = 1 << 0, /* What an unknown pointer may reach. */
    HAS_LIBRARY = 1 << 1,
    HAS_DEVICE = 1 << 2,
    HAS_VARARGS = 1 << 3,
    HAS_RACY = 1 << 4,
    HAS_SHARED_WRITTEN = 1 << 5,
    HAS_GLOBAL = 1 << 6,
    HAS_WRITABLE = 1 << 7,
};

uint32_t memssa_traits(Memssa *ssa, const TargetSet *set);
bool memssa_bytes_meet(Memssa *ssa, Bytes a, Bytes b);
bool memssa_ranges_meet(Target a, uint64_t a_size, Target b, uint64_t b_size);

/* Null unless the set is one offset in one object. */
const Target *memssa_exact(const TargetSet *set);

#endif
