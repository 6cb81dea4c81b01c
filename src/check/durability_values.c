/* Gives values their terms, and remembers what memory holds. Whether two addresses can meet is left
 * to the facts wherever their terms do not tell. */
#include "check/durability_state.h"

#include "ir/values.h"
#include "points/targets.h"

#include <string.h>

enum {
    MOST_CELLS = 96,
    MOST_KNOWN = 20, /* Conditions. */
    SMALL_COPY = 16  /* Bytes, as of an OID. */
};

/* ---- Atoms ---- */

const Atom *symbolic_atom(const Durability *d, AtomId atom)
{
    return interner_get(&d->atoms, atom);
}

static int likeness_to_base(const Durability *d, AtomId id)
{
    const Atom *atom = symbolic_atom(d, id);
    const IrInst *inst = ir_inst(d->program, atom->inst);
    if (atom->kind == ATOM_NEW || atom->kind == ATOM_VOLATILE)
        return 4;
    return inst->class == IR_POINTER ? 3 : atom->kind == ATOM_OFFSET ? 2 : 1;
}

AtomId symbolic_base(const Durability *d, Term address)
{
    AtomId best = 0;
    if (address)
        SUM_EACH(i, term_get(&d->terms, address)) {
            AtomId atom = term_get(&d->terms, address)->atoms[i];
            if (term_get(&d->terms, address)->factors[i] == 1 &&
                (!best || likeness_to_base(d, atom) > likeness_to_base(d, best)))
                best = atom;
        }
    return best;
}

static bool is_never(const Durability *d, Term term, Term other)
{
    int64_t number;
    AtomId atom = symbolic_base(d, term);
    if (!atom || term_get(&d->terms, term)->atoms[1] || term_get(&d->terms, term)->constant ||
        !term_is_constant(&d->terms, other, &number))
        return false;
    AtomKind kind = symbolic_atom(d, atom)->kind;
    return (kind == ATOM_ERROR && !number) || (kind == ATOM_STAGE && number == STAGE_WORK);
}

bool symbolic_differ(const Durability *d, Term a, Term b)
{
    return is_never(d, a, b) || is_never(d, b, a);
}

/* Dirty bytes from an earlier trip of a loop may speak of the same atom, with another value. */
static void retire(Cursor *c, AtomId atom)
{
    Term term = term_atom(c->terms, atom);
    Dirties dirties = {0};
    list_open(c->all, c->part.dirty, &dirties);
    VEC_EACH(dirty, &dirties) {
        Conditions conditions = {0};
        conditions.items = (Condition *)list_items(c->all, dirty->conditions, &conditions.count);
        if (!conditions_mention(c->terms, &conditions, term))
            continue;
        list_open(c->all, dirty->conditions, &conditions);
        conditions_eliminate(c->terms, &conditions, atom);
        list_close(c->all, &dirty->conditions, &conditions);
    }
    list_close(c->all, &c->part.dirty, &dirties);
}

Term symbolic_fresh(Cursor *c, AtomKind kind, bool lost)
{
    uint32_t known = c->all->atoms.count;
    AtomId atom =
        interner_add(&c->all->atoms, &(Atom){kind, c->point.inst, .time = c->part.time++});
    if (lost)
        kin_lose(c->all, atom);
    if (atom <= known)
        retire(c, atom);
    return term_atom(c->terms, atom);
}

static Symbol symbol_at(const Cursor *c, uint32_t id)
{
    return *(const Symbol *)interner_get(&c->all->symbols, id);
}

Term symbolic_pure(Cursor *c, uint32_t operation, Term a, Term b)
{
    Durability *d = c->all;
    uint32_t key = interner_add(&d->operations, &(Operation){operation, a, b});
    uint32_t known = idmap_get(&d->maps, c->part.pure, key);
    if (known)
        return symbol_at(c, known).term;
    Symbol result = {.term = symbolic_fresh(c, ATOM_VALUE, false)};
    if (a && b)
        c->part.pure = idmap_put(&d->maps, c->part.pure, key, interner_add(&d->symbols, &result));
    return result.term;
}

void symbolic_assume(Cursor *c, Condition condition)
{
    if (!condition)
        return;
    Conditions known = {0};
    list_open(c->all, c->part.conditions, &known);
    conditions_add(c->terms, &known, condition);
    if (known.count > MOST_KNOWN)
        memmove(known.items, known.items + 1, --known.count * sizeof *known.items);
    list_close(c->all, &c->part.conditions, &known);
}

