/* Makes symbols, and carries bounds through instructions and branches. */
#include "flow/symbols.h"

ValueId symbols_without(Flow *flow, ValueId id)
{
    return value_with_bounds(flow->values, id, 0, &(Bounds){0});
}

typedef struct {
    Flow *flow;
    Memory memory;
} Scope;

static AreaId if_within(void *context, AreaId area)
{
    const Scope *scope = context;
    return !area_is_symbol(scope->flow, area) || states_get(scope->flow, scope->memory, area) ? area
                                                                                              : 0;
}

/* Without the bounds whose symbols that memory lacks. */
ValueId symbols_within(Flow *flow, ValueId id, Memory memory)
{
    Renaming renaming = {if_within, .context = &(Scope){flow, memory}};
    return symbols_in(flow, id) ? value_renamed(flow->values, id, &renaming) : id;
}

static bool is_exact(const Flow *flow, ValueId id)
{
    return value_bounds(flow->values, id)->items[0].kind == BOUND_EXACT;
}

static bool can_have_symbol(const Flow *flow, ValueId id, uint32_t bits)
{
    const Value *value = flow_value(flow, id);
    if (value->count)
        return !(value->flags & VALUE_UNSET) && quantity_of(flow, id, bits, false).low >= 0;
    return !value->flags && bits > 1 && bits <= 64 &&
           (value->kind == KIND_INT || value->kind == KIND_ANY);
}

/* What is known of a quantity, but not in terms of the symbol itself, as that one's extent. */
static ValueId as_extent(Flow *flow, const Quantity *quantity, AreaId symbol, ValueId old)
{
    Quantity others = quantity_between(MAX(quantity->low, 0), MIN(quantity->high, UINT64_MAX));
    VEC_EACH(bound, &quantity->bounds) {
        Bound upper = *bound;
        upper.kind = BOUND_SIGNED;
        if (!bound_scale(bound, symbol))
            bounds_add(&others.bounds, &upper);
    }
    return quantity_onto(flow, &others, old, 64);
}

/* From here on the symbol is this value. Nothing must still speak of what it was before. */
ValueId symbols_bind(Frame *frame, AreaId symbol, ValueId id, uint32_t bits)
{
    Flow *flow = frame->flow;
    bool can = can_have_symbol(flow, id, bits);
    Quantity quantity = can ? quantity_of(flow, id, bits, false) : quantity_between(0, UINT64_MAX);
    ValueId extent = as_extent(flow, &quantity, symbol, VALUE_ANY);
    clones_put(frame, symbol, (Allocation){CONTENT_ANY, .extent = extent ? extent : VALUE_ANY});
    if (!can)
        return id;
    Bounds bounds = {0};
    Bound own = bound_of_symbol(symbol);
    bounds_add(&bounds, &own);
    VEC_EACH(bound, value_bounds(flow->values, id))
        bounds_add(&bounds, bound);
    return value_with_bounds(flow->values, id, bits, &bounds);
}

/* Gives a number a symbol of its own, unless it is exactly known in some other way. */
ValueId symbols_name(Frame *frame, IrValue site, uint32_t index, ValueId id, uint32_t bits)
{
    Flow *flow = frame->flow;
    int64_t constant;
    if (!id || !budget_allows_symbols(frame) || is_exact(flow, id) || flow_value(flow, id)->count ||
        !can_have_symbol(flow, id, bits) || value_constant(flow->values, id, &constant))
        return id;
    AreaId symbol = clones_new_symbol(flow, frame->state.memory, site, index);
    return symbol ? symbols_bind(frame, symbol, id, bits) : id;
}

/* Notes that a sum of symbols is at most zero, as a bound on each that it has just once. */
void symbols_learn_sum(Frame *frame, const Bound *sum)
{
    Flow *flow = frame->flow;
    for (const Term *term = sum->terms; term < sum->terms + MOST_TERMS && term->symbol; term++) {
        Bound limit = bound_of_symbol(term->symbol);
        if (term->scale != 1 || !memory_may_annotate(frame, term->symbol) ||
            !memory_allocation(frame, term->symbol) || !bound_add(&limit, sum, -1))
            continue;
        Quantity own = quantity_between(0, quantity_most(flow, frame, frame->state.memory, &limit));
        bounds_add(&own.bounds, &limit);
        Allocation allocation = *memory_allocation(frame, term->symbol);
        allocation.extent = as_extent(flow, &own, term->symbol, allocation.extent);
        if (allocation.extent)
            memory_put_allocation(frame, term->symbol, allocation);
    }
}

