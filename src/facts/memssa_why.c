/* Finds a shortest chain from where an object's address is taken to a pointer that has it.
 *
 * The search goes backward through SSA values, calls and memory SSA, and only through values that
 * the facts allow to point to the object. Where no chain gets to the start, because it leaves for
 * a library or for unknown code, the base analysis supplies the first part. */
#include "facts/memssa_graph.h"

#include "ir/values.h"
#include "points/targets.h"

enum {
    MOST_STEPS = 2000000,
    OPERAND_WORK = 4, /* In steps. */
};

typedef struct {
    IrValue inst;
    uint32_t next;       /* The link that this one hands the address to; zero for the last. */
    uint32_t call;       /* The link of the call whose result this is on the way to, if any. */
    bool passes;         /* It only hands on an operand, so the search does not go on from it. */
    uint64_t skip, size; /* The part of a copy that matters, if that is known. */
} Link;

typedef struct {
    Memssa *ssa;
    const IrProgram *program;
    ObjectId object;
    VEC(Link) links; /* From one. */
    Map seen;
    uint32_t start, border; /* Where the address is taken; where the search first lost it. */
    IrSymbolId initializer;
    uint64_t steps;
} Search;

static bool has_object(const Search *search, const TargetSet *set)
{
    if (!search->object)
        return set->unknown;
    return target_set_find(set, search->object).count ||
           (set->unknown && facts_object(search->ssa->facts, search->object)->escaped);
}

static void add_link(Search *search, Link link)
{
    uint32_t apart = link.size ? (uint32_t)link.skip + 1 : search->links.items[link.call].inst;
    if (map_get(&search->seen, map_key(link.inst, apart)))
        return;
    map_put(&search->seen, map_key(link.inst, apart), 1);
    vec_push(&search->links, link);
}

/* Branches may have narrowed an operand since it was computed. */
static const TargetSet *targets_at(Memssa *ssa, IrValue inst, uint32_t operand)
{
    const IrInst *user = ir_inst(ssa->program, inst);
    if (!ssa->carried)
        ssa->carried = g_new0(const TargetSet *, ssa->program->operands.count);
    const TargetSet **known = &ssa->carried[user->operands.first + operand];
    if (!*known && user->op != IR_PHI)
        *known = facts_value(ssa->facts, (Point){.inst = inst}, operand).targets;
    if (!*known)
        *known = facts_targets(ssa->facts,
                               ir_strip(ssa->program, ir_operand(ssa->program, user, operand)));
    return *known;
}

/* The search gets to an assignment only by way of a use that has the object. */
static bool carries(const Search *search, IrValue inst, uint32_t operand)
{
    return ir_inst(search->program, inst)->op == IR_ASSIGN ||
           has_object(search, targets_at(search->ssa, inst, operand));
}

/* Goes on to an operand of `inst`, which becomes a link itself unless it is `next` already. */
static void add_operand(Search *search, uint32_t next, IrValue inst, uint32_t operand,
                        uint32_t call)
{
    search->ssa->why_work += OPERAND_WORK;
    const IrInst *user = ir_inst(search->program, inst);
    if (operand >= user->operands.count || !carries(search, inst, operand))
        return;
    if (search->links.items[next].inst != inst || user->op == IR_CALL) {
        vec_push(&search->links, (Link){inst, next, .passes = true});
        next = search->links.count - 1;
    }
    add_link(search, (Link){ir_operand(search->program, user, operand), next, .call = call});
}

static void note_border(Search *search, uint32_t at)
{
    if (!search->border && ir_inst(search->program, search->links.items[at].inst)->op != IR_COPY)
        search->border = at;
}

/* ---- Memory ---- */

static const GArray *writers_of(Search *search, Link link)
{
    uint64_t words[] = {link.inst, link.skip, link.size};
    g_autoptr(GBytes) key = g_bytes_new(words, sizeof words);
    GArray *writers = g_hash_table_lookup(search->ssa->writers, key);
    if (writers)
        return writers;
    Clobbers clobbers = memssa_clobbers(
        search->ssa, (MemoryQuestion){link.inst, true, .skip = link.skip, .size = link.size});
    writers = g_array_new(false, false, sizeof(MemoryId));
    g_array_append_vals(writers, clobbers.found.items, clobbers.found.count);
    g_hash_table_insert(search->ssa->writers, g_bytes_ref(key), writers);
    vec_free(&clobbers.found);
    search->steps += clobbers.steps;
    return writers;
}

