/* Terms: addresses and numbers as expressions over SSA values and memory.
 *
 * A term has a limited depth, which bounds every recursion here. */
#include "threads/analysis.h"

#include "ir/values.h"
#include "points/targets.h"

enum {
    MOST_DEPTH = 8,
    MARK_DISTANCE = 3 /* Instructions. */
};

static bool fits(int64_t number)
{
    return number > -SIZE_UNKNOWN / 2 && number < SIZE_UNKNOWN / 2;
}

/* Zero if it would be too deep, or lacks a part. */
TermId term_make(Threads *threads, Term term)
{
    bool binary = term.kind == TERM_INDEX || term.kind == TERM_OPERATION;
    if ((term.kind >= TERM_OFFSET && !term.left) || (binary && !term.right))
        return 0;
    term.depth = 1 + MAX(term.left ? term_get(threads, term.left).depth : 0,
                         term.right ? term_get(threads, term.right).depth : 0);
    return term.depth > MOST_DEPTH ? 0 : interner_add(&threads->terms, &term);
}

TermId term_value(Threads *threads, IrValue value)
{
    return term_make(threads, (Term){TERM_VALUE, .detail = value});
}

Span term_span(const Threads *threads, TermId address, int64_t size)
{
    Term term = address ? term_get(threads, address) : (Term){0};
    return term.kind == TERM_OFFSET ? (Span){term.left, term.number, term.number + size}
                                    : (Span){address, 0, size};
}

TermId term_offset(Threads *threads, TermId base, int64_t bytes)
{
    Span span = term_span(threads, base, 0);
    if (!fits(bytes) || !fits(span.low + bytes))
        return 0;
    int32_t sum = (int32_t)(span.low + bytes);
    return sum ? term_make(threads, (Term){TERM_OFFSET, span.base, .number = sum}) : span.base;
}

bool span_widen(const Threads *threads, Span *span)
{
    Term term = span->base ? term_get(threads, span->base) : (Term){0};
    if (term.kind != TERM_INDEX || !term.detail)
        return false;
    *span = term_span(threads, term.left, MIN(term.detail, SIZE_UNKNOWN));
    return true;
}

TermId term_root(const Threads *threads, TermId address)
{
    while (address && (term_get(threads, address).kind == TERM_OFFSET ||
                       term_get(threads, address).kind == TERM_INDEX))
        address = term_get(threads, address).left;
    return address;
}

IrValue term_counter(const Threads *threads, TermId id)
{
    Term term = id ? term_get(threads, id) : (Term){0};
    return term.kind == TERM_VALUE ? shape_counter(threads, term.detail).phi : 0;
}

TermId term_argument(Threads *threads, IrFunctionId function)
{
    const IrFunction *body = ir_function(threads->program, function);
    if (!body->parameter_count || facts_calling(threads->facts, function).recursive)
        return 0;
    return term_value(threads, ir_parameter(body, 0));
}

bool term_is_own_variable(const Threads *threads, TermId root)
{
    Term term = root ? term_get(threads, root) : (Term){0};
    const IrInst *inst = ir_inst(threads->program, term.kind == TERM_VALUE ? term.detail : 0);
    return inst->op == IR_SLOT ||
           (inst->op == IR_ADDRESS &&
            (ir_symbol(threads->program, inst->detail)->flags & IR_SYMBOL_THREAD_LOCAL));
}

/* ---- From instructions ---- */

static TermId build(Threads *threads, const State *state, IrValue value, uint32_t depth);

/* Only the compiler's mark, just before the index, tells a row from an element that was cast. */
static bool is_into_row(const IrProgram *program, const IrInst *index, int64_t size)
{
    IrValue value = (IrValue)(index - program->insts.items);
    IrValue row = ir_operand(program, index, 0);
    for (IrValue at = value; at > row && value - at < MARK_DISTANCE; at--) {
        const IrInst *mark = ir_inst(program, at - 1);
        if (mark->op == IR_MARK && mark->detail == IR_MARK_INDEX &&
            mark->number - !!(mark->flags & IR_STEP) == size / index->number)
            return true;
    }
    return false;
}

/* The size of the member array or the row that an index is applied to; zero for a pointer. */
static uint32_t extent_of(const IrProgram *program, const IrInst *index)
{
    const IrInst *base = ir_inst(program, ir_operand(program, index, 0));
    if (base->op == IR_INDEX && index->number > 0 && base->number > index->number &&
        fits(base->number) && is_into_row(program, index, base->number))
        return (uint32_t)base->number;
    return base->op == IR_OFFSET ? base->detail : 0;
}

static TermId build_index(Threads *threads, const State *state, const IrInst *inst, uint32_t depth)
{
    const IrProgram *program = threads->program;
    TermId base = build(threads, state, ir_operand(program, inst, 0), depth);
    TermId index = build(threads, state, ir_operand(program, inst, 1), depth);
    if (!fits(inst->number))
        return 0;
    if (term_get(threads, index).kind == TERM_CONSTANT)
        return term_offset(threads, base, inst->number * term_get(threads, index).number);
    return term_make(threads, (Term){TERM_INDEX, base, index, extent_of(program, inst),
                                     .number = (int32_t)inst->number});
}

/* The cell that a pointer always points to, if there is one. */
static TermId cell_of(Threads *threads, IrValue value)
{
    if (ir_inst(threads->program, value)->class != IR_POINTER)
        return 0;
    return place_cell(threads, place_of_value(threads, value));
}

