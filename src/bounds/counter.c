/* Each assignment to a variable is an instruction, so variables and cells are treated alike: a
 * counter is its writes, and a value read from it is current until the next of them. */
#include "bounds/counter.h"

#include "ir/values.h"

enum {
    MOST_COUNTERS = 8,
    MOST_SOURCES = 200, /* Values that are searched for counters. */
    EXPRESSION_DEPTH = 10
};

/* Whether two invariant values are equal because they are computed alike. */
static bool are_alike(const IrProgram *program, const Rounds *rounds, IrValue a, IrValue b,
                      int depth)
{
    a = ir_strip(program, a);
    b = ir_strip(program, b);
    const IrInst *x = ir_inst(program, a);
    const IrInst *y = ir_inst(program, b);
    bool repeats = (code_only_computes(x) && x->op != IR_OPAQUE) || x->op == IR_CONST ||
                   x->op == IR_ADDRESS ||
                   (x->op == IR_LOAD && rounds_hold(rounds, a) && rounds_hold(rounds, b));
    if (a == b || !depth || !repeats || x->op != y->op || x->number != y->number ||
        x->detail != y->detail || x->bits != y->bits)
        return a == b;
    for (uint32_t i = 0; i < x->operands.count; i++)
        if (!are_alike(program, rounds, code_operand(program, a, i), code_operand(program, b, i),
                       depth - 1))
            return false;
    return true;
}

IrValue counter_written(const IrProgram *program, IrValue write)
{
    return code_operand(program, write, ir_inst(program, write)->op == IR_STORE);
}

static bool accesses_cell(const Rounds *rounds, const LoopCounter *counter, IrValue access)
{
    const IrProgram *program = rounds->program;
    const IrInst *inst = ir_inst(program, access);
    IrValue value = inst->op == IR_STORE ? counter_written(program, access) : access;
    return (inst->op == IR_LOAD || inst->op == IR_STORE) && !(inst->flags & IR_PARTIAL) &&
           ir_inst(program, value)->bits == counter->bits &&
           are_alike(program, rounds, code_operand(program, access, 0),
                     code_operand(program, counter->origin, 0), EXPRESSION_DEPTH) &&
           rounds_is_invariant(rounds, code_operand(program, access, 0));
}

bool counter_is_read_by(const Rounds *rounds, const LoopCounter *counter, IrValue value)
{
    const IrInst *origin = ir_inst(rounds->program, counter->origin);
    const IrInst *inst = ir_inst(rounds->program, value);
    if (!rounds_hold(rounds, value))
        return false;
    if (origin->op == IR_LOAD)
        return inst->op == IR_LOAD && accesses_cell(rounds, counter, value);
    return (inst->op == IR_PHI || inst->op == IR_ASSIGN) && inst->detail == origin->detail;
}

/* ---- Finding counters ---- */

static bool find_stores(const Rounds *rounds, LoopCounter *counter)
{
    if (!accesses_cell(rounds, counter, counter->origin))
        return false;
    VEC_EACH(writer, &rounds->writers) {
        if (!memssa_may_change(rounds->memssa, *writer, counter->origin))
            continue;
        if (!accesses_cell(rounds, counter, *writer))
            return false;
        vec_push(&counter->writes, *writer);
    }
    return counter->writes.count && !memssa_is_unstable(rounds->memssa, counter->origin);
}

/* Fails if the variable may get a value otherwise, as by entering its scope anew. */
static bool find_assignments(const Rounds *rounds, LoopCounter *counter)
{
    const IrProgram *program = rounds->program;
    VEC_EACH(block, &rounds->blocks)
        IR_EACH(value, ir_block(program, *block)->insts) {
            if (!counter_is_read_by(rounds, counter, value))
                continue;
            if (ir_inst(program, value)->op == IR_ASSIGN) {
                vec_push(&counter->writes, value);
                continue;
            }
            IrRange before = ir_block(program, *block)->predecessors;
            for (uint32_t i = 0; i < before.count; i++)
                if (program->edges.items[before.first + i] >= rounds->head &&
                    !counter_is_read_by(rounds, counter, code_operand(program, value, i)))
                    return false;
        }
    return true;
}

static void try_counter(const Rounds *rounds, IrValue value, LoopCounters *found)
{
    const IrInst *inst = ir_inst(rounds->program, value);
    bool variable = inst->op == IR_PHI && inst->block == rounds->head && inst->detail;
    if ((!variable && inst->op != IR_LOAD) || inst->bits > 64 ||
        (inst->class != IR_INT && inst->class != IR_POINTER))
        return;
    VEC_EACH(known, found)
        if (counter_is_read_by(rounds, known, value))
            return;
    LoopCounter counter = {value, inst->bits, .pointer = inst->class == IR_POINTER};
    if (variable ? find_assignments(rounds, &counter) : find_stores(rounds, &counter))
        vec_push(found, counter);
    else
        vec_free(&counter.writes);
}

LoopCounters counters_find(const Rounds *rounds)
{
    const IrProgram *program = rounds->program;
    IdVec sources = {0};
    VEC_EACH(test, &rounds->tests)
        vec_push(&sources, test->stays.compare);
    VEC_EACH(test, &rounds->flags)
        vec_push(&sources, test->stays.truth);
    VEC_EACH(block, &rounds->blocks)
        if (nest_is_left_from(rounds->nest, rounds->head, *block))
            vec_push(&sources, code_terminator(program, *block));
    LoopCounters found = {0};
    Map seen = {0};
    for (uint32_t i = 0; i < MIN(sources.count, MOST_SOURCES) && found.count < MOST_COUNTERS; i++) {
        IrValue value = sources.items[i];
        if (map_get(&seen, value) || !rounds_hold(rounds, value))
            continue;
        map_put(&seen, value, 1);
        try_counter(rounds, value, &found);
        IR_EACH(at, ir_inst(program, value)->operands)
            vec_push(&sources, program->operands.items[at]);
    }
    IR_EACH(value, ir_block(program, rounds->head)->insts)
        if (ir_inst(program, value)->op == IR_PHI && found.count < MOST_COUNTERS)
            try_counter(rounds, value, &found);
    map_free(&seen);
    vec_free(&sources);
    return found;
}