/* ---- SSA values ---- */

/* Each call has names of its own. Two that share a key only make a guess worse. */
static uint64_t naming_key(const Cursor *c, IrValue value)
{
    return map_key(value, (c->part.chain << 16) + c->part.entry_time);
}

void symbolic_set(Cursor *c, IrValue value, Symbol symbol)
{
    Durability *d = c->all;
    if (symbol.term && !paths_showing(d->paths))
        map_put(&d->last_named, naming_key(c, value), symbol.term);
    c->part.values = idmap_put(&d->maps, c->part.values, value,
                               symbol.term ? interner_add(&d->symbols, &symbol) : 0);
}

static Term address_of(Durability *d, IrValue value)
{
    uint32_t known = d->atoms.count;
    AtomId atom = interner_add(
        &d->atoms, &(Atom){ATOM_VOLATILE, .detail = ir_inst(d->program, value)->detail});
    Term address = term_atom(&d->terms, atom);
    g_autofree char *literal = atom > known ? ir_literal(d->program, value) : NULL;
    if (literal)
        map_put(&d->literals, address, term_number(&d->terms, (int64_t)strlen(literal)));
    return address;
}

Symbol symbolic_get(Cursor *c, IrValue value)
{
    Durability *d = c->all;
    value = ir_strip(d->program, value);
    const IrInst *inst = ir_inst(d->program, value);
    Symbol symbol = {0};
    if (inst->op == IR_CONST)
        symbol.term = term_number(c->terms, inst->bits == 1 ? inst->number != 0 : inst->number);
    if (inst->op == IR_ADDRESS)
        symbol.term = address_of(d, value);
    uint32_t known = symbol.term ? 0 : idmap_get(&d->maps, c->part.values, value);
    if (known || symbol.term)
        return known ? symbol_at(c, known) : symbol;
    /* A join dropped its name, or it never had one. An entry's parameter is as good as new. */
    Term last = map_get(&d->last_named, naming_key(c, value));
    symbol.term = symbolic_fresh(c, inst->class == IR_POINTER ? ATOM_VALUE : ATOM_OFFSET,
                                 inst->op == IR_PARAM ? c->part.blind || d->terse : !last);
    if (inst->op != IR_PARAM)
        kin_add(d, symbolic_base(d, symbol.term), last);
    symbolic_set(c, value, symbol);
    return symbol;
}

static void learn_bounds(Cursor *c, Term term, const Fact *fact)
{
    int64_t constant;
    if (!fact->exists || !fact->has_number || term_is_constant(c->terms, term, &constant))
        return;
    Range range = number_signed(&fact->number);
    if (range.low > -LOOSE_BOUND)
        symbolic_assume(c, condition_at_most(c->terms, term_number(c->terms, range.low), term));
    if (range.high < LOOSE_BOUND && range.low > -LOOSE_BOUND)
        symbolic_assume(c, condition_at_most(c->terms, term, term_number(c->terms, range.high)));
}

Symbol symbolic_operand(Cursor *c, uint32_t operand)
{
    const IrProgram *program = c->all->program;
    IrValue value = ir_operand(program, ir_inst(program, c->point.inst), operand);
    Symbol symbol = symbolic_get(c, value);
    if (ir_inst(program, value)->class == IR_INT) {
        Fact fact = facts_value(c->all->facts, c->point, operand);
        learn_bounds(c, symbol.term, &fact);
    }
    return symbol;
}

/* ---- Memory ---- */

static bool may_overlap(Target a, uint64_t a_size, Target b, uint64_t b_size)
{
    return (!a_size || (Wide)a.high + a_size > b.low) && (!b_size || (Wide)b.high + b_size > a.low);
}

static bool sets_meet(const Durability *d, const TargetSet *a, uint64_t a_size, const TargetSet *b,
                      uint64_t b_size)
{
    for (uint32_t i = 0; i < a->count; i++) {
        Target target = target_set_at(a, i);
        const Object *object = facts_object(d->facts, target.object);
        if (b->unknown && object->escaped)
            return true;
        IR_EACH(at, target_set_find(b, target.object))
            if (object->kind == OBJECT_LIBRARY ||
                may_overlap(target, a_size, target_set_at(b, at), b_size))
                return true;
    }
    for (uint32_t i = 0; a->unknown && i < b->count; i++)
        if (facts_object(d->facts, target_set_at(b, i).object)->escaped)
            return true;
    return a->unknown && b->unknown;
}

