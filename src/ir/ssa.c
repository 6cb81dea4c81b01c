/* Pruned SSA, one slot at a time.
 *
 * Phis may stand on the iterated dominance frontier of the slot's stores (Cytron et al.), but one
 * is made only when a load asks for it. A load finds the nearest store or phi above it by binary
 * search, so a slot costs what its uses and phis do, however many blocks it lives through. No phi
 * is simplified: that would lose "undefined on one path". */
#include "ir/ssa.h"

#include "ir/cfg.h"

#define X87_BITS 80
#define X87_SLOT_SIZE 16

typedef struct {
    IrValue value;
    uint32_t first_use, last_use; /* In `uses`, in the order of blocks and instructions. */
    uint32_t bits;                /* Zero until it is loaded or stored. */
    uint8_t class;
    bool pinned; /* It must stay in memory. */
} Slot;

typedef struct {
    IrValue inst;
    uint32_t next;
} Use;

/* What a block does to the slot at hand; stale unless `slot` is that one. */
typedef struct {
    IrValue slot;
    IrValue last_set, phi;
    bool joins; /* It is on the iterated frontier. */
} BlockState;

/* From `start` in the dominator tree's preorder, `block` is the nearest that sets or joins. */
typedef struct {
    uint32_t start;
    IrBlockId block;
} Span;

typedef struct {
    Draft *draft;
    VEC(Slot) slots;
    VEC(Use) uses;
    uint32_t *slot_of; /* For each value, its index in `slots` or zero. */
    IdVec *frontiers;
    IrBlockId *preorder;
    BlockState *states;

    Slot slot; /* The one at hand. */
    IrVariableId variable;
    IdVec points; /* Preorder numbers of the blocks that set or join it. */
    IdVec exposed_loads, open_phis, ancestors;
    VEC(Span) spans;
} Promoter;

/* ---- Which slots ---- */

static bool fills_slot(const IrInst *value, const IrInst *slot)
{
    if (value->class == IR_FLOAT && value->bits == X87_BITS)
        return slot->number >= ir_size(value) && slot->number <= X87_SLOT_SIZE;
    return value->class != IR_BYTES && slot->number == ir_size(value);
}

static bool admits_use(const Draft *draft, Slot *slot, IrValue user)
{
    const IrInst *inst = draft_inst(draft, user);
    if (inst->op == IR_LIVE || inst->op == IR_DEAD)
        return true;
    if ((inst->op != IR_LOAD && inst->op != IR_STORE) || inst->flags)
        return false;
    const IrInst *value =
        inst->op == IR_LOAD ? inst : draft_inst(draft, draft_operands(draft, user)[1]);
    if (!fills_slot(value, draft_inst(draft, slot->value)) ||
        (slot->bits && slot->bits != value->bits))
        return false;
    if (!slot->bits || value->class == IR_POINTER)
        slot->class = value->class;
    slot->bits = value->bits;
    return true;
}

static void add_use(Promoter *promoter, Slot *slot, IrValue user)
{
    uint32_t use = promoter->uses.count;
    vec_push(&promoter->uses, (Use){.inst = user});
    if (slot->last_use)
        promoter->uses.items[slot->last_use].next = use;
    else
        slot->first_use = use;
    slot->last_use = use;
}

static void scan_list(Promoter *promoter, IrValue first)
{
    const Draft *draft = promoter->draft;
    for (IrValue user = first; user; user = draft_next(draft, user)) {
        const IrValue *operands = draft_operands(draft, user);
        for (uint32_t i = 0; i < draft_inst(draft, user)->operands.count; i++) {
            Slot *slot = &promoter->slots.items[promoter->slot_of[operands[i]]];
            if (slot->pinned)
                continue;
            if (i == 0 && admits_use(draft, slot, user))
                add_use(promoter, slot, user);
            else
                slot->pinned = true;
        }
    }
}

static void find_slots(Promoter *promoter)
{
    Draft *draft = promoter->draft;
    vec_push(&promoter->slots, (Slot){.pinned = true});
    vec_push(&promoter->uses, (Use){0});
    IrValue first = draft_block(draft, DRAFT_ENTRY)->body.first;
    for (IrValue value = first; value; value = draft_next(draft, value)) {
        const IrInst *inst = draft_inst(draft, value);
        if (inst->op == IR_SLOT && !inst->operands.count) {
            promoter->slot_of[value] = promoter->slots.count;
            vec_push(&promoter->slots, (Slot){.value = value});
        }
    }
    VEC_EACH(id, &draft->order) {
        const DraftBlock *block = draft_block(draft, *id);
        scan_list(promoter, block->phis.first);
        scan_list(promoter, block->body.first);
        scan_list(promoter, block->terminator);
    }
}

/* ---- Where values join ---- */

