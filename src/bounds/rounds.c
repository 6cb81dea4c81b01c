/* Cuts a loop out of its context's graph of visits. */
#include "bounds/rounds.h"

#include "ir/values.h"

enum {
    MOST_TESTS = 12,
    EXPRESSION_DEPTH = 8
};

static RoundVisit *visit_at(const Rounds *rounds, uint32_t index)
{
    return &rounds->visits.items[index];
}

static const IdVec *next_of(void *rounds, uint32_t index)
{
    return &visit_at(rounds, index)->next;
}

static void collect_visits(Rounds *rounds)
{
    Map places = {0};
    IrRange all = facts_visits(rounds->facts, rounds->context);
    IR_EACH(id, all) {
        IrBlockId block = facts_visit(rounds->facts, id)->block;
        if (nest_holds(rounds->nest, rounds->head, block)) {
            vec_push(&rounds->visits, (RoundVisit){id, .block = block});
            map_put(&places, id, rounds->visits.count);
        }
    }
    VEC_EACH(visit, &rounds->visits)
        VEC_EACH(next, &facts_visit(rounds->facts, visit->id)->successors)
            if (map_get(&places, *next))
                vec_push(&visit->next, map_get(&places, *next) - 1);
    map_free(&places);
}

static bool goes_on(const Rounds *rounds, uint32_t index)
{
    return visit_at(rounds, index)->live || visit_at(rounds, index)->block == rounds->head;
}

static void mark_component(Rounds *rounds, IrRange members)
{
    bool live = false;
    bool cyclic = members.count > 1;
    IR_EACH(at, members) {
        uint32_t index = rounds->order.members.items[at];
        VEC_EACH(next, &visit_at(rounds, index)->next) {
            live |= goes_on(rounds, *next);
            cyclic |= *next == index;
        }
    }
    IR_EACH(at, members) {
        RoundVisit *visit = visit_at(rounds, rounds->order.members.items[at]);
        visit->live = live;
        visit->cyclic = cyclic;
        rounds->endless |= cyclic && visit->block == rounds->head;
    }
}

static void collect_code(Rounds *rounds)
{
    VEC_EACH(visit, &rounds->visits) {
        vec_push(&rounds->blocks, visit->block);
        if (visit->live)
            bitmap_add(&rounds->live_blocks, visit->block - rounds->head);
    }
    ids_sort_unique(&rounds->blocks);
    VEC_EACH(block, &rounds->blocks)
        IR_EACH(value, ir_block(rounds->program, *block)->insts) {
            const MemoryNode *node = memssa_node(rounds->memssa, value);
            if (node && node->writes.targets)
                vec_push(&rounds->writers, value);
        }
}

/* ---- Exit tests ---- */

static IrValue truth_behind(const IrProgram *program, IrValue value)
{
    for (value = ir_strip(program, value);;
         value = ir_strip(program, code_operand(program, value, 0))) {
        IrOp op = ir_inst(program, value)->op;
        if (op != IR_ZEXT && op != IR_SEXT && op != IR_EXPECT)
            return value;
    }
}

Condition rounds_condition(const IrProgram *program, IrValue value, bool holds)
{
    for (;; value = code_operand(program, value, 0)) {
        value = truth_behind(program, value);
        const IrInst *inst = ir_inst(program, value);
        int64_t constant = 0;
        bool fixed = inst->operands.count == 2 &&
                     ir_constant(program, code_operand(program, value, 1), &constant);
        if (inst->op == IR_XOR && inst->bits == 1 && fixed) {
            holds ^= constant != 0;
            continue;
        }
        if (inst->op != IR_COMPARE)
            return (Condition){0, holds ? NUMBER_NE : NUMBER_EQ, inst->op == IR_TRUNC ? value : 0};
        if (!fixed || constant || inst->detail > IR_NE ||
            ir_inst(program, truth_behind(program, code_operand(program, value, 0)))->bits != 1)
            return (Condition){value,
                               .relation = holds ? inst->detail : relation_negated(inst->detail)};
        holds ^= inst->detail == IR_EQ;
    }
}

/* After `a && b`, each visit of the block that tests the result has come from one of the two. */
static IrValue tested_in(const Rounds *rounds, const Visit *visit)
{
    const IrProgram *program = rounds->program;
    IrValue value = code_operand(program, visit->last, 0);
    const IrInst *inst = ir_inst(program, value);
    if (inst->op != IR_PHI || inst->block != visit->block || inst->block == rounds->head)
        return value;
    IrBlockId from = facts_visit(rounds->facts, visit->predecessors.items[0])->block;
    VEC_EACH(before, &visit->predecessors)
        if (facts_visit(rounds->facts, *before)->block != from)
            return value;
    return code_operand(program, value,
                        ir_predecessor_index(program, ir_block(program, inst->block), from));
}