/* A quotient times its constant divisor is at most the dividend. */
static void learn_quotient(Frame *frame, const IrInst *inst, ValueId named)
{
    Flow *flow = frame->flow;
    bool is_signed = inst->op == IR_SDIV;
    Quantity dividend =
        quantity_of_number(flow, frame_operand(frame, inst, 0), inst->bits, is_signed);
    Quantity divisor =
        quantity_of_number(flow, frame_operand(frame, inst, 1), inst->bits, is_signed);
    Bound sum = {0};
    if (quantity_exact(&dividend) && divisor.low == divisor.high && divisor.low > 0 &&
        divisor.low <= INT32_MAX &&
        bound_add(&sum, value_bounds(flow->values, named)->items, (int64_t)divisor.low) &&
        bound_add(&sum, quantity_exact(&dividend), -1))
        symbols_learn_sum(frame, &sum);
}

/* A number that is rounded down by a mask, as to an alignment, loses at most the cleared bits. */
static void learn_rounding(Frame *frame, const IrInst *inst, ValueId named)
{
    Flow *flow = frame->flow;
    Quantity whole = quantity_of_number(flow, frame_operand(frame, inst, 0), inst->bits, false);
    int64_t kept;
    if (!quantity_exact(&whole) ||
        !value_constant(flow->values, frame_operand(frame, inst, 1), &kept) || kept >= 0 ||
        kept < INT32_MIN)
        return;
    Bound sum = {.offset = -~kept};
    if (bound_add(&sum, quantity_exact(&whole), 1) &&
        bound_add(&sum, value_bounds(flow->values, named)->items, -1))
        symbols_learn_sum(frame, &sum);
}

/* An instruction's result, with a symbol if it is wanted. Its source in memory gets that too. */
ValueId symbols_define(Frame *frame, IrValue value, ValueId result)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    ValueId named = symbols_name(frame, value, 0, result, inst->bits);
    if (named != result && (inst->op == IR_SDIV || inst->op == IR_UDIV))
        learn_quotient(frame, inst, named);
    if (named != result && inst->op == IR_AND)
        learn_rounding(frame, inst, named);
    if (named != result && inst->op == IR_MUL && budget_is_exact(flow))
        products_note(frame, inst, value_bounds(flow->values, named)->items[0].terms[0].symbol);
    if (named == result || inst->op != IR_LOAD)
        return named;
    if (map_get(&flow->earlier, value))
        refine_set(frame, map_get(&flow->earlier, value), named);
    if (!(inst->flags & (IR_VOLATILE | IR_ATOMIC)))
        memory_learn(frame, inst, inst->bits, named);
    return named;
}

/* With what has been learnt of its symbols since it was computed. */
ValueId symbols_refresh(Frame *frame, ValueId id)
{
    Flow *flow = frame->flow;
    uint32_t bits = flow_value(flow, id)->bits;
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        Quantity own = quantity_of(flow, id, bits, is_signed);
        Quantity tighter = quantity_plus(frame, &own, 0);
        ValueId result = tighter.low > own.low || tighter.high < own.high
                             ? quantity_onto(flow, &tighter, id, bits)
                             : id;
        id = result ? result : id;
        if (own.low >= 0 && own.high >> (bits - 1) == 0)
            break;
    }
    return id;
}

/* What limits a value that is exactly a sum of symbols ties those together. */
static void learn_limits(Frame *frame, const Quantity *quantity, const Bound *exact)
{
    Bound sum = *exact;
    if (quantity->high < quantity_most(frame->flow, frame, frame->state.memory, exact) &&
        quantity->high <= INT32_MAX &&
        bound_add(&sum, &(Bound){.offset = (int64_t)quantity->high}, -1))
        symbols_learn_sum(frame, &sum);
    sum = (Bound){.offset = (int64_t)MIN(quantity->low, INT32_MAX)};
    if (quantity->low >= INT32_MIN && bound_add(&sum, exact, -1) &&
        quantity_most(frame->flow, frame, frame->state.memory, &sum) > 0)
        symbols_learn_sum(frame, &sum);
    VEC_EACH(limit, &quantity->bounds) {
        sum = *exact;
        if (limit->kind != BOUND_EXACT && bound_add(&sum, limit, -1) &&
            quantity_most(frame->flow, frame, frame->state.memory, &sum) > 0)
            symbols_learn_sum(frame, &sum);
    }
}

