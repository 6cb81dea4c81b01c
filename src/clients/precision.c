/* Counts over the code that can be reached. */
#include "clients/precision.h"

#include "clients/accesses.h"

static uint64_t count_objects(Facts *facts)
{
    Accesses accesses = accesses_list(facts);
    uint64_t objects = 0;
    VEC_EACH(access, &accesses)
        objects += access_targets(facts, access)->object_count;
    vec_free(&accesses);
    return objects;
}

/* Constants, truth values and mere assignments would say nothing about the analysis. */
static bool computes_integer(const IrInst *inst)
{
    return inst->class == IR_INT && inst->bits > 1 && inst->bits <= 64 &&
           (inst->op == IR_PARAM || inst->op > IR_ASSIGN) && inst->op != IR_EXPECT;
}

Counters precision_count(Facts *facts)
{
    const IrProgram *program = facts_program(facts);
    uint64_t integers = 0;
    uint64_t narrowed = 0;
    for (IrValue value = 1; value < program->insts.count; value++) {
        if (!computes_integer(ir_inst(program, value)))
            continue;
        Fact fact = facts_value(facts, (Point){.inst = value}, FACT_RESULT);
        integers += fact.exists;
        narrowed += fact.exists && !number_is_any(&fact.number);
    }
    Counters counters = {0};
    vec_push(&counters, (Counter){"objects over all accesses", count_objects(facts)});
    vec_push(&counters, (Counter){"integer results", integers});
    vec_push(&counters, (Counter){"integer results narrowed", narrowed});
    return counters;
}
