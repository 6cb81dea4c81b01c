/* An address is a base and a sum of steps; the base's type turns the sum into members and indices.
 * Whatever does not fit the type, as after a cast, is left unspelt. */
#include "ir/spell.h"

#include "ir/types.h"

#include <inttypes.h>

enum {
    MOST_INDICES = 4,
    MOST_LOADS = 6,
};

typedef struct {
    IrValue base;
    int64_t offset;
    const IrInst *indices[MOST_INDICES]; /* The last is applied first. */
    uint32_t index_count;
} Steps;

static IrTypeId spell_value(const IrProgram *program, IrValue value, GString *to, int loads);

static bool is_step(const IrInst *inst, const Steps *steps)
{
    return inst->op == IR_OFFSET || (inst->op == IR_INDEX && steps->index_count < MOST_INDICES);
}

static Steps collect_steps(const IrProgram *program, IrValue address)
{
    Steps steps = {.base = address};
    for (const IrInst *inst = ir_inst(program, address); is_step(inst, &steps);
         inst = ir_inst(program, steps.base)) {
        if (inst->op == IR_OFFSET)
            steps.offset = (int64_t)((uint64_t)steps.offset + (uint64_t)inst->number);
        else
            steps.indices[steps.index_count++] = inst;
        steps.base = ir_operand(program, inst, 0);
    }
    return steps;
}

static IrTypeId spell_variable(const IrProgram *program, IrVariableId id, GString *to)
{
    const IrVariable *variable = &program->variables.items[id];
    g_string_append(to, ir_text(program, variable->name));
    return variable->name ? variable->type : 0;
}

static bool has_index_for(const Steps *steps, uint64_t element_size)
{
    return steps->index_count &&
           (uint64_t)steps->indices[steps->index_count - 1]->number == element_size;
}

static void spell_index(const IrProgram *program, Steps *steps, int64_t element_size, GString *to,
                        int loads)
{
    int64_t constant = steps->offset / element_size - (steps->offset % element_size < 0);
    steps->offset = (steps->offset % element_size + element_size) % element_size;
    if (!has_index_for(steps, element_size)) {
        g_string_append_printf(to, "[%" PRId64 "]", constant);
        return;
    }
    IrValue index = ir_operand(program, steps->indices[--steps->index_count], 1);
    const IrInst *inst = ir_inst(program, index);
    if (inst->op == IR_SEXT || inst->op == IR_ZEXT)
        index = ir_operand(program, inst, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    bool plain = !constant && spell_value(program, index, text, loads);
    g_string_append_printf(to, "[%s]", plain ? text->str : "");
}

/* `joint` is what precedes the next member's name. */
static IrTypeId spell_inside(const IrProgram *program, IrTypeId id, Steps *steps, uint64_t size,
                             const char *joint, GString *to, int loads)
{
    for (int depth = 0; depth < IR_TYPE_DEPTH_LIMIT; depth++) {
        const IrType *type = ir_type(program, id);
        bool scalar = !type->members.count && type->kind != IR_TYPE_ARRAY;
        bool wraps_scalar = size && size <= program->pointer_size && !scalar;
        bool whole = !steps->offset && !steps->index_count && (!size || size == type->size);
        int64_t element = (int64_t)ir_type(program, type->base)->size;
        const IrMember *member = ir_member_holding(
            program, type, steps->offset, (int64_t)((uint64_t)steps->offset + MAX(size, 1) - 1));
        if (whole && !(wraps_scalar && member))
            return id;
        if (type->kind == IR_TYPE_ARRAY && element > 0 && element <= INT32_MAX) {
            spell_index(program, steps, element, to, loads);
            id = type->base;
        } else if (member && !member->bit_size) {
            if (member->name) {
                g_string_append_printf(to, "%s%s", joint, ir_text(program, member->name));
                joint = ".";
            }
            steps->offset -= ir_member_offset(member);
            id = member->type;
        } else {
            break;
        }
    }
    return 0;
}

static IrTypeId spell_through_pointer(const IrProgram *program, Steps *steps, uint64_t size,
                                      GString *to, int loads)
{
    IrTypeId id = ir_pointee(program, spell_value(program, steps->base, to, loads));
    const IrType *type = ir_type(program, id);
    if (!id || !type->size || type->size > INT32_MAX)
        return 0;
    if (to->str[0] == '*')
        g_string_append_c(g_string_prepend_c(to, '('), ')');
    bool within = (uint64_t)steps->offset < type->size ||
                  ir_member_holding(program, type, steps->offset, steps->offset);
    if (!within || has_index_for(steps, type->size) || type->kind == IR_TYPE_ARRAY) {
        spell_index(program, steps, (int64_t)type->size, to, loads);
        return spell_inside(program, id, steps, size, ".", to, loads);
    }
    size_t length = to->len;
    id = spell_inside(program, id, steps, size, "->", to, loads);
    if (to->len == length)
        g_string_prepend_c(to, '*');
    return id;
}

/* Here `to` starts empty, and holds rubbish after a failure. */
static IrTypeId spell_place(const IrProgram *program, IrValue address, uint64_t size, GString *to,
                            int loads)
{
    Steps steps = collect_steps(program, address);
    const IrInst *base = ir_inst(program, steps.base);
    IrTypeId id;
    if (base->op == IR_SLOT) {
        id = spell_variable(program, base->detail, to);
    } else if (base->op == IR_ADDRESS) {
        const IrSymbol *symbol = ir_symbol(program, base->detail);
        g_string_append(to, ir_text(program, symbol->name));
        id = symbol->flags & (IR_SYMBOL_UNNAMED | IR_SYMBOL_STRING) ? 0 : symbol->type;
    } else {
        return spell_through_pointer(program, &steps, size, to, loads);
    }
    return id ? spell_inside(program, id, &steps, size, ".", to, loads) : 0;
}

static IrTypeId spell_call(const IrProgram *program, const IrInst *call, GString *to)
{
    const IrSymbol *callee = ir_symbol(program, ir_direct_callee(program, call));
    const IrType *type = ir_type(program, callee->type);
    g_string_append_printf(to, "%s()", ir_text(program, callee->name));
    return type->kind == IR_TYPE_FUNCTION ? type->base : 0;
}

static IrTypeId spell_value(const IrProgram *program, IrValue value, GString *to, int loads)
{
    const IrInst *inst = ir_inst(program, value);
    switch (inst->op) {
    case IR_ASSIGN:
    case IR_PHI:
    case IR_UNDEF:
        return spell_variable(program, inst->detail, to);
    case IR_LOAD:
        return loads < MOST_LOADS ? spell_place(program, ir_operand(program, inst, 0),
                                                ir_size(inst), to, loads + 1)
                                  : 0;
    case IR_CALL:
        return spell_call(program, inst, to);
    default:
        return 0;
    }
}

static IrTypeId deliver(IrTypeId type, const GString *text, GString *to)
{
    if (type && to)
        g_string_append(to, text->str);
    return type;
}

IrTypeId ir_spell_value(const IrProgram *program, IrValue value, GString *to)
{
    g_autoptr(GString) text = g_string_new(NULL);
    return deliver(spell_value(program, value, text, 0), text, to);
}

IrTypeId ir_spell_place(const IrProgram *program, IrValue address, uint64_t size, GString *to)
{
    g_autoptr(GString) text = g_string_new(NULL);
    return deliver(spell_place(program, address, size, text, 0), text, to);
}
