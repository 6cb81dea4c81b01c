/* Builds a function's graph: a phi at every block, of which those that merge nothing are dropped.
 */
#include "facts/memssa_graph.h"

Memssa *memssa_new(Facts *facts)
{
    const IrProgram *program = facts_program(facts);
    uint32_t count = program->insts.count + program->blocks.count;
    Memssa *ssa = g_new(Memssa, 1);
    *ssa = (Memssa){
        facts,
        program,
        .nodes = g_new0(MemoryNode *, count),
        .functions = g_new0(MemoryFunction, program->functions.count),
        .marks = g_new0(Mark, count),
        .writers = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                         (GDestroyNotify)g_array_unref),
    };
    vec_push(&ssa->traits, 0);
    for (IrFunctionId id = 1; id < program->functions.count; id++) {
        if (facts_calling(facts, id).first)
            ssa->main = id;
        if (facts_calling(facts, id).open)
            vec_push(&ssa->open, id);
        if (ir_symbol(program, ir_function(program, id)->symbol)->flags &
            (IR_SYMBOL_CONSTRUCTOR | IR_SYMBOL_RESOLVER))
            vec_push(&ssa->early, id);
    }
    return ssa;
}

void memssa_free(Memssa *ssa)
{
    for (IrFunctionId id = 1; id < ssa->program->functions.count; id++) {
        MemoryFunction *function = &ssa->functions[id];
        VEC_EACH(node, &function->nodes) {
            vec_free(&ssa->nodes[*node]->inputs);
            vec_free(&ssa->nodes[*node]->callees);
        }
        vec_free(&function->nodes);
        vec_free(&function->exits);
        vec_free(&function->calls);
    }
    g_hash_table_unref(ssa->writers);
    vec_free(&ssa->traits);
    map_free(&ssa->meetings);
    vec_free(&ssa->open);
    vec_free(&ssa->early);
    arena_free(&ssa->arena);
    g_free(ssa->marks);
    g_free((void *)ssa->carried);
    g_free(ssa->functions);
    g_free((void *)ssa->nodes);
    g_free(ssa);
}

/* ---- Edges ---- */

static IrValue terminator_of(const IrProgram *program, IrBlockId block)
{
    IrRange insts = ir_block(program, block)->insts;
    return insts.first + insts.count - 1;
}

static bool is_reached(const Memssa *ssa, IrBlockId block)
{
    return facts_reachable(ssa->facts, ir_block(ssa->program, block)->insts.first);
}

static bool may_unwind(const IrProgram *program, IrBlockId block)
{
    return ir_inst(program, terminator_of(program, block))->op == IR_JUMP &&
           ir_block(program, block)->successors.count > 1;
}

static bool may_choose(const IrProgram *program, const IrInst *last, const Number *value,
                       uint32_t successor)
{
    int64_t constant = 0;
    bool is_constant = number_constant(value, &constant);
    if (last->op == IR_BRANCH)
        return !is_constant || (constant != 0) == !successor;
    bool matched = false;
    for (int64_t i = 0; i < last->number; i++) {
        IrCase choice = program->cases.items[last->detail + i];
        if (!number_has(value, choice.value))
            continue;
        if (choice.successor == successor)
            return true;
        matched = true;
    }
    return !successor && !(is_constant && matched);
}

bool memssa_edge_is_live(Memssa *ssa, IrBlockId from, IrBlockId to)
{
    const IrProgram *program = ssa->program;
    IrValue last = terminator_of(program, from);
    if (!is_reached(ssa, to) || !is_reached(ssa, from))
        return false;
    if (ir_inst(program, last)->op == IR_JUMP)
        return may_unwind(program, from) || facts_reachable(ssa->facts, last);
    Fact choice = facts_value(ssa->facts, (Point){.inst = last}, 0);
    uint32_t successor = 0;
    while (program->edges.items[ir_block(program, from)->successors.first + successor] != to)
        successor++;
    return choice.exists && (!choice.has_number || may_choose(program, ir_inst(program, last),
                                                              &choice.number, successor));
}

/* ---- What instructions do ---- */

