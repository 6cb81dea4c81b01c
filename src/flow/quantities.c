/* Values as mathematical integers with linear bounds, on which arithmetic cannot wrap. Wrapping is
 * dealt with once, where a quantity becomes a value again. */
#include "flow/symbols.h"

enum {
    MOST_SUBSTITUTIONS = 2,
    LARGEST_SLACK = 1 << 20 /* A bound that is looser than this would only crowd out others. */
};

static const Wide UNBOUNDED = (Wide)1 << 80;

static Progression offsets_of(const Value *pointer)
{
    Progression all = {UNBOUNDED, -UNBOUNDED, 1};
    for (uint32_t i = 0; i < pointer->count; i++) {
        Range own = pointer->pointees[i].offsets;
        all.low = MIN(all.low, own.low <= -POINTEE_FAR / 2 ? -UNBOUNDED : own.low);
        all.high = MAX(all.high, own.high >= POINTEE_FAR / 2 ? UNBOUNDED : own.high);
    }
    return all;
}

Quantity quantity_in_full(const Flow *flow, ValueId id, uint32_t bits, bool is_signed)
{
    const Value *value = flow_value(flow, id);
    Progression all = offsets_of(value);
    bool natural = true;
    if (!value->count) {
        Number number = value_number(flow->values, id, bits);
        all = is_signed ? range_progression(number_signed(&number)) : number_unsigned(&number);
        natural = range_is_empty(number.halves[0]);
    }
    Quantity quantity = quantity_between(all.low, all.high);
    if (!value->bounds || (value->flags & VALUE_UNSET) || value->bits != bits)
        return quantity;
    VEC_EACH(stored, value_bounds(flow->values, id)) {
        Bound bound = *stored;
        if (bound.kind != BOUND_EXACT || (is_signed && !natural))
            bound.kind = BOUND_SIGNED;
        if (natural || is_signed || stored->kind != BOUND_SIGNED)
            bounds_add(&quantity.bounds, &bound);
    }
    return quantity;
}

static bool counts(const Flow *flow, const Bound *bound)
{
    for (const Term *term = bound->terms; term < bound->terms + MOST_TERMS && term->symbol; term++)
        if (term->scale > 0 && counters_step(flow, areas_name(flow, term->symbol).site))
            return true;
    return false;
}

/* That a limit is at most the counters that have passed it would only crowd out better bounds. */
Quantity quantity_of(const Flow *flow, ValueId id, uint32_t bits, bool is_signed)
{
    Quantity all = quantity_in_full(flow, id, bits, is_signed);
    const Bound *exact = quantity_exact(&all);
    if (all.bounds.count < 2 || !exact || counts(flow, exact) ||
        bitmap_has(&flow->passes_counter, areas_name(flow, exact->terms[0].symbol).site))
        return all;
    Quantity kept = quantity_between(all.low, all.high);
    VEC_EACH(bound, &all.bounds)
        if (bound->kind == BOUND_EXACT || !counts(flow, bound))
            bounds_add(&kept.bounds, bound);
    return kept;
}

Quantity quantity_of_number(const Flow *flow, ValueId id, uint32_t bits, bool is_signed)
{
    return quantity_of(flow, flow_value(flow, id)->count ? VALUE_ANY : id, bits, is_signed);
}

const Bound *quantity_exact(const Quantity *quantity)
{
    return quantity->bounds.items[0].kind == BOUND_EXACT ? quantity->bounds.items : NULL;
}

static ValueId extent_of(Flow *flow, Frame *frame, Memory memory, AreaId symbol)
{
    if (frame)
        memory_touch(frame, symbol);
    const Allocation *allocation = states_allocation(flow, memory, symbol);
    return allocation ? allocation->extent : VALUE_ANY;
}

/* A join may give a bound to a path on which its symbol was never made, for it holds whatever that
 * is. So what bounds the symbol in turn counts only along with the symbol being zero. */
