/* A variable holds what is assigned to it by name. Once its address is taken, it holds whatever the
 * base analysis finds in its memory. */
#include "pmem/variables.h"

#include "base/idset.h"
#include "ir/types.h"

typedef struct {
    Facts *facts;
    const IrProgram *program;
    Tiers *tiers;
    uint8_t *assigned; /* By variable. */
    Bitmap taken;
} Finder;

static bool is_data_pointer(const IrProgram *program, IrTypeId id)
{
    const IrType *type = ir_type(program, id);
    return type->kind == IR_TYPE_POINTER && ir_type(program, type->base)->kind != IR_TYPE_FUNCTION;
}

static void assign(Finder *f, IrVariableId variable, IrValue inst, uint32_t operand)
{
    if (is_data_pointer(f->program, f->program->variables.items[variable].type))
        f->assigned[variable] |=
            tiers_of_set(f->tiers, facts_value(f->facts, (Point){.inst = inst}, operand).targets);
}

static void look_at(Finder *f, IrValue value)
{
    const IrInst *inst = ir_inst(f->program, value);
    if (inst->op == IR_ASSIGN)
        assign(f, inst->detail, value, 0);
    for (uint32_t i = 0; i < inst->operands.count; i++) {
        const IrInst *slot = ir_inst(f->program, ir_operand(f->program, inst, i));
        if (slot->op != IR_SLOT || inst->op == IR_LOAD || inst->op == IR_LIVE ||
            inst->op == IR_DEAD)
            continue;
        if (inst->op == IR_STORE && !i)
            assign(f, slot->detail, value, 1);
        else
            bitmap_add(&f->taken, slot->detail);
    }
}

static uint32_t held_by(const Finder *f, ObjectId object)
{
    g_autoptr(GArray) contents = facts_contents(f->facts, object);
    uint32_t all = 0;
    for (guint i = 0; i < contents->len; i++)
        all |= tiers_of_set(f->tiers, g_array_index(contents, HeldPointers, i).targets);
    return all;
}

static void look_at_object(Finder *f, ObjectId id, PmemVariables *found)
{
    const Object *object = facts_object(f->facts, id);
    const IrSymbol *symbol = ir_symbol(f->program, object->symbol);
    IrVariableId local =
        object->kind == OBJECT_STACK ? ir_inst(f->program, object->site)->detail : 0;
    if (local && bitmap_has(&f->taken, local) &&
        is_data_pointer(f->program, f->program->variables.items[local].type))
        f->assigned[local] |= held_by(f, id);
    if (object->kind != OBJECT_GLOBAL || !is_data_pointer(f->program, symbol->type))
        return;
    PmemVariable global = {symbol->name, symbol->position,
                           ir_symbol(f->program, symbol->owner)->function, held_by(f, id)};
    if (global.tiers)
        vec_push(found, global);
}

PmemVariables pmem_variables(Facts *facts, Tiers *tiers)
{
    const IrProgram *program = facts_program(facts);
    Finder f = {facts, program, tiers, .assigned = g_new0(uint8_t, program->variables.count)};
    PmemVariables found = {0};
    for (IrFunctionId id = 1; id < program->functions.count; id++)
        if (facts_function_reachable(facts, id))
            IR_EACH(value, ir_function(program, id)->insts)
                look_at(&f, value);
    for (ObjectId id = 1; id < facts_object_count(facts); id++)
        look_at_object(&f, id, &found);
    for (IrFunctionId id = 1; id < program->functions.count; id++)
        IR_EACH(at, ir_function(program, id)->variables) {
            const IrVariable *local = &program->variables.items[at];
            if (f.assigned[at] && local->name)
                vec_push(&found, (PmemVariable){local->name, local->position, id, f.assigned[at]});
        }
    g_free(f.assigned);
    vec_free(&f.taken);
    return found;
}