static Bytes bytes_of(const TargetSet *targets, uint64_t size)
{
    return (Bytes){targets->count || targets->unknown ? targets : NULL, size};
}

static uint64_t size_of(const Memssa *ssa, IrValue value, const IrInst *inst)
{
    if (inst->op == IR_COPY || inst->op == IR_FILL) {
        Fact size = facts_value(ssa->facts, (Point){.inst = value}, 2);
        int64_t bytes = 0;
        return size.has_number && number_constant(&size.number, &bytes) ? (uint64_t)MAX(bytes, 0)
                                                                        : 0;
    }
    if (inst->flags & IR_PARTIAL || inst->op == IR_VA_ARG)
        return 0;
    if (inst->op == IR_VA_START)
        return (uint64_t)inst->number;
    return ir_size(inst->op == IR_STORE ? ir_inst(ssa->program, ir_operand(ssa->program, inst, 1))
                                        : inst);
}

static void describe_access(const Memssa *ssa, IrValue value, MemoryNode *node)
{
    const IrInst *inst = ir_inst(ssa->program, value);
    Point point = {.inst = value};
    uint64_t size = size_of(ssa, value, inst);
    if (inst->op != IR_STORE && inst->op != IR_FILL && inst->op != IR_VA_START)
        node->reads = bytes_of(facts_accessed(ssa->facts, point, inst->op == IR_COPY, false), size);
    if (inst->op != IR_LOAD)
        node->writes = bytes_of(facts_accessed(ssa->facts, point, 0, true), size);
    node->certain = size && inst->op != IR_CAS;
}

static void find_callees(const Memssa *ssa, IrValue call, MemoryNode *node)
{
    const TargetSet *callees = facts_callees(ssa->facts, (Point){.inst = call});
    node->opaque = callees->unknown;
    for (uint32_t i = 0; i < callees->count; i++) {
        const Object *callee = facts_object(ssa->facts, target_set_at(callees, i).object);
        IrFunctionId body = ir_symbol(ssa->program, callee->symbol)->function;
        if (body)
            vec_push(&node->callees, body);
        node->opaque |= !body;
    }
}

static void describe_call(Memssa *ssa, IrValue value, MemoryNode *node)
{
    const IrInst *inst = ir_inst(ssa->program, value);
    const TargetSet *read = facts_call_uses(ssa->facts, value, false);
    if (memssa_traits(ssa, read) & HAS_WRITABLE) /* A format string alone makes no use. */
        node->reads = bytes_of(read, 0);
    node->writes = bytes_of(facts_call_uses(ssa->facts, value, true), 0);
    node->resumes = inst->flags & IR_RETURNS_TWICE;
    node->unwinds = may_unwind(ssa->program, inst->block);
    node->opaque = inst->op == IR_ASM;
    if (inst->op == IR_CALL)
        find_callees(ssa, value, node);
    node->calls_back = node->opaque && facts_may_call_back(ssa->facts, value);
}

static bool is_access(IrOp op)
{
    return op == IR_LOAD || op == IR_STORE || op == IR_COPY || op == IR_FILL || op == IR_EXCHANGE ||
           op == IR_CAS || op == IR_VA_START || op == IR_VA_ARG;
}

/* Every call gets a node, since its callee's entry leads there. */
static MemoryNode *node_for(Memssa *ssa, IrValue value)
{
    const IrInst *inst = ir_inst(ssa->program, value);
    bool calls = inst->op == IR_CALL || (inst->op == IR_ASM && !(inst->flags & IR_BLANK));
    if ((!calls && !is_access(inst->op)) || !facts_reachable(ssa->facts, value))
        return NULL;
    MemoryNode *node = ssa->nodes[value] = arena_new(&ssa->arena, MemoryNode, 1);
    *node = (MemoryNode){MEMORY_INSTRUCTION, .block = inst->block};
    if (calls)
        describe_call(ssa, value, node);
    else
        describe_access(ssa, value, node);
    return node;
}

/* ---- Versions ---- */