static Wide most(Flow *flow, Frame *frame, Memory memory, const Bound *bound, unsigned depth)
{
    Wide sum = bound->offset;
    Wide best = UNBOUNDED << 20;
    for (const Term *term = bound->terms; term < bound->terms + MOST_TERMS && term->symbol;
         term++) {
        Quantity symbol =
            quantity_in_full(flow, extent_of(flow, frame, memory, term->symbol), 64, false);
        sum += term->scale * (term->scale > 0 ? symbol.high : symbol.low);
        for (uint64_t i = 0; depth && term->scale > 0 && i < symbol.bounds.count; i++) {
            Bound with = *bound;
            Bound without = *bound;
            if (!bound_replace(&with, term->symbol, &symbol.bounds.items[i]) ||
                !bound_replace(&without, term->symbol, &(Bound){0}))
                continue;
            Wide largest = most(flow, frame, memory, &with, depth - 1);
            Wide at_zero = largest < best ? most(flow, frame, memory, &without, 0) : largest;
            best = MIN(best, MAX(largest, at_zero));
        }
    }
    flow->steps++;
    return MIN(sum, best);
}

Wide quantity_most(Flow *flow, Frame *frame, Memory memory, const Bound *bound)
{
    return most(flow, frame, memory, bound, MOST_SUBSTITUTIONS);
}

static void tighten(Frame *frame, Quantity *quantity, const Bound *bound, bool above, bool below)
{
    Bound negated = {0};
    if (above) {
        Wide largest = quantity_most(frame->flow, frame, frame->state.memory, bound);
        quantity->high = MIN(quantity->high, largest);
    }
    if (below && bound_add(&negated, bound, -1)) {
        Wide least = -quantity_most(frame->flow, frame, frame->state.memory, &negated);
        quantity->low = MAX(quantity->low, least);
    }
}

/* Its bounds, and then a constant one at the given end where that adds something. */
static uint32_t forms_of(const Quantity *quantity, Wide end, Bound forms[MOST_BOUNDS + 1])
{
    uint32_t count = 0;
    VEC_EACH(bound, &quantity->bounds)
        forms[count++] = *bound;
    bool constant = quantity->low == quantity->high;
    if (constant ? end == (int64_t)end : !quantity_exact(quantity) && ABS(end) <= LARGEST_SLACK)
        forms[count++] =
            (Bound){.offset = (int64_t)end, .kind = constant ? BOUND_EXACT : BOUND_SIGNED};
    return count;
}

Quantity quantity_sum(Frame *frame, const Quantity *a, const Quantity *b, int64_t factor)
{
    if (factor < -INT32_MAX || factor > INT32_MAX)
        return quantity_between(-UNBOUNDED, UNBOUNDED);
    Quantity sum = quantity_between(a->low + factor * (factor > 0 ? b->low : b->high),
                                    a->high + factor * (factor > 0 ? b->high : b->low));
    Bound firsts[MOST_BOUNDS + 1];
    Bound seconds[MOST_BOUNDS + 1];
    uint32_t first_count = forms_of(a, a->high, firsts);
    uint32_t second_count = forms_of(b, factor > 0 ? b->high : b->low, seconds);
    for (const Bound *x = firsts; x < firsts + first_count; x++) {
        for (const Bound *y = seconds; y < seconds + second_count; y++) {
            Bound both = *x;
            both.kind = MIN(x->kind, y->kind);
            /* Taking away an upper bound gives a lower one. */
            bool turned = factor < 0 && y->kind != BOUND_EXACT && !bound_is_constant(y);
            if (!bound_add(&both, y, factor))
                continue;
            tighten(frame, &sum, &both, !turned,
                    turned ? x->kind == BOUND_EXACT : both.kind == BOUND_EXACT);
            if (!turned)
                bounds_add(&sum.bounds, &both);
        }
    }
    sum.low = CLAMP(sum.low, -UNBOUNDED, UNBOUNDED);
    sum.high = CLAMP(sum.high, -UNBOUNDED, UNBOUNDED);
    return sum;
}

Quantity quantity_plus(Frame *frame, const Quantity *a, int64_t constant)
{
    Quantity other = quantity_between(constant, constant);
    return quantity_sum(frame, a, &other, 1);
}

bool quantity_below(Frame *frame, const Quantity *a, int64_t margin, const Quantity *b)
{
    if (a->high + margin <= b->low)
        return true;
    return (a->bounds.count || b->bounds.count) && quantity_sum(frame, a, b, -1).high + margin <= 0;
}

