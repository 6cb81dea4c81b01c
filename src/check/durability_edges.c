/* What going from one visit to the next shows: the branch's condition, and the values of phis.
 *
 * A loop's head forgets at once all that the loop may change, so every trip names its values alike.
 */
#include "check/durability_state.h"

#include "ir/values.h"

enum {
    MOST_BRANCH_VISITS = 200
};

typedef struct {
    IrValue phi; /* Or else the local variable's */
    Cell cell;
    Symbol given;
    AtomId atom, next; /* Its name, and a passing one for the new value. */
} Phi;

typedef VEC(Phi) Phis;

/* ---- Branches ---- */

/* The size of the elements that a loop steps a pointer through; otherwise zero. */
static int64_t element_size(const IrProgram *program, IrValue value)
{
    value = ir_strip(program, value);
    const IrInst *phi = ir_inst(program, value);
    for (uint32_t i = 0; phi->op == IR_PHI && phi->operands.count == 2 && i < 2; i++) {
        const IrInst *step = ir_inst(program, ir_strip(program, ir_operand(program, phi, i)));
        if (step->op == IR_OFFSET && (step->flags & IR_STEP) && step->number > 0 &&
            ir_strip(program, ir_operand(program, step, 0)) == value)
            return step->flags & IR_BYTEWISE && step->number > 1 ? 0 : step->number;
    }
    return 0;
}

static void compare(Cursor *c, const IrInst *test, bool holds, Conditions *shown)
{
    const IrProgram *program = c->all->program;
    Term a = symbolic_get(c, ir_operand(program, test, 0)).term;
    Term b = symbolic_get(c, ir_operand(program, test, 1)).term;
    Relation relation = holds ? (Relation)test->detail : relation_negated((Relation)test->detail);
    int64_t step = element_size(program, ir_operand(program, test, 0));
    int64_t left = 0;
    int64_t right = 0;
    bool is_constant = term_is_constant(c->terms, b, &right);
    term_is_constant(c->terms, a, &left);
    if (relation >= NUMBER_ULT && MIN(left, right) < 0)
        return;
    if (step && !is_constant && (relation == NUMBER_ULT || relation == NUMBER_NE))
        vec_push(shown, condition_at_most(c->terms, term_shift(c->terms, a, step), b));
    else if (relation == NUMBER_EQ)
        conditions_equate(c->terms, shown, a, b);
    else if (relation == NUMBER_NE)
        vec_push(shown, condition_differs(c->terms, a, b));
    else if (relation == NUMBER_SLT || relation == NUMBER_ULT)
        vec_push(shown, condition_below(c->terms, a, b));
    else if (relation == NUMBER_SLE || relation == NUMBER_ULE)
        vec_push(shown, condition_at_most(c->terms, a, b));
    else if (relation == NUMBER_SGT || relation == NUMBER_UGT)
        vec_push(shown, condition_below(c->terms, b, a));
    else
        vec_push(shown, condition_at_most(c->terms, b, a));
}

/* Dirty bytes whose own path contradicts the branch do not take it. */
static void narrow_dirty(Cursor *c, const Conditions *shown)
{
    Durability *d = c->all;
    uint32_t count;
    const Dirty *dirties = list_items(d, c->part.dirty, &count);
    Dirties kept = {0};
    for (uint32_t i = 0; i < count; i++) {
        Dirty dirty = dirties[i];
        Conditions conditions = {0};
        list_open(d, dirty.conditions, &conditions);
        bool concerned = false;
        VEC_EACH(condition, shown)
            concerned |= conditions_mention(c->terms, &conditions, condition_term(*condition));
        if (concerned)
            conditions_add_all(c->terms, &conditions, shown);
        bool feasible = !concerned || part_is_feasible(d, &conditions);
        list_close(d, &dirty.conditions, &conditions);
        if (feasible)
            vec_push(&kept, dirty);
    }
    list_close(d, &c->part.dirty, &kept);
}

static bool has_constant(Cursor *c, IrValue value, int64_t *constant)
{
    return term_is_constant(c->terms, symbolic_get(c, value).term, constant);
}