/* Returns the version at the block's end. */
static MemoryId add_block(Memssa *ssa, MemoryFunction *function, IrBlockId block)
{
    MemoryId version = memssa_block_start(ssa, block);
    ssa->nodes[version] = arena_new(&ssa->arena, MemoryNode, 1);
    *ssa->nodes[version] =
        (MemoryNode){function->nodes.count ? MEMORY_PHI : MEMORY_ENTRY, .block = block};
    vec_push(&function->nodes, version);
    IR_EACH(value, ir_block(ssa->program, block)->insts) {
        if (ir_inst(ssa->program, value)->op == IR_RETURN && facts_reachable(ssa->facts, value))
            vec_push(&function->exits, version);
        MemoryNode *node = node_for(ssa, value);
        if (!node)
            continue;
        vec_push(&node->inputs, version);
        vec_push(&function->nodes, value);
        if (node->writes.targets || node->resumes)
            version = value;
    }
    return version;
}

static bool is_idle(const MemoryNode *node)
{
    return node->kind == MEMORY_PHI && node->inputs.count == 1;
}

/* Replaces each phi of one input by that input. Returns whether anything changed. */
static bool forward(const Memssa *ssa, IdVec *versions, MemoryId self)
{
    bool changed = false;
    uint32_t kept = 0;
    VEC_EACH(version, versions) {
        MemoryId id = *version;
        while (id != self && is_idle(ssa->nodes[id]))
            id = ssa->nodes[id]->inputs.items[0];
        changed |= id != *version || id == self;
        if (id != self)
            versions->items[kept++] = id;
    }
    versions->count = kept;
    ids_sort_unique(versions);
    return changed;
}

static void drop_idle_phis(Memssa *ssa, MemoryFunction *function)
{
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH(id, &function->nodes)
            changed |= forward(ssa, &ssa->nodes[*id]->inputs, *id);
    }
    forward(ssa, &function->exits, 0);
    uint32_t kept = 0;
    VEC_EACH(id, &function->nodes) {
        if (is_idle(ssa->nodes[*id]))
            vec_free(&ssa->nodes[*id]->inputs);
        else
            function->nodes.items[kept++] = *id;
    }
    function->nodes.count = kept;
}

static void build(Memssa *ssa, MemoryFunction *function, IrRange blocks)
{
    const IrProgram *program = ssa->program;
    g_autofree MemoryId *ends = g_new0(MemoryId, blocks.count);
    IR_EACH(block, blocks)
        if (is_reached(ssa, block))
            ends[block - blocks.first] = add_block(ssa, function, block);
    IR_EACH(block, blocks) {
        MemoryNode *phi = ssa->nodes[memssa_block_start(ssa, block)];
        IR_EACH(edge, ir_block(program, block)->predecessors)
            if (memssa_edge_is_live(ssa, program->edges.items[edge], block))
                vec_push(&phi->inputs, ends[program->edges.items[edge] - blocks.first]);
        if (phi)
            ids_sort_unique(&phi->inputs);
    }
    drop_idle_phis(ssa, function);
}

const IdVec *memssa_function(Memssa *ssa, IrFunctionId id)
{
    MemoryFunction *function = &ssa->functions[id];
    if (!function->built)
        build(ssa, function, ir_function(ssa->program, id)->blocks);
    function->built = true;
    return &function->nodes;
}

const MemoryNode *memssa_node(Memssa *ssa, MemoryId id)
{
    if (!ssa->nodes[id] && id < ssa->program->insts.count)
        memssa_function(ssa, ir_function_of(ssa->program, id));
    return ssa->nodes[id];
}

const IdVec *memssa_calls_of(Memssa *ssa, IrFunctionId function)
{
    for (IrValue call = 1; !ssa->has_calls && call < ssa->program->insts.count; call++) {
        if (ir_inst(ssa->program, call)->op != IR_CALL || !facts_reachable(ssa->facts, call))
            continue;
        MemoryNode node = {0};
        find_callees(ssa, call, &node);
        VEC_EACH(callee, &node.callees)
            vec_push(&ssa->functions[*callee].calls, call);
        vec_free(&node.callees);
    }
    ssa->has_calls = true;
    return &ssa->functions[function].calls;
}
