/* The plain records in which the flow analysis says what can go wrong with memory.
 *
 * ANSWER_NEVER is a proof. ANSWER_ALWAYS holds for every execution of the visit. */
#ifndef WHITHER_FLOW_HAZARD_H
#define WHITHER_FLOW_HAZARD_H

#include "flow/result.h"
#include "models/models.h"

typedef enum {
    HAZARD_NULL,     /* The pointer is null, or was moved from null. */
    HAZARD_OUTSIDE,  /* Bytes lie outside the block or its member array; a string has no end. */
    HAZARD_DANGLING, /* The block was freed or closed, or its function or scope was left. */
    HAZARD_UNSET,   /* Bytes that were never set are read. A load has this only if its result may be
                       unset, to tell how vague that is. */
    HAZARD_RELEASE, /* What is freed is no start of a live heap block. */
    HAZARD_KIND_COUNT
} HazardKind;

/* One way in which one use of a pointer may fail. */
typedef struct {
    HazardKind kind;
    uint32_t operand; /* The pointer; for one that a library reads from memory, its callee, zero. */
    uint32_t amount;  /* The operand that gives the number of bytes; zero if none does. */
    bool write;
    Answer fails;
    bool vague; /* It may fail only because the analysis lost track. */
    /* Of a block in which it may fail. */
    ObjectId object;
    Range offsets, bytes; /* Where the use starts, and its length. */
    Range size;           /* Of the block, or up to the end of the member array. */
    IrValue ended;        /* The call that freed it, or the slot that is gone; zero if not known. */
    /* If it is about a handle and not about memory: a state that forbids the call. */
    const ModelProtocol *protocol;
    uint32_t state;
    bool by_one; /* It is known to end at most its own length beyond a block of varying size. */
} Hazard;

typedef VEC(Hazard) Hazards;

/* A heap block that is not known to be freed when nothing is known to point to it any more. */
typedef struct {
    ObjectId object;
    IrValue site;  /* The call of the allocator. */
    IdVec via;     /* The calls that it was returned from, innermost first. */
    VisitId visit; /* It is lost at the end of this visit. */
    Answer fails;  /* Never ANSWER_NEVER. */
    bool vague;
    const ModelProtocol *protocol; /* If it is a handle. */
} Loss;

typedef VEC(Loss) Losses;

#endif
