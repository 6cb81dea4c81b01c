/* Takes a part through the stages of a transaction. */
#include "check/durability_state.h"

#include "ir/values.h"

enum {
    TIME_STEP = 64,
    FIRST_OPTION = 3, /* The operand that follows the pool and the buffer. */
    MOST_NESTED = 6   /* Deeper transactions, as a loop that never ends one begins, count as one. */
};

/* The ways through the start of a transaction make a few atoms more or less. Skipping ahead lets
 * them all give the body's values the same names, so that a later join keeps those. */
void transaction_align_time(Cursor *c)
{
    c->part.time += TIME_STEP - (c->part.time % TIME_STEP);
}

void transaction_begin(Cursor *c, Abort on_abort)
{
    bool jumps = on_abort == ABORT_JUMPS;
    Part *part = &c->part;
    Transaction outer = *part_transaction(c->all, part);
    Transaction inner = {part->transaction,         outer.begun ? outer.begun : c->point.inst,
                         jumps ? part->landing : 0, jumps ? part->landing_time : 0,
                         outer.depth + 1,           on_abort == ABORT_RETURNS};
    part->blind &= outer.depth > 0;
    transaction_align_time(c);
    c->all->too_deep |= outer.depth >= MOST_NESTED && paths_showing(c->all->paths);
    if (outer.depth < MOST_NESTED)
        part->transaction = interner_add(&c->all->transactions, &inner);
    part->stage = STAGE_WORK;
}

static void commit(Cursor *c)
{
    Spans spans = {0};
    list_open(c->all, c->part.added, &spans);
    VEC_EACH(span, &spans)
        if (span->flushes && c->part.dirty)
            dirty_flush(c, *span);
    dirty_drain(c);
    vec_free(&spans);
    dirty_settle(c);
}

void transaction_abort(Cursor *c)
{
    c->part.aborted = true;
    c->part.stage = STAGE_ABORTED;
    c->part.jumping = part_transaction(c->all, &c->part)->landing != 0;
    dirty_settle(c);
    symbolic_forget_persistent(c);
}

/* Nested transactions are flattened: only the outermost commits, and an abort reaches them all. */
void transaction_change_stage(Cursor *c, PmemEvent event)
{
    Part *part = &c->part;
    uint32_t outer = part_transaction(c->all, part)->outer;
    Stage next = pmem_stage_after(part->stage, event);
    if (!part->transaction)
        return;
    /* To commit what is aborted is a crash. */
    part->jumping |= event == PMEM_TX_COMMIT && part->aborted;
    if (part->stage == STAGE_WORK && next == STAGE_COMMITTED && !outer)
        commit(c);
    part->stage = next;
    if (event == PMEM_TX_END) {
        part->transaction = outer;
        part->stage = outer ? STAGE_WORK : STAGE_NONE;
        part->aborted = part->aborted && outer;
        part->lenient = part->lenient && outer;
        part->listener = outer ? part->listener : 0;
    }
    if (event == PMEM_TX_ABORT || (event == PMEM_TX_END && part->aborted))
        transaction_abort(c);
}

static bool may_be_function(Facts *facts, const TargetSet *targets)
{
    bool may = targets->unknown;
    for (uint32_t i = 0; i < targets->count && !may; i++)
        may = facts_object(facts, target_set_at(targets, i).object)->kind == OBJECT_FUNCTION;
    return may;
}

/* The callback's argument follows it. Where that may be either of two, ATOM_BYTE says so. */
void transaction_listen(Cursor *c)
{
    Durability *d = c->all;
    const IrInst *call = ir_inst(d->program, c->point.inst);
    for (uint32_t i = FIRST_OPTION; i + 1 < call->operands.count; i++) {
        if (ir_inst(d->program, ir_operand(d->program, call, i))->class != IR_POINTER)
            continue;
        Fact fact = facts_value(d->facts, c->point, i);
        if (fact.targets && may_be_function(d->facts, fact.targets))
            c->part.listener = c->part.listener ? d->byte : symbolic_operand(c, i + 1).term;
    }
}

bool transaction_calls_before_commit(const Cursor *c, const Model *model)
{
    const Part *part = &c->part;
    return pmem_events_of(model) & (1U << PMEM_TX_COMMIT | 1U << PMEM_TX_PROCESS) &&
           callbacks_timings(model) && (part->listener || part->blind) && part->transaction &&
           part->stage == STAGE_WORK && !part_transaction(c->all, part)->outer;
}