/* A symbol that bounds a number is at least as large as that needs. */
static void learn_floor(Frame *frame, const Bound *limit, Wide low)
{
    Term term = limit->terms[0];
    const Allocation *old = limit->terms[1].symbol || term.scale < 0 || low <= limit->offset
                                ? NULL
                                : memory_allocation(frame, term.symbol);
    if (!old)
        return;
    Allocation allocation = *old;
    Quantity own =
        quantity_between((low - limit->offset + term.scale - 1) / term.scale, UINT64_MAX);
    allocation.extent = quantity_onto(frame->flow, &own, allocation.extent, 64);
    if (allocation.extent && allocation.extent != old->extent)
        memory_put_allocation(frame, term.symbol, allocation);
}

/* What a branch has shown of a value that is exactly a symbol holds for all its copies. */
void symbols_learn(Frame *frame, ValueId id)
{
    Flow *flow = frame->flow;
    const Value *value = flow_value(flow, id);
    Quantity quantity = quantity_in_full(flow, id, value->bits, false);
    VEC_EACH(bound, &quantity.bounds) {
        Term term = bound->terms[0];
        if (bound->kind == BOUND_EXACT && bound->terms[1].symbol && !value->flags &&
            budget_is_exact(flow))
            learn_limits(frame, &quantity, bound);
        if (bound->kind != BOUND_EXACT && !value->flags && budget_is_exact(flow))
            learn_floor(frame, bound, quantity.low);
        if (bound->kind != BOUND_EXACT || bound->terms[1].symbol || term.scale < 0 || value->flags)
            continue;
        memory_touch(frame, term.symbol);
        const Allocation *old = states_allocation(flow, frame->state.memory, term.symbol);
        if (!old)
            continue;
        Allocation allocation = *old;
        Quantity scaled = quantity_plus(frame, &quantity, -bound->offset);
        scaled.low = MAX(scaled.low, 0);
        Quantity own = quantity_divided(&scaled, term.scale);
        if (!memory_may_annotate(frame, term.symbol))
            own.bounds = (Bounds){0};
        allocation.extent = as_extent(flow, &own, term.symbol, allocation.extent);
        if (allocation.extent)
            memory_put_allocation(frame, term.symbol, allocation);
    }
}

/* ---- Forward ---- */

/* The reading in which most is known. Each is right up to a multiple of two to the `bits`. */
static Quantity operand_of(const Flow *flow, ValueId id, uint32_t bits, bool prefer_signed)
{
    const Bounds *bounds = value_bounds(flow->values, id);
    return quantity_of(flow, id, bits,
                       prefer_signed || !bounds->count || bounds->items[0].kind == BOUND_SIGNED);
}

static ValueId or_else(ValueId preferred, ValueId other)
{
    return preferred ? preferred : other;
}

ValueId symbols_resize(Frame *frame, ValueId source, uint32_t from, uint32_t to, bool is_signed)
{
    Flow *flow = frame->flow;
    Number number = value_number(flow->values, source, from);
    number = from == to ? number : number_resize(&number, to, is_signed);
    ValueId result = value_of_number(flow->values, &number);
    if (!symbols_in(flow, source) || flow_value(flow, source)->count)
        return result;
    Quantity quantity = to > from ? quantity_of(flow, source, from, is_signed)
                                  : operand_of(flow, source, from, false);
    return or_else(quantity_onto(flow, &quantity, result, to), result);
}

/* `moved` is the pointer after so many steps of `scale` bytes. */
ValueId symbols_move(Frame *frame, ValueId pointer, const Quantity *steps, int64_t scale,
                     ValueId moved)
{
    Flow *flow = frame->flow;
    const Value *from = flow_value(flow, pointer);
    if (!moved || !from->count || !flow_value(flow, moved)->count ||
        (!from->bounds && !steps->bounds.count))
        return moved;
    Quantity start = quantity_of(flow, pointer, from->bits, true);
    Quantity end = quantity_sum(frame, &start, steps, scale);
    return or_else(quantity_onto(flow, &end, symbols_without(flow, moved), from->bits), moved);
}

/* Zero if it is no constant that fits in a term. */
static int64_t as_factor(const Quantity *quantity)
{
    bool fits = quantity->low == quantity->high && ABS(quantity->low) <= INT32_MAX;
    return fits ? (int64_t)quantity->low : 0;
}

/* What a shift by so many bits multiplies or divides by; zero if that is no such constant. */
static int64_t shift_factor(const Quantity *bits)
{
    return bits->low == bits->high && bits->low >= 0 && bits->low < 31 ? 1 << (int)bits->low : 0;
}