/* The one way by which a branch in the loop itself leads to another round. */
static Condition staying(const Rounds *rounds, const RoundVisit *at)
{
    const IrProgram *program = rounds->program;
    const Visit *visit = facts_visit(rounds->facts, at->id);
    if (!at->live || ir_inst(program, visit->last)->op != IR_BRANCH ||
        rounds->nest->blocks[at->block].head != rounds->head)
        return (Condition){0};
    bool ways[2] = {false, false};
    VEC_EACH(next, &at->next)
        ways[visit_at(rounds, *next)->block != code_successor(program, at->block, 0)] |=
            goes_on(rounds, *next);
    if (ways[0] == ways[1] || !(nest_is_left_from(rounds->nest, rounds->head, at->block) ||
                                nest_is_left_from(rounds->nest, rounds->head,
                                                  code_successor(program, at->block, ways[0]))))
        return (Condition){0};
    return rounds_condition(program, tested_in(rounds, visit), ways[0]);
}

static void note_test(Rounds *rounds, uint32_t index)
{
    Condition stays = staying(rounds, visit_at(rounds, index));
    IrValue tested = stays.compare ? stays.compare : stays.truth;
    ExitTests *tests = stays.compare ? &rounds->tests : &rounds->flags;
    if (!tested || ir_inst(rounds->program, code_operand(rounds->program, tested, 0))->bits > 64)
        return;
    VEC_EACH(test, tests)
        if (test->stays.compare == stays.compare && test->stays.truth == stays.truth &&
            test->stays.relation == stays.relation) {
            bitmap_add(&test->visits, index);
            return;
        }
    if (tests->count < MOST_TESTS) {
        vec_push(tests, (ExitTest){.stays = stays});
        bitmap_add(&vec_last(tests).visits, index);
    }
}

/* Whether each path from the head to a visit of `goal` passes one of the visits. */
static bool separates(const Rounds *rounds, const Bitmap *visits, IrBlockId goal)
{
    Bitmap seen = {0};
    IdVec waiting = {0};
    for (uint32_t index = 0; index < rounds->visits.count; index++)
        if (visit_at(rounds, index)->block == rounds->head)
            vec_push(&waiting, index);
    bool reached = false;
    while (waiting.count && !reached) {
        uint32_t index = vec_pop(&waiting);
        if (bitmap_has(visits, index) || bitmap_has(&seen, index))
            continue;
        bitmap_add(&seen, index);
        VEC_EACH(next, &visit_at(rounds, index)->next) {
            reached |= visit_at(rounds, *next)->block == goal;
            vec_push(&waiting, *next);
        }
    }
    vec_free(&seen);
    vec_free(&waiting);
    return !reached;
}

bool rounds_all_pass(const Rounds *rounds, const Bitmap *visits)
{
    return separates(rounds, visits, rounds->head);
}

bool rounds_only_tests_leave(const Rounds *rounds)
{
    for (uint32_t index = 0; index < rounds->visits.count; index++) {
        const RoundVisit *visit = visit_at(rounds, index);
        uint32_t leaving = facts_visit(rounds->facts, visit->id)->successors.count;
        VEC_EACH(next, &visit->next)
            leaving -= goes_on(rounds, *next);
        VEC_EACH(test, &rounds->tests)
            leaving = bitmap_has(&test->visits, index) ? 0 : leaving;
        if (visit->live && leaving)
            return false;
    }
    return true;
}

static void keep_unavoidable(const Rounds *rounds, ExitTests *tests)
{
    IrBlockId body = nest_body(rounds->nest, rounds->head);
    uint32_t kept = 0;
    VEC_EACH(test, tests) {
        test->on_top = body != rounds->head && separates(rounds, &test->visits, body);
        if (rounds_all_pass(rounds, &test->visits))
            tests->items[kept++] = *test;
        else
            vec_free(&test->visits);
    }
    tests->count = kept;
}

static void collect_tests(Rounds *rounds)
{
    for (uint32_t index = 0; index < rounds->visits.count; index++)
        note_test(rounds, index);
    keep_unavoidable(rounds, &rounds->tests);
    keep_unavoidable(rounds, &rounds->flags);
}

