/* Products of two symbols, as in a matrix of `rows * columns` cells indexed by `row * columns + i`.
 *
 * A symbol that is such a product holds its factors as two cells of its content, where they are
 * renamed and merged like any value. A factor's own bounds lead back to it. */
#include "flow/symbols.h"

enum {
    CELL = sizeof(int64_t)
};

/* The symbol that a bound is, plus its offset; zero if it is none. */
static AreaId symbol_in(const Bound *bound)
{
    return bound && bound->terms[0].scale == 1 && !bound->terms[1].symbol ? bound->terms[0].symbol
                                                                          : 0;
}

static AreaId exact_symbol(const Quantity *quantity)
{
    const Bound *exact = quantity_exact(quantity);
    return exact && !exact->offset ? symbol_in(exact) : 0;
}

/* `product` is the new symbol for the result of a multiplication. */
void products_note(Frame *frame, const IrInst *inst, AreaId product)
{
    Flow *flow = frame->flow;
    Quantity sides[2];
    for (uint32_t i = 0; i < 2; i++) {
        sides[i] = quantity_of_number(flow, frame_operand(frame, inst, i), inst->bits, true);
        if (!exact_symbol(&sides[i]) || sides[i].low < 1)
            return;
    }
    if (sides[0].high * sides[1].high >> (inst->bits - 1))
        return;
    Allocation allocation = *memory_allocation(frame, product);
    for (uint32_t i = 0; i < 2; i++) {
        Bound factor = bound_of_symbol(exact_symbol(&sides[i]));
        ValueId cell = value_with_bounds(flow->values, VALUE_ANY, 64, &(Bounds){1, {factor}});
        allocation.content =
            content_fill(flow->values, allocation.content, i * CELL, (i + 1) * CELL, cell);
        Bound whole = bound_of_symbol(product);
        if (bound_add(&factor, &whole, -1))
            symbols_learn_sum(frame, &factor);
    }
    clones_put(frame, product, allocation);
}

static bool has_factor(const Flow *flow, const Allocation *product, uint32_t index, AreaId factor)
{
    ValueId cell = content_read(flow->values, product->content, range_of((int64_t)index * CELL),
                                CELL, KIND_INT);
    Quantity own = quantity_of(flow, cell, 64, false);
    return exact_symbol(&own) == factor;
}

/* The symbol that is `a` times `b`; zero if none bounds `b`. That bound, on a number that is not
 * zero, shows that every path has made the product. */
static AreaId product_of(Frame *frame, AreaId a, AreaId b)
{
    Flow *flow = frame->flow;
    const Allocation *factor = memory_allocation(frame, b);
    if (!factor || !quantity_of(flow, factor->extent, 64, false).low)
        return 0;
    VEC_EACH(bound, value_bounds(flow->values, factor->extent)) {
        const Allocation *product = symbol_in(bound) && bound->offset <= 0
                                        ? memory_allocation(frame, symbol_in(bound))
                                        : NULL;
        for (uint32_t i = 0; product && i < 2; i++)
            if (has_factor(flow, product, i, a) && has_factor(flow, product, !i, b))
                return symbol_in(bound);
    }
    return 0;
}

/* Neither may be negative. If a <= A + k and b is B, then a * b <= A * B + k * B. */
void products_bound(Frame *frame, const Quantity *a, const Quantity *b, Quantity *result)
{
    AreaId factor = b->low > 0 ? exact_symbol(b) : 0;
    VEC_EACH(bound, &a->bounds) {
        if (!factor || !symbol_in(bound))
            continue;
        AreaId product = product_of(frame, symbol_in(bound), factor);
        product = product ? product : product_of(frame, factor, symbol_in(bound));
        Bound whole = bound_of_symbol(product);
        whole.kind = bound->kind;
        if (product && bound_add(&whole, quantity_exact(b), bound->offset))
            bounds_add(&result->bounds, &whole);
    }
}

bool products_is_square(const Flow *flow, const IrInst *inst)
{
    return inst->op == IR_MUL && inst->class == IR_INT &&
           flow_operand(flow, inst, 0) == flow_operand(flow, inst, 1);
}

/* Rounded down; zero for a negative number. */
int64_t products_root(Wide square)
{
    int64_t root = 0;
    for (int64_t bit = (int64_t)1 << 32; bit; bit >>= 1)
        root += (Wide)(root + bit) * (root + bit) <= square ? bit : 0;
    return root;
}
