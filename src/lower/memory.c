/* Stack slots, address arithmetic, loads, stores and atomics.
 *
 * Accesses are tagged here, before promotion hides which addresses came out of a variable. */
#include "lower/body.h"

#include <string.h>

/* ---- Slots ---- */

IrValue emit_slot(Body *body, uint64_t size, IrVariableId variable, IrValue count)
{
    IrValue slot = emit_list(body, IR_SLOT, word_shape(body, IR_POINTER), &count, count ? 1 : 0);
    IrInst *inst = inst_at(body, slot);
    inst->number = (int64_t)size;
    inst->detail = variable;
    if (variable) {
        inst->position = body->unit->program->variables.items[variable].position;
        inst->scope = body->unit->program->variables.items[variable].scope;
    }
    return slot;
}

static bool only_feeds_switch(LLVMValueRef load)
{
    LLVMUseRef use = LLVMGetFirstUse(load);
    return !use || (!LLVMGetNextUse(use) && LLVMIsASwitchInst(LLVMGetUser(use)));
}

/* Whether it is clang's note of where to go after a scope's cleanups, and used for nothing else. */
static bool is_cleanup_slot(const Body *body, LLVMValueRef slot)
{
    if (strcmp(value_name(slot), "cleanup.dest.slot") != 0)
        return false;
    LLVMTypeRef number = LLVMInt32TypeInContext(body->unit->context);
    for (LLVMUseRef use = LLVMGetFirstUse(slot); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool loads = LLVMIsALoadInst(user) && LLVMTypeOf(user) == number && only_feeds_switch(user);
        bool stores = LLVMIsAStoreInst(user) && LLVMTypeOf(LLVMGetOperand(user, 0)) == number;
        if (!loads && !stores)
            return false;
    }
    return true;
}

Lowered lower_alloca(Body *body, LLVMValueRef inst)
{
    int64_t number = 0;
    bool single = constant_number(LLVMGetOperand(inst, 0), &number) && number == 1;
    IrValue count = 0;
    if (!single || body->here.block != DRAFT_ENTRY)
        count = emit_resize(body, operand_of(body, inst, 0), word_shape(body, IR_INT).bits, false);
    IrValue slot = emit_slot(body, unit_size_of(body->unit, LLVMGetAllocatedType(inst)),
                             map_get(&body->homes, address_key(inst)), count);
    if (is_cleanup_slot(body, inst))
        body->cleanup_slot = slot;
    return (Lowered){slot, BASE_VARIABLE};
}

/* ---- Addresses ---- */

typedef struct {
    IrValue pointer;
    uint64_t offset; /* Still to be added. */
} Address;

static void add_offset(Body *body, Address *address, uint32_t extent, uint16_t flags)
{
    if (!address->offset && !extent)
        return;
    Shape shape = shape_at(body, address->pointer);
    uint32_t unused_bits = 64 - CLAMP(shape.bits, 1, 64);
    address->pointer = emit(body, IR_OFFSET, shape, address->pointer);
    IrInst *inst = inst_at(body, address->pointer);
    inst->number = (int64_t)(address->offset << unused_bits) >> unused_bits;
    inst->detail = extent;
    inst->flags = flags;
    address->offset = 0;
}

static void add_index(Body *body, Address *address, LLVMValueRef index, LLVMTypeRef element,
                      uint16_t flags)
{
    uint64_t stride = unit_size_of(body->unit, element);
    int64_t number = 0;
    if (constant_number(index, &number) || !stride) {
        address->offset += (uint64_t)number * stride;
        return;
    }
    add_offset(body, address, 0, 0);
    Shape shape = shape_at(body, address->pointer);
    IrValue word = emit_resize(body, lower_value(body, index).value, shape.bits, true);
    address->pointer = emit(body, IR_INDEX, shape, address->pointer, word);
    inst_at(body, address->pointer)->number = (int64_t)stride;
    inst_at(body, address->pointer)->flags = flags;
}

static bool is_byte(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) == 8;
}

static bool is_struct_named(LLVMTypeRef type, const char *prefix)
{
    const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
    return name && g_str_has_prefix(name, prefix);
}

/* Padding is bytes up to the struct's end, and fewer than an alignment that divides its size. */
static bool may_end_in_padding(Unit *unit, LLVMTypeRef record)
{
    unsigned index = (unsigned)element_count(record) - 1;
    LLVMTypeRef last = element_type(record, index);
    bool is_array = LLVMGetTypeKind(last) == LLVMArrayTypeKind;
    uint64_t size = unit_size_of(unit, record);
    return is_byte(is_array ? LLVMGetElementType(last) : last) &&
           unit_size_of(unit, last) < (size & -size) &&
           unit_element_offset(unit, record, index) + unit_size_of(unit, last) == size;
}

/* Only a named struct's elements are the source's members: a union shows just one of its own, and
 * a literal type follows an initial value or a calling convention. */
static uint32_t extent_of(Unit *unit, LLVMTypeRef record, unsigned index)
{
    LLVMTypeRef member = element_type(record, index);
    if (LLVMGetTypeKind(member) != LLVMArrayTypeKind || !is_struct_named(record, "struct."))
        return 0;
    uint64_t after = element_count(record) - 1 - index;
    uint64_t size = unit_size_of(unit, member);
    if (element_count(member) < 2 || !size || after == 0 ||
        (after == 1 && may_end_in_padding(unit, record)))
        return IR_OPEN_EXTENT;
    return (uint32_t)MIN(size, IR_OPEN_EXTENT);
}

