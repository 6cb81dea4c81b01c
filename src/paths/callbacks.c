/* The facts say what each call hands to a library; the models say when that runs. */
#include "paths/callbacks.h"

/* Expressions nest only as deep as the parser of models allows. */
static uint32_t timings_in(const ModelExpr *expr)
{
    if (!expr)
        return 0;
    uint32_t timings = expr->kind == MODEL_CALL ? 1U << expr->timing : 0;
    for (uint32_t i = 0; i < expr->argument_count; i++)
        timings |= timings_in(expr->arguments[i]);
    return timings | timings_in(expr->left) | timings_in(expr->right);
}

uint32_t callbacks_timings(const Model *model)
{
    uint32_t timings = 0;
    for (uint32_t i = 0; model && i < model->statement_count; i++)
        timings |=
            timings_in(model->statements[i].address) | timings_in(model->statements[i].value);
    return timings;
}

static IrFunctionId body_of(const Facts *facts, ObjectId function)
{
    const Object *object = facts_object(facts, function);
    return object->kind == OBJECT_FUNCTION
               ? ir_symbol(facts_program(facts), object->symbol)->function
               : 0;
}

static bool keeps_callbacks(Facts *facts, IrValue site)
{
    const TargetSet *callees = facts_callees(facts, (Point){.inst = site});
    for (uint32_t i = 0; i < callees->count; i++)
        if (callbacks_timings(facts_model(facts, target_set_at(callees, i).object)) &
            1U << MODEL_LATER)
            return true;
    return false;
}

static void add_handed(Facts *facts, IrValue site, IdVec *functions)
{
    const TargetSet *handed = facts_callbacks(facts, site);
    for (uint32_t i = 0; i < handed->count; i++)
        vec_push(functions, target_set_at(handed, i).object);
}

Callbacks callbacks_find(Facts *facts)
{
    const IrProgram *program = facts_program(facts);
    Callbacks callbacks = {.facts = facts};
    for (IrValue site = 1; site < program->insts.count; site++)
        if (ir_inst(program, site)->op == IR_CALL && facts_callbacks(facts, site)->count &&
            facts_reachable(facts, site) && keeps_callbacks(facts, site))
            add_handed(facts, site, &callbacks.kept);
    ids_sort_unique(&callbacks.kept);
    VEC_EACH(function, &callbacks.kept)
        vec_push(&callbacks.escaped, *function);
    for (ObjectId id = 1; id < facts_object_count(facts); id++)
        if (body_of(facts, id) && facts_object(facts, id)->escaped)
            vec_push(&callbacks.escaped, id);
    ids_sort_unique(&callbacks.escaped);
    return callbacks;
}

void callbacks_free(Callbacks *callbacks)
{
    vec_free(&callbacks->kept);
    vec_free(&callbacks->escaped);
}

static void add_enterings(Facts *facts, const IdVec *functions, Enterings *found)
{
    VEC_EACH(function, functions) {
        IrFunctionId body = body_of(facts, *function);
        ContextId context = body ? facts_open_context(facts, body) : 0;
        if (context)
            vec_push(found, (Entering){*function, context, UINT32_MAX, 0});
    }
}

void callbacks_list(const Callbacks *callbacks, IrValue site, const Model *model, bool in_line,
                    Enterings *found)
{
    Facts *facts = callbacks->facts;
    uint32_t timings = callbacks_timings(model);
    if (in_line ? timings & 1U << MODEL_NOW : timings) {
        IdVec handed = {0};
        add_handed(facts, site, &handed);
        add_enterings(facts, &handed, found);
        vec_free(&handed);
    }
    if (!model)
        add_enterings(facts, &callbacks->escaped, found);
    else if (model->flags & MODEL_RUNS_CALLBACKS)
        add_enterings(facts, &callbacks->kept, found);
}