static bool take_branch(Cursor *c, IrValue condition, bool holds)
{
    const IrProgram *program = c->all->program;
    const IrInst *test = ir_inst(program, ir_strip(program, condition));
    int64_t a;
    int64_t b;
    if (test->op == IR_COMPARE && test->detail <= IR_NE &&
        has_constant(c, ir_operand(program, test, 0), &a) &&
        has_constant(c, ir_operand(program, test, 1), &b) && a >= 0 && b >= 0)
        return ((a == b) == (test->detail == IR_EQ)) == holds;
    Conditions shown = {0};
    Term truth = symbolic_get(c, condition).term;
    Term zero = term_number(c->terms, 0);
    if (test->op == IR_COMPARE && test->detail <= IR_NE &&
        symbolic_differ(c->all, symbolic_get(c, ir_operand(program, test, 0)).term,
                        symbolic_get(c, ir_operand(program, test, 1)).term))
        return (test->detail == IR_NE) == holds;
    if (test->op == IR_COMPARE)
        compare(c, test, holds, &shown);
    else if (holds)
        vec_push(&shown, condition_differs(c->terms, truth, zero));
    else
        conditions_equate(c->terms, &shown, truth, zero);
    VEC_EACH(one, &shown)
        symbolic_assume(c, *one);
    c->part.test = list_of(c->all, &shown);
    narrow_dirty(c, &shown);
    vec_free(&shown);
    return true;
}

/* Whether some case that leads there may be the value, or the default leads there. */
static bool may_switch_to(Cursor *c, const IrInst *last, IrBlockId to)
{
    const IrProgram *program = c->all->program;
    const IrBlockId *next = &program->edges.items[ir_block(program, last->block)->successors.first];
    Term value = symbolic_get(c, ir_operand(program, last, 0)).term;
    bool may = next[0] == to;
    for (int64_t i = last->detail; !may && i < last->detail + last->number; i++)
        may = next[program->cases.items[i].successor] == to &&
              !symbolic_differ(c->all, value, term_number(c->terms, program->cases.items[i].value));
    return may;
}

static bool take_switch(Cursor *c, const IrInst *last, IrBlockId to)
{
    const IrProgram *program = c->all->program;
    int64_t value;
    uint32_t successor = 0;
    if (!has_constant(c, ir_operand(program, last, 0), &value) || value < 0 || value > INT8_MAX)
        return may_switch_to(c, last, to);
    for (int64_t i = 0; i < last->number; i++)
        if (program->cases.items[last->detail + i].value == value)
            successor = program->cases.items[last->detail + i].successor;
    return program->edges.items[ir_block(program, last->block)->successors.first + successor] == to;
}

/* ---- What is written on the way to a visit ---- */

/* Whether it writes at most a word. */
static bool is_narrow(const IrProgram *program, const IrInst *write)
{
    int64_t size = INT64_MAX;
    if (write->op == IR_STORE)
        size = ir_size(ir_inst(program, ir_operand(program, write, 1)));
    return size <= program->pointer_size;
}

/* Appends twice the ID of each target set, plus one for a narrow write. */
static void add_writes(Durability *d, VisitId id, IdVec *sets)
{
    const Visit *visit = facts_visit(d->facts, id);
    for (IrValue inst = ir_block(d->program, visit->block)->insts.first; inst <= visit->last;
         inst++) {
        IrOp op = ir_inst(d->program, inst)->op;
        if (op == IR_CALL)
            vec_push(sets, part_targets(d, facts_call_modifies(d->facts, inst)) << 1);
        else if (op >= IR_STORE && op <= IR_CAS)
            vec_push(sets,
                     part_targets(d, facts_accessed(d->facts, (Point){inst, .visit = id}, 0, true))
                             << 1 |
                         is_narrow(d->program, ir_inst(d->program, inst)));
    }
}

/* The loop over a transaction's stages is none: each stage has a part of its own. */
static bool asks_stage(Durability *d, VisitId id)
{
    const Visit *visit = facts_visit(d->facts, id);
    for (IrValue inst = ir_block(d->program, visit->block)->insts.first; inst <= visit->last;
         inst++)
        if (pmem_events_at(d->facts, (Point){inst, .visit = id}) >> PMEM_TX_STAGE & 1)
            return true;
    return false;
}

/* The visits between the block that dominates a join and the join. */
static void add_branch_writes(Durability *d, const Visit *join, IdVec *sets)
{
    IrBlockId above = ir_block(d->program, join->block)->dominator;
    IdVec found = {0};
    Map seen = {0};
    for (uint32_t i = 0; i <= found.count && i < MOST_BRANCH_VISITS; i++)
        VEC_EACH(from, &(i ? facts_visit(d->facts, found.items[i - 1]) : join)->predecessors) {
            if (facts_visit(d->facts, *from)->block <= above || map_get(&seen, *from))
                continue;
            map_put(&seen, *from, 1);
            vec_push(&found, *from);
            add_writes(d, *from, sets);
        }
    vec_free(&found);
    map_free(&seen);
}