/* This and the next five are false if nothing follows for the result. */
static bool multiply(Frame *frame, const Quantity *a, int64_t factor, Quantity *result)
{
    Quantity zero = quantity_between(0, 0);
    *result = quantity_sum(frame, &zero, a, factor);
    return factor;
}

static bool multiply_both(Frame *frame, const Quantity *a, const Quantity *b, Quantity *result)
{
    bool linear = as_factor(b) ? multiply(frame, a, as_factor(b), result)
                               : multiply(frame, b, as_factor(a), result);
    if (!budget_is_exact(frame->flow) || a->low < 0 || b->low < 0 || a->high > INT32_MAX ||
        b->high > INT32_MAX)
        return linear;
    if (!linear)
        *result = quantity_between(a->low * b->low, a->high * b->high);
    products_bound(frame, a, b, result);
    products_bound(frame, b, a, result);
    return true;
}

/* The divisor is positive. It is `constant`, unless that is zero. */
static bool divide(const Quantity *a, int64_t constant, Quantity *result)
{
    if (a->low < 0)
        return false;
    *result = constant ? quantity_divided(a, constant) : quantity_between(0, a->high);
    if (!constant)
        quantity_limit(result, a);
    return true;
}

static bool take_remainder(Frame *frame, const Quantity *a, const Quantity *b, Quantity *result)
{
    Quantity below = quantity_plus(frame, b, -1);
    *result = quantity_between(MIN(a->low, 0), MAX(a->high, 0));
    if (a->low >= 0)
        quantity_limit(result, a);
    quantity_limit(result, &below);
    return b->low > 0 || (b->low == 0 && frame->flow->division_traps);
}

static bool mask(const Quantity *a, const Quantity *b, Quantity *result)
{
    *result = quantity_between(0, MAX(a->high, b->high));
    if (a->low >= 0)
        quantity_limit(result, a);
    if (b->low >= 0)
        quantity_limit(result, b);
    return a->low >= 0 || b->low >= 0;
}

static bool combine(Frame *frame, IrOp op, const Quantity *a, const Quantity *b, Quantity *result)
{
    switch (op) {
    case IR_ADD:
    case IR_SUB:
        *result = quantity_sum(frame, a, b, op == IR_ADD ? 1 : -1);
        return true;
    case IR_MUL:
        return multiply_both(frame, a, b, result);
    case IR_SHL:
        return multiply(frame, a, shift_factor(b), result);
    case IR_SDIV:
    case IR_UDIV:
        return b->low > 0 && divide(a, as_factor(b), result);
    case IR_LSHR:
    case IR_ASHR:
        return shift_factor(b) && divide(a, shift_factor(b), result);
    case IR_SREM:
    case IR_UREM:
        return take_remainder(frame, a, b, result);
    case IR_AND:
        return mask(a, b, result);
    default:
        return false;
    }
}

static ValueId follow_arithmetic(Frame *frame, const IrInst *inst, const ValueId *operands,
                                 ValueId result)
{
    Flow *flow = frame->flow;
    IrOp op = inst->op;
    bool addresses = flow_value(flow, operands[0])->count || flow_value(flow, operands[1])->count;
    if (addresses && !(op == IR_SUB && pointers_share_block(frame, operands[0], operands[1])))
        return result;
    Quantity sides[2];
    bool is_signed = op == IR_SDIV || op == IR_SREM || op == IR_ASHR;
    for (unsigned i = 0; i < 2; i++)
        sides[i] = op >= IR_SDIV && op <= IR_ASHR && op != IR_SHL
                       ? quantity_of(flow, operands[i], inst->bits, is_signed)
                       : operand_of(flow, operands[i], inst->bits, inst->flags & IR_SIGNED);
    Quantity quantity;
    if (!combine(frame, op, &sides[0], &sides[1], &quantity))
        return result;
    return or_else(quantity_onto(flow, &quantity, result, inst->bits), result);
}

/* A negative number is no sum of symbols, so `p - n` goes back by `n` itself. */
static ValueId follow_index(Frame *frame, const IrInst *inst, const ValueId *operands,
                            ValueId result)
{
    Flow *flow = frame->flow;
    const IrInst *index = flow_operand_inst(flow, inst, 1);
    if (index->op == IR_SUB && index->block == inst->block && !frame->asking &&
        ir_is_negation(flow->program, flow_operand(flow, inst, 1))) {
        Quantity back = quantity_of_number(flow, frame_operand(frame, index, 1), index->bits, true);
        if (back.low >= 0)
            return symbols_move(frame, operands[0], &back, -inst->number, result);
    }
    Quantity steps = quantity_of(flow, operands[1], index->bits, true);
    return symbols_move(frame, operands[0], &steps, inst->number, result);
}

