/* Orders blocks and finds dominators, after Cooper, Harvey and Kennedy, "A Simple, Fast Dominance
 * Algorithm". Blocks that cannot be reached take no part. */
#include "ir/cfg.h"

typedef struct {
    IrBlockId block;
    uint32_t successors_left;
} Visit;

/* Taking the last successor first leaves the blocks close to the source's order. */
static void order_blocks(Draft *draft)
{
    VEC_EACH(block, &draft->blocks) {
        block->rank = block->dominator = 0;
        block->predecessors = (IrRange){0};
    }
    IdVec *order = &draft->order;
    order->count = 0;
    VEC(Visit) stack = {0};
    draft_block(draft, DRAFT_ENTRY)->rank = 1;
    vec_push(&stack, (Visit){DRAFT_ENTRY, draft_block(draft, DRAFT_ENTRY)->successors.count});
    while (stack.count) {
        Visit *visit = &vec_last(&stack);
        if (!visit->successors_left) {
            vec_push(order, visit->block);
            stack.count--;
            continue;
        }
        uint32_t edge =
            draft_block(draft, visit->block)->successors.first + --visit->successors_left;
        IrBlockId id = draft->edges.items[edge];
        DraftBlock *next = draft_block(draft, id);
        if (!next->rank) {
            next->rank = 1;
            vec_push(&stack, (Visit){id, next->successors.count});
        }
    }
    vec_free(&stack);

    for (uint32_t i = 0; i < order->count / 2; i++) {
        IrBlockId other = order->items[order->count - 1 - i];
        order->items[order->count - 1 - i] = order->items[i];
        order->items[i] = other;
    }
    for (uint32_t i = 0; i < order->count; i++)
        draft_block(draft, order->items[i])->rank = i + 1;
}

static void list_predecessors(Draft *draft)
{
    VEC_EACH(id, &draft->order)
        IR_EACH(edge, draft_block(draft, *id)->successors)
            draft_block(draft, draft->edges.items[edge])->predecessors.count++;
    uint32_t total = 0;
    VEC_EACH(id, &draft->order) {
        IrRange *range = &draft_block(draft, *id)->predecessors;
        uint32_t count = range->count;
        *range = (IrRange){total, 0};
        total += count;
    }
    vec_reserve(&draft->predecessors, total);
    draft->predecessors.count = total;
    VEC_EACH(id, &draft->order) {
        IR_EACH(edge, draft_block(draft, *id)->successors) {
            IrRange *range = &draft_block(draft, draft->edges.items[edge])->predecessors;
            draft->predecessors.items[range->first + range->count++] = *id;
        }
    }
}

/* The nearest block that dominates all predecessors seen so far. Blocks marked with `stamp` are
 * known to lie under the answer, which keeps a join of thousands of early exits linear. */
static IrBlockId common_dominator(const Draft *draft, const DraftBlock *block, uint32_t *marks,
                                  uint32_t stamp)
{
    const DraftBlock *blocks = draft->blocks.items;
    IrBlockId common = 0;
    IR_EACH(edge, block->predecessors) {
        IrBlockId other = draft->predecessors.items[edge];
        if (other != DRAFT_ENTRY && !blocks[other].dominator)
            continue;
        if (!common)
            common = other;
        while (other != common && marks[other] != stamp) {
            IrBlockId *lower = blocks[other].rank > blocks[common].rank ? &other : &common;
            marks[*lower] = stamp;
            *lower = blocks[*lower].dominator;
        }
    }
    return common;
}

static void find_dominators(Draft *draft)
{
    g_autofree uint32_t *marks = g_new0(uint32_t, draft->blocks.count);
    uint32_t stamp = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 1; i < draft->order.count; i++) {
            DraftBlock *block = draft_block(draft, draft->order.items[i]);
            IrBlockId dominator = common_dominator(draft, block, marks, ++stamp);
            changed |= dominator != block->dominator;
            block->dominator = dominator;
        }
    }
}

/* Numbers the dominator tree in preorder. A dominator precedes its blocks in `order`, so one pass
 * backwards sizes the subtrees and one pass forwards places them. */
static void number_tree(Draft *draft)
{
    g_autofree uint32_t *sizes = g_new0(uint32_t, draft->blocks.count);
    for (uint32_t i = draft->order.count; i-- > 0;) {
        IrBlockId id = draft->order.items[i];
        sizes[id]++;
        sizes[draft_block(draft, id)->dominator] += sizes[id];
    }
    draft_block(draft, 0)->leave = 0;
    VEC_EACH(id, &draft->order) {
        DraftBlock *block = draft_block(draft, *id);
        DraftBlock *parent = draft_block(draft, block->dominator);
        block->enter = parent->leave;
        block->leave = block->enter + 1;
        parent->leave += sizes[*id];
    }
}

void cfg_analyse(Draft *draft)
{
    order_blocks(draft);
    list_predecessors(draft);
    find_dominators(draft);
    number_tree(draft);
}