static void find_frontiers(Promoter *promoter)
{
    Draft *draft = promoter->draft;
    VEC_EACH(id, &draft->order) {
        const DraftBlock *block = draft_block(draft, *id);
        promoter->preorder[block->enter] = *id;
        IR_EACH(edge, block->predecessors) {
            IrBlockId runner = draft->predecessors.items[edge];
            for (; runner != block->dominator; runner = draft_block(draft, runner)->dominator) {
                IdVec *frontier = &promoter->frontiers[runner];
                if (frontier->count && vec_last(frontier) == *id)
                    break;
                vec_push(frontier, *id);
            }
        }
    }
}

static BlockState *add_point(Promoter *promoter, IrBlockId block)
{
    BlockState *state = &promoter->states[block];
    if (state->slot != promoter->slot.value) {
        *state = (BlockState){.slot = promoter->slot.value};
        vec_push(&promoter->points, draft_block(promoter->draft, block)->enter);
    }
    return state;
}

static bool lies_under(const Draft *draft, IrBlockId block, IrBlockId root)
{
    return block != root && cfg_dominates(draft, root, block);
}

/* A block that sets the slot above all loads, as the start of its scope does; or else the entry.
 * No value comes in from outside that block's subtree, so joins there need not be looked for. */
static IrBlockId find_root(const Promoter *promoter)
{
    const Draft *draft = promoter->draft;
    if (!promoter->points.count)
        return DRAFT_ENTRY;
    IrBlockId root = promoter->preorder[promoter->points.items[0]];
    for (uint32_t i = 0; i < promoter->exposed_loads.count; i++)
        if (!lies_under(draft, draft_inst(draft, promoter->exposed_loads.items[i])->block, root))
            return DRAFT_ENTRY;
    return root;
}

static void add_joins(Promoter *promoter)
{
    IrBlockId root = find_root(promoter);
    for (uint32_t i = 0; i < promoter->points.count; i++)
        VEC_EACH(join, &promoter->frontiers[promoter->preorder[promoter->points.items[i]]])
            if (lies_under(promoter->draft, *join, root))
                add_point(promoter, *join)->joins = true;
}

/* Ends the spans of the open blocks whose subtrees end by `position`. */
static void close_spans(Promoter *promoter, uint32_t position)
{
    IdVec *open = &promoter->ancestors;
    while (open->count) {
        uint32_t leave = draft_block(promoter->draft, vec_last(open))->leave;
        if (leave > position)
            break;
        open->count--;
        vec_push(&promoter->spans, (Span){leave, open->count ? vec_last(open) : 0});
    }
}

static void index_points(Promoter *promoter)
{
    ids_sort_unique(&promoter->points);
    promoter->spans.count = 0;
    vec_push(&promoter->spans, (Span){0});
    VEC_EACH(point, &promoter->points) {
        close_spans(promoter, *point);
        vec_push(&promoter->ancestors, promoter->preorder[*point]);
        vec_push(&promoter->spans, (Span){*point, promoter->preorder[*point]});
    }
    close_spans(promoter, UINT32_MAX);
}

static IrBlockId nearest_point(const Promoter *promoter, IrBlockId block)
{
    uint32_t position = draft_block(promoter->draft, block)->enter;
    uint32_t low = 0;
    uint32_t high = promoter->spans.count;
    while (high - low > 1) {
        uint32_t middle = low + ((high - low) / 2);
        if (promoter->spans.items[middle].start <= position)
            low = middle;
        else
            high = middle;
    }
    return promoter->spans.items[low].block;
}

/* ---- What the slot holds ---- */

static IrInst slot_inst(const Promoter *promoter, IrOp op)
{
    return (IrInst){
        .op = op,
        .class = promoter->slot.class,
        .bits = promoter->slot.bits,
        .detail = promoter->variable,
    };
}

static IrValue undefined(Promoter *promoter)
{
    IrInst inst = slot_inst(promoter, IR_UNDEF);
    inst.position = draft_inst(promoter->draft, promoter->slot.value)->position;
    return draft_leaf(promoter->draft, inst);
}

static IrValue phi_of(Promoter *promoter, IrBlockId block)
{
    BlockState *state = &promoter->states[block];
    if (!state->phi) {
        IrInst inst = slot_inst(promoter, IR_PHI);
        inst.block = block;
        state->phi = draft_add(promoter->draft, inst, NULL, 0);
        vec_push(&promoter->open_phis, state->phi);
    }
    return state->phi;
}

static IrValue value_after(Promoter *promoter, IrBlockId block)
{
    IrBlockId point = block ? nearest_point(promoter, block) : 0;
    if (!point)
        return undefined(promoter);
    IrValue set = promoter->states[point].last_set;
    return set ? set : phi_of(promoter, point);
}