/* `result` is what the instruction gives if bounds are ignored. */
ValueId symbols_follow(Frame *frame, IrValue value, const ValueId *operands, ValueId result)
{
    Flow *flow = frame->flow;
    const IrInst *inst = ir_inst(flow->program, value);
    uint32_t last = inst->operands.count - 1;
    uint32_t bits = flow_operand_inst(flow, inst, last)->bits;
    if (!result || bits > 64 || inst->bits > 64 ||
        (inst->class != IR_INT && inst->class != IR_POINTER))
        return result;
    if (inst->op == IR_OFFSET || (inst->op == IR_INDEX && !points_relocates(flow->points, value) &&
                                  !flow_value(flow, operands[1])->count)) {
        Quantity bytes = quantity_between(inst->number, inst->number);
        return last ? follow_index(frame, inst, operands, result)
                    : symbols_move(frame, operands[0], &bytes, 1, result);
    }
    if (inst->op >= IR_TRUNC && inst->op <= IR_SEXT)
        return symbols_resize(frame, operands[0], bits, inst->bits, inst->op != IR_ZEXT);
    return inst->op >= IR_ADD && inst->op <= IR_XOR
               ? follow_arithmetic(frame, inst, operands, result)
               : result;
}

/* ---- Backward ---- */

/* False if no difference between `low` and `high` allows the relation. */
static bool allows(Relation relation, Wide low, Wide high)
{
    switch (relation) {
    case NUMBER_EQ:
        return low <= 0 && high >= 0;
    case NUMBER_NE:
        return low || high;
    case NUMBER_SLT:
    case NUMBER_ULT:
        return low < 0;
    case NUMBER_SLE:
    case NUMBER_ULE:
        return low <= 0;
    case NUMBER_SGT:
    case NUMBER_UGT:
        return high > 0;
    default:
        return high >= 0;
    }
}

/* How far apart two values are at least, if they differ: addresses of elements go in strides. */
static int64_t least_gap(const Flow *flow, ValueId a, ValueId b, uint32_t bits)
{
    Range sides[2];
    for (unsigned i = 0; i < 2; i++) {
        const Value *value = flow_value(flow, i ? b : a);
        Number number = value_number(flow->values, i ? b : a, bits);
        if (!value->count && !range_is_empty(number.halves[0]))
            return 1;
        sides[i] = value->count ? value->pointees[0].offsets : number_signed(&number);
    }
    Wide gap =
        wide_gcd(wide_gcd(sides[0].stride, sides[1].stride), (Wide)sides[0].low - sides[1].low);
    return (int64_t)CLAMP(gap, 1, INT32_MAX);
}

/* Whether one pointer is a handle that the other cannot be. */
static bool are_different_handles(const Flow *flow, ValueId a, ValueId b, uint32_t bits)
{
    const Value *x = flow_value(flow, a);
    const Value *y = flow_value(flow, b);
    if (!x->count || !y->count || ((x->flags | y->flags) & (VALUE_UNSET | VALUE_STRAY)) ||
        (x->flags & y->flags & VALUE_NULL))
        return false;
    return (handles_of(flow, a) && !handles_may_be(flow, b, true, bits)) ||
           (handles_of(flow, b) && !handles_may_be(flow, a, true, bits));
}