static bool is_made(const Atom *atom)
{
    return atom->kind == ATOM_NEW || atom->kind == ATOM_VOLATILE;
}

static bool is_newer(const Atom *a, const Atom *b)
{
    return is_made(a) && a->inst && b->kind != ATOM_PHI && a->time > b->time;
}

bool symbolic_are_apart(const Durability *d, AtomId a, AtomId b)
{
    const Atom *x = symbolic_atom(d, a);
    const Atom *y = symbolic_atom(d, b);
    return a != b && ((is_made(x) && is_made(y)) || is_newer(x, y) || is_newer(y, x));
}

/* An OID names the start of an object, so two of them lead to the same object or to disjoint ones.
 */
static bool starts_object(const Durability *d, Term address, AtomId base)
{
    AtomKind kind = symbolic_atom(d, base)->kind;
    return (kind == ATOM_OFFSET || kind == ATOM_NEW) && !term_get(&d->terms, address)->atoms[1];
}

static bool are_apart(int64_t distance, uint64_t size, uint64_t other_size)
{
    return distance >= 0 ? other_size && (uint64_t)distance >= other_size
                         : size && (uint64_t)-distance >= size;
}

static bool may_change(const Durability *d, const Cell *cell, Term address, uint64_t size,
                       const TargetSet *targets)
{
    if (!address)
        return sets_meet(d, d->target_sets->pdata[cell->targets], cell->reach, targets, size);
    int64_t distance =
        term_get(&d->terms, address)->constant - term_get(&d->terms, cell->address)->constant;
    if (terms_are_parallel(&d->terms, address, cell->address, NULL))
        return !are_apart(distance, size, cell->size);
    AtomId a = symbolic_base(d, address);
    AtomId b = symbolic_base(d, cell->address);
    if (a && b && a != b &&
        (symbolic_are_apart(d, a, b) ||
         (starts_object(d, address, a) && starts_object(d, cell->address, b) &&
          are_apart(distance, size, cell->size))))
        return false;
    return sets_meet(d, d->target_sets->pdata[cell->targets], cell->reach, targets, size);
}

void symbolic_forget(Cursor *c, Term address, uint64_t size, const TargetSet *targets)
{
    uint32_t count;
    const Cell *cells = list_items(c->all, c->part.cells, &count);
    Cells kept = {0};
    for (uint32_t i = 0; i < count; i++)
        if (!may_change(c->all, &cells[i], address, size, targets))
            vec_push(&kept, cells[i]);
    list_close(c->all, &c->part.cells, &kept);
}

/* A store at an index changes nothing outside its array. */
void symbolic_forget_through(Cursor *c, Symbol address, int64_t size, const TargetSet *targets)
{
    int64_t extent;
    if ((!size || !terms_are_parallel(c->terms, address.term, address.low, NULL)) &&
        terms_are_parallel(c->terms, address.high, address.low, &extent))
        symbolic_forget(c, address.low, (uint64_t)extent, targets);
    else
        symbolic_forget(c, address.term, (uint64_t)size, targets);
}

void symbolic_forget_persistent(Cursor *c)
{
    Durability *d = c->all;
    uint32_t count;
    const Cell *cells = list_items(d, c->part.cells, &count);
    Cells kept = {0};
    for (uint32_t i = 0; i < count; i++)
        if (tiers_of_set(d->tiers, d->target_sets->pdata[cells[i].targets]) == TIER_DRAM)
            vec_push(&kept, cells[i]);
    list_close(d, &c->part.cells, &kept);
}

static bool is_set_by_others(const Durability *d, const Cell *cell, bool synchronizes)
{
    const TargetSet *targets = d->target_sets->pdata[cell->targets];
    for (uint32_t i = 0; i < targets->count; i++) {
        ObjectId id = target_set_at(targets, i).object;
        const Object *object = facts_object(d->facts, id);
        const char *name = ir_text(d->program, ir_symbol(d->program, object->symbol)->link_name);
        if ((synchronizes && object->racy && object->kind < OBJECT_LIBRARY &&
             tiers_of_object(d->tiers, id) == TIER_DRAM) ||
            (object->kind == OBJECT_GLOBAL && models_variable(facts_models(d->facts), name)))
            return true;
    }
    return false;
}

