/* The loops of the code, and how they nest.
 *
 * A block that an edge leads back to is a *head*, and names its loop: the blocks from it onward
 * that lie on a cycle through it. So every cycle lies in the loop of its first block. */
#ifndef WHITHER_BOUNDS_NEST_H
#define WHITHER_BOUNDS_NEST_H

#include "ir/code.h"

typedef struct {
    IrBlockId head;  /* Of the innermost loop that holds the block; zero for none. */
    uint32_t depth;  /* How many loops hold it. */
    IrBlockId outer; /* For a head: that of the next loop around. */
    bool side_entry; /* For a head: a jump from outside leads into the middle of its loop. */
} NestBlock;

typedef struct {
    const IrProgram *program;
    NestBlock *blocks; /* By IrBlockId. */
} Nest;

Nest nest_find(const IrProgram *program);
void nest_clear(Nest *nest);

bool nest_holds(const Nest *nest, IrBlockId head, IrBlockId block);

/* Whether an edge from the block leads out of the loop. */
bool nest_is_left_from(const Nest *nest, IrBlockId head, IrBlockId block);

/* Of `for`, `while` or `do`, or of the statement that a `goto` leads back to. */
IrPosition nest_position(const Nest *nest, IrBlockId head);

/* The block that ends with the test at the top of `for` or `while`; zero if there is none. */
IrBlockId nest_top_test(const Nest *nest, IrBlockId head);

/* The block with which an iteration begins: the one after that test, or else the head. */
IrBlockId nest_body(const Nest *nest, IrBlockId head);

#endif