static bool starts_with_object(const Search *search, Target target, uint64_t size)
{
    const Object *holder = facts_object(search->ssa->facts, target.object);
    const Object *held = facts_object(search->ssa->facts, search->object);
    if (holder->kind != OBJECT_GLOBAL || held->kind > OBJECT_FUNCTION || !held->symbol)
        return false;
    IR_EACH(at, ir_symbol(search->program, holder->symbol)->relocations) {
        IrRelocation word = search->program->relocations.items[at];
        if (word.target == held->symbol &&
            memssa_ranges_meet(target, size, target_at(0, (int64_t)word.offset), word.size))
            return true;
    }
    return false;
}

static Target part_of(Target target, Link link)
{
    return link.size && !target.stride ? target_at(target.object, target.low + (int64_t)link.skip)
                                       : target;
}

static void look_at_initializers(Search *search, uint32_t at, Bytes read)
{
    Link link = search->links.items[at];
    for (uint32_t i = 0; search->object && i < read.targets->count && !search->start; i++) {
        Target target = part_of(target_set_at(read.targets, i), link);
        if (starts_with_object(search, target,
                               link.size && !target.stride ? link.size : read.size)) {
            search->start = at;
            search->initializer = facts_object(search->ssa->facts, target.object)->symbol;
        }
    }
}

static void add_copy(Search *search, uint32_t at, Bytes read, IrValue copy)
{
    Link reader = search->links.items[at];
    const Target *from = memssa_exact(read.targets);
    const Target *to = memssa_exact(memssa_node(search->ssa, copy)->writes.targets);
    Link link = {copy, .next = at};
    if (from && to && from->object == to->object && part_of(*from, reader).low >= to->low) {
        link.skip = (uint64_t)(part_of(*from, reader).low - to->low);
        link.size = reader.size ? reader.size : read.size;
    }
    add_link(search, link);
}

static void through_memory(Search *search, uint32_t at)
{
    Link link = search->links.items[at];
    const MemoryNode *reader = memssa_node(search->ssa, link.inst);
    if (!reader || !reader->reads.targets)
        return;
    if (!search->object && reader->reads.targets->unknown) {
        /* What comes out of unknown memory is unknown for the reason that its address is. */
        add_operand(search, at, link.inst, ir_inst(search->program, link.inst)->op == IR_COPY, 0);
        return;
    }
    const GArray *writers = writers_of(search, link);
    search->steps += (uint64_t)writers->len;
    for (guint i = 0; i < writers->len; i++) {
        MemoryId id = g_array_index(writers, MemoryId, i);
        const MemoryNode *writer = memssa_node(search->ssa, id);
        if (writer->kind == MEMORY_ENTRY)
            look_at_initializers(search, at, reader->reads);
        const IrInst *inst = ir_inst(search->program, writer->kind == MEMORY_ENTRY ? 0 : id);
        if (inst->op == IR_COPY)
            add_copy(search, at, reader->reads, id);
        else if (inst->op == IR_STORE || inst->op == IR_EXCHANGE || inst->op == IR_CAS)
            add_operand(search, at, id, inst->operands.count - 1, 0);
        else if (writer->opaque || inst->op == IR_VA_START)
            note_border(search, at);
    }
}

/* ---- Values ---- */

static void through_parameter(Search *search, uint32_t at)
{
    Link link = search->links.items[at];
    Link call = search->links.items[link.call];
    uint32_t operand = (uint32_t)ir_inst(search->program, link.inst)->number + 1;
    IrFunctionId function = ir_function_of(search->program, link.inst);
    if (link.call) {
        add_operand(search, at, call.inst, operand, call.call);
        return;
    }
    const IdVec *calls = memssa_calls_of(search->ssa, function);
    VEC_EACH(site, calls)
        add_operand(search, at, *site, operand, 0);
    if (facts_is_entry(search->ssa->facts, function) ||
        facts_calling(search->ssa->facts, function).open)
        note_border(search, at);
}

