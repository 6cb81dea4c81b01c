/* A *state* is what the givens are at the head. States and the rounds between them form a graph. */
#include "bounds/trials.h"

#include "base/interner.h"
#include "ir/values.h"

enum {
    MOST_STARTS = 1 << 16,
    WORK_FOR_PROOF = 1 << 21, /* In values that are computed and blocks that are run. */
    WORK_FOR_TRAP = 1 << 16,
    MOST_BLOCKS = 64,
    EXPRESSION_DEPTH = 24
};

typedef struct {
    int64_t numbers[MOST_GIVENS];
} State;

typedef struct {
    IdVec next;
    bool leaves;     /* A way from it leads out of the loop, or is not followed. */
    uint32_t rounds; /* The most that can follow. */
} Vertex;

typedef struct {
    const Rounds *rounds;
    const IrProgram *program;
    bool samples; /* A given may have too many starts to try them all. */
    Givens givens;
    LoopCounters counters;
    Map cells;                   /* From each load of a counter to its index, plus one. */
    Bitmap decided;              /* The blocks whose branches follow from the givens. */
    IrBlockId from[MOST_BLOCKS]; /* How the round at hand came to each. Both count from the head. */
    Interner states;
    uint32_t start_count; /* The first so many states are starts. */
    VEC(Vertex) vertices; /* By state. */
    uint32_t current;
    int64_t work;
    bool lost; /* Some round was not followed. */
} Trial;

/* ---- What is given ---- */

static Wide member_count(const Number *number)
{
    Wide count = 0;
    for (const Range *half = number->halves; half < number->halves + 2; half++)
        if (!range_is_empty(*half))
            count += (((Wide)half->high - half->low) / MAX(half->stride, 1)) + 1;
    return count;
}

static uint32_t place_of(const Givens *givens, IrValue value)
{
    uint32_t place = 0;
    while (place < givens->count && givens->items[place].value != value)
        place++;
    return place;
}

static bool add_given(Trial *trial, IrValue value, Number starts)
{
    uint32_t place = place_of(&trial->givens, value);
    if (place == MOST_GIVENS)
        return false;
    Given *given = &trial->givens.items[place];
    if (place == trial->givens.count) {
        *given = (Given){value, .starts = starts};
        trial->givens.count++;
    }
    given->starts = number_join(&given->starts, &starts);
    return trial->samples || member_count(&given->starts) <= MOST_STARTS;
}

static bool is_head_phi(const Trial *trial, IrValue value)
{
    const IrInst *inst = ir_inst(trial->program, value);
    return inst->op == IR_PHI && inst->block == trial->rounds->head;
}

static const LoopCounter *cell_of(const Trial *trial, IrValue load)
{
    uint32_t place = map_get(&trial->cells, load);
    return place ? &trial->counters.items[place - 1] : NULL;
}

/* Zero if the head does not load the cell, or stores to it first. */
static IrValue first_load(const Trial *trial, const LoopCounter *cell)
{
    IR_EACH(value, ir_block(trial->program, trial->rounds->head)->insts)
        if (cell_of(trial, value) == cell && value < cell->writes.items[0])
            return value;
    return 0;
}

static void find_cells(Trial *trial)
{
    const Rounds *rounds = trial->rounds;
    trial->counters = counters_find(rounds);
    VEC_EACH(block, &rounds->blocks)
        IR_EACH(value, ir_block(trial->program, *block)->insts)
            for (uint32_t i = 0; i < trial->counters.count; i++)
                if (ir_inst(trial->program, value)->op == IR_LOAD &&
                    counter_is_read_by(rounds, &trial->counters.items[i], value))
                    map_put(&trial->cells, value, i + 1);
}

static bool collect(Trial *trial, IrValue user, uint32_t operand, int depth);

static bool collect_cell(Trial *trial, const LoopCounter *cell, int depth)
{
    IrValue first = first_load(trial, cell);
    if (place_of(&trial->givens, first) < trial->givens.count)
        return true;
    bool follows = first && add_given(trial, first, rounds_start(trial->rounds, first));
    VEC_EACH(store, &cell->writes)
        follows =
            follows && (!rounds_is_live(trial->rounds, *store) || collect(trial, *store, 1, depth));
    return follows;
}