static bool is_head(Durability *d, VisitId id)
{
    return vec_last(&facts_visit(d->facts, id)->predecessors) >= id;
}

/* Forgets what the loop may write that a visit is the head of, or else the branches that it joins.
 */
static void forget_writes(Cursor *c, VisitId to)
{
    Durability *d = c->all;
    const Visit *visit = facts_visit(d->facts, to);
    if (!map_get(&d->writes, to)) {
        IdVec sets = {0};
        if (!is_head(d, to))
            add_branch_writes(d, visit, &sets);
        else if (!asks_stage(d, to))
            for (VisitId id = to; id <= vec_last(&visit->predecessors); id++)
                add_writes(d, id, &sets);
        ids_sort_unique(&sets);
        map_put(&d->writes, to, list_of(d, &sets) + 1);
        vec_free(&sets);
    }
    uint32_t count;
    const uint32_t *sets = list_items(d, map_get(&d->writes, to) - 1, &count);
    for (uint32_t i = 0; i < count; i++)
        symbolic_forget(c, 0, sets[i] & 1 ? d->program->pointer_size : 0,
                        d->target_sets->pdata[sets[i] >> 1]);
}

/* ---- Phis ---- */

/* Only the equations that say something about these conditions are added, unless `all`. */
static void assign_in(Cursor *c, ListId *list, const Phis *phis, bool all)
{
    Conditions conditions = {0};
    list_open(c->all, *list, &conditions);
    VEC_EACH(phi, phis) {
        int64_t constant;
        if (all || term_is_constant(c->terms, phi->given.term, &constant) ||
            conditions_mention(c->terms, &conditions, phi->given.term))
            conditions_name(c->terms, &conditions, term_atom(c->terms, phi->next), phi->given.term);
    }
    VEC_EACH(phi, phis)
        conditions_eliminate(c->terms, &conditions, phi->atom);
    VEC_EACH(phi, phis)
        conditions_rename(c->terms, &conditions, phi->next, phi->atom);
    list_close(c->all, list, &conditions);
}

static bool mentions_phi(const Cursor *c, const Span *span, const Phis *phis)
{
    VEC_EACH(phi, phis)
        if (term_factor(c->terms, span->start, phi->atom) ||
            term_factor(c->terms, span->end, phi->atom))
            return true;
    return false;
}

/* What was added through a value is also added through the phi that takes it. */
static void assign_in_added(Cursor *c, const Phis *phis)
{
    uint32_t count;
    const Span *spans = list_items(c->all, c->part.added, &count);
    Spans kept = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (!mentions_phi(c, &spans[i], phis))
            vec_push(&kept, spans[i]);
        VEC_EACH(phi, phis) {
            Span span = spans[i];
            if (symbolic_base(c->all, span.start) != symbolic_base(c->all, phi->given.term))
                continue;
            span.start = term_add(c->terms, span.start, -1, phi->given.term);
            span.end = term_add(c->terms, span.end, -1, phi->given.term);
            if (spans[i].end && (!span.start || !span.end || mentions_phi(c, &span, phis)))
                continue;
            Term own = term_atom(c->terms, phi->atom);
            span.start = spans[i].end ? term_add(c->terms, span.start, 1, own) : own;
            span.end = term_add(c->terms, span.end, 1, own);
            if (span.start && !span.end == !spans[i].end)
                vec_push(&kept, span);
        }
    }
    list_close(c->all, &c->part.added, &kept);
}

static void name_phis(Cursor *c, VisitId to, Phis *phis)
{
    Durability *d = c->all;
    VEC_EACH(phi, phis) {
        phi->atom = interner_add(
            &d->atoms, &(Atom){ATOM_PHI, phi->phi, c->part.entry_time, to, phi->cell.address});
        phi->next = interner_add(&d->atoms,
                                 &(Atom){ATOM_PHI, .inst = phi->phi, .address = phi->cell.address});
        kin_phi(d, phi->atom, phi->given.term);
    }
    Dirties dirties = {0};
    list_open(d, c->part.dirty, &dirties);
    VEC_EACH(dirty, &dirties)
        assign_in(c, &dirty->conditions, phis, false);
    list_close(d, &c->part.dirty, &dirties);
    assign_in(c, &c->part.conditions, phis, true);
    assign_in_added(c, phis);
    VEC_EACH(phi, phis) {
        Span bounds = {phi->given.low, .end = phi->given.high};
        phi->given.term = term_atom(c->terms, phi->atom);
        if (mentions_phi(c, &bounds, phis))
            phi->given.low = phi->given.high = 0;
    }
}

