/* Collects the instructions of one function, and lays them out in the program's arrays. */
#include "ir/build.h"

void draft_start(Draft *draft, IrProgram *program)
{
    draft->program = program;
    draft->insts.count = draft->blocks.count = 0;
    draft->operands.count = draft->edges.count = 0;
    draft->leaves = (DraftList){0};
    map_free(&draft->known_leaves);
    vec_push(&draft->insts, (DraftInst){0});
    vec_push(&draft->blocks, (DraftBlock){0});
    vec_push(&draft->operands, 0);
}

void draft_free(Draft *draft)
{
    vec_free(&draft->insts);
    vec_free(&draft->blocks);
    vec_free(&draft->operands);
    vec_free(&draft->edges);
    vec_free(&draft->predecessors);
    vec_free(&draft->order);
    map_free(&draft->known_leaves);
}

IrBlockId draft_add_block(Draft *draft, uint32_t origin)
{
    vec_push(&draft->blocks, (DraftBlock){.origin = origin});
    return draft->blocks.count - 1;
}

static IrValue new_inst(Draft *draft, IrInst inst, const IrValue *operands, uint32_t count)
{
    inst.operands = (IrRange){draft->operands.count, count};
    for (uint32_t i = 0; i < count; i++)
        vec_push(&draft->operands, operands[i]);
    vec_push(&draft->insts, (DraftInst){.inst = inst});
    return draft->insts.count - 1;
}

static void append(Draft *draft, DraftList *list, IrValue value)
{
    if (list->last)
        draft->insts.items[list->last].next = value;
    else
        list->first = value;
    list->last = value;
}

IrValue draft_add(Draft *draft, IrInst inst, const IrValue *operands, uint32_t count)
{
    IrValue value = new_inst(draft, inst, operands, count);
    DraftBlock *block = draft_block(draft, inst.block);
    if (inst.op >= IR_JUMP)
        block->terminator = value;
    else
        append(draft, inst.op == IR_PHI ? &block->phis : &block->body, value);
    return value;
}

IrValue draft_add_after(Draft *draft, IrValue previous, IrInst inst, IrValue operand)
{
    IrValue value = new_inst(draft, inst, &operand, 1);
    draft->insts.items[value].next = draft_next(draft, previous);
    draft->insts.items[previous].next = value;
    DraftList *body = &draft_block(draft, inst.block)->body;
    if (body->last == previous)
        body->last = value;
    return value;
}

static bool same_leaf(const IrInst *a, const IrInst *b)
{
    return a->op == b->op && a->class == b->class && a->bits == b->bits && a->detail == b->detail &&
           a->number == b->number;
}

IrValue draft_leaf(Draft *draft, IrInst leaf)
{
    uint64_t key =
        hash_mix(hash_mix(0, map_key(leaf.op << 8 | leaf.class, leaf.bits)), leaf.detail);
    key = hash_mix(key, (uint64_t)leaf.number);
    IrValue value = map_get(&draft->known_leaves, key);
    if (value && leaf.op != IR_ANY && same_leaf(draft_inst(draft, value), &leaf))
        return value;
    leaf.block = DRAFT_ENTRY;
    value = new_inst(draft, leaf, NULL, 0);
    append(draft, &draft->leaves, value);
    map_put(&draft->known_leaves, key, value);
    return value;
}

void draft_size_phi(Draft *draft, IrValue phi)
{
    IrInst *inst = draft_inst(draft, phi);
    uint32_t count = draft_block(draft, inst->block)->predecessors.count;
    inst->operands = (IrRange){draft->operands.count, count};
    for (uint32_t i = 0; i < count; i++)
        vec_push(&draft->operands, 0);
}

/* ---- Finishing ---- */

/* Follows replacements, and shortens their chain for the next use. */
static IrValue resolve(Draft *draft, IrValue value)
{
    DraftInst *insts = draft->insts.items;
    IrValue end = value;
    while (insts[end].replacement)
        end = insts[end].replacement;
    while (value != end) {
        IrValue next = insts[value].replacement;
        insts[value].replacement = end;
        value = next;
    }
    return end;
}

typedef struct {
    Draft *draft;
    IdVec values;   /* What is kept, apart from leaves, in its final order. */
    IrValue *final; /* The program's ID for each value; before numbering, whether it is used. */
    IrBlockId block_base;
} Layout;