/* Indices and counts are taken to fit 31 bits, so such conversions keep their value. */
static bool keeps_value(const IrInst *inst)
{
    return inst->op == IR_SEXT || inst->op == IR_ZEXT || inst->op == IR_TO_INT ||
           inst->op == IR_TO_POINTER || inst->op == IR_EXPECT ||
           (inst->op == IR_TRUNC && inst->bits >= 32);
}

/* A negative char or short means another number when it is read as unsigned. */
static bool may_spread_sign(Threads *threads, IrValue value)
{
    const IrProgram *program = threads->program;
    if (ir_inst(program, value)->op != IR_SEXT ||
        ir_inst(program, code_operand(program, value, 0))->bits >= 32)
        return false;
    Fact fact = facts_value(threads->facts, (Point){.inst = value}, 0);
    return !fact.has_number || number_signed(&fact.number).low < 0;
}

static TermId build_parts(Threads *threads, const State *state, IrValue value, uint32_t depth)
{
    const IrInst *inst = ir_inst(threads->program, value);
    IrValue first = inst->operands.count ? code_operand(threads->program, value, 0) : 0;
    if (inst->op == IR_CONST && inst->class != IR_FLOAT && fits(inst->number))
        return term_make(threads, (Term){TERM_CONSTANT, .number = (int32_t)inst->number});
    if (may_spread_sign(threads, value)) {
        TermId narrow = build(threads, state, first, depth);
        return term_make(threads,
                         (Term){TERM_OPERATION, narrow, narrow, IR_SEXT,
                                .number = (int32_t)ir_inst(threads->program, first)->bits});
    }
    if (keeps_value(inst))
        return build(threads, state, first, depth);
    if (inst->op == IR_OFFSET)
        return term_offset(threads, build(threads, state, first, depth), inst->number);
    if (inst->op == IR_INDEX)
        return build_index(threads, state, inst, depth);
    if (inst->op >= IR_ADD && inst->op <= IR_XOR) {
        TermId left = build(threads, state, first, depth);
        TermId right = build(threads, state, code_operand(threads->program, value, 1), depth);
        return term_make(
            threads, (Term){TERM_OPERATION, left, right, inst->op, .number = (int32_t)inst->bits});
    }
    IrValue counter = shape_counter(threads, value).phi;
    return counter ? term_value(threads, counter) : cell_of(threads, value);
}

static TermId build(Threads *threads, const State *state, IrValue value, uint32_t depth)
{
    value = ir_strip(threads->program, value);
    STATE_EACH(token, state, TOKEN_BOUND)
        if (token->site == value)
            return token->value;
    TermId term = depth < MOST_DEPTH ? build_parts(threads, state, value, depth + 1) : 0;
    return term ? term : term_value(threads, value);
}

TermId term_of(Threads *threads, const State *state, IrValue value)
{
    return build(threads, state, value, 0);
}

TermId term_of_operand(Threads *threads, const State *state, IrValue inst, uint32_t operand)
{
    return term_of(threads, state, code_operand(threads->program, inst, operand));
}

/* ---- Parts ---- */

bool term_has(Threads *threads, TermId id, TermTest *test, const void *data)
{
    if (!id)
        return false;
    Term term = term_get(threads, id);
    return test(threads, id, data) || term_has(threads, term.left, test, data) ||
           term_has(threads, term.right, test, data);
}

bool term_is_in(Threads *threads, TermId part, const void *range)
{
    const IrRange *insts = range;
    Term term = term_get(threads, part);
    return term.kind == TERM_VALUE && term.detail - insts->first < insts->count;
}

TermId term_replace(Threads *threads, TermId id, TermId old, TermId with)
{
    if (!id || id == old)
        return id ? with : 0;
    Term term = term_get(threads, id);
    TermId left = term_replace(threads, term.left, old, with);
    TermId right = term_replace(threads, term.right, old, with);
    if (left == term.left && right == term.right)
        return id;
    if (term.kind == TERM_OFFSET)
        return term_offset(threads, left, term.number);
    TermId replaced =
        term_make(threads, (Term){term.kind, left, right, term.detail, .number = term.number});
    IdSet places = map_get(&threads->loaded, id);
    if (replaced && places)
        map_put(&threads->loaded, replaced,
                idset_union(threads->sets, places, map_get(&threads->loaded, replaced)));
    return replaced;
}

/* ---- Elements ---- */

/* Where a pointer that is neither an offset nor an index points. */
static Target start_of(Threads *threads, const State *state, TermId root)
{
    Term term = term_get(threads, root);
    if (term.kind == TERM_OBJECT)
        return target_at(term.detail, 0);
    IrValue value = term.kind == TERM_VALUE ? term.detail : 0;
    STATE_EACH(token, state, TOKEN_BOUND)
        if (!value && token->value == root)
            value = token->site;
    PlaceId place = value ? place_of_value(threads, value) : 0;
    return place_is_exact(threads, place) ? place_bytes(threads, place).target : (Target){0};
}

Element term_element(Threads *threads, const State *state, TermId address, int64_t size)
{
    for (Span span = term_span(threads, address, size); span.base;) {
        Term term = term_get(threads, span.base);
        if (term.kind != TERM_INDEX || span.low < 0 || span.high > term.number)
            break;
        Span outer = term_span(threads, term.left, 0);
        if (term_get(threads, outer.base).kind == TERM_INDEX) {
            if (!span_widen(threads, &span))
                break;
            continue;
        }
        Target start = start_of(threads, state, outer.base);
        if (!start.object || !fits(start.low))
            break;
        Array array = {start.object, (int32_t)(start.low + outer.low), term.number};
        return (Element){interner_add(&threads->arrays, &array), term.right, (int32_t)span.low};
    }
    return (Element){0};
}
