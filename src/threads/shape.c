/* What the shape of the code says: which loops count, what runs only once, and which values
 * decide. Blocks are in reverse postorder, so each cycle lies between the ends of edges that lead
 * back. */
#include "threads/analysis.h"

#include "base/components.h"
#include "ir/values.h"

IrBlockId shape_latch(const Threads *threads, IrBlockId header)
{
    IrRange edges = ir_block(threads->program, header)->predecessors;
    IrBlockId last = edges.count ? threads->program->edges.items[edges.first + edges.count - 1] : 0;
    return last >= header ? last : 0;
}

/* ---- Counters ---- */

static IrValue without_extensions(const IrProgram *program, IrValue value)
{
    for (;;) {
        value = ir_strip(program, value);
        const IrInst *inst = ir_inst(program, value);
        if (inst->op != IR_SEXT && inst->op != IR_ZEXT)
            return value;
        value = ir_operand(program, inst, 0);
    }
}

static bool is_next(const IrProgram *program, IrValue value, IrValue phi)
{
    const IrInst *inst = ir_inst(program, ir_strip(program, value));
    int64_t step;
    return inst->op == IR_ADD && ir_strip(program, ir_operand(program, inst, 0)) == phi &&
           ir_constant(program, ir_operand(program, inst, 1), &step) && step == 1;
}

static bool counts(const Threads *threads, IrValue value, int64_t *first)
{
    const IrProgram *program = threads->program;
    const IrInst *phi = ir_inst(program, value);
    if (phi->op != IR_PHI || phi->class != IR_INT || phi->bits < 32)
        return false;
    const IrBlockId *from =
        program->edges.items + ir_block(program, phi->block)->predecessors.first;
    for (uint32_t i = 1; i < phi->operands.count; i++)
        if (from[i] < phi->block || !is_next(program, ir_operand(program, phi, i), value))
            return false;
    return phi->operands.count > 1 && ir_constant(program, ir_operand(program, phi, 0), first) &&
           *first >= 0;
}

static bool counts_from(const Threads *threads, IrValue value, IrBlockId header, int64_t first)
{
    int64_t start;
    return ir_inst(threads->program, value)->block == header && counts(threads, value, &start) &&
           start == first;
}

/* Where runs go on if the head's test holds. `&&` sends its failures to a second branch. */
static IrBlockId body_of(const IrProgram *program, IrBlockId header)
{
    IrBlockId failed = code_successor(program, header, 1);
    const IrInst *branch = ir_inst(program, code_terminator(program, failed));
    const IrInst *phi =
        ir_inst(program, branch->op == IR_BRANCH ? ir_operand(program, branch, 0) : 0);
    if (phi->op != IR_PHI || phi->block != failed)
        return code_successor(program, header, 0);
    uint32_t edge = ir_predecessor_index(program, ir_block(program, failed), header);
    int64_t given;
    bool fails_again = ir_constant(program, ir_operand(program, phi, edge), &given) && !given;
    return code_successor(program, fails_again ? failed : header, 0);
}

/* Whether every round that comes back to the head has passed its test. */
static bool guards_rounds(const IrProgram *program, IrBlockId header)
{
    IrBlockId body = body_of(program, header);
    IR_EACH(edge, ir_block(program, header)->predecessors) {
        IrBlockId block = program->edges.items[edge];
        if (block < header)
            continue;
        while (block > body)
            block = ir_block(program, block)->dominator;
        if (block != body)
            return false;
    }
    return ir_block(program, body)->predecessors.count == 1;
}

static void find_bound(const Threads *threads, IrBlockId header, Count *count)
{
    const IrProgram *program = threads->program;
    const IrInst *branch = ir_inst(program, code_terminator(program, header));
    IrValue value = branch->op == IR_BRANCH ? ir_strip(program, ir_operand(program, branch, 0)) : 0;
    const IrInst *test = ir_inst(program, value);
    if (test->op != IR_COMPARE || test->block != header || test->detail == IR_EQ ||
        test->detail == IR_NE)
        return;
    IrRelation relation = test->detail;
    bool greater =
        relation == IR_SGT || relation == IR_SGE || relation == IR_UGT || relation == IR_UGE;
    if (!counts_from(threads, without_extensions(program, ir_operand(program, test, greater)),
                     header, count->first) ||
        !guards_rounds(program, header))
        return;
    count->test = value;
    count->bound = !greater;
    count->inclusive =
        relation == IR_SLE || relation == IR_SGE || relation == IR_ULE || relation == IR_UGE;
}

Count shape_counter(const Threads *threads, IrValue value)
{
    Count count = {0};
    if (!counts(threads, value, &count.first))
        return count;
    IrBlockId header = ir_inst(threads->program, value)->block;
    count.phi = ir_block(threads->program, header)->insts.first;
    while (!counts_from(threads, count.phi, header, count.first))
        count.phi++;
    find_bound(threads, header, &count);
    return count;
}

bool shape_has_constant_bound(const Threads *threads, Count count)
{
    int64_t bound;
    return count.test &&
           ir_constant(threads->program, code_operand(threads->program, count.test, count.bound),
                       &bound);
}