void quantity_limit(Quantity *a, const Quantity *limit)
{
    const Bound *own = quantity_exact(a);
    AreaId symbol = own ? own->terms[0].symbol : 0;
    a->high = MIN(a->high, limit->high);
    VEC_EACH(bound, &limit->bounds) {
        Bound upper = *bound;
        upper.kind = BOUND_SIGNED;
        if (!symbol || bound_scale(bound, symbol) <= 0)
            bounds_add(&a->bounds, &upper);
    }
}

Quantity quantity_least(Frame *frame, const Quantity *a, const Quantity *b)
{
    if (quantity_below(frame, a, 0, b))
        return *a;
    if (quantity_below(frame, b, 0, a))
        return *b;
    Quantity least = quantity_between(MIN(a->low, b->low), UNBOUNDED);
    quantity_limit(&least, a);
    quantity_limit(&least, b);
    return least;
}

static Wide floor_divide(Wide number, Wide divisor)
{
    return number / divisor - (number % divisor < 0);
}

/* Rounded down. `a` must not be negative, and the divisor must be positive. */
Quantity quantity_divided(const Quantity *a, int64_t divisor)
{
    Quantity result = quantity_between(a->low / divisor, a->high / divisor);
    VEC_EACH(bound, &a->bounds) {
        Bound part = *bound;
        bool even = true;
        for (Term *term = part.terms; term < part.terms + MOST_TERMS; term++) {
            even &= term->scale % divisor == 0;
            term->scale = (int32_t)(term->scale / divisor);
        }
        part.offset = (int64_t)floor_divide(part.offset, divisor);
        if (!even) {
            part = *bound;
            part.offset -= (int64_t)MIN(a->low - result.low, LARGEST_SLACK);
        }
        part.kind = even ? part.kind : BOUND_SIGNED;
        bounds_add(&result.bounds, &part);
    }
    return result;
}

static ValueId onto_pointer(Flow *flow, const Quantity *quantity, ValueId id)
{
    const Value *pointer = flow_value(flow, id);
    Pointee kept[MOST_POINTEES];
    for (uint32_t i = 0; i < pointer->count; i++) {
        kept[i] = pointer->pointees[i];
        kept[i].offsets = range_clip(kept[i].offsets, MIN(quantity->low, POINTEE_FAR / 4),
                                     MAX(quantity->high, -POINTEE_FAR / 4));
    }
    return value_of_pointer(flow->values, pointer->flags, kept, pointer->count);
}

/* Wrapping a number that is not negative only makes it smaller. */
ValueId quantity_onto(Flow *flow, const Quantity *quantity, ValueId id, uint32_t bits)
{
    const Value *value = flow_value(flow, id);
    Wide span = (Wide)1 << bits;
    if (value->flags & VALUE_UNSET)
        return id;
    if (quantity->low > quantity->high)
        return value->count && value->flags ? id : 0;
    BoundKind best = value->count || (quantity->low >= 0 && quantity->high < span) ? BOUND_EXACT
                     : quantity->low >= 0                                          ? BOUND_UNSIGNED
                                                                                   : BOUND_SIGNED;
    Bounds bounds = *value_bounds(flow->values, id);
    VEC_EACH(given, &quantity->bounds) {
        Bound bound = *given;
        bound.kind = MIN(best, bound.kind == BOUND_EXACT ? BOUND_EXACT : BOUND_UNSIGNED);
        if (value->count || quantity->low >= -span / 2)
            bounds_add(&bounds, &bound);
    }
    if (value->count)
        return value_with_bounds(flow->values, onto_pointer(flow, quantity, id), bits, &bounds);
    if (value->kind == KIND_POINTER || value->kind == KIND_BYTES)
        return id;
    Number number = value_number(flow->values, id, bits);
    if (quantity->high - quantity->low < span) {
        Number within = number_wrapped(
            bits, (Progression){quantity->low, quantity->high, quantity->low < quantity->high});
        number = number_meet(&number, &within);
    }
    return value_with_bounds(flow->values, value_of_number(flow->values, &number), bits, &bounds);
}

/* An empty quantity comes from a path that no run takes, where any value will do. */
ValueId quantity_value(Flow *flow, const Quantity *quantity, uint32_t bits)
{
    ValueId value = quantity_onto(flow, quantity, VALUE_ANY, bits);
    return value ? value : VALUE_ANY;
}
