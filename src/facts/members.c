/* Descends through a type for as long as one part holds every offset of the target, so a name
 * never covers less than the target does. */
#include "facts/members.h"

#include "base/arith.h"
#include "ir/spell.h"
#include "ir/types.h"
#include "ir/values.h"

#include <inttypes.h>

/* Stands for an open end, and leaves room for arithmetic. */
#define FAR ((int64_t)1 << 60)

/* The offsets low, low + stride, ... high, within the part reached so far. */
typedef struct {
    int64_t low, high, stride;
    int64_t size;
} Offsets;

/* Open ends are cut to the object, of `extent` bytes if that is not zero. */
static Offsets offsets_of(Target target, uint64_t size, uint64_t extent)
{
    Offsets offsets = {target.low, target.high, target.stride, (int64_t)MIN(size, (uint64_t)FAR)};
    if (!target.stride)
        return offsets;
    if (target.low < 0)
        offsets.low = target.phase;
    if (target.high >= FAR)
        offsets.high = extent && extent < (uint64_t)FAR
                           ? round_down_to((int64_t)extent - 1, target.phase, target.stride)
                           : FAR;
    offsets.high = MAX(offsets.low, offsets.high);
    return offsets;
}

static void enter_element(Offsets *offsets, int64_t element, GString *to)
{
    int64_t index = offsets->low / element;
    if (index == offsets->high / element) {
        g_string_append_printf(to, "[%" PRId64 "]", index);
        offsets->low %= element;
        offsets->high %= element;
        return;
    }
    g_string_append(to, "[]");
    offsets->stride = (int64_t)gcd(offsets->stride, element);
    offsets->low %= offsets->stride;
    offsets->high = offsets->low + element - offsets->stride;
}

static const IrMember *member_holding(const IrProgram *program, const IrType *type,
                                      const Offsets *offsets)
{
    /* A pointer that walks an array may stand one past its end. */
    bool walks = !offsets->size && offsets->low < offsets->high;
    const IrMember *member =
        ir_member_holding(program, type, offsets->low, offsets->high + MAX(offsets->size, 1) - 1);
    if (member || !walks)
        return member;
    member = ir_member_holding(program, type, offsets->low, offsets->high - 1);
    return member && ir_type(program, member->type)->kind == IR_TYPE_ARRAY ? member : NULL;
}

static bool is_at_start(const Offsets *offsets)
{
    return !offsets->low && !offsets->high;
}

static void append_bytes(const Offsets *offsets, uint64_t extent, GString *to)
{
    bool open = offsets->high >=
                (extent && extent < (uint64_t)FAR ? (int64_t)extent - offsets->stride : FAR);
    if (offsets->low == offsets->high) {
        if (offsets->low)
            g_string_append_printf(to, "%+" PRId64, offsets->low);
    } else if (open && offsets->low < offsets->stride) {
        /* "Anywhere in any element" is just "anywhere". */
        if (g_str_equal(to->str, "[]"))
            g_string_truncate(to, 0);
        g_string_append(to, "+?");
    } else if (open) {
        g_string_append_printf(to, "+%" PRId64 "..", offsets->low);
    } else {
        g_string_append_printf(to, "+%" PRId64 "..%" PRId64, offsets->low, offsets->high);
    }
}

static void descend(const IrProgram *program, IrTypeId id, Offsets offsets, const char *joint,
                    GString *to)
{
    const IrType *type = ir_type(program, id);
    for (int depth = 0; depth < IR_TYPE_DEPTH_LIMIT && offsets.low >= 0; depth++) {
        if (is_at_start(&offsets) && !offsets.size)
            break;
        int64_t element = (int64_t)ir_type(program, type->base)->size;
        const IrMember *member = member_holding(program, type, &offsets);
        if (type->kind == IR_TYPE_ARRAY && element > 0 &&
            (offsets.size <= element || !is_at_start(&offsets))) {
            enter_element(&offsets, element, to);
            type = ir_type(program, type->base);
        } else if (member) {
            if (member->name) {
                g_string_append_printf(to, "%s%s", joint, ir_text(program, member->name));
                joint = ".";
            }
            offsets.low -= ir_member_offset(member);
            offsets.high -= ir_member_offset(member);
            type = ir_type(program, member->type);
        } else {
            break;
        }
    }
    append_bytes(&offsets, type->size, to);
}

void members_in_variable(const IrProgram *program, IrTypeId type, Target target, uint64_t size,
                         GString *to)
{
    descend(program, type, offsets_of(target, size, ir_type(program, type)->size), ".", to);
}

void members_in_block(const IrProgram *program, IrTypeId type, Target target, uint64_t size,
                      GString *to)
{
    const IrType *element = ir_type(program, type);
    Offsets offsets = offsets_of(target, size, 0);
    bool in_first = element->members.count && ((uint64_t)offsets.high < element->size ||
                                               member_holding(program, element, &offsets));
    if (in_first || is_at_start(&offsets) || offsets.low < 0 || !element->size ||
        element->size >= (uint64_t)FAR) {
        descend(program, in_first ? type : 0, offsets, "->", to);
        return;
    }
    enter_element(&offsets, (int64_t)element->size, to);
    descend(program, type, offsets, ".", to);
}

/* The type of the place where an instruction keeps its last operand. */
static IrTypeId keeper_type(const IrProgram *program, IrValue value)
{
    const IrInst *inst = ir_inst(program, value);
    if (inst->op == IR_ASSIGN)
        return program->variables.items[inst->detail].type;
    if (inst->op == IR_STORE)
        return ir_spell_place(program, ir_operand(program, inst, 0), program->pointer_size, NULL);
    IrSymbolId function = ir_function(program, ir_function_of(program, value))->symbol;
    return ir_type(program, ir_symbol(program, function)->type)->base;
}

Map members_block_types(const IrProgram *program)
{
    Map types = {0};
    for (IrValue value = 1; value < program->insts.count; value++) {
        const IrInst *inst = ir_inst(program, value);
        if ((inst->op != IR_ASSIGN && inst->op != IR_STORE && inst->op != IR_RETURN) ||
            !inst->operands.count)
            continue;
        IrValue call = ir_strip(program, ir_operand(program, inst, inst->operands.count - 1));
        if (ir_inst(program, call)->op != IR_CALL || map_get(&types, call))
            continue;
        IrTypeId type = ir_pointee(program, keeper_type(program, value));
        if (type)
            map_put(&types, call, type);
    }
    return types;
}