static void find_loaded_bounds(Threads *threads)
{
    for (IrValue value = 1; value < threads->program->insts.count; value++) {
        Count count = shape_counter(threads, value);
        IrValue bound = count.test ? code_operand(threads->program, count.test, count.bound) : 0;
        bound = without_extensions(threads->program, bound);
        if (ir_inst(threads->program, bound)->op == IR_LOAD &&
            facts_reachable(threads->facts, bound))
            vec_push(&threads->bounds, place_of_operand(threads, (Point){.inst = bound}, 0, 1));
    }
    ids_sort_unique(&threads->bounds);
}

/* ---- What runs once ---- */

static const IdVec *successors_of(void *graph, uint32_t block)
{
    return (const IdVec *)graph + block;
}

static void mark_cycles(Threads *threads)
{
    const IrProgram *program = threads->program;
    g_autofree IdVec *graph = g_new0(IdVec, program->blocks.count);
    for (IrBlockId block = 1; block < program->blocks.count; block++) {
        IrRange edges = ir_block(program, block)->successors;
        graph[block] = (IdVec){program->edges.items + edges.first, edges.count, 0};
        if (shape_latch(threads, block))
            bitmap_add(&threads->repeated, block);
    }
    Components components = components_find(graph, program->blocks.count, successors_of);
    const uint32_t *starts = components.starts.items;
    for (uint32_t i = 0; i < components.count; i++)
        for (uint32_t at = starts[i]; starts[i + 1] - starts[i] > 1 && at < starts[i + 1]; at++)
            bitmap_add(&threads->repeated, components.members.items[at]);
    components_free(&components);
}

static bool is_repeated(const Threads *threads, IrValue inst)
{
    return bitmap_has(&threads->repeated, ir_inst(threads->program, inst)->block);
}

/* The one call that leads to the function; zero for main, and UINT32_MAX if there may be more. */
static IrValue only_caller(Threads *threads, IrFunctionId function)
{
    Calling calling = facts_calling(threads->facts, function);
    if (calling.open || calling.recursive)
        return UINT32_MAX;
    IR_EACH(value, ir_function(threads->program, function)->insts)
        if (ir_inst(threads->program, value)->flags & IR_RETURNS_TWICE)
            return UINT32_MAX;
    IrValue site = 0;
    VEC_EACH(context, facts_contexts(threads->facts, function)) {
        VEC_EACH(caller, facts_callers(threads->facts, *context)) {
            if (site && caller->site != site)
                return UINT32_MAX;
            site = caller->site;
        }
    }
    return site;
}

static void mark_repeated_functions(Threads *threads)
{
    const IrProgram *program = threads->program;
    g_autofree IrValue *callers = g_new0(IrValue, program->functions.count);
    for (IrFunctionId function = 1; function < program->functions.count; function++)
        callers[function] = only_caller(threads, function);
    for (bool changed = true; changed;) {
        changed = false;
        for (IrFunctionId function = 1; function < program->functions.count; function++) {
            IrValue site = callers[function];
            if (!site || (site != UINT32_MAX && !is_repeated(threads, site)))
                continue;
            IR_EACH(block, ir_function(program, function)->blocks)
                bitmap_add(&threads->repeated, block);
            callers[function] = 0;
            changed = true;
        }
    }
}

/* A wrapper that is called from several places repeats, but each of its objects names one. */
static bool is_made_once(const Threads *threads, const Object *object)
{
    IrValue site = object->site;
    for (uint32_t i = 0; i < object->via_count; i++) {
        if (bitmap_has(&threads->looping, ir_inst(threads->program, site)->block))
            return false;
        site = object->via[i];
    }
    return site && !is_repeated(threads, site);
}

bool shape_is_single(const Threads *threads, ObjectId id)
{
    const Object *object = facts_object(threads->facts, id);
    if (object->kind == OBJECT_GLOBAL)
        return !(ir_symbol(threads->program, object->symbol)->flags & IR_SYMBOL_THREAD_LOCAL);
    return (object->kind == OBJECT_STACK || object->kind == OBJECT_HEAP) &&
           is_made_once(threads, object);
}

/* ---- What decides ---- */

static void mark_deciding(Threads *threads)
{
    const IrProgram *program = threads->program;
    IdVec waiting = {0};
    for (IrValue value = 1; value < program->insts.count; value++) {
        IrOp op = ir_inst(program, value)->op;
        if (op == IR_BRANCH || op == IR_SWITCH || op == IR_RETURN)
            vec_push(&waiting, value);
    }
    while (waiting.count) {
        const IrInst *inst = ir_inst(program, vec_pop(&waiting));
        for (uint32_t i = 0; i < inst->operands.count; i++) {
            IrValue operand = ir_operand(program, inst, i);
            if (!bitmap_has(&threads->deciding, operand) && ir_inst(program, operand)->op < IR_LOAD)
                vec_push(&waiting, operand);
            bitmap_add(&threads->deciding, operand);
        }
    }
    vec_free(&waiting);
}

void shape_find(Threads *threads)
{
    mark_cycles(threads);
    VEC_EACH(word, &threads->repeated)
        vec_push(&threads->looping, *word);
    mark_repeated_functions(threads);
    mark_deciding(threads);
    find_loaded_bounds(threads);
}
