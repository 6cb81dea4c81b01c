/* Short walks up the definitions of a value. */
#include "ir/values.h"

#include <string.h>

IrValue ir_strip(const IrProgram *program, IrValue value)
{
    const IrInst *inst = ir_inst(program, value);
    while (inst->op == IR_ASSIGN || inst->op == IR_EXPECT) {
        value = ir_operand(program, inst, 0);
        inst = ir_inst(program, value);
    }
    return value;
}

bool ir_constant(const IrProgram *program, IrValue value, int64_t *number)
{
    const IrInst *inst = ir_inst(program, ir_strip(program, value));
    *number = inst->number;
    return inst->op == IR_CONST && inst->class != IR_FLOAT;
}

char *ir_literal(const IrProgram *program, IrValue value)
{
    const IrInst *inst = ir_inst(program, ir_strip(program, value));
    if (inst->op != IR_ADDRESS)
        return NULL;
    const IrSymbol *symbol = ir_symbol(program, inst->detail);
    if (!(symbol->flags & IR_SYMBOL_CONSTANT) || symbol->linkage == IR_DECLARED ||
        symbol->relocations.count || !symbol->bytes.count)
        return NULL;
    char *text =
        g_strndup((const char *)program->bytes.items + symbol->bytes.first, symbol->bytes.count);
    /* Anything behind the first zero byte may be the rest of a wide string. */
    if (strlen(text) + 1 == symbol->size)
        return text;
    g_free(text);
    return NULL;
}

static bool is_address(const IrProgram *program, IrValue value)
{
    return ir_inst(program, ir_strip(program, value))->op == IR_TO_INT;
}

IrValue ir_word_difference(const IrProgram *program, IrValue value, bool *negated)
{
    IrValue difference = ir_address_difference(program, value, negated);
    if (difference)
        return difference;
    *negated = false;
    const IrInst *inst = ir_inst(program, ir_strip(program, value));
    int64_t ignored;
    bool of_two_words = inst->op == IR_SUB && ir_size(inst) == program->pointer_size &&
                        !ir_constant(program, ir_operand(program, inst, 0), &ignored) &&
                        !ir_constant(program, ir_operand(program, inst, 1), &ignored);
    return of_two_words ? ir_strip(program, value) : 0;
}

IrValue ir_address_difference(const IrProgram *program, IrValue value, bool *negated)
{
    for (*negated = false;;) {
        value = ir_strip(program, value);
        const IrInst *inst = ir_inst(program, value);
        if (inst->op == IR_SUB && is_address(program, ir_operand(program, inst, 0)) &&
            is_address(program, ir_operand(program, inst, 1)))
            return value;
        int64_t ignored;
        if (inst->op == IR_SUB && ir_constant(program, ir_operand(program, inst, 0), &ignored)) {
            value = ir_operand(program, inst, 1);
            *negated = !*negated;
        } else if (inst->op == IR_SDIV || inst->op == IR_ASHR || inst->op == IR_SEXT ||
                   inst->op == IR_TRUNC) {
            value = ir_operand(program, inst, 0);
        } else {
            return 0;
        }
    }
}

/* Whether the instruction acts on this operand, rather than just keeping it. */
static bool acts_on(const IrInst *inst, uint32_t index)
{
    return inst->op != IR_ASSIGN && (inst->op != IR_STORE || index == 0);
}

void ir_mark_uses(const IrProgram *program, IrUses *uses)
{
    VEC_EACH(inst, &program->insts) {
        for (uint32_t i = 0; i < inst->operands.count; i++) {
            IrValue value = ir_strip(program, ir_operand(program, inst, i));

            if (acts_on(inst, i))
                bitmap_add(&uses->acted_on, value);
            if (acts_on(inst, i) && inst->op != IR_TO_INT && inst->op != IR_COMPARE)
                bitmap_add(&uses->as_address, value);
        }
    }
}

bool ir_is_null(const IrProgram *program, IrValue value)
{
    int64_t number;
    return ir_constant(program, value, &number) && !number;
}

bool ir_is_negation(const IrProgram *program, IrValue value)
{
    const IrInst *inst = ir_inst(program, ir_strip(program, value));
    if (inst->op == IR_SEXT)
        inst = ir_inst(program, ir_strip(program, ir_operand(program, inst, 0)));
    return inst->op == IR_SUB && ir_is_null(program, ir_operand(program, inst, 0));
}

bool ir_is_hosted(const IrProgram *program)
{
    static const char *const systems[] = {"linux", "bsd", "darwin", "macos", "windows", "solaris"};
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++)
        if (strstr(ir_text(program, program->triple), systems[i]))
            return true;
    return false;
}

Bitmap ir_mentioned_symbols(const IrProgram *program, bool taken)
{
    Bitmap mentioned = {0};
    VEC_EACH(relocation, &program->relocations)
        bitmap_add(&mentioned, relocation->target);
    VEC_EACH(inst, &program->insts) {
        bool direct = inst->op == IR_CALL || inst->op == IR_LOAD || inst->op == IR_STORE;
        for (uint32_t i = taken && direct; i < inst->operands.count; i++) {
            const IrInst *operand = ir_inst(program, ir_operand(program, inst, i));
            if (operand->op == IR_ADDRESS)
                bitmap_add(&mentioned, operand->detail);
        }
    }
    return mentioned;
}

uint32_t ir_predecessor_index(const IrProgram *program, const IrBlock *block, IrBlockId from)
{
    const IrBlockId *edges = program->edges.items + block->predecessors.first;
    uint32_t low = 0;
    for (uint32_t high = block->predecessors.count - 1; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (edges[middle] < from)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
