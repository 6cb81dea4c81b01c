/* What the checks read off the code alone. */
#ifndef WHITHER_CHECK_CODE_H
#define WHITHER_CHECK_CODE_H

#include "base/map.h"
#include "ir/code.h"

/* Adds a block or a visit to a worklist, unless it has been there. */
static inline void code_open_once(IdVec *open, Map *seen, uint32_t id)
{
    if (map_get(seen, id))
        return;
    map_put(seen, id, 1);
    vec_push(open, id);
}

/* What a phi takes when its block is entered from the predecessor `from`. */
IrValue code_incoming(const IrProgram *program, IrValue phi, IrBlockId from);

/* Whether every path to `second` passes `first`, which is another instruction. */
bool code_precedes(const IrProgram *program, IrValue first, IrValue second);

/* Not in a header of the system. */
bool code_is_users(const IrProgram *program, IrValue value);

/* The value behind assignments and extensions to a greater width. */
IrValue code_root(const IrProgram *program, IrValue value);

/* Whether two values are written alike, as two reads of `list->count` are. */
bool code_alike(const IrProgram *program, IrValue a, IrValue b);

/* Whether `value` is `part`, or is computed from it in a few steps. */
bool code_mentions(const IrProgram *program, IrValue value, IrValue part);

typedef struct {
    IrValue base;
    int64_t offset; /* The constant part. */
    IrValue step;   /* The last IR_INDEX; zero if there is none. */
    bool named;     /* The base is a variable or literal itself, and no pointer to one. */
} Address;

Address code_address(const IrProgram *program, IrValue address);

/* A comparison that holds on every path to some place. */
typedef struct {
    IrValue compare;
    IrRelation relation; /* Of its first operand to its second. */
} Guard;

enum {
    MOST_GUARDS = 16
};

typedef struct {
    Guard items[MOST_GUARDS];
    uint32_t count;
} Guards;

/* The nearest ones at a block, or if `next` is not zero on its edge to that one. */
Guards code_guards(const IrProgram *program, IrBlockId block, IrBlockId next);

/* The nearest test of an IR_INDEX's index against a variable; all zero if there is none. */
Guard code_limit(const IrProgram *program, IrValue step);

#endif
