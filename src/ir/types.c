/* Short walks over the table of types. */
#include "ir/types.h"

static bool only_renames(const IrType *type)
{
    return type->kind == IR_TYPE_TYPEDEF || type->kind == IR_TYPE_CONST ||
           type->kind == IR_TYPE_VOLATILE || type->kind == IR_TYPE_ATOMIC;
}

const IrType *ir_type(const IrProgram *program, IrTypeId id)
{
    const IrType *type = &program->types.items[id];
    for (int depth = 0; depth < IR_TYPE_DEPTH_LIMIT && only_renames(type); depth++)
        type = &program->types.items[type->base];
    return type;
}

IrTypeId ir_pointee(const IrProgram *program, IrTypeId id)
{
    const IrType *type = ir_type(program, id);
    bool typed =
        type->kind == IR_TYPE_POINTER && ir_type(program, type->base)->kind != IR_TYPE_VOID;
    return typed ? type->base : 0;
}

static uint64_t member_end(const IrProgram *program, const IrType *owner, uint32_t index)
{
    const IrMember *member = &program->members.items[index];
    const IrType *type = ir_type(program, member->type);
    if (member->bit_size)
        return (member->bit_offset + member->bit_size + 7) / 8;
    if (type->kind == IR_TYPE_ARRAY && owner->kind == IR_TYPE_STRUCT &&
        type->size <= ir_type(program, type->base)->size &&
        index == owner->members.first + owner->members.count - 1)
        return UINT64_MAX;
    return member->bit_offset / 8 + type->size;
}

const IrMember *ir_member_holding(const IrProgram *program, const IrType *type, int64_t first,
                                  int64_t last)
{
    const IrMember *found = NULL;
    IR_EACH(index, type->members) {
        const IrMember *member = &program->members.items[index];
        if (first < ir_member_offset(member) || (uint64_t)last >= member_end(program, type, index))
            continue;
        if (found)
            return NULL;
        found = member;
    }
    return found;
}
