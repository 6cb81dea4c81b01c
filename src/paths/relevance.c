/* Finds the instructions that matter to a domain, and the functions that may run one. */
#include "paths/engine.h"

typedef struct {
    Paths *paths;
    IdVec *callers; /* By function. */
    IdVec waiting;
    Enterings callbacks;
} Search;

static void mark(Search *search, IrFunctionId function)
{
    if (bitmap_has(&search->paths->functions, function))
        return;
    bitmap_add(&search->paths->functions, function);
    vec_push(&search->waiting, function);
}

static void add_library_call(Search *search, IrValue site, const Model *model)
{
    Paths *paths = search->paths;
    IrFunctionId caller = ir_function_of(paths->program, site);
    if (paths->jumps && (!model || (model->flags & MODEL_LONGJMP)))
        mark(search, caller);
    search->callbacks.count = 0;
    callbacks_list(&paths->callbacks, site, model, false, &search->callbacks);
    VEC_EACH(callback, &search->callbacks) {
        IdVec *callers = &search->callers[facts_context_function(paths->facts, callback->context)];
        if (!callers->count || vec_last(callers) != caller)
            vec_push(callers, caller);
    }
}

static void add_call(Search *search, IrValue site)
{
    Paths *paths = search->paths;
    const TargetSet *callees = facts_callees(paths->facts, (Point){.inst = site});
    if (callees->unknown)
        add_library_call(search, site, NULL);
    for (uint32_t i = 0; i < callees->count; i++) {
        ObjectId callee = target_set_at(callees, i).object;
        IrFunctionId body =
            ir_symbol(paths->program, facts_object(paths->facts, callee)->symbol)->function;
        if (body)
            vec_push(&search->callers[body], ir_function_of(paths->program, site));
        else
            add_library_call(search, site, facts_model(paths->facts, callee));
    }
}

static void add_function(Search *search, IrFunctionId function)
{
    Paths *paths = search->paths;
    IR_EACH(value, ir_function(paths->program, function)->insts) {
        if (!paths->domain.matters || paths->domain.matters(paths->domain.self, value)) {
            bitmap_add(&paths->insts, value);
            mark(search, function);
        }
        if (paths->domain.matters && ir_inst(paths->program, value)->op == IR_CALL)
            add_call(search, value);
    }
}

void relevance_find(Paths *paths)
{
    uint32_t count = paths->program->functions.count;
    Search search = {paths, .callers = g_new0(IdVec, count)};
    VEC_EACH(inst, &paths->program->insts)
        paths->jumps |= inst->op == IR_CALL && (inst->flags & IR_RETURNS_TWICE);
    for (IrFunctionId function = 1; function < count; function++)
        if (facts_function_reachable(paths->facts, function))
            add_function(&search, function);
    while (search.waiting.count) {
        IrFunctionId function = vec_pop(&search.waiting);
        VEC_EACH(caller, &search.callers[function])
            mark(&search, *caller);
    }
    for (IrFunctionId function = 0; function < count; function++)
        vec_free(&search.callers[function]);
    g_free(search.callers);
    vec_free(&search.waiting);
    vec_free(&search.callbacks);
}