/* False if `index` is no probe. A pointer to rows of variable length scales its index first. */
static bool lower_probe(Body *body, IrValue pointer, LLVMValueRef index)
{
    if (LLVMIsABinaryOperator(index) && LLVMGetInstructionOpcode(index) == LLVMMul)
        index = LLVMGetOperand(index, 0);
    int64_t number = 0;
    if (!is_probe(index) || !constant_number(LLVMGetOperand(index, 0), &number))
        return false;
    IrValue probe = emit(body, IR_EXPECT, shape_at(body, pointer), pointer);
    inst_at(body, probe)->flags = IR_PROBE;
    inst_at(body, probe)->number = number;
    return true;
}

Lowered lower_gep(Body *body, LLVMValueRef gep)
{
    Lowered result = lower_value(body, LLVMGetOperand(gep, 0));
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    int count = LLVMGetNumOperands(gep);
    if (count == 2 && lower_probe(body, result.value, LLVMGetOperand(gep, 1)))
        return result;
    if (count > 2 && is_struct_named(type, "struct.__va_list"))
        result.base = BASE_VA_LIST;

    Address address = {.pointer = result.value};
    if (count > 1) {
        uint16_t bytewise = is_byte(type) ? IR_BYTEWISE : 0;
        add_index(body, &address, LLVMGetOperand(gep, 1), type, bytewise);
        add_offset(body, &address, 0, IR_STEP | bytewise);
    }
    for (int i = 2; i < count; i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        if (LLVMGetTypeKind(type) != LLVMStructTypeKind) {
            type = LLVMGetElementType(type);
            add_index(body, &address, index, type, 0);
            continue;
        }
        unsigned member = (unsigned)LLVMConstIntGetZExtValue(index);
        address.offset += unit_element_offset(body->unit, type, member);
        uint32_t extent = extent_of(body->unit, type, member);
        if (extent)
            add_offset(body, &address, extent, 0);
        type = element_type(type, member);
    }
    add_offset(body, &address, 0, 0);
    result.value = address.pointer;
    return result;
}

/* ---- Accesses ---- */

static uint16_t memory_flags(LLVMValueRef inst, Lowered address)
{
    bool atomic =
        LLVMIsAAtomicCmpXchgInst(inst) || LLVMGetOrdering(inst) != LLVMAtomicOrderingNotAtomic;
    return access_flag(address) | (LLVMGetVolatile(inst) ? IR_VOLATILE : 0) |
           (atomic ? IR_ATOMIC : 0);
}

Lowered lower_load(Body *body, LLVMValueRef inst)
{
    Lowered address = lower_value(body, LLVMGetOperand(inst, 0));
    Shape shape = shape_of(body, inst);
    /* Where a va_list is a bare pointer, only clang's name for its content tells. */
    if (shape.class == IR_POINTER && g_str_has_prefix(value_name(inst), "argp.cur"))
        address.base = BASE_VA_LIST;
    IrValue load = emit(body, IR_LOAD, shape, address.value);
    inst_at(body, load)->flags = memory_flags(inst, address);
    bool gives_arguments = address.base == BASE_VA_LIST && shape.class == IR_POINTER;
    return (Lowered){load, gives_arguments ? BASE_ARGUMENTS : BASE_POINTER};
}

void lower_store(Body *body, LLVMValueRef inst)
{
    Lowered value = lower_value(body, LLVMGetOperand(inst, 0));
    Lowered address = lower_value(body, LLVMGetOperand(inst, 1));
    if (value.base == BASE_ARGUMENTS)
        address.base = BASE_VA_LIST;
    IrValue store = emit(body, IR_STORE, NO_RESULT, address.value, value.value);
    IrInst *stored = inst_at(body, store);
    stored->flags = memory_flags(inst, address);

    /* Clang gives no position to the stores that set the parameters. */
    const IrInst *slot = inst_at(body, address.value);
    if (!stored->position.line && slot->op == IR_SLOT && slot->detail) {
        stored->position = slot->position;
        stored->scope = slot->scope;
    }
}

static IrOp combining_op(LLVMAtomicRMWBinOp op)
{
    switch (op) {
    case LLVMAtomicRMWBinOpXchg:
        return IR_ASSIGN;
    case LLVMAtomicRMWBinOpAdd:
        return IR_ADD;
    case LLVMAtomicRMWBinOpSub:
        return IR_SUB;
    case LLVMAtomicRMWBinOpAnd:
        return IR_AND;
    case LLVMAtomicRMWBinOpOr:
        return IR_OR;
    case LLVMAtomicRMWBinOpXor:
        return IR_XOR;
    default:
        return IR_OPAQUE;
    }
}

IrValue lower_exchange(Body *body, LLVMValueRef inst)
{
    Lowered address = lower_value(body, LLVMGetOperand(inst, 0));
    IrValue value = operand_of(body, inst, 1);
    IrValue old = emit(body, IR_EXCHANGE, shape_of(body, inst), address.value, value);
    inst_at(body, old)->flags = memory_flags(inst, address);
    inst_at(body, old)->detail = combining_op(LLVMGetAtomicRMWBinOp(inst));
    return old;
}

IrValue lower_compare_exchange(Body *body, LLVMValueRef inst)
{
    Lowered address = lower_value(body, LLVMGetOperand(inst, 0));
    IrValue expected = operand_of(body, inst, 1);
    IrValue desired = operand_of(body, inst, 2);
    IrValue old = emit(body, IR_CAS, shape_at(body, expected), address.value, expected, desired);
    inst_at(body, old)->flags = memory_flags(inst, address);
    IrValue swapped = emit_compare(body, IR_EQ, old, expected);
    if (LLVMGetWeak(inst)) /* It may fail although the two are equal. */
        swapped = emit(body, IR_OPAQUE, TRUTH, swapped);
    return emit_pair(body, inst, old, swapped);
}