static bool can_compute(IrOp op)
{
    return (op >= IR_ASSIGN && op <= IR_EXPECT) || (op >= IR_ADD && op <= IR_COMPARE) ||
           (op >= IR_TRUNC && op <= IR_SEXT);
}

/* Whether an operand follows from givens, which this adds. A fixed one starts with what the facts
 * allow at any of its uses: a run in which it is something else gets to none of them. */
static bool collect(Trial *trial, IrValue user, uint32_t operand, int depth)
{
    const Rounds *rounds = trial->rounds;
    IrValue value = code_operand(trial->program, user, operand);
    const IrInst *inst = ir_inst(trial->program, value);
    if (inst->class != IR_INT || inst->bits > 64 || !depth || trial->work-- <= 0)
        return false;
    if (inst->op == IR_CONST)
        return true;
    if (!rounds_hold(rounds, value) || (inst->op == IR_LOAD && rounds_is_invariant(rounds, value)))
        return add_given(trial, value,
                         ir_inst(trial->program, user)->op == IR_PHI
                             ? rounds_number(rounds, value, FACT_RESULT)
                             : rounds_number(rounds, user, operand));
    if (cell_of(trial, value))
        return collect_cell(trial, cell_of(trial, value), depth - 1);
    bool varies = is_head_phi(trial, value);
    if (varies && place_of(&trial->givens, value) < trial->givens.count)
        return true;
    if (!can_compute(inst->op) || (varies && !add_given(trial, value, rounds_start(rounds, value))))
        return false;
    IrRange before = ir_block(trial->program, inst->block)->predecessors;
    for (uint32_t i = 0; i < inst->operands.count; i++) {
        bool taken =
            inst->op != IR_PHI ||
            rounds_is_live(rounds, code_terminator(trial->program,
                                                   trial->program->edges.items[before.first + i]));
        if (taken && !collect(trial, value, i, depth - 1))
            return false;
    }
    return true;
}

/* False if there is nothing to try, or if the loop holds another. */
static bool find_givens(Trial *trial)
{
    const Rounds *rounds = trial->rounds;
    bool exits = false;
    VEC_EACH(block, &rounds->blocks)
        if (rounds->nest->blocks[*block].head != rounds->head ||
            *block - rounds->head >= MOST_BLOCKS)
            return false;
    find_cells(trial);
    VEC_EACH(block, &rounds->blocks) {
        IrValue last = code_terminator(trial->program, *block);
        IrOp op = ir_inst(trial->program, last)->op;
        Givens before = trial->givens;
        if ((op == IR_BRANCH || op == IR_SWITCH) && rounds_is_live(rounds, last) &&
            collect(trial, last, 0, EXPRESSION_DEPTH)) {
            bitmap_add(&trial->decided, *block - rounds->head);
            exits |= nest_is_left_from(rounds->nest, rounds->head, *block);
        } else {
            trial->givens = before;
        }
    }
    return exits;
}

/* ---- One round ---- */

static Number evaluate(Trial *trial, IrValue value);

static Number operand_of(Trial *trial, IrValue value, uint32_t operand)
{
    return evaluate(trial, code_operand(trial->program, value, operand));
}

/* What the cell holds before an instruction of the round at hand. */
static Number content_of(Trial *trial, const LoopCounter *cell, IrValue before)
{
    IrBlockId block = ir_inst(trial->program, before)->block;
    for (uint32_t i = cell->writes.count; i--;) {
        IrValue store = cell->writes.items[i];
        if (store < before && ir_inst(trial->program, store)->block == block)
            return operand_of(trial, store, 1);
    }
    if (block == trial->rounds->head)
        return evaluate(trial, first_load(trial, cell));
    return content_of(trial, cell,
                      code_terminator(trial->program, trial->from[block - trial->rounds->head]));
}

