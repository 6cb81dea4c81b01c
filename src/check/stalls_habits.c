/* Marks the contexts that call such a library function, and then their callers. */
#include "check/stalls.h"

uint32_t habits_of_call(Habits *habits, Point call)
{
    uint32_t all = 0;
    facts_enterings(habits->facts, call, &habits->entered);
    VEC_EACH(entering, &habits->entered) {
        if (entering->context) {
            all |= (bitmap_has(&habits->waiting, entering->context) ? HABIT_WAITS : 0) |
                   (bitmap_has(&habits->stopping, entering->context) ? HABIT_STOPS : 0);
            continue;
        }
        const Model *model = entering->callee ? facts_model(habits->facts, entering->callee) : NULL;
        if (!model || model->flags & (MODEL_SYNCHRONIZES | MODEL_RUNS_CALLBACKS))
            all |= HABIT_WAITS;
        if (!model || model->flags & (MODEL_NORETURN | MODEL_LONGJMP))
            all |= HABIT_STOPS;
    }
    return all;
}

uint32_t habits_of_visit(Habits *habits, VisitId id)
{
    const IrProgram *program = facts_program(habits->facts);
    const Visit *visit = facts_visit(habits->facts, id);
    uint32_t all = !visit->successors.count && ir_inst(program, visit->last)->op != IR_RETURN
                       ? HABIT_STOPS
                       : 0;
    for (IrValue at = ir_block(program, visit->block)->insts.first; at <= visit->last; at++) {
        const IrInst *inst = ir_inst(program, at);
        if (inst->op == IR_CALL)
            all |= habits_of_call(habits, (Point){at, .visit = id});
        if (inst->op == IR_ASM || (inst->op != IR_STORE && inst->flags & (IR_VOLATILE | IR_ATOMIC)))
            all |= HABIT_WAITS;
    }
    return all;
}

uint32_t habits_of_loop(Habits *habits, const Rounds *rounds)
{
    uint32_t all = 0;
    VEC_EACH(visit, &rounds->visits)
        all |= habits_of_visit(habits, visit->id);
    return all;
}

static void mark_with_callers(Facts *facts, Bitmap *marked, ContextId first)
{
    IdVec waiting = {0};
    vec_push(&waiting, first);
    while (waiting.count) {
        ContextId context = vec_pop(&waiting);
        if (!context || bitmap_has(marked, context))
            continue;
        bitmap_add(marked, context);
        VEC_EACH(caller, facts_callers(facts, context))
            vec_push(&waiting, caller->context);
    }
    vec_free(&waiting);
}

Habits habits_find(Facts *facts)
{
    Habits habits = {.facts = facts};
    for (VisitId id = 1; id < facts_visit_count(facts); id++) {
        uint32_t own = habits_of_visit(&habits, id);
        if (own & HABIT_WAITS)
            mark_with_callers(facts, &habits.waiting, facts_visit(facts, id)->context);
        if (own & HABIT_STOPS)
            mark_with_callers(facts, &habits.stopping, facts_visit(facts, id)->context);
    }
    return habits;
}

void habits_clear(Habits *habits)
{
    vec_free(&habits->waiting);
    vec_free(&habits->stopping);
    vec_free(&habits->entered);
}