void counters_clear(LoopCounters *counters)
{
    VEC_EACH(counter, counters)
        vec_free(&counter->writes);
    vec_free(counters);
}

/* ---- Values in terms of a counter ---- */

/* Whether no write lies between the two within one round. Without `from`, since the head. */
static bool is_unwritten(const Rounds *rounds, const LoopCounter *counter, IrValue from, IrValue to)
{
    const IrProgram *program = rounds->program;
    Bitmap seen = {0};
    IdVec ends = {0};
    vec_push(&ends, to);
    bool clean = true;
    while (ends.count && clean) {
        IrValue end = vec_pop(&ends);
        IrBlockId id = ir_inst(program, end)->block;
        const IrBlock *block = ir_block(program, id);
        bool arrived = from >= block->insts.first && from < end;
        VEC_EACH(write, &counter->writes)
            clean &= *write >= end || *write < (arrived ? from + 1 : block->insts.first);
        if (arrived || id == rounds->head) {
            clean &= arrived || !from;
            continue;
        }
        IR_EACH(edge, block->predecessors) {
            IrBlockId before = program->edges.items[edge];
            if (!bitmap_has(&seen, before - rounds->head))
                vec_push(&ends, code_terminator(program, before));
            bitmap_add(&seen, before - rounds->head);
        }
    }
    vec_free(&seen);
    vec_free(&ends);
    return clean;
}

typedef struct {
    const Rounds *rounds;
    const LoopCounter *counter;
    IrValue now; /* Zero for the head. */
} Asker;

static bool is_current(const Asker *asker, IrValue value)
{
    const LoopCounter *counter = asker->counter;
    if (!counter_is_read_by(asker->rounds, counter, value))
        return false;
    if (asker->now)
        return is_unwritten(asker->rounds, counter, value, asker->now);
    return ir_inst(asker->rounds->program, value)->op == IR_LOAD
               ? is_unwritten(asker->rounds, counter, 0, value)
               : value == counter->origin;
}

/* What an instruction adds to its operand `moved`. */
static Number added_by(const Asker *asker, IrValue value, uint32_t moved)
{
    const IrInst *inst = ir_inst(asker->rounds->program, value);
    uint32_t bits = asker->counter->bits;
    Number factor = number_of(bits, inst->op == IR_SUB ? -1 : 1);
    if (inst->op == IR_OFFSET || inst->op == IR_INDEX)
        factor = number_of(bits, inst->number);
    if (inst->op == IR_OFFSET)
        return factor;
    Number other = rounds_number(asker->rounds, value, !moved);
    if (other.bits != bits)
        other = number_resize(&other, bits, true);
    return number_apply(NUMBER_MUL, &other, &factor);
}

static Shifted shift(const Asker *asker, IrValue user, uint32_t operand, int depth)
{
    IrValue value = code_operand(asker->rounds->program, user, operand);
    const IrInst *inst = ir_inst(asker->rounds->program, value);
    if (is_current(asker, value))
        return (Shifted){user, operand, number_of(asker->counter->bits, 0)};
    if (!depth || inst->bits < asker->counter->bits || inst->bits > 64 ||
        !rounds_hold(asker->rounds, value))
        return (Shifted){0};
    if (inst->op == IR_ASSIGN || inst->op == IR_EXPECT ||
        (inst->op >= IR_TRUNC && inst->op <= IR_SEXT))
        return shift(asker, value, 0, depth - 1);
    uint32_t ways = (inst->op >= IR_OFFSET && inst->op <= IR_SUB) + (inst->op == IR_ADD);
    for (uint32_t moved = 0; moved < ways; moved++) {
        Shifted found = shift(asker, value, moved, depth - 1);
        if (found.user) {
            Number more = added_by(asker, value, moved);
            found.step = number_apply(NUMBER_ADD, &found.step, &more);
            return found;
        }
    }
    return (Shifted){0};
}

Shifted counter_shift(const Rounds *rounds, const LoopCounter *counter, IrValue inst,
                      uint32_t operand, IrValue now)
{
    return shift(&(Asker){rounds, counter, now}, inst, operand, EXPRESSION_DEPTH);
}

Shifted counter_shift_from_head(const Rounds *rounds, const LoopCounter *counter, IrValue inst,
                                uint32_t operand)
{
    return counter_shift(rounds, counter, inst, operand, 0);
}

Shifted counter_step(const Rounds *rounds, const LoopCounter *counter, IrValue write)
{
    return counter_shift(rounds, counter, write, ir_inst(rounds->program, write)->op == IR_STORE,
                         write);
}

IrValue counter_only_write(const Rounds *rounds, const LoopCounter *counter)
{
    IrValue only = 0;
    VEC_EACH(write, &counter->writes) {
        if (!rounds_is_live(rounds, *write))
            continue;
        if (only)
            return 0;
        only = *write;
    }
    if (rounds->nest->blocks[ir_inst(rounds->program, only)->block].head != rounds->head)
        return 0;
    Bitmap visits = {0};
    rounds_add_visits(rounds, only, &visits);
    bool always = rounds_all_pass(rounds, &visits);
    vec_free(&visits);
    return always ? only : 0;
}