static Number combine(const IrInst *inst, Number left, Number right)
{
    if (inst->op != IR_COMPARE)
        return number_apply((NumberOp)(inst->op - IR_ADD), &left, &right);
    Number holds = number_assume(&left, inst->detail, &right);
    Number fails = number_assume(&left, relation_negated(inst->detail), &right);
    return number_is_empty(&holds) == number_is_empty(&fails)
               ? number_any(1)
               : number_of(1, number_is_empty(&fails));
}

/* Only for what was collected, so the depth is bounded. */
static Number evaluate(Trial *trial, IrValue value)
{
    const IrProgram *program = trial->program;
    const IrInst *inst = ir_inst(program, value);
    uint32_t place = place_of(&trial->givens, value);
    if (trial->work-- <= 0)
        return number_any(inst->bits);
    if (place < trial->givens.count) {
        const State *state = interner_get(&trial->states, trial->current);
        return number_of(inst->bits, state->numbers[place]);
    }
    if (inst->op == IR_CONST)
        return number_of(inst->bits, inst->number);
    if (inst->op == IR_LOAD)
        return content_of(trial, cell_of(trial, value), value);
    if (inst->op == IR_PHI)
        return operand_of(trial, value,
                          ir_predecessor_index(program, ir_block(program, inst->block),
                                               trial->from[inst->block - trial->rounds->head]));
    Number first = operand_of(trial, value, 0);
    int64_t holds;
    if (inst->op == IR_SELECT)
        return number_constant(&first, &holds) ? operand_of(trial, value, holds ? 1 : 2)
                                               : number_any(inst->bits);
    if (inst->op >= IR_TRUNC)
        return number_resize(&first, inst->bits, inst->op == IR_SEXT);
    return inst->op < IR_ADD ? first : combine(inst, first, operand_of(trial, value, 1));
}

static void give_up(Trial *trial)
{
    trial->lost = trial->vertices.items[trial->current].leaves = true;
}

static uint32_t add_state(Trial *trial, const State *state)
{
    uint32_t id = interner_add(&trial->states, state);
    while (trial->vertices.count <= id)
        vec_push(&trial->vertices, (Vertex){0});
    return id;
}

static void go_round(Trial *trial, IrBlockId last)
{
    uint32_t edge =
        ir_predecessor_index(trial->program, ir_block(trial->program, trial->rounds->head), last);
    State next = *(const State *)interner_get(&trial->states, trial->current);
    for (uint32_t i = 0; i < trial->givens.count; i++) {
        IrValue value = trial->givens.items[i].value;
        const LoopCounter *cell = cell_of(trial, value);
        if (!cell && !is_head_phi(trial, value))
            continue;
        Number number = cell ? content_of(trial, cell, code_terminator(trial->program, last))
                             : operand_of(trial, value, edge);
        if (!number_constant(&number, &next.numbers[i])) {
            give_up(trial);
            return;
        }
    }
    uint32_t id = add_state(trial, &next);
    vec_push(&trial->vertices.items[trial->current].next, id);
}

/* The successors that the block may go to. */
static IrRange ways_from(Trial *trial, IrBlockId block)
{
    IrRange all = ir_block(trial->program, block)->successors;
    IrValue last = code_terminator(trial->program, block);
    const IrInst *inst = ir_inst(trial->program, last);
    if (!bitmap_has(&trial->decided, block - trial->rounds->head))
        return all;
    Number tested = operand_of(trial, last, 0);
    int64_t number;
    if (!number_constant(&tested, &number))
        return all;
    uint32_t way = inst->op == IR_BRANCH && !number;
    for (int64_t i = 0; inst->op == IR_SWITCH && i < inst->number; i++)
        if (trial->program->cases.items[inst->detail + i].value == number)
            way = trial->program->cases.items[inst->detail + i].successor;
    return (IrRange){all.first + way, 1};
}

/* A block that is not live leads to no further round. */
static void run_block(Trial *trial, IrBlockId block)
{
    const Rounds *rounds = trial->rounds;
    IrRange ways = ways_from(trial, block);
    IR_EACH(edge, ways) {
        IrBlockId next = trial->program->edges.items[edge];
        if (trial->work-- <= 0) {
            give_up(trial);
        } else if (next == rounds->head) {
            go_round(trial, block);
        } else if (rounds_is_live(rounds, code_terminator(trial->program, next))) {
            trial->from[next - rounds->head] = block;
            run_block(trial, next);
        } else {
            trial->vertices.items[trial->current].leaves = true;
        }
    }
}

