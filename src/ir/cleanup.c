/* Threads jumps through cleanup blocks. A copy holds only IR_DEAD, so it defines no value, and
 * the stores stay, so an edge that is left alone still finds its way through the original. */
#include "ir/cleanup.h"

#include "ir/cfg.h"

/* Exits from deep scopes to many labels need copies in proportion to their product. */
#define GROWTH_LIMIT 4

typedef struct {
    Draft *draft;
    IrValue slot;
    bool *passable; /* For each original block: it only ends lifetimes on the way to a switch. */
    Map copies;     /* By original block and destination number. */
    Map cases;      /* Likewise: the successor's index, plus one. */
    uint64_t inst_limit;
} Threader;

static bool uses_slot(const Threader *threader, IrValue value, IrOp op)
{
    return draft_inst(threader->draft, value)->op == op &&
           draft_operands(threader->draft, value)[0] == threader->slot;
}

static bool is_passable(const Threader *threader, const DraftBlock *block)
{
    const Draft *draft = threader->draft;
    if (block->phis.first)
        return false;
    IrValue load = 0;
    for (IrValue value = block->body.first; value; value = draft_next(draft, value)) {
        if (!load && uses_slot(threader, value, IR_LOAD))
            load = value;
        else if (draft_inst(draft, value)->op != IR_DEAD)
            return false;
    }
    IrOp end = draft_inst(draft, block->terminator)->op;
    if (end == IR_SWITCH)
        return draft_operands(draft, block->terminator)[0] == load;
    return end == IR_JUMP && !load && block->successors.count == 1 &&
           threader->passable[draft->edges.items[block->successors.first]];
}

static void find_passable(Threader *threader)
{
    const Draft *draft = threader->draft;
    for (uint32_t i = draft->order.count; i-- > 0;) {
        IrBlockId id = draft->order.items[i];
        const DraftBlock *block = draft_block(draft, id);
        const IrInst *end = draft_inst(draft, block->terminator);
        threader->passable[id] = is_passable(threader, block);
        if (!threader->passable[id] || end->op != IR_SWITCH)
            continue;
        for (int64_t k = 0; k < end->number; k++) {
            const IrCase *entry = &draft->program->cases.items[end->detail + k];
            map_put(&threader->cases, map_key(id, (uint32_t)entry->value), entry->successor + 1);
        }
    }
}

/* The constant in the slot when the block ends, or zero if the block does not decide that. */
static IrValue stored_destination(const Threader *threader, const DraftBlock *block)
{
    const Draft *draft = threader->draft;
    IrValue stored = 0;
    for (IrValue value = block->body.first; value; value = draft_next(draft, value))
        if (uses_slot(threader, value, IR_STORE))
            stored = draft_operands(draft, value)[1];
    return draft_inst(draft, stored)->op == IR_CONST ? stored : 0;
}

static IrBlockId copy_block(Threader *threader, IrBlockId id, uint32_t destination)
{
    Draft *draft = threader->draft;
    DraftBlock original = *draft_block(draft, id);
    IrBlockId copy = draft_add_block(draft, original.origin);
    IrInst jump = *draft_inst(draft, original.terminator);
    for (IrValue value = original.body.first; value; value = draft_next(draft, value)) {
        IrInst inst = *draft_inst(draft, value);
        if (inst.op != IR_DEAD)
            continue;
        IrValue slot = draft_operands(draft, value)[0];
        inst.block = copy;
        draft_add(draft, inst, &slot, 1);
    }
    jump.op = IR_JUMP;
    jump.block = copy;
    jump.detail = 0;
    jump.number = 0;
    draft_add(draft, jump, NULL, 0);

    uint32_t match = map_get(&threader->cases, map_key(id, destination));
    IrBlockId next = draft->edges.items[original.successors.first + (match ? match - 1 : 0)];
    draft_block(draft, copy)->successors = (IrRange){draft->edges.count, 1};
    vec_push(&draft->edges, next);
    map_put(&threader->copies, map_key(id, destination), copy);
    return copy;
}

static void thread_edge(Threader *threader, uint32_t edge, uint32_t destination)
{
    Draft *draft = threader->draft;
    while (threader->passable[draft->edges.items[edge]]) {
        IrBlockId original = draft->edges.items[edge];
        IrBlockId copy = map_get(&threader->copies, map_key(original, destination));
        if (copy) {
            draft->edges.items[edge] = copy;
            return;
        }
        if (draft->insts.count > threader->inst_limit)
            return;
        copy = copy_block(threader, original, destination);
        draft->edges.items[edge] = copy;
        edge = draft_block(draft, copy)->successors.first;
    }
}

void cleanup_thread(Draft *draft, IrValue slot)
{
    Threader threader = {
        .draft = draft,
        .slot = slot,
        .passable = g_new0(bool, draft->blocks.count),
        .inst_limit = (uint64_t)draft->insts.count * GROWTH_LIMIT,
    };
    find_passable(&threader);
    VEC_EACH(id, &draft->order) {
        IrValue stored = stored_destination(&threader, draft_block(draft, *id));
        if (!stored)
            continue;
        IrRange successors = draft_block(draft, *id)->successors;
        IR_EACH(edge, successors)
            thread_edge(&threader, edge, (uint32_t)draft_inst(draft, stored)->number);
    }
    g_free(threader.passable);
    map_free(&threader.copies);
    map_free(&threader.cases);
    cfg_analyse(draft);
}