static IrValue value_before(Promoter *promoter, IrBlockId block)
{
    const BlockState *state = &promoter->states[block];
    if (state->slot == promoter->slot.value && state->joins)
        return phi_of(promoter, block);
    return value_after(promoter, draft_block(promoter->draft, block)->dominator);
}

static void fill_phis(Promoter *promoter)
{
    Draft *draft = promoter->draft;
    while (promoter->open_phis.count) {
        IrValue phi = vec_pop(&promoter->open_phis);
        draft_size_phi(draft, phi);
        IrRange from = draft_block(draft, draft_inst(draft, phi)->block)->predecessors;
        for (uint32_t i = 0; i < from.count; i++) {
            IrValue value = value_after(promoter, draft->predecessors.items[from.first + i]);
            draft_operands(draft, phi)[i] = value;
        }
    }
}

/* ---- Rewriting ---- */

static void replace_load(Promoter *promoter, IrValue load, IrValue value)
{
    Draft *draft = promoter->draft;
    IrInst *inst = draft_inst(draft, load);
    if (inst->class == promoter->slot.class) {
        inst->op = IR_NOP;
        draft->insts.items[load].replacement = value;
    } else {
        inst->op = IR_BITCAST;
        draft_operands(draft, load)[0] = value;
    }
}

/* Returns what later loads read. */
static IrValue replace_store(Promoter *promoter, IrValue store)
{
    Draft *draft = promoter->draft;
    IrValue value = draft_operands(draft, store)[1];
    IrInst *inst = draft_inst(draft, store);
    inst->class = promoter->slot.class;
    inst->bits = promoter->slot.bits;
    inst->operands = (IrRange){inst->operands.first + 1, 1};
    IrInst assign = *inst;
    assign.op = IR_ASSIGN;
    assign.detail = promoter->variable;

    if (draft_inst(draft, value)->class != inst->class) {
        inst->op = IR_BITCAST;
        return promoter->variable ? draft_add_after(draft, store, assign, store) : store;
    }
    if (!promoter->variable) {
        inst->op = IR_NOP;
        return value;
    }
    *inst = assign;
    return store;
}

/* Settles all but the loads that read what another block left. */
static void rewrite_use(Promoter *promoter, IrValue user)
{
    IrInst *inst = draft_inst(promoter->draft, user);
    IrBlockId block = inst->block;
    const BlockState *state = &promoter->states[block];
    if (inst->op == IR_STORE) {
        add_point(promoter, block)->last_set = replace_store(promoter, user);
    } else if (inst->op != IR_LOAD) {
        bool begins = inst->op == IR_LIVE && promoter->slot.bits;
        inst->op = IR_NOP;
        if (begins)
            add_point(promoter, block)->last_set = undefined(promoter);
    } else if (state->slot == promoter->slot.value) {
        replace_load(promoter, user, state->last_set);
    } else {
        vec_push(&promoter->exposed_loads, user);
    }
}

static void promote(Promoter *promoter, const Slot *slot)
{
    Draft *draft = promoter->draft;
    promoter->slot = *slot;
    promoter->variable = draft_inst(draft, slot->value)->detail;
    promoter->points.count = promoter->exposed_loads.count = 0;
    draft_inst(draft, slot->value)->op = IR_NOP;
    for (uint32_t use = slot->first_use; use; use = promoter->uses.items[use].next)
        rewrite_use(promoter, promoter->uses.items[use].inst);
    if (!promoter->exposed_loads.count)
        return;
    add_joins(promoter);
    index_points(promoter);
    VEC_EACH(load, &promoter->exposed_loads)
        replace_load(promoter, *load, value_before(promoter, draft_inst(draft, *load)->block));
    fill_phis(promoter);
}

void ssa_promote(Draft *draft)
{
    Promoter promoter = {
        .draft = draft,
        .slot_of = g_new0(uint32_t, draft->insts.count),
        .frontiers = g_new0(IdVec, draft->blocks.count),
        .preorder = g_new0(IrBlockId, draft->blocks.count),
        .states = g_new0(BlockState, draft->blocks.count),
    };
    find_slots(&promoter);
    find_frontiers(&promoter);
    VEC_EACH(slot, &promoter.slots)
        if (!slot->pinned)
            promote(&promoter, slot);

    for (uint32_t i = 0; i < draft->blocks.count; i++)
        vec_free(&promoter.frontiers[i]);
    g_free(promoter.slot_of);
    g_free(promoter.frontiers);
    g_free(promoter.preorder);
    g_free(promoter.states);
    vec_free(&promoter.slots);
    vec_free(&promoter.uses);
    vec_free(&promoter.points);
    vec_free(&promoter.exposed_loads);
    vec_free(&promoter.open_phis);
    vec_free(&promoter.ancestors);
    vec_free(&promoter.spans);
}