/* ---- All rounds ---- */

/* Adds the starts that agree with `state` before `place`. A sample takes three of each sign. */
static void add_starts(Trial *trial, State state, uint32_t place)
{
    if (place == trial->givens.count) {
        trial->start_count = add_state(trial, &state);
        return;
    }
    for (int sign = 2; sign--;) {
        Range half = trial->givens.items[place].starts.halves[sign];
        for (Wide at = half.low; at <= half.high;) {
            state.numbers[place] = (int64_t)at;
            add_starts(trial, state, place + 1);
            bool skips = trial->samples && at > half.low && at < half.high;
            at = skips ? half.high : at + MAX(half.stride, 1);
        }
    }
}

static const IdVec *next_of(void *trial, uint32_t state)
{
    return &((Trial *)trial)->vertices.items[state].next;
}

/* Gives each state what can be reached from it, and says whether any lies on a cycle. */
static bool close_graph(Trial *trial)
{
    Vertex *vertices = trial->vertices.items;
    Components order = components_find(trial, trial->vertices.count, next_of);
    bool cyclic = false;
    for (uint32_t i = 0; i < order.count; i++) {
        IrRange members = {order.starts.items[i],
                           order.starts.items[i + 1] - order.starts.items[i]};
        bool leaves = false;
        IR_EACH(at, members) {
            Vertex *own = &vertices[order.members.items[at]];
            leaves |= own->leaves;
            VEC_EACH(next, &own->next) {
                cyclic |= members.count > 1 || &vertices[*next] == own;
                leaves |= vertices[*next].leaves;
                own->rounds = MAX(own->rounds, vertices[*next].rounds + 1);
            }
        }
        IR_EACH(at, members)
            vertices[order.members.items[at]].leaves = leaves;
    }
    components_free(&order);
    return cyclic;
}

static Trial try_loop(const Rounds *rounds, bool samples)
{
    Trial trial = {rounds, rounds->program, samples, .states = INTERNER_OF(State),
                   .work = WORK_FOR_TRAP};
    Wide starts = find_givens(&trial);
    for (uint32_t i = 0; i < trial.givens.count && !samples; i++)
        starts *= member_count(&trial.givens.items[i].starts);
    trial.lost = !starts || starts > MOST_STARTS;
    if (trial.lost)
        return trial;
    trial.work = samples ? WORK_FOR_TRAP : WORK_FOR_PROOF;
    add_starts(&trial, (State){0}, 0);
    while (trial.current < trial.states.count && (samples || !trial.lost)) {
        trial.current++;
        run_block(&trial, rounds->head);
    }
    return trial;
}

static void trial_clear(Trial *trial)
{
    VEC_EACH(vertex, &trial->vertices)
        vec_free(&vertex->next);
    vec_free(&trial->vertices);
    vec_free(&trial->decided);
    counters_clear(&trial->counters);
    map_free(&trial->cells);
    interner_free(&trial->states);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

Trips trials_trips(const Rounds *rounds)
{
    g_auto(Trial) trial = try_loop(rounds, false);
    if (trial.lost || close_graph(&trial))
        return TRIPS_UNKNOWN;
    Amount most = 0;
    VEC_EACH(vertex, &trial.vertices)
        most = MAX(most, vertex->rounds);
    return trips_after(most, NULL);
}

Givens trials_find_trap(const Rounds *rounds)
{
    g_auto(Trial) trial = try_loop(rounds, true);
    bool cyclic = trial.start_count && close_graph(&trial);
    for (uint32_t id = 1; cyclic && id <= trial.start_count; id++) {
        if (trial.vertices.items[id].leaves)
            continue;
        const State *state = interner_get(&trial.states, id);
        for (uint32_t i = 0; i < trial.givens.count; i++)
            trial.givens.items[i].start = state->numbers[i];
        return trial.givens;
    }
    return (Givens){.count = 0};
}