/* `kept` is what is left of `a` if bounds are ignored. */
ValueId symbols_assume(Frame *frame, uint32_t bits, ValueId a, Relation relation, ValueId b,
                       ValueId kept)
{
    Flow *flow = frame->flow;
    if (!kept || (relation == NUMBER_EQ && are_different_handles(flow, a, b, bits)))
        return 0;
    const Value *own = flow_value(flow, a);
    const Value *other = flow_value(flow, b);
    if (!((own->flags | flow_value(flow, kept)->flags) & VALUE_UNSET))
        kept = value_with_bounds(flow->values, kept, bits, value_bounds(flow->values, a));
    bool addresses = own->kind == KIND_POINTER || other->kind == KIND_POINTER;
    bool is_signed = relation >= NUMBER_SLT && relation <= NUMBER_SGE;
    if (((own->flags | other->flags) & VALUE_UNSET) ||
        (addresses && (is_signed || !pointers_share_block(frame, a, b))))
        return kept;
    if (relation <= NUMBER_NE)
        is_signed = !is_exact(flow, a) && !is_exact(flow, b);
    Quantity left = quantity_of(flow, kept, bits, is_signed);
    Quantity right = quantity_of(flow, b, bits, is_signed);
    Quantity difference = quantity_sum(frame, &left, &right, -1);
    if (!allows(relation, difference.low, difference.high))
        return 0;
    if (allows(relation, 1, 1) && (relation != NUMBER_NE || difference.high > 0))
        return kept;
    Quantity limit =
        quantity_plus(frame, &right, allows(relation, 0, 0) ? 0 : -least_gap(flow, kept, b, bits));
    if (relation == NUMBER_EQ)
        VEC_EACH(bound, &limit.bounds)
            bounds_add(&left.bounds, bound);
    quantity_limit(&left, &limit);
    return quantity_onto(flow, &left, kept, bits);
}

/* The index, or else the pointer, from which a moved pointer was made. */
static ValueId undo_move(Frame *frame, const IrInst *inst, ValueId result)
{
    Flow *flow = frame->flow;
    uint32_t last = inst->operands.count - 1;
    ValueId own = frame_operand(frame, inst, last);
    ValueId start = frame_operand(frame, inst, 0);
    uint32_t bits = flow_operand_inst(flow, inst, last)->bits;
    IrValue value = (IrValue)(inst - flow->program->insts.items);
    if (!pointers_share_block(frame, start, result) || bits > 64 ||
        (last && (inst->number != 1 || flow_value(flow, own)->kind > KIND_INT ||
                  points_relocates(flow->points, value))))
        return own;
    Quantity end = quantity_of(flow, result, inst->bits, true);
    Quantity other = last ? quantity_of(flow, start, inst->bits, true)
                          : quantity_between(inst->number, inst->number);
    Quantity limit = quantity_sum(frame, &end, &other, -1);
    Quantity kept = quantity_of(flow, own, bits, true);
    quantity_limit(&kept, &limit);
    return quantity_onto(flow, &kept, own, bits);
}

/* The exact bounds of a sum are only its operands again. */
static Quantity without_exact_bounds(const Quantity *quantity)
{
    Quantity upper = quantity_between(quantity->low, quantity->high);
    VEC_EACH(bound, &quantity->bounds)
        if (bound->kind != BOUND_EXACT)
            bounds_add(&upper.bounds, bound);
    return upper;
}

/* An operand of a sum, a difference, an extension or a move, knowing the result. */
ValueId symbols_undo(Frame *frame, const IrInst *inst, uint32_t index, ValueId result)
{
    Flow *flow = frame->flow;
    if (inst->class == IR_POINTER)
        return undo_move(frame, inst, result);
    ValueId own = frame_operand(frame, inst, index);
    uint32_t bits = flow_operand_inst(flow, inst, index)->bits;
    ValueId given = inst->operands.count > 1 ? frame_operand(frame, inst, !index) : own;
    if (flow_value(flow, own)->kind > KIND_INT || flow_value(flow, given)->kind > KIND_INT ||
        bits > 64)
        return own;
    bool is_signed = inst->op == IR_SEXT || (inst->flags & IR_SIGNED);
    Quantity whole = quantity_of(flow, result, inst->bits, is_signed);
    if (inst->operands.count == 1)
        return quantity_onto(flow, &whole, own, bits);
    whole = without_exact_bounds(&whole);
    Quantity kept = quantity_of(flow, own, bits, is_signed);
    Quantity other = quantity_of(flow, given, bits, is_signed || inst->op == IR_ADD);
    int64_t sign = inst->op == IR_ADD ? 1 : -1;
    Quantity before =
        index ? quantity_sum(frame, &other, &kept, sign) : quantity_sum(frame, &kept, &other, sign);
    /* An operation that may wrap cannot be undone. */
    Quantity type = quantity_of(flow, VALUE_ANY, bits, is_signed);
    if (before.low < type.low || before.high > type.high)
        return own;
    Quantity limit = index && sign < 0 ? quantity_sum(frame, &other, &whole, -1)
                                       : quantity_sum(frame, &whole, &other, -sign);
    kept.low = MAX(kept.low, limit.low);
    quantity_limit(&kept, &limit);
    return quantity_onto(flow, &kept, own, bits);
}
