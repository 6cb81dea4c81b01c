/* Reads the events of models that concern threads. docs/models.md says what each means. */
#include "threads/analysis.h"

static const char *const NAMES[EVENT_COUNT] = {
    [EVENT_START] = "start",
    [EVENT_JOIN] = "join",
    [EVENT_TRY_JOIN] = "try_join",
    [EVENT_END_THREAD] = "end_thread",
    [EVENT_LOCK] = "lock",
    [EVENT_READ_LOCK] = "read_lock",
    [EVENT_TRY_LOCK] = "try_lock",
    [EVENT_TRY_READ_LOCK] = "try_read_lock",
    [EVENT_UNLOCK] = "unlock",
    [EVENT_WAIT] = "wait",
    [EVENT_MAKE_LOCK] = "make_lock",
    [EVENT_LOCK_TYPE] = "lock_type",
    [EVENT_LOCK_FLAGS] = "lock_flags",
    [EVENT_ONCE] = "once",
    [EVENT_MAKE_SEMAPHORE] = "make_semaphore",
    [EVENT_BARRIER] = "barrier",
    [EVENT_AWAIT] = "await",
    [EVENT_TRY_AWAIT] = "try_await",
    [EVENT_POST] = "post",
    [EVENT_ATOMIC] = "atomic",
    [EVENT_MANAGE] = "manage",
    [EVENT_LIBRARY_LOCK] = "library_lock",
    [EVENT_PREFER_WRITERS] = "prefer_writers",
    [EVENT_DETACH] = "detach",
    [EVENT_SELF] = "self",
    [EVENT_PER_THREAD] = "per_thread",
    [EVENT_CHANNEL] = "channel",
};

static uint32_t operand_for(const IrInst *call, const ModelExpr *expr)
{
    bool passed = expr && expr->kind == MODEL_ARGUMENT && expr->number + 1 < call->operands.count;
    return passed ? (uint32_t)expr->number + 1 : 0;
}

Event event_at(const Threads *threads, IrValue call, const ModelStatement *statement)
{
    const IrInst *inst = ir_inst(threads->program, call);
    for (EventKind kind = EVENT_START; statement->kind == MODEL_EVENT && kind < EVENT_COUNT;
         kind++) {
        if (!g_str_equal(statement->name, NAMES[kind]))
            continue;
        Event event = {kind, operand_for(inst, statement->address),
                       operand_for(inst, statement->value)};
        if (event.address || !statement->address)
            return event;
    }
    return (Event){.kind = EVENT_NONE};
}

Event event_find(const Threads *threads, IrValue call, const Model *model, EventKind first,
                 EventKind last)
{
    for (uint32_t i = 0; model && i < model->statement_count; i++) {
        Event event = event_at(threads, call, &model->statements[i]);
        if (event.kind >= first && event.kind <= last)
            return event;
    }
    return (Event){.kind = EVENT_NONE};
}

Event event_of_call(Threads *threads, IrValue call, EventKind first, EventKind last)
{
    const TargetSet *callees = facts_callees(threads->facts, (Point){.inst = call});
    Event event = {.kind = EVENT_NONE};
    for (uint32_t i = 0; i < callees->count && !event.kind; i++)
        event =
            event_find(threads, call, facts_model(threads->facts, target_set_at(callees, i).object),
                       first, last);
    return event;
}