static void keep_list(Layout *layout, IrValue first)
{
    Draft *draft = layout->draft;
    for (IrValue value = first; value; value = draft_next(draft, value)) {
        const IrInst *inst = draft_inst(draft, value);
        if (inst->op == IR_NOP)
            continue;
        vec_push(&layout->values, value);
        IR_EACH(at, inst->operands) {
            IrValue operand = resolve(draft, draft->operands.items[at]);
            draft->operands.items[at] = operand;
            layout->final[operand] = true;
        }
    }
}

static bool places_phis(const IrInst *inst)
{
    return inst->op != IR_NOP && inst->op != IR_MARK && inst->position.line;
}

/* Phis have no place of their own in the source. */
static void position_phis(Draft *draft, const DraftBlock *block)
{
    if (!block->phis.first)
        return;
    IrValue first = block->body.first;
    while (first && !places_phis(draft_inst(draft, first)))
        first = draft_next(draft, first);
    const IrInst *model = draft_inst(draft, first ? first : block->terminator);
    for (IrValue phi = block->phis.first; phi; phi = draft_next(draft, phi)) {
        IrInst *inst = draft_inst(draft, phi);
        if (!inst->position.line) {
            inst->position = model->position;
            inst->scope = model->scope;
        }
    }
}

static IrBlockId final_block(const Layout *layout, IrBlockId block)
{
    return block ? layout->block_base + draft_block(layout->draft, block)->rank : 0;
}

static IrRange write_edges(const Layout *layout, const IdVec *edges, IrRange range)
{
    IrProgram *program = layout->draft->program;
    IrRange written = {program->edges.count, range.count};
    IR_EACH(at, range)
        vec_push(&program->edges, final_block(layout, edges->items[at]));
    return written;
}

static void write_block(const Layout *layout, const DraftBlock *block)
{
    const Draft *draft = layout->draft;
    IrBlock written = {
        .function = draft->program->functions.count,
        .dominator = final_block(layout, block->dominator),
        .origin = block->origin,
    };
    written.successors = write_edges(layout, &draft->edges, block->successors);
    written.predecessors = write_edges(layout, &draft->predecessors, block->predecessors);
    vec_push(&draft->program->blocks, written);
}

static void write_inst(const Layout *layout, IrValue value)
{
    const Draft *draft = layout->draft;
    IrProgram *program = draft->program;
    IrInst inst = *draft_inst(draft, value);
    uint32_t first_operand = program->operands.count;
    IR_EACH(at, inst.operands)
        vec_push(&program->operands, layout->final[draft->operands.items[at]]);
    inst.operands.first = inst.operands.count ? first_operand : 0;
    inst.block = final_block(layout, inst.block);

    IrRange *insts = &program->blocks.items[inst.block].insts;
    if (insts->count++ == 0)
        insts->first = program->insts.count;
    if (inst.op == IR_SLOT && inst.detail)
        program->variables.items[inst.detail].slot = program->insts.count;
    vec_push(&program->insts, inst);
}

IrFunctionId draft_finish(Draft *draft, IrFunction function)
{
    IrProgram *program = draft->program;
    Layout layout = {
        .draft = draft,
        .final = g_new0(IrValue, draft->insts.count),
        .block_base = program->blocks.count - 1,
    };
    function.blocks = (IrRange){program->blocks.count, draft->order.count};
    function.insts.first = program->insts.count;

    vec_reserve(&layout.values, draft->insts.count);
    VEC_EACH(id, &draft->order) {
        const DraftBlock *block = draft_block(draft, *id);
        position_phis(draft, block);
        keep_list(&layout, block->phis.first);
        keep_list(&layout, block->body.first);
        keep_list(&layout, block->terminator);
        write_block(&layout, block);
    }
    for (IrValue leaf = draft->leaves.first; leaf; leaf = draft_next(draft, leaf)) {
        if (layout.final[leaf] || draft_inst(draft, leaf)->op == IR_PARAM) {
            layout.final[leaf] = program->insts.count;
            write_inst(&layout, leaf);
        }
    }
    for (uint32_t i = 0; i < layout.values.count; i++)
        layout.final[layout.values.items[i]] = program->insts.count + i;
    VEC_EACH(value, &layout.values)
        write_inst(&layout, *value);

    function.insts.count = program->insts.count - function.insts.first;
    vec_push(&program->functions, function);
    vec_free(&layout.values);
    g_free(layout.final);
    return program->functions.count - 1;
}