void symbolic_forget_shared(Cursor *c, bool synchronizes)
{
    uint32_t count;
    const Cell *cells = list_items(c->all, c->part.cells, &count);
    Cells kept = {0};
    for (uint32_t i = 0; i < count; i++)
        if (!is_set_by_others(c->all, &cells[i], synchronizes))
            vec_push(&kept, cells[i]);
    if (kept.count < count)
        c->part.cells = list_of(c->all, &kept);
    vec_free(&kept);
}

static const Cell *find_cell(const Cursor *c, Cell cell)
{
    uint32_t count;
    const Cell *cells = list_items(c->all, c->part.cells, &count);
    for (uint32_t i = 0; i < count; i++)
        if (cells[i].address == cell.address && cells[i].size == cell.size)
            return &cells[i];
    return NULL;
}

void symbolic_store(Cursor *c, Cell cell, Symbol symbol)
{
    Durability *d = c->all;
    if (!cell.address || !symbol.term)
        return;
    Cells cells = {0};
    uint32_t count;
    const Cell *old = list_items(d, c->part.cells, &count);
    for (uint32_t i = count == MOST_CELLS; i < count; i++)
        if (old[i].address != cell.address || old[i].size != cell.size)
            vec_push(&cells, old[i]);
    cell.symbol = interner_add(&d->symbols, &symbol);
    vec_push(&cells, cell);
    list_close(d, &c->part.cells, &cells);
    kin_note(d, cell.address, symbol.term);
}

Symbol symbolic_load(Cursor *c, Cell cell, AtomKind kind)
{
    const Cell *known = find_cell(c, cell);
    if (known)
        return symbol_at(c, known->symbol);
    uint32_t atoms = c->all->atoms.count;
    Symbol symbol = {.term = symbolic_fresh(c, kind, false)};
    if (c->all->atoms.count > atoms)
        kin_load(c->all, c->all->atoms.count, cell.address);
    symbolic_store(c, cell, symbol);
    return symbol;
}

/* ---- Instructions ---- */

/* The bytes from `skip` to `end` after an address with these targets. */
static Cell cell_at(Cursor *c, Term address, int64_t skip, int64_t end, const TargetSet *targets)
{
    return (Cell){term_shift(c->terms, address, skip), (uint32_t)(end - skip),
                  .targets = part_targets(c->all, targets), (uint32_t)end};
}

/* The term of a struct in registers is that of its last word, where an OID has its offset. */
static int64_t last_word(const Cursor *c, const IrInst *value)
{
    return value->class == IR_BYTES ? (int64_t)ir_size(value) - c->all->program->pointer_size : 0;
}

/* Locals are made volatile for the sake of setjmp, and nothing else changes them. */
static bool may_change_unseen(Cursor *c, const IrInst *load)
{
    if (!(load->flags & IR_VOLATILE))
        return false;
    const TargetSet *targets = facts_accessed(c->all->facts, c->point, 0, false);
    bool may = targets->unknown;
    for (uint32_t i = 0; i < targets->count && !may; i++) {
        const Object *object = facts_object(c->all->facts, target_set_at(targets, i).object);
        may = object->kind != OBJECT_STACK || object->racy;
    }
    return may;
}

static Symbol load(Cursor *c, const IrInst *inst)
{
    if ((inst->flags & (IR_PARTIAL | IR_ATOMIC)) || inst->class == IR_FLOAT ||
        last_word(c, inst) < 0 || may_change_unseen(c, inst))
        return (Symbol){0};
    Cell cell =
        cell_at(c, symbolic_get(c, ir_operand(c->all->program, inst, 0)).term, last_word(c, inst),
                ir_size(inst), facts_accessed(c->all->facts, c->point, 0, false));
    return symbolic_load(c, cell,
                         inst->class == IR_POINTER || inst->bits < 64 ? ATOM_VALUE : ATOM_OFFSET);
}

static void store(Cursor *c, const IrInst *inst)
{
    const IrProgram *program = c->all->program;
    const IrInst *value = ir_inst(program, ir_operand(program, inst, inst->operands.count - 1));
    const TargetSet *targets = facts_accessed(c->all->facts, c->point, 0, true);
    Symbol address = symbolic_get(c, ir_operand(program, inst, 0));
    bool sure = inst->op != IR_CAS && !(inst->flags & IR_PARTIAL);
    dirty_store(c, (Store){address, term_number(c->terms, ir_size(value)), targets,
                           .doubt = sure ? DOUBT_NONE : DOUBT_CHANCE});
    symbolic_forget_through(c, address, ir_size(value), targets);
    int64_t skip = last_word(c, value);
    if (inst->op == IR_STORE && !(inst->flags & IR_PARTIAL) && value->class != IR_FLOAT &&
        skip >= 0)
        symbolic_store(c, cell_at(c, address.term, skip, ir_size(value), targets),
                       symbolic_get(c, ir_operand(program, inst, 1)));
}

