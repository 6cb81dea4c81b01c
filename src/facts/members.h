/* Turns a target's byte offsets into members and indices. */
#ifndef WHITHER_FACTS_MEMBERS_H
#define WHITHER_FACTS_MEMBERS_H

#include "base/map.h"
#include "points/object.h"

/* Writes into the empty `to` the way to the `size` bytes at `target` in a variable of `type`, such
 * as `[3].next`. What the type does not explain is given in bytes. */
void members_in_variable(const IrProgram *program, IrTypeId type, Target target, uint64_t size,
                         GString *to);

/* The same in a block that holds any number of `type`, such as `->next` or `[].next`. */
void members_in_block(const IrProgram *program, IrTypeId type, Target target, uint64_t size,
                      GString *to);

/* For each call whose result is kept in a pointer to a known type, that type, by IrValue. */
Map members_block_types(const IrProgram *program);

#endif
