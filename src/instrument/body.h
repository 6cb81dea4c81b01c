/* One function while its hooks are added. */
#ifndef WHITHER_INSTRUMENT_BODY_H
#define WHITHER_INSTRUMENT_BODY_H

#include "base/map.h"
#include "hooks.h"
#include "instrument/unit.h"

typedef struct {
    Probed *unit;
    const IrProgram *program;
    const IrFunction *ir;
    LLVMValueRef function;
    /* By origin, as they were before any hook was added. */
    VEC(LLVMValueRef) insts;
    VEC(LLVMBasicBlockRef) blocks;
    uint32_t *copies;    /* For each block: how many of the IR's came from it. */
    uint32_t first_call; /* Its origin, or one past the last. */

    LLVMValueRef frame, records;
    VEC(ProfileSite) sites, outcomes; /* The file has the second after the first. */
    uint32_t size;                    /* Of the records so far. */
    Map ranges;                       /* Where the ProfileRange of an LLVM value is. */
} ProbedBody;

/* Adds a site, and returns where its record is. */
uint32_t body_add_site(ProbedBody *body, ProfileSiteKind kind, uint32_t id, uint32_t other);

/* The address of the byte `at` of the records, computed where the builder stands. */
LLVMValueRef body_record_at(ProbedBody *body, LLVMValueRef at);

/* Both of these. */
LLVMValueRef body_record(ProbedBody *body, ProfileSiteKind kind, uint32_t id, uint32_t other);

/* Counts blocks, edges and trips. The first block's hooks go before `start`. */
void counts_instrument(ProbedBody *body, LLVMValueRef start);

/* Records the parameters, where the builder stands. */
void values_enter(ProbedBody *body);
/* Records `result`, which may be null, where the builder stands. */
void values_leave(ProbedBody *body, LLVMValueRef result);
/* Records the integer that `id` computes or stores, if `source` has the same one. */
void values_instrument(ProbedBody *body, IrValue id, LLVMValueRef source);

/* Records how `id` turns out, if it is arithmetic that could fail. */
void outcomes_instrument(ProbedBody *body, IrValue id, LLVMValueRef source);
/* The same for a call of a library. */
void outcomes_instrument_call(ProbedBody *body, IrValue id, LLVMValueRef source);

/* Puts the builder after `inst`, and after any phis. False if nothing can follow it. */
bool body_move_after(ProbedBody *body, LLVMValueRef inst);

#endif