/* A copy of a whole struct keeps its members' names. */
static Cells cells_to_copy(Cursor *c, const IrInst *inst, int64_t size)
{
    Durability *d = c->all;
    Term from = symbolic_get(c, ir_operand(d->program, inst, 1)).term;
    const TargetSet *targets = facts_accessed(d->facts, c->point, 1, false);
    uint32_t word = d->program->pointer_size;
    if (size == SMALL_COPY)
        symbolic_load(c, cell_at(c, from, size - word, size, targets), ATOM_OFFSET);
    Cells copied = {0};
    uint32_t count;
    const Cell *cells = list_items(d, c->part.cells, &count);
    for (uint32_t i = 0; i < count; i++) {
        int64_t offset;
        if (cells[i].size && terms_are_parallel(c->terms, cells[i].address, from, &offset) &&
            offset >= 0 && offset + cells[i].size <= size)
            vec_push(&copied, (Cell){0, cells[i].size, cells[i].symbol,
                                     .reach = (uint32_t)offset + cells[i].size});
    }
    return copied;
}

static void copy_or_fill(Cursor *c, const IrInst *inst)
{
    const TargetSet *targets = facts_accessed(c->all->facts, c->point, 0, true);
    Symbol to = symbolic_get(c, ir_operand(c->all->program, inst, 0));
    Term size = symbolic_operand(c, 2).term;
    int64_t bytes = 0;
    if (term_is_constant(c->terms, size, &bytes) && !bytes)
        return;
    Cells copied = inst->op == IR_COPY && bytes ? cells_to_copy(c, inst, bytes) : (Cells){0};
    dirty_store(c, (Store){to, size, .targets = targets});
    symbolic_forget_through(c, to, bytes, targets);
    VEC_EACH(cell, &copied)
        symbolic_store(c, cell_at(c, to.term, cell->reach - cell->size, cell->reach, targets),
                       symbol_at(c, cell->symbol));
    vec_free(&copied);
}

static Symbol move(Cursor *c, const IrInst *inst)
{
    Symbol pointer = symbolic_get(c, ir_operand(c->all->program, inst, 0));
    if (inst->op == IR_INDEX) {
        pointer.term = term_add(c->terms, pointer.term, inst->number, symbolic_operand(c, 1).term);
        return pointer;
    }
    pointer.term = term_shift(c->terms, pointer.term, inst->number);
    if (inst->detail) {
        pointer.low = pointer.term;
        if (inst->detail != IR_OPEN_EXTENT)
            pointer.high = term_shift(c->terms, pointer.term, inst->detail);
    }
    return pointer;
}

/* Clearing low bits, as to reach the start of a cache line or a page, takes off at most their sum.
 */
static void round_down(Cursor *c, Term result, Term value, int64_t mask)
{
    symbolic_assume(c, condition_at_most(c->terms, result, value));
    symbolic_assume(c, condition_at_most(c->terms, term_shift(c->terms, value, mask + 1), result));
    kin_add(c->all, symbolic_base(c->all, result), value);
}

static Term arithmetic(Cursor *c, const IrInst *inst)
{
    const IrProgram *program = c->all->program;
    Term a = symbolic_get(c, ir_operand(program, inst, 0)).term;
    Term b = symbolic_get(c, ir_operand(program, inst, 1)).term;
    Term zero = term_number(c->terms, 0);
    int64_t factor;
    Term result = 0;
    if (inst->op == IR_ADD || inst->op == IR_SUB)
        result = term_add(c->terms, a, inst->op == IR_ADD ? 1 : -1, b);
    else if (inst->op == IR_MUL && term_is_constant(c->terms, b, &factor))
        result = term_add(c->terms, zero, factor, a);
    else if (inst->op == IR_MUL && term_is_constant(c->terms, a, &factor))
        result = term_add(c->terms, zero, factor, b);
    else if (inst->op == IR_SHL && term_is_constant(c->terms, b, &factor) && factor >= 0 &&
             factor < 31)
        result = term_add(c->terms, zero, 1 << factor, a);
    if (result && inst->bits >= 32)
        return result;
    int64_t other;
    if (inst->op == IR_COMPARE && inst->detail <= IR_NE && term_is_constant(c->terms, a, &other) &&
        term_is_constant(c->terms, b, &factor) && MIN(other, factor) >= 0)
        return term_number(c->terms, (other == factor) == (inst->detail == IR_EQ));
    if (inst->op == IR_COMPARE && inst->detail <= IR_NE && symbolic_differ(c->all, a, b))
        return term_number(c->terms, inst->detail == IR_NE);
    result = symbolic_pure(c, inst->op | inst->detail << 8 | inst->bits << 16, a, b);
    if (inst->op == IR_AND && inst->bits == 64 && term_is_constant(c->terms, b, &factor) &&
        factor < 0)
        round_down(c, result, a, factor);
    return result;
}