static void free_tests(ExitTests *tests)
{
    VEC_EACH(test, tests)
        vec_free(&test->visits);
    vec_free(tests);
}

Rounds rounds_find(Facts *facts, Memssa *memssa, const Nest *nest, IrBlockId head,
                   ContextId context)
{
    Rounds rounds = {facts, nest->program, memssa, nest, head, .context = context};
    collect_visits(&rounds);
    rounds.order = components_find(&rounds, rounds.visits.count, next_of);
    const uint32_t *starts = rounds.order.starts.items;
    for (uint32_t i = 0; i < rounds.order.count; i++)
        mark_component(&rounds, (IrRange){starts[i], starts[i + 1] - starts[i]});
    if (rounds.endless) {
        collect_code(&rounds);
        collect_tests(&rounds);
    }
    return rounds;
}

void rounds_clear(Rounds *rounds)
{
    VEC_EACH(visit, &rounds->visits)
        vec_free(&visit->next);
    free_tests(&rounds->tests);
    free_tests(&rounds->flags);
    components_free(&rounds->order);
    vec_free(&rounds->visits);
    vec_free(&rounds->blocks);
    vec_free(&rounds->live_blocks);
    vec_free(&rounds->writers);
}

/* ---- Values ---- */

void rounds_add_visits(const Rounds *rounds, IrValue inst, Bitmap *visits)
{
    for (uint32_t index = 0; index < rounds->visits.count; index++)
        if (visit_at(rounds, index)->block == ir_inst(rounds->program, inst)->block)
            bitmap_add(visits, index);
}

Point rounds_settled(const Rounds *rounds, IrValue inst)
{
    Point point = {.inst = inst};
    VEC_EACH(visit, &rounds->visits)
        if (visit->block == ir_inst(rounds->program, inst)->block &&
            (visit->cyclic || !point.visit))
            point.visit = visit->id;
    return point;
}

bool rounds_hold(const Rounds *rounds, IrValue inst)
{
    return nest_holds(rounds->nest, rounds->head, ir_inst(rounds->program, inst)->block);
}

bool rounds_is_live(const Rounds *rounds, IrValue inst)
{
    IrBlockId block = ir_inst(rounds->program, inst)->block;
    return block >= rounds->head && bitmap_has(&rounds->live_blocks, block - rounds->head);
}

Fact rounds_fact(const Rounds *rounds, IrValue inst, uint32_t operand)
{
    ContextId context = rounds->context;
    return facts_value(rounds->facts, (Point){inst, .contexts = &(IdVec){&context, 1, 0}}, operand);
}

Number rounds_number(const Rounds *rounds, IrValue inst, uint32_t operand)
{
    Fact fact = rounds_fact(rounds, inst, operand);
    IrValue value = operand == FACT_RESULT ? inst : code_operand(rounds->program, inst, operand);
    return fact.has_number && !number_is_empty(&fact.number)
               ? fact.number
               : number_any(MIN(ir_inst(rounds->program, value)->bits, 64));
}

Number rounds_start(const Rounds *rounds, IrValue value)
{
    Number all = number_empty(ir_inst(rounds->program, value)->bits);
    VEC_EACH(visit, &rounds->visits) {
        bool entered = false;
        VEC_EACH(before, &facts_visit(rounds->facts, visit->id)->predecessors)
            entered |= facts_visit(rounds->facts, *before)->block < rounds->head;
        if (visit->block == rounds->head && entered) {
            Fact fact = facts_value(rounds->facts, (Point){value, .visit = visit->id}, FACT_RESULT);
            all = number_join(&all, &fact.number);
        }
    }
    return number_is_empty(&all) ? number_any(all.bits) : all;
}

static bool is_invariant(const Rounds *rounds, IrValue value, int depth)
{
    const IrInst *inst = ir_inst(rounds->program, value);
    if (!rounds_hold(rounds, value))
        return true;
    if (!depth || !(code_only_computes(inst) || inst->op == IR_LOAD))
        return false;
    IR_EACH(at, inst->operands)
        if (!is_invariant(rounds, rounds->program->operands.items[at], depth - 1))
            return false;
    if (inst->op != IR_LOAD)
        return true;
    VEC_EACH(writer, &rounds->writers)
        if (memssa_may_change(rounds->memssa, *writer, value))
            return false;
    return !memssa_is_unstable(rounds->memssa, value);
}

bool rounds_is_invariant(const Rounds *rounds, IrValue value)
{
    return is_invariant(rounds, value, EXPRESSION_DEPTH);
}
