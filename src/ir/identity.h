/* Names for a program's parts that outlast changes to the lowering, which IDs do not.
 *
 * Stored profiles hold these names, so how they are made must never change. */
#ifndef WHITHER_IR_IDENTITY_H
#define WHITHER_IR_IDENTITY_H

#include "ir/ir.h"

/* Any other space is an IrFunctionId, and holds that function's blocks by IrBlock.origin. */
#define IR_SPACE_INSTS 0U
#define IR_SPACE_SYMBOLS UINT32_MAX
#define IR_SPACE_FUNCTIONS (UINT32_MAX - 1)

typedef struct {
    uint32_t space, id;
    uint64_t name;
} IrIdentity;

typedef VEC(IrIdentity) IrIdentities;

/* Of every symbol, function and block, and of the instructions that a run can record. A name
 * digests the function, the source position and the kind of operation. Where several parts agree in
 * these, it adds the ordinal and their number: if one comes or goes, none is taken for another. */
IrIdentities ir_identities(const IrProgram *program);

#endif
