/* The front end marks accesses before SSA construction can hide them; this reads the marks. */
#include "clients/accesses.h"

#include "ir/values.h"

static uint64_t bytes_touched(const IrProgram *program, const IrInst *inst)
{
    int64_t size;
    switch (inst->op) {
    case IR_LOAD:
    case IR_EXCHANGE:
    case IR_CAS:
        return inst->flags & IR_PARTIAL ? 0 : ir_size(inst);
    case IR_STORE:
        return inst->flags & IR_PARTIAL ? 0
                                        : ir_size(ir_inst(program, ir_operand(program, inst, 1)));
    case IR_COPY:
    case IR_FILL:
        return ir_constant(program, ir_operand(program, inst, 2), &size) ? (uint64_t)size : 0;
    default:
        return 0;
    }
}

static AccessKind kind_of(const IrInst *inst)
{
    if (inst->op == IR_CALL)
        return ACCESS_CALL;
    return inst->op == IR_LOAD ? ACCESS_READ : ACCESS_WRITE;
}

Access access_at(const IrProgram *program, IrValue inst, uint32_t operand)
{
    const IrInst *at = ir_inst(program, inst);
    return (Access){inst, ir_operand(program, at, operand), operand,
                    operand ? ACCESS_READ : kind_of(at), bytes_touched(program, at)};
}

Accesses accesses_list(const Facts *facts)
{
    const IrProgram *program = facts_program(facts);
    Accesses accesses = {0};
    for (IrValue value = 1; value < program->insts.count; value++) {
        const IrInst *inst = ir_inst(program, value);
        if (!(inst->flags & (IR_ACCESS | IR_ACCESS_FROM)) || !facts_reachable(facts, value))
            continue;
        if (inst->flags & IR_ACCESS_FROM)
            vec_push(&accesses, access_at(program, value, 1));
        if (inst->flags & IR_ACCESS)
            vec_push(&accesses, access_at(program, value, 0));
    }
    return accesses;
}

const TargetSet *access_targets(Facts *facts, const Access *access)
{
    if (access->kind == ACCESS_CALL)
        return facts_callees(facts, (Point){.inst = access->inst});
    return facts_accessed(facts, (Point){.inst = access->inst}, access->operand,
                          access->kind == ACCESS_WRITE);
}

const char *access_kind_name(AccessKind kind)
{
    static const char *const names[] = {"read", "write", "call"};
    return names[kind];
}
