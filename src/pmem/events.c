/* Gives the names of events numbers, and decides guards from the facts. */
#include "pmem/events.h"

static const char *const NAMES[PMEM_EVENT_COUNT] = {
    [PMEM_FLUSH] = "flush",
    [PMEM_DRAIN] = "drain",
    [PMEM_UNMAP] = "unmap",
    [PMEM_END_PROGRAM] = "end_program",
    [PMEM_FAIL_SAFE] = "fail_safe",
    [PMEM_STANDS_FOR] = "stands_for",
    [PMEM_NEW_OBJECT] = "new_object",
    [PMEM_SIZE] = "size",
    [PMEM_SIZE_AT] = "size_at",
    [PMEM_SIZE_OF] = "size_of",
    [PMEM_TX_BEGIN] = "tx_begin",
    [PMEM_TX_ADD] = "tx_add",
    [PMEM_TX_ADD_UNFLUSHED] = "tx_add_unflushed",
    [PMEM_TX_MAY_REFUSE] = "tx_may_refuse",
    [PMEM_TX_LENIENT] = "tx_lenient",
    [PMEM_TX_COMMIT] = "tx_commit",
    [PMEM_TX_ABORT] = "tx_abort",
    [PMEM_TX_PROCESS] = "tx_process",
    [PMEM_TX_STAGE] = "tx_stage",
    [PMEM_TX_END] = "tx_end",
};

PmemEvent pmem_event(const ModelStatement *statement)
{
    for (PmemEvent event = 1; statement->kind == MODEL_EVENT && event < PMEM_EVENT_COUNT; event++)
        if (g_str_equal(statement->name, NAMES[event]))
            return event;
    return PMEM_NO_EVENT;
}

uint32_t pmem_events_of(const Model *model)
{
    uint32_t events = 0;
    for (uint32_t i = 0; model && i < model->statement_count; i++)
        events |= 1U << pmem_event(&model->statements[i]);
    return events & ~(1U << PMEM_NO_EVENT);
}

bool pmem_changes_stage(const Model *model)
{
    return pmem_events_of(model) &
           (1U << PMEM_TX_COMMIT | 1U << PMEM_TX_ABORT | 1U << PMEM_TX_PROCESS | 1U << PMEM_TX_END);
}

bool pmem_model_ends(const Model *model)
{
    return model->flags & MODEL_EXITS || model_has_event(model, "end_thread") ||
           model_has_event(model, "end_program");
}

uint32_t pmem_events_at(Facts *facts, Point point)
{
    if (ir_inst(facts_program(facts), point.inst)->op != IR_CALL)
        return 0;
    const TargetSet *callees = facts_callees(facts, point);
    uint32_t events = 0;
    for (uint32_t i = 0; i < callees->count; i++)
        events |= pmem_events_of(facts_model(facts, target_set_at(callees, i).object));
    return events;
}

/* Tries each member of a small set. */
static Answer has_bits(const Number *number, uint64_t mask)
{
    enum {
        MOST_TRIED = 64
    };
    bool some = false;
    bool none = false;
    for (int half = 0; half < 2; half++) {
        Range range = number->halves[half];
        Wide step = range.stride ? range.stride : 1;
        if (((Wide)range.high - range.low) / step > MOST_TRIED)
            return ANSWER_MAYBE;
        for (Wide member = range.low; member <= range.high; member += step)
            *((uint64_t)member & mask ? &some : &none) = true;
    }
    return !some ? ANSWER_NEVER : none ? ANSWER_MAYBE : ANSWER_ALWAYS;
}

Answer pmem_guard_holds(Facts *facts, Point call, const ModelStatement *statement)
{
    ModelGuard guard = statement->guard;
    if (!guard.mask)
        return ANSWER_ALWAYS;
    if (guard.argument + 1 >= ir_inst(facts_program(facts), call.inst)->operands.count)
        return ANSWER_MAYBE;
    Fact fact = facts_value(facts, call, guard.argument + 1);
    Answer set = fact.has_number ? has_bits(&fact.number, guard.mask) : ANSWER_MAYBE;
    return guard.negated ? ANSWER_ALWAYS - set : set;
}

Stage pmem_stage_after(Stage stage, PmemEvent event)
{
    switch (event) {
    case PMEM_TX_BEGIN:
    case PMEM_TX_END:
        return STAGE_WORK;
    case PMEM_TX_COMMIT:
        return STAGE_COMMITTED;
    case PMEM_TX_ABORT:
        return STAGE_ABORTED;
    case PMEM_TX_PROCESS:
        if (stage == STAGE_WORK)
            return STAGE_COMMITTED;
        return stage == STAGE_COMMITTED || stage == STAGE_ABORTED ? STAGE_FINALLY : STAGE_NONE;
    default:
        return stage;
    }
}