/* Where several trips leave a loop for one visit, its head's phis meet there as if by a phi. */
static void add_loop_phis(Cursor *c, const Visit *to, Phis *phis)
{
    const IrProgram *program = c->all->program;
    IrBlockId above = ir_block(program, to->block)->dominator;
    uint32_t exits = 0;
    VEC_EACH(from, &to->predecessors)
        exits += facts_visit(c->all->facts, *from)->block == above;
    const IrBlock *head = ir_block(program, above);
    if (exits < 2 || !head->predecessors.count ||
        program->edges.items[head->predecessors.first + head->predecessors.count - 1] < above)
        return;
    for (IrValue phi = head->insts.first; ir_inst(program, phi)->op == IR_PHI; phi++)
        if (ir_inst(program, phi)->class != IR_FLOAT)
            vec_push(phis, (Phi){phi, .given = symbolic_get(c, phi)});
}

/* Around a setjmp, variables stay in memory. Those that the branches set get phis all the same. */
static void add_variable_phis(Cursor *c, VisitId to, Phis *phis)
{
    Durability *d = c->all;
    Cursor after = *c;
    forget_writes(&after, to);
    uint32_t count;
    uint32_t kept_count;
    const Cell *cells = list_items(d, c->part.cells, &count);
    const Cell *kept = list_items(d, after.part.cells, &kept_count);
    for (uint32_t i = 0, next = 0; i < count; i++) {
        AtomId base = symbolic_base(d, cells[i].address);
        if (next < kept_count && kept[next].address == cells[i].address &&
            kept[next].size == cells[i].size)
            next++;
        else if (base && cells[i].size == d->program->pointer_size &&
                 symbolic_atom(d, base)->kind == ATOM_VOLATILE &&
                 symbolic_atom(d, base)->time >= c->part.entry_time &&
                 ir_inst(d->program, symbolic_atom(d, base)->inst)->op == IR_SLOT)
            vec_push(phis,
                     (Phi){0, cells[i],
                           .given = *(const Symbol *)interner_get(&d->symbols, cells[i].symbol)});
    }
}

static void take_phis(Cursor *c, const Visit *from, VisitId id)
{
    const IrProgram *program = c->all->program;
    const Visit *to = facts_visit(c->all->facts, id);
    const IrBlock *block = ir_block(program, to->block);
    uint32_t way = 0;
    while (way < block->predecessors.count &&
           program->edges.items[block->predecessors.first + way] != from->block)
        way++;
    Phis phis = {0};
    for (IrValue phi = block->insts.first; ir_inst(program, phi)->op == IR_PHI; phi++)
        if (ir_inst(program, phi)->class != IR_FLOAT && way < block->predecessors.count)
            vec_push(&phis, (Phi){phi, .given = symbolic_get(
                                           c, ir_operand(program, ir_inst(program, phi), way))});
    add_loop_phis(c, to, &phis);
    if (to->predecessors.count > 1 && !is_head(c->all, id))
        add_variable_phis(c, id, &phis);
    if (phis.count && to->predecessors.count > 1)
        name_phis(c, id, &phis);
    VEC_EACH(phi, &phis)
        if (phi->phi)
            symbolic_set(c, phi->phi, phi->given);
        else
            symbolic_store(c, phi->cell, phi->given);
    vec_free(&phis);
}

bool symbolic_take_edge(Cursor *c, VisitId from, VisitId to)
{
    const IrProgram *program = c->all->program;
    const Visit *source = facts_visit(c->all->facts, from);
    const Visit *target = facts_visit(c->all->facts, to);
    const IrInst *last = ir_inst(program, source->last);
    IrBlockId first = program->edges.items[ir_block(program, source->block)->successors.first];
    if (last->op == IR_BRANCH &&
        !take_branch(c, ir_operand(program, last, 0), target->block == first))
        return false;
    if (last->op == IR_SWITCH && !take_switch(c, last, target->block))
        return false;
    take_phis(c, source, to);
    if (is_head(c->all, to))
        forget_writes(c, to);
    return true;
}
