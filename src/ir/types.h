/* Finding one's way in source types. They only name things: no analysis may rest on them. */
#ifndef WHITHER_IR_TYPES_H
#define WHITHER_IR_TYPES_H

#include "ir/ir.h"

/* Damaged input may nest types in a circle, so walks stop at this depth. */
#define IR_TYPE_DEPTH_LIMIT 64

/* The type behind typedefs and qualifiers. */
const IrType *ir_type(const IrProgram *program, IrTypeId id);

static inline bool ir_is_aggregate(const IrProgram *program, IrTypeId id)
{
    IrTypeKind kind = ir_type(program, id)->kind;
    return kind == IR_TYPE_STRUCT || kind == IR_TYPE_UNION || kind == IR_TYPE_ARRAY;
}

/* Zero unless `id` is a pointer to something other than void. */
IrTypeId ir_pointee(const IrProgram *program, IrTypeId id);

/* The one member of a struct or union that holds the bytes from `first` to `last`; null if none
 * or several do. A last array of at most one element holds all that follows. */
const IrMember *ir_member_holding(const IrProgram *program, const IrType *type, int64_t first,
                                  int64_t last);

static inline int64_t ir_member_offset(const IrMember *member)
{
    return (int64_t)(member->bit_offset / 8);
}

#endif