static Symbol convert(Cursor *c, const IrInst *inst)
{
    const IrProgram *program = c->all->program;
    const IrInst *from = ir_inst(program, ir_operand(program, inst, 0));
    Symbol symbol = symbolic_get(c, ir_operand(program, inst, 0));
    int64_t constant;
    bool loses = inst->op == IR_TRUNC && inst->bits < 32 && inst->bits > 1;
    if (inst->op == IR_ZEXT && term_is_constant(c->terms, symbol.term, &constant) && constant < 0)
        return (Symbol){.term =
                            term_number(c->terms, constant + (INT64_C(1) << MIN(from->bits, 62)))};
    if (loses || (inst->op == IR_SEXT && from->bits == 1))
        return (Symbol){
            .term = symbolic_pure(c, inst->op | inst->bits << 16, symbol.term, symbol.term)};
    return symbol;
}

static Symbol evaluate(Cursor *c, const IrInst *inst)
{
    const IrProgram *program = c->all->program;
    switch (inst->op) {
    case IR_SLOT:
        return (Symbol){.term = symbolic_fresh(c, ATOM_VOLATILE, false)};
    case IR_OFFSET:
    case IR_INDEX:
        return move(c, inst);
    case IR_EXPECT:
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_TO_INT:
    case IR_TO_POINTER:
        return convert(c, inst);
    case IR_EXTRACT:
        return inst->number == last_word(c, ir_inst(program, ir_operand(program, inst, 0)))
                   ? symbolic_get(c, ir_operand(program, inst, 0))
                   : (Symbol){0};
    case IR_INSERT:
        return symbolic_get(c, ir_operand(program, inst, inst->number == last_word(c, inst)));
    case IR_LOAD:
        return load(c, inst);
    default:
        return (Symbol){.term =
                            inst->op >= IR_ADD && inst->op <= IR_COMPARE ? arithmetic(c, inst) : 0};
    }
}

void symbolic_step(Cursor *c)
{
    Durability *d = c->all;
    const IrInst *inst = ir_inst(d->program, c->point.inst);
    if (inst->op == IR_STORE || inst->op == IR_EXCHANGE || inst->op == IR_CAS)
        store(c, inst);
    else if (inst->op == IR_COPY || inst->op == IR_FILL)
        copy_or_fill(c, inst);
    else if (inst->op == IR_ASM || inst->op == IR_VA_START || inst->op == IR_VA_ARG)
        c->part.cells = inst->flags & IR_BLANK ? c->part.cells : 0;
    if (inst->op >= IR_LOAD && inst->op <= IR_CAS && inst->flags & IR_ATOMIC)
        symbolic_forget_shared(c, true);
    if (inst->class == IR_VOID || inst->op < IR_SLOT || inst->op == IR_ASSIGN || inst->op == IR_PHI)
        return;
    Fact fact = inst->class == IR_INT ? facts_value(d->facts, c->point, FACT_RESULT) : (Fact){0};
    int64_t constant;
    /* A load keeps its name, so that it matches where the facts know less. */
    bool known = fact.has_number && number_constant(&fact.number, &constant);
    Symbol symbol = known && inst->op != IR_LOAD ? (Symbol){0} : evaluate(c, inst);
    if (known && inst->op == IR_LOAD)
        learn_bounds(c, symbol.term, &fact);
    if (known)
        symbol.term = term_number(c->terms, inst->bits == 1 ? constant != 0 : constant);
    symbolic_set(c, c->point.inst, symbol);
}