static void through_call(Search *search, uint32_t at)
{
    const IrProgram *program = search->program;
    Link link = search->links.items[at];
    const MemoryNode *call = memssa_node(search->ssa, link.inst);
    if (!call)
        return;
    VEC_EACH(callee, &call->callees) {
        IR_EACH(block, ir_function(program, *callee)->blocks) {
            IrRange insts = ir_block(program, block)->insts;
            IrValue last = insts.first + insts.count - 1;
            if (ir_inst(program, last)->op == IR_RETURN)
                add_operand(search, at, last, 0, at);
        }
    }
    if (!call->opaque)
        return;
    note_border(search, at);
    /* As strchr does, it may hand back an argument. */
    for (uint32_t i = 1; search->object && i < ir_inst(program, link.inst)->operands.count; i++)
        add_operand(search, at, link.inst, i, link.call);
}

static bool may_take(Search *search, IrValue value, uint32_t operand)
{
    const IrProgram *program = search->program;
    const IrInst *inst = ir_inst(program, value);
    if (inst->op != IR_PHI)
        return true;
    IrBlockId from =
        program->edges.items[ir_block(program, inst->block)->predecessors.first + operand];
    return memssa_edge_is_live(search->ssa, from, inst->block);
}

static bool takes_address(const Search *search, IrValue value)
{
    const Object *object = facts_object(search->ssa->facts, search->object);
    const IrInst *inst = ir_inst(search->program, value);
    if (!search->object)
        return false;
    return inst->op == IR_ADDRESS
               ? object->kind <= OBJECT_FUNCTION && inst->detail == object->symbol
               : value == object->site;
}

static void expand(Search *search, uint32_t at)
{
    Link link = search->links.items[at];
    const IrInst *inst = ir_inst(search->program, link.inst);
    if (takes_address(search, link.inst)) {
        search->start = at;
    } else if (inst->op == IR_PARAM) {
        through_parameter(search, at);
    } else if (inst->op == IR_CALL) {
        through_call(search, at);
    } else if (inst->op == IR_LOAD || inst->op == IR_COPY || inst->op == IR_EXCHANGE ||
               inst->op == IR_CAS) {
        through_memory(search, at);
    } else if (inst->op == IR_VA_ARG || inst->op == IR_ASM) {
        note_border(search, at);
    } else {
        for (uint32_t i = inst->op == IR_SELECT; i < inst->operands.count; i++)
            if (may_take(search, link.inst, i))
                add_operand(search, at, link.inst, i, link.call);
    }
}

static GArray *first_steps(const Search *search, IrValue value)
{
    if (!search->start)
        return facts_why(search->ssa->facts,
                         search->border ? search->links.items[search->border].inst : value,
                         search->object);
    GArray *steps = g_array_new(false, false, sizeof(WhyStep));
    WhyStep step = {.initializer = search->initializer};
    return search->initializer ? g_array_append_val(steps, step) : steps;
}

/* "Unknown" has no address to take; it comes in at a border. */
static bool is_over(const Search *search)
{
    return search->start || (search->border && !search->object) || search->steps > MOST_STEPS;
}

GArray *memssa_why(Memssa *ssa, IrValue inst, uint32_t operand, ObjectId object)
{
    IrValue value = ir_operand(ssa->program, ir_inst(ssa->program, inst), operand);
    Search search = {ssa, ssa->program, .object = object};
    vec_push(&search.links, (Link){0});
    add_link(&search, (Link){.inst = value});
    for (uint32_t at = 1; at < search.links.count && !is_over(&search); at++)
        if (!search.links.items[at].passes)
            expand(&search, at);
    GArray *steps = first_steps(&search, value);
    for (uint32_t at = search.start ? search.start : search.border; at;) {
        WhyStep step = {.inst = search.links.items[at].inst};
        IrOp op = ir_inst(ssa->program, step.inst)->op;
        if (op != IR_PHI && op != IR_SLOT && op != IR_ADDRESS)
            g_array_append_val(steps, step);
        at = search.links.items[at].next;
    }
    /* The base analysis's own search may cross the whole program. */
    ssa->why_work +=
        search.steps + search.links.count + (search.start ? 0 : ssa->program->insts.count / 16);
    vec_free(&search.links);
    map_free(&search.seen);
    return steps;
}

uint64_t memssa_why_work(const Memssa *ssa)
{
    return ssa->why_work;
}
