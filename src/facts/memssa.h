/* Memory SSA: which writes each read of memory can see.
 *
 * All memory is one variable. Each instruction that may write it defines a new version, and phis
 * merge versions, along the edges that a run can take. Searches then walk back from a read, skip
 * what cannot touch its bytes and stop at what certainly overwrites them. A function's graph is
 * built when it is first asked for. */
#ifndef WHITHER_FACTS_MEMSSA_H
#define WHITHER_FACTS_MEMSSA_H

#include "facts/facts.h"

typedef struct Memssa Memssa;
typedef uint32_t MemoryId; /* Zero is none. That of an instruction is its IrValue. */

typedef enum {
    MEMORY_ENTRY, /* Memory as the function finds it. */
    MEMORY_PHI,
    MEMORY_INSTRUCTION, /* A use if it reads, a definition if it writes, or both. */
} MemoryKind;

/* `size` bytes from any of the targets on; zero for all that follow. */
typedef struct {
    const TargetSet *targets; /* Null for none. */
    uint64_t size;
} Bytes;

typedef struct {
    MemoryKind kind;
    IrBlockId block;
    IdVec inputs; /* The version before an instruction, or those that a phi merges. */
    Bytes reads, writes;
    bool certain;    /* It writes all `size` bytes of one of its targets. */
    bool resumes;    /* As setjmp: it also stands for whatever its function did since. */
    bool unwinds;    /* A call whose callees may be left before they return. */
    bool opaque;     /* Assembly, or a call that may enter a function without source. */
    bool calls_back; /* And that may run functions of the program. */
    IdVec callees;   /* The IrFunctionIds that a call enters. */
} MemoryNode;

Memssa *memssa_new(Facts *facts);
void memssa_free(Memssa *ssa);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Memssa, memssa_free)

/* The entry, then the other nodes in the order of the code. Empty if no run gets there. */
const IdVec *memssa_function(Memssa *ssa, IrFunctionId id);

/* Null for an instruction that touches no memory, or that no run reaches. */
const MemoryNode *memssa_node(Memssa *ssa, MemoryId id);

/* The reachable calls that enter the function. */
const IdVec *memssa_calls_of(Memssa *ssa, IrFunctionId function);

/* Whether a run can go straight from one block to the other. */
bool memssa_edge_is_live(Memssa *ssa, IrBlockId from, IrBlockId to);

/* Whether one instruction may write a byte that another reads. */
bool memssa_may_change(Memssa *ssa, IrValue writer, IrValue use);

/* Whether a thread, a handler or a device may write what the instruction reads, at any moment. */
bool memssa_is_unstable(Memssa *ssa, IrValue use);

typedef struct {
    IrValue use;
    /* Looks into callees and callers, so that the only calls found are those of code without
     * source, and the only entries those where the memory comes into being or from outside. */
    bool across_calls;
    uint64_t skip, size; /* If `size` is not zero, asks about only this part of what is read. */
    uint32_t most_found, most_steps; /* Zero for no limit. */
} MemoryQuestion;

typedef struct {
    IdVec found;     /* Definitions and entries, ascending. The caller frees it. */
    bool concurrent; /* A thread, a handler or a device may write the bytes at any moment. */
    bool cut;        /* A limit ended the search, so there may be more. */
    uint32_t steps;
} Clobbers;

/* Every definition that a run may have made last to a byte that the use reads. */
Clobbers memssa_clobbers(Memssa *ssa, MemoryQuestion question);

/* As facts_why for an instruction's operand, but only by steps that can carry the object. */
GArray *memssa_why(Memssa *ssa, IrValue inst, uint32_t operand, ObjectId object);

/* What all those searches have cost, in steps. */
uint64_t memssa_why_work(const Memssa *ssa);

#endif
